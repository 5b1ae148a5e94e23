//! OpenAI's Chat Completions, which vLLM and llama.cpp also serve.

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Answer, Question, Tokens, Vendor};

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
        json!({
            "model": question.model,
            "messages": system.into_iter().chain([user]).collect::<Value>(),
            "max_completion_tokens": question.max_output_tokens,
            "temperature": question.temperature,
        })
    }

    fn answer(&self, body: &[u8]) -> serde_json::Result<Answer> {
        let Completion { choices, usage } = serde_json::from_slice(body)?;
        let whole = |choice: &Choice| {
            choice.message.refusal.as_deref().is_none_or(str::is_empty)
                && choice.finish_reason.as_deref().is_none_or(|reason| reason == "stop")
        };
        let usage = usage.unwrap_or_default();
        // Reasoning is counted inside `completion_tokens`.
        let thought = usage.completion_tokens_details.and_then(|details| details.reasoning_tokens).unwrap_or(0);
        Ok(Answer {
            text: choices.into_iter().next().filter(whole).and_then(|choice| choice.message.content),
            tokens: Tokens { input: usage.prompt_tokens, output: usage.completion_tokens.saturating_sub(thought), thought },
        })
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
