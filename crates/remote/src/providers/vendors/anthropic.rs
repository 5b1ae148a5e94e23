//! Anthropic's Messages API.

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Answer, Question, Tokens, Vendor};

pub struct Anthropic;

impl Vendor for Anthropic {
    fn label(&self) -> &'static str {
        "Anthropic"
    }

    fn path(&self, _: &str) -> String {
        "v1/messages".into()
    }

    fn key_header(&self) -> Option<&'static str> {
        Some("x-api-key")
    }

    fn headers(&self) -> &'static [(&'static str, &'static str)] {
        &[("anthropic-version", "2023-06-01")]
    }

    fn max_temperature(&self) -> f64 {
        1.0
    }

    fn body(&self, question: &Question) -> Value {
        let source = json!({"type": "base64", "media_type": question.media_type, "data": question.image_base64});
        json!({
            "model": question.model,
            "system": question.system_prompt,
            "messages": [{"role": "user", "content": [
                {"type": "image", "source": source},
                {"type": "text", "text": question.instruction},
            ]}],
            "max_tokens": question.max_output_tokens,
            "temperature": question.temperature,
        })
    }

    fn answer(&self, body: &[u8]) -> serde_json::Result<Answer> {
        let Message { content, stop_reason, usage } = serde_json::from_slice(body)?;
        let text = content.into_iter().filter(|block| block.r#type == "text").filter_map(|block| block.text).collect();
        Ok(Answer {
            text: (stop_reason.as_deref() == Some("end_turn")).then_some(text),
            tokens: Tokens { input: usage.input_tokens, output: usage.output_tokens, thought: 0 },
        })
    }
}

#[derive(Deserialize)]
struct Message {
    content: Vec<Block>,
    stop_reason: Option<String>,
    usage: Usage,
}

#[derive(Deserialize)]
struct Block {
    r#type: String,
    text: Option<String>,
}

#[derive(Deserialize)]
struct Usage {
    input_tokens: u32,
    output_tokens: u32,
}
