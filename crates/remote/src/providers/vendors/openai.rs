//! OpenAI's Chat Completions, which vLLM and llama.cpp also serve.

use scribe_domain::{Failure, Thinking};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Answer, CallError, Question, Tokens, Vendor};

pub struct OpenAi;

impl Vendor for OpenAi {
    fn label(&self) -> &'static str {
        "OpenAI"
    }

    fn path(&self, _: &str) -> String {
        "v1/chat/completions".into()
    }

    fn body(&self, question: &Question) -> Value {
        let image = format!("data:{};base64,{}", question.media_type, question.image_base64);
        let system = question.system_prompt.map(|prompt| json!({"role": "system", "content": prompt}));
        let user = json!({"role": "user", "content": [
            {"type": "image_url", "image_url": {"url": image}},
            {"type": "text", "text": question.instruction},
        ]});
        let form = |schema| json!({"type": "json_schema", "json_schema": {"name": "line", "strict": true, "schema": schema}});
        json!({
            "model": question.model,
            "messages": system.into_iter().chain([user]).collect::<Value>(),
            "max_completion_tokens": question.max_output_tokens,
            "temperature": question.temperature,
            "response_format": question.schema.map(form),
            // Otherwise a project that logs its calls keeps each crop and its text.
            "store": false,
        })
    }

    /// Some compatible servers refuse the fields that they do not know.
    fn older_fields(&self, max_output_tokens: u32) -> Option<Value> {
        Some(json!({"store": null, "max_completion_tokens": null, "max_tokens": max_output_tokens}))
    }

    /// OpenAI's models refuse a temperature while they reason, and other servers' do not.
    fn thinking(&self, thinking: Thinking, _: u32) -> Vec<Value> {
        let warm = |effort: &str| json!({"reasoning_effort": effort});
        let cold = |effort: &str| json!({"reasoning_effort": effort, "temperature": null});
        match thinking {
            Thinking::Least => vec![warm("none"), cold("minimal"), warm("low"), cold("low")],
            _ => vec![warm(thinking.as_str()), cold(thinking.as_str())],
        }
    }

    fn answer(&self, body: &[u8]) -> serde_json::Result<Answer> {
        let Completion { choices, usage } = serde_json::from_slice(body)?;
        let text = |Choice { message, finish_reason }| match finish_reason.as_deref() {
            _ if message.refusal.is_some_and(|refusal| !refusal.is_empty()) => Err(Failure::Declined),
            None | Some("stop") => Ok(message.content.unwrap_or_default()),
            Some("length") => Err(Failure::CutOff),
            Some("content_filter") => Err(Failure::Declined),
            Some(_) => Err(Failure::BadAnswer),
        };
        let usage = usage.unwrap_or_default();
        // Reasoning is counted inside `completion_tokens`.
        let thought = usage.completion_tokens_details.and_then(|details| details.reasoning_tokens).unwrap_or(0);
        Ok(Answer {
            text: choices.into_iter().next().map_or(Err(Failure::BadAnswer), text),
            tokens: Tokens { input: usage.prompt_tokens, output: usage.completion_tokens.saturating_sub(thought), thought },
        })
    }

    fn explain(&self, error: CallError, said: &Value) -> CallError {
        match said["code"].as_str().unwrap_or_default() {
            _ if said["type"] == "insufficient_quota" => error.because(Failure::NoCredit),
            "insufficient_quota" | "credit_balance_exhausted" | "organization_usage_limit_exceeded" => {
                error.because(Failure::NoCredit)
            }
            "billing_not_active" | "billing_hard_limit_reached" => error.because(Failure::NoCredit),
            code if code.ends_with("_spend_limit_exceeded") => error.because(Failure::NoCredit),
            "model_not_found" => error.because(Failure::UnservedModel),
            "content_filter" | "invalid_prompt" | "bio_policy" => error.because(Failure::Declined),
            code if code.ends_with("_policy_violation") => error.because(Failure::Declined),
            _ => error,
        }
    }
}

#[derive(Deserialize)]
struct Completion {
    choices: Vec<Choice>,
    usage: Option<Usage>,
}

#[derive(Deserialize)]
struct Choice {
    message: Message,
    finish_reason: Option<String>,
}

#[derive(Deserialize)]
struct Message {
    content: Option<String>,
    refusal: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Usage {
    prompt_tokens: u32,
    completion_tokens: u32,
    completion_tokens_details: Option<Details>,
}

#[derive(Deserialize)]
struct Details {
    reasoning_tokens: Option<u32>,
}
