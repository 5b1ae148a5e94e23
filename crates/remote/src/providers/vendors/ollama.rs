//! Ollama's generate route.

use serde::Deserialize;
use serde_json::{Value, json};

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
            "options": {"num_predict": question.max_output_tokens, "temperature": question.temperature},
        })
    }

    fn answer(&self, body: &[u8]) -> serde_json::Result<Answer> {
        let generated: Generated = serde_json::from_slice(body)?;
        let whole = generated.done && generated.done_reason.is_none_or(|reason| reason == "stop");
        Ok(Answer {
            text: whole.then_some(generated.response),
            tokens: Tokens { input: generated.prompt_eval_count, output: generated.eval_count, thought: 0 },
        })
    }
}

#[derive(Deserialize)]
struct Generated {
    response: String,
    done: bool,
    done_reason: Option<String>,
    #[serde(default)]
    prompt_eval_count: u32,
    #[serde(default)]
    eval_count: u32,
}
