//! Gemini's `generateContent`.

use std::time::Duration;

use humantime_serde::re::humantime::parse_duration;
use scribe_domain::{Failure, Thinking};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Answer, CallError, Question, Tokens, Vendor, mentions, thinking_budget};
use crate::client::LONGEST_RETRY_AFTER;

pub struct Gemini;

impl Vendor for Gemini {
    fn label(&self) -> &'static str {
        "Gemini"
    }

    fn path(&self, model: &str) -> String {
        format!("v1beta/models/{model}:generateContent")
    }

    fn key_header(&self) -> Option<&'static str> {
        Some("x-goog-api-key")
    }

    fn body(&self, question: &Question) -> Value {
        json!({
            "systemInstruction": question.system_prompt.map(|prompt| json!({"parts": [{"text": prompt}]})),
            "contents": [{"role": "user", "parts": [
                {"inline_data": {"mime_type": question.media_type, "data": question.image_base64}},
                {"text": question.instruction},
            ]}],
            "generationConfig": {
                "maxOutputTokens": question.max_output_tokens,
                "temperature": question.temperature,
                "responseMimeType": question.schema.map(|_| "application/json"),
                "responseJsonSchema": question.schema,
            },
            // Otherwise a project that logs its calls keeps each crop and its text.
            "store": false,
        })
    }

    /// Vertex AI has no such field.
    fn older_fields(&self, _: u32) -> Option<Value> {
        Some(json!({"store": null}))
    }

    /// Gemini 3 has levels and Gemini 2.5 has budgets. The largest models of either always think a little.
    fn thinking(&self, thinking: Thinking, max_output_tokens: u32) -> Vec<Value> {
        let level = |level: &str| json!({"generationConfig": {"thinkingConfig": {"thinkingLevel": level}}});
        let budget = |tokens: u32| json!({"generationConfig": {"thinkingConfig": {"thinkingBudget": tokens}}});
        match thinking {
            Thinking::Least => vec![level("minimal"), level("low"), budget(0), budget(128)],
            _ => vec![level(thinking.as_str()), budget(thinking_budget(thinking, max_output_tokens))],
        }
    }

    fn answer(&self, body: &[u8]) -> serde_json::Result<Answer> {
        let Generated { candidates, usage_metadata: usage } = serde_json::from_slice(body)?;
        let spoken = |parts: Vec<Part>| parts.into_iter().filter(|part| !part.thought).map(|part| part.text).collect();
        let text = |candidate: Candidate| match candidate.finish_reason.as_str() {
            "STOP" => Ok(spoken(candidate.content.parts)),
            "MAX_TOKENS" | "CONTINUATION" => Err(Failure::CutOff),
            "MALFORMED_RESPONSE" => Err(Failure::BadAnswer),
            // Safety, recitation, personal data, an unsupported language, and more with each version.
            _ => Err(Failure::Declined),
        };
        Ok(Answer {
            text: candidates.into_iter().next().map_or(Err(Failure::Declined), text),
            tokens: Tokens {
                input: usage.prompt_token_count,
                output: usage.candidates_token_count,
                thought: usage.thoughts_token_count,
            },
        })
    }

    /// Gemini answers a wrong key with 400. A 429 is an empty balance, or else has its pause in the body.
    fn explain(&self, mut error: CallError, said: &Value) -> CallError {
        if mentions(said, &["credits are depleted", "spending cap"]) {
            return error.because(Failure::NoCredit);
        }
        for detail in said["details"].as_array().into_iter().flatten() {
            if detail["reason"] == "API_KEY_INVALID" {
                error.failure = Failure::Authentication;
            }
            let pause = detail["retryDelay"].as_str().and_then(|delay| parse_duration(delay).ok());
            error.retry_after = error.retry_after.or(pause.map(|pause: Duration| pause.min(LONGEST_RETRY_AFTER)));
        }
        error
    }
}

/// A blocked prompt is answered without candidates.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Generated {
    candidates: Vec<Candidate>,
    usage_metadata: Usage,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Candidate {
    content: Content,
    finish_reason: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Content {
    parts: Vec<Part>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Part {
    text: String,
    thought: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Usage {
    prompt_token_count: u32,
    candidates_token_count: u32,
    thoughts_token_count: u32,
}
