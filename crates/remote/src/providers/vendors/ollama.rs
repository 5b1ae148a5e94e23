//! Ollama's generate route.

use scribe_domain::{Failure, Thinking};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{Answer, Question, Tokens, Vendor};

pub struct Ollama;

impl Vendor for Ollama {
    fn label(&self) -> &'static str {
        "Ollama"
    }

    fn path(&self, _: &str) -> String {
        "api/generate".into()
    }

    fn needs_key(&self) -> bool {
        false
    }

    fn body(&self, question: &Question) -> Value {
        json!({
            "model": question.model,
            "system": question.system_prompt,
            "prompt": question.instruction,
            "images": [question.image_base64],
            "stream": false,
            "format": question.schema,
            "options": {"num_predict": question.max_output_tokens, "temperature": question.temperature},
        })
    }

    fn thinking(&self, thinking: Thinking, _: u32) -> Vec<Value> {
        match thinking {
            Thinking::Least => vec![json!({"think": false})],
            _ => vec![json!({"think": thinking}), json!({"think": true})],
        }
    }

    fn answer(&self, body: &[u8]) -> serde_json::Result<Answer> {
        let generated: Generated = serde_json::from_slice(body)?;
        Ok(Answer {
            text: match generated.done_reason.as_deref() {
                None | Some("stop") if generated.done => generated.text(),
                Some("length") => Err(Failure::CutOff),
                _ => Err(Failure::BadAnswer),
            },
            tokens: Tokens { input: generated.prompt_eval_count, output: generated.eval_count, thought: 0 },
        })
    }
}

#[derive(Deserialize)]
struct Generated {
    response: String,
    #[serde(default)]
    thinking: String,
    done: bool,
    done_reason: Option<String>,
    #[serde(default)]
    prompt_eval_count: u32,
    #[serde(default)]
    eval_count: u32,
}

impl Generated {
    /// `format` binds a thinking model from its first token, so it never closes its thought, and Ollama files the whole
    /// form under `thinking`. Any other thought is no answer.
    fn text(&self) -> Result<String, Failure> {
        if !self.response.trim().is_empty() || self.thinking.trim().is_empty() {
            return Ok(self.response.clone());
        }
        serde_json::from_str::<Map<_, _>>(&self.thinking).map(|_| self.thinking.clone()).map_err(|_| Failure::Prose)
    }
}
