//! A vendor that refuses what the real ones refuse, and whose model chats unless it is held to a schema.

use axum::{
    Json, Router,
    extract::DefaultBodyLimit,
    http::{StatusCode, Uri},
    response::IntoResponse,
};
use base64::{Engine, prelude::BASE64_STANDARD};
use scribe_imaging::Imaging;
use scribe_remote::providers::Registry;
use serde_json::{Value, json};

use crate::{reading::registry, serve};

pub const KINDS: [&str; 4] = ["openai", "anthropic", "gemini", "ollama"];

/// Where a vendor's request has its schema, its image, and what it says of thinking.
fn places(kind: &str) -> (&str, &str, &[&str]) {
    match kind {
        "openai" => (
            "/response_format/json_schema/schema",
            "/messages/0/content/0/image_url/url",
            &["/reasoning_effort"],
        ),
        "anthropic" => (
            "/output_config/format/schema",
            "/messages/0/content/0/source/data",
            &["/thinking/type", "/output_config/effort"],
        ),
        "gemini" => (
            "/generationConfig/responseJsonSchema",
            "/contents/0/parts/0/inline_data/data",
            &[
                "/generationConfig/thinkingConfig/thinkingLevel",
                "/generationConfig/thinkingConfig/thinkingBudget",
            ],
        ),
        _ => ("/format", "/images/0", &["/think"]),
    }
}

/// The provider `p`, whose model `live` writes `answer`, whose model `old` refuses a schema, and whose model `retired` is gone.
///
/// `takes` lists what the model may be told of thinking, where `""` is nothing. It refuses all else, except that it
/// thinks until it is cut off when it must be told and is not.
pub async fn vendor(kind: &'static str, takes: &'static [&'static str], answer: &str) -> Registry {
    let answer = answer.to_owned();
    let respond = async move |uri: Uri, Json(body): Json<Value>| {
        let is = |model: &str| body["model"] == model || uri.path().contains(model);
        if is("retired") {
            return Err(StatusCode::NOT_FOUND);
        }
        let (schema, image, thinking) = places(kind);
        let told = thinking.iter().filter_map(|it| body.pointer(it));
        let told = told
            .map(|it| it.to_string().replace('"', ""))
            .collect::<Vec<_>>()
            .join(" ");
        let reasons =
            ["openai", "anthropic"].contains(&kind) && !["", "none", "disabled"].contains(&&*told);
        let budget = body["thinking"]["budget_tokens"].as_u64();
        if !(told.is_empty() || takes.contains(&&*told))
            || (kind == "openai" && body.get("max_tokens").is_some())
            || (reasons && body.get("temperature").is_some())
            || budget.is_some_and(|it| it < 1024 || Some(it) >= body["max_tokens"].as_u64())
            || body
                .pointer(schema)
                .is_some_and(|it| is("old") || !is_strict(it))
            || (is("old")
                && ["response_format", "output_config", "responseMimeType"]
                    .iter()
                    .any(|it| body.to_string().contains(it)))
            || !is_acceptable(body.pointer(image).unwrap().as_str().unwrap()).await
        {
            return Err(StatusCode::BAD_REQUEST);
        }
        assert!(
            !["openai", "gemini"].contains(&kind) || body["store"] == false,
            "{kind} may keep this line"
        );
        let text = body
            .pointer(schema)
            .map_or("Sure! The line reads: \"unbound\"", |_| &answer);
        Ok(Json(envelope(kind, takes.contains(&&*told).then_some(text))).into_response())
    };
    let url = serve(
        Router::new()
            .fallback(respond)
            .layer(DefaultBodyLimit::disable()),
    )
    .await;
    registry(&format!(
        "p.kind={kind} p.url={url} p.models=live,old,retired p.temperature_models=live"
    ))
}

fn is_strict(schema: &Value) -> bool {
    let required = schema["required"].as_array().unwrap();
    let mut names = schema["properties"].as_object().unwrap().keys();
    schema["additionalProperties"] == false
        && names.all(|name| required.iter().any(|it| it == name))
}

async fn is_acceptable(image: &str) -> bool {
    let bytes = BASE64_STANDARD
        .decode(image.rsplit(',').next().unwrap())
        .unwrap();
    let (width, height) = if bytes.starts_with(b"\x89PNG") {
        let number = |at: usize| u32::from_be_bytes(bytes[at..at + 4].try_into().unwrap());
        (number(16), number(20))
    } else {
        let decoded = Imaging::default().decode(bytes.into()).await.unwrap();
        (decoded.size().width, decoded.size().height)
    };
    let (short, long) = (width.min(height), width.max(height));
    image.len() <= 5_000_000 && short >= 32 && long <= 8000 && long / short < 200
}

/// Without `text`, of a model that was cut off.
fn envelope(kind: &str, text: Option<&str>) -> Value {
    let ended = |whole, cut| if text.is_some() { whole } else { cut };
    let text = text.unwrap_or_default();
    match kind {
        "openai" => {
            json!({"choices": [{"message": {"content": text}, "finish_reason": ended("stop", "length")}]})
        }
        "anthropic" => {
            json!({"content": [{"type": "text", "text": text}], "stop_reason": ended("end_turn", "max_tokens"),
            "usage": {"input_tokens": 1, "output_tokens": 1}})
        }
        "gemini" => {
            json!({"candidates": [{"content": {"parts": [{"text": text}]}, "finishReason": ended("STOP", "MAX_TOKENS")}]})
        }
        _ => {
            json!({"response": text, "done": true, "done_reason": ended("stop", "length")})
        }
    }
}
