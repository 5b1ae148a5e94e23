//! Anthropic's Messages API.

use scribe_domain::{Failure, Thinking};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Answer, CallError, Question, Tokens, Vendor, mentions, thinking_budget};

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
            "output_config": question.schema.map(|schema| json!({"format": {"type": "json_schema", "schema": schema}})),
        })
    }

    /// A model that thinks refuses a temperature. One that thinks only between tools does not think here.
    fn thinking(&self, thinking: Thinking, max_output_tokens: u32) -> Vec<Value> {
        if thinking == Thinking::Least {
            return vec![
                json!({"thinking": {"type": "disabled"}}),
                json!({"thinking": {"type": "between_tools"}, "temperature": null}),
                json!({"output_config": {"effort": "low"}, "temperature": null}),
            ];
        }
        let budget = thinking_budget(thinking, max_output_tokens);
        vec![
            json!({"thinking": {"type": "adaptive"}, "output_config": {"effort": thinking}, "temperature": null}),
            json!({"thinking": {"type": "enabled", "budget_tokens": budget}, "temperature": null}),
        ]
    }

    fn answer(&self, body: &[u8]) -> serde_json::Result<Answer> {
        let Message { content, stop_reason, usage } = serde_json::from_slice(body)?;
        let text = content.into_iter().filter(|block| block.r#type == "text").filter_map(|block| block.text).collect();
        // Thinking is counted inside `output_tokens`.
        let thought = usage.output_tokens_details.map_or(0, |details| details.thinking_tokens);
        Ok(Answer {
            text: match stop_reason.as_deref() {
                Some("end_turn") => Ok(text),
                Some("max_tokens" | "model_context_window_exceeded") => Err(Failure::CutOff),
                Some("refusal") => Err(Failure::Declined),
                _ => Err(Failure::BadAnswer),
            },
            tokens: Tokens { input: usage.input_tokens, output: usage.output_tokens.saturating_sub(thought), thought },
        })
    }

    /// An empty balance and a limit that the customer set are a 400 like any other. The tier's own limit is a 429.
    fn explain(&self, error: CallError, said: &Value) -> CallError {
        let spent = said["details"]["error_code"] == "enforced_spend_limit_reached"
            || mentions(said, &["credit balance", "API usage limits"]);
        if spent { error.because(Failure::NoCredit) } else { error }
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
    output_tokens_details: Option<Details>,
}

#[derive(Deserialize)]
struct Details {
    thinking_tokens: u32,
}
