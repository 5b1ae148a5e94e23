//! The request and answer bodies of vision models. Origins, credentials, retries and limits are the registry's.
//!
//! To add a vendor, implement [`Vendor`] in a file of its own and name it in the list below.

use scribe_domain::{Failure, Thinking};
use serde_json::Value;

use super::{CallError, Tokens};

/// One way to put the question.
pub struct Way {
    /// One of [`Vendor::thinking`] or none, with or without [`Vendor::older_fields`].
    pub changes: Value,
    pub has_schema: bool,
}

macro_rules! vendors {
    ($($kind:ident::$adapter:ident),* $(,)?) => {
        $(mod $kind;)*
        /// Each adapter, under the `kind` that settings name it by.
        pub(super) const VENDORS: &[(&str, &dyn Vendor)] = &[$((stringify!($kind), &$kind::$adapter)),*];
    };
}

vendors! {
    anthropic::Anthropic,
    gemini::Gemini,
    ollama::Ollama,
    openai::OpenAi,
}

/// A request to read one line.
pub(super) struct Question<'a> {
    pub model: &'a str,
    pub system_prompt: Option<&'a str>,
    pub instruction: &'a str,
    /// The JSON schema that the answer must follow, unless the server refuses one.
    pub schema: Option<&'a Value>,
    pub media_type: &'a str,
    pub image_base64: &'a str,
    pub temperature: Option<f64>,
    pub max_output_tokens: u32,
}

pub(super) struct Answer {
    /// What the model wrote, or the vendor's word that it was cut off or declined. Its tokens are billed all the same.
    pub text: Result<String, Failure>,
    pub tokens: Tokens,
}

pub(super) trait Vendor: Sync {
    fn label(&self) -> &'static str;

    fn path(&self, model: &str) -> String;

    /// Fields that are null are left out of the request.
    fn body(&self, question: &Question) -> Value;

    /// The ways to ask for this much thinking, best first, as changes to the body. Each model takes only some of them.
    fn thinking(&self, thinking: Thinking, max_output_tokens: u32) -> Vec<Value>;

    /// A change to the body, for a server that has refused it in every other way.
    fn older_fields(&self, _max_output_tokens: u32) -> Option<Value> {
        None
    }

    fn answer(&self, body: &[u8]) -> serde_json::Result<Answer>;

    fn needs_key(&self) -> bool {
        true
    }

    /// The header that carries the key, for a vendor that does not take a bearer token.
    fn key_header(&self) -> Option<&'static str> {
        None
    }

    fn headers(&self) -> &'static [(&'static str, &'static str)] {
        &[]
    }

    fn max_temperature(&self) -> f64 {
        2.0
    }

    /// Corrects the reading of a status, for a vendor that says more in the `error` of its body.
    fn explain(&self, error: CallError, _said: &Value) -> CallError {
        error
    }
}

/// For a model that counts its thinking in tokens. Anthropic takes no fewer than the least of these.
fn thinking_budget(thinking: Thinking, max_output_tokens: u32) -> u32 {
    match thinking {
        Thinking::Least | Thinking::Low => 1024,
        Thinking::Medium | Thinking::High => (max_output_tokens / 2).max(1024),
    }
}

/// For errors that a vendor gives no code of their own.
fn mentions(said: &Value, phrases: &[&str]) -> bool {
    let message = said["message"].as_str().unwrap_or_default();
    phrases.iter().any(|phrase| message.contains(phrase))
}

/// Sets the fields of `changes` at every depth.
pub(super) fn change(body: &mut Value, changes: &Value) {
    match changes {
        Value::Object(fields) => {
            for (name, field) in fields {
                change(&mut body[name], field);
            }
        }
        other => *body = other.clone(),
    }
}

/// Drops null fields at every depth: some vendors refuse them.
pub(super) fn without_nulls(value: Value) -> Value {
    match value {
        Value::Object(fields) => {
            let present = fields.into_iter().filter(|(_, field)| !field.is_null());
            present
                .map(|(name, field)| (name, without_nulls(field)))
                .collect()
        }
        other => other,
    }
}
