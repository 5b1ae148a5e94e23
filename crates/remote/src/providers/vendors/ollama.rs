//! Ollama's chat route. Its generate route gives a thinking model's formatted answer as thought, and no response.

use scribe_domain::{Failure, Thinking};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Answer, Question, Tokens, Vendor};

pub struct Ollama;

impl Vendor for Ollama {
    fn label(&self) -> &'static str {
        "Ollama"
    }

    fn path(&self, _: &str) -> String {
        "api/chat".into()
    }

    fn needs_key(&self) -> bool {
        false
    }

    fn body(&self, question: &Question) -> Value {
        let system = question.system_prompt.map(|prompt| json!({"role": "system", "content": prompt}));
        let user = json!({"role": "user", "content": question.instruction, "images": [question.image_base64]});
        json!({
            "model": question.model,
            "messages": system.into_iter().chain([user]).collect::<Value>(),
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
        let chat: Chat = serde_json::from_slice(body)?;
        Ok(Answer {
            text: match chat.done_reason.as_deref() {
                None | Some("stop") if chat.done => Ok(chat.message.content),
                Some("length") => Err(Failure::CutOff),
                _ => Err(Failure::BadAnswer),
            },
            tokens: Tokens { input: chat.prompt_eval_count, output: chat.eval_count, thought: 0 },
        })
    }
}

#[derive(Deserialize)]
struct Chat {
    message: Message,
    done: bool,
    done_reason: Option<String>,
    #[serde(default)]
    prompt_eval_count: u32,
    #[serde(default)]
    eval_count: u32,
}

#[derive(Deserialize)]
struct Message {
    content: String,
}
