use std::sync::{Arc, Mutex};

use axum::{
    Json, Router,
    http::{HeaderMap, StatusCode, Uri},
    routing::post,
};
use base64::{Engine, prelude::BASE64_STANDARD};
use scribe_domain::{Failure, ModelChoice};
use scribe_remote::providers::{CallError, Tokens};
use serde_json::{Value, json};

use crate::{reading::*, serve};

struct Exchange {
    path: String,
    headers: HeaderMap,
    body: Value,
    line: Result<String, CallError>,
    tokens: Tokens,
}

/// Reads one line from a vendor that gives this answer, with a temperature and a system prompt in the context.
async fn exchange(kind: &str, model: &str, status: u16, answer: Value) -> Exchange {
    let seen = Arc::new(Mutex::new(None));
    let record = seen.clone();
    let url = serve(Router::new().fallback(post(
        async move |uri: Uri, headers: HeaderMap, Json(body): Json<Value>| {
            *record.lock().unwrap() = Some((uri.to_string(), headers, body));
            (StatusCode::from_u16(status).unwrap(), Json(answer))
        },
    )))
    .await;
    let base = if kind == "openai" {
        format!("{url}/v1/")
    } else {
        url
    };
    let registry = registry(&format!(
        "p.kind={kind} p.url={base} p.models=warm,cold p.temperature_models=warm"
    ));
    let choice = ModelChoice {
        transcription_model: model.into(),
        temperature: Some(0.5),
        system_prompt: "Latin".into(),
        ..choice()
    };
    let caller = caller(1);
    let line = read(&registry, &caller, &choice, 1).await.remove(0);
    let (path, headers, mut body) = seen.lock().unwrap().take().unwrap();
    abbreviate(&mut body);
    Exchange {
        path,
        headers,
        body,
        line,
        tokens: caller.take_audits()[0].tokens,
    }
}

/// Replaces a valid image with `PNG`, the instruction with `ASK`, and the schema with `FORM`.
fn abbreviate(value: &mut Value) {
    match value {
        Value::Object(fields) if fields.contains_key("properties") => *value = "FORM".into(),
        Value::Array(values) => values.iter_mut().for_each(abbreviate),
        Value::Object(fields) => fields.values_mut().for_each(abbreviate),
        Value::String(text) if text.contains("Transcribe that line") => *text = "ASK".into(),
        Value::String(text) => {
            if let Some(at) = text.find("iVBORw0KGg") {
                assert!(BASE64_STANDARD.decode(&text[at..]).is_ok());
                text.replace_range(at.., "PNG");
            }
        }
        _ => {}
    }
}

#[tokio::test]
async fn openai_is_asked_and_read_as_its_reference_says() {
    let answer = json!({"choices": [{"message": {"content": form(" Dear  Sir "), "refusal": null}, "finish_reason": "stop"}],
        "usage": {"prompt_tokens": 90, "completion_tokens": 30, "completion_tokens_details": {"reasoning_tokens": 26}}});
    let seen = exchange("openai", "warm", 200, answer).await;

    assert_eq!(seen.path, "/v1/chat/completions");
    assert_eq!(seen.headers["authorization"], format!("Bearer {KEY}"));
    let user = json!([{"type": "image_url", "image_url": {"url": "data:image/png;base64,PNG"}}, {"type": "text", "text": "ASK"}]);
    let messages =
        json!([{"role": "system", "content": "Latin"}, {"role": "user", "content": user}]);
    assert_eq!(
        seen.body,
        json!({"model": "warm", "messages": messages, "max_completion_tokens": 4096, "temperature": 0.5, "reasoning_effort": "none", "store": false,
            "response_format": {"type": "json_schema", "json_schema": {"name": "line", "strict": true, "schema": "FORM"}}})
    );
    assert_eq!(
        (seen.line.unwrap().as_str(), seen.tokens),
        (
            "Dear Sir",
            Tokens {
                input: 90,
                output: 4,
                thought: 26
            }
        )
    );
}

#[tokio::test]
async fn gemini_is_asked_and_read_as_its_reference_says() {
    let filled = form("Dear Sir");
    let (start, end) = filled.split_at(12);
    let parts = json!([{"text": start}, {"text": "Let me look", "thought": true}, {"text": end}]);
    let answer = json!({"candidates": [{"content": {"parts": parts}, "finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": 90, "candidatesTokenCount": 4, "thoughtsTokenCount": 26}});
    let seen = exchange("gemini", "warm", 200, answer).await;

    assert_eq!(seen.path, "/v1beta/models/warm:generateContent");
    assert!(seen.headers["x-goog-api-key"] == KEY && !seen.headers.contains_key("authorization"));
    let parts =
        json!([{"inline_data": {"mime_type": "image/png", "data": "PNG"}}, {"text": "ASK"}]);
    let expected = json!({"systemInstruction": {"parts": [{"text": "Latin"}]}, "contents": [{"role": "user", "parts": parts}],
        "generationConfig": {"maxOutputTokens": 4096, "temperature": 0.5, "responseMimeType": "application/json",
            "responseJsonSchema": "FORM", "thinkingConfig": {"thinkingLevel": "minimal"}}, "store": false});
    assert_eq!(seen.body, expected);
    assert_eq!(
        (seen.line.unwrap().as_str(), seen.tokens),
        (
            "Dear Sir",
            Tokens {
                input: 90,
                output: 4,
                thought: 26
            }
        )
    );
}

#[tokio::test]
async fn anthropic_is_asked_and_read_as_its_reference_says() {
    let answer = json!({"content": [{"type": "thinking", "thinking": "Let me look"}, {"type": "text", "text": form("Dear Sir")}],
        "stop_reason": "end_turn", "usage": {"input_tokens": 90, "output_tokens": 30, "output_tokens_details": {"thinking_tokens": 26}}});
    let seen = exchange("anthropic", "warm", 200, answer).await;

    assert_eq!(seen.path, "/v1/messages");
    assert!(seen.headers["x-api-key"] == KEY && seen.headers["anthropic-version"] == "2023-06-01");
    let image = json!({"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "PNG"}});
    let messages = json!([{"role": "user", "content": [image, {"type": "text", "text": "ASK"}]}]);
    let expected = json!({"model": "warm", "system": "Latin", "messages": messages, "max_tokens": 4096, "temperature": 0.5,
        "output_config": {"format": {"type": "json_schema", "schema": "FORM"}}, "thinking": {"type": "disabled"}});
    assert_eq!(seen.body, expected);
    assert_eq!(
        (seen.line.unwrap().as_str(), seen.tokens),
        (
            "Dear Sir",
            Tokens {
                input: 90,
                output: 4,
                thought: 26
            }
        )
    );
}

#[tokio::test]
async fn ollama_is_asked_and_read_as_its_reference_says() {
    let answer = json!({"response": form("Dear Sir"), "thinking": "Let me look", "done": true, "done_reason": "stop", "prompt_eval_count": 90, "eval_count": 4});
    let seen = exchange("ollama", "warm", 200, answer).await;

    assert_eq!(seen.path, "/api/generate");
    let expected = json!({"model": "warm", "system": "Latin", "prompt": "ASK", "images": ["PNG"], "stream": false, "format": "FORM", "think": false,
        "options": {"num_predict": 4096, "temperature": 0.5}});
    assert_eq!(seen.body, expected);
    assert_eq!(
        (seen.line.unwrap().as_str(), seen.tokens),
        (
            "Dear Sir",
            Tokens {
                input: 90,
                output: 4,
                thought: 0
            }
        )
    );
}

#[tokio::test]
async fn ollamas_thinking_is_the_answer_only_if_it_is_the_form_and_nothing_else() {
    for (thinking, expected) in [
        (form("Dear Sir"), Ok("Dear Sir")),
        (format!("Perhaps {}", form("Dear Sir")), Err(Failure::Prose)),
        ("Let me look".into(), Err(Failure::Prose)),
    ] {
        let answer =
            json!({"response": "", "thinking": thinking, "done": true, "done_reason": "stop"});
        let line = exchange("ollama", "warm", 200, answer).await.line;
        assert_eq!(line.as_deref().map_err(|it| it.failure), expected);
    }
}

#[tokio::test]
async fn a_compatible_server_that_knows_fewer_efforts_still_gets_the_temperature() {
    let respond = async |Json(body): Json<Value>| match body["reasoning_effort"].as_str() {
        None | Some("low" | "medium" | "high") => Ok(Json(
            json!({"choices": [{"message": {"content": body["temperature"].to_string()}}]}),
        )),
        _ => Err(StatusCode::BAD_REQUEST),
    };
    let url = serve(Router::new().fallback(post(respond))).await;
    let registry = registry(&format!(
        "p.kind=openai p.url={url} p.models=m p.temperature_models=m"
    ));
    let choice = ModelChoice {
        temperature: Some(0.5),
        ..choice()
    };

    assert_eq!(
        read(&registry, &caller(1), &choice, 1).await,
        [Ok("0.5".into())]
    );
}

#[tokio::test]
async fn a_compatible_server_that_refuses_newer_fields_still_gets_the_schema_and_the_limit() {
    let respond = async |Json(body): Json<Value>| {
        if body.get("store").is_some() || body.get("max_completion_tokens").is_some() {
            return Err(StatusCode::UNPROCESSABLE_ENTITY);
        }
        let (effort, format) = (&body["reasoning_effort"], &body["response_format"]["type"]);
        let told = format!("{} {effort} {format}", body["max_tokens"]).replace('"', "");
        Ok(Json(
            json!({"choices": [{"message": {"content": form(&told)}}]}),
        ))
    };
    let url = serve(Router::new().fallback(post(respond))).await;
    let registry = registry(&format!("p.kind=openai p.url={url} p.models=m"));

    assert_eq!(
        read(&registry, &caller(1), &choice(), 1).await,
        [Ok("4096 none json_schema".into())]
    );
}

#[tokio::test]
async fn a_line_that_openai_flags_is_declined_and_not_sent_again_in_other_ways() {
    for code in [
        "invalid_prompt",
        "image_content_policy_violation",
        "bio_policy",
    ] {
        let seen = exchange("openai", "", 400, json!({"error": {"code": code}})).await;

        assert_eq!(seen.line.unwrap_err().failure, Failure::Declined);
        assert_eq!(seen.body["reasoning_effort"], "none");
        assert_eq!(seen.body["store"], false);
    }
}

#[tokio::test]
async fn a_cut_off_or_refused_answer_is_named_and_its_tokens_count() {
    use Failure::{CutOff, Declined};
    let text = form("De");
    let openai = |message, reason| json!({"choices": [{"message": message, "finish_reason": reason}], "usage": {"prompt_tokens": 9}});
    let anthropic = |reason| json!({"content": [{"type": "text", "text": text}], "stop_reason": reason, "usage": {"input_tokens": 9, "output_tokens": 1}});
    let gemini = |reason| json!({"candidates": [{"content": {"parts": [{"text": text}]}, "finishReason": reason}], "usageMetadata": {"promptTokenCount": 9}});
    let blocked = json!({"promptFeedback": {"blockReason": "SAFETY"}, "usageMetadata": {"promptTokenCount": 9}});
    let ollama = json!({"response": "", "thinking": text, "done": true, "done_reason": "length", "prompt_eval_count": 9});
    for (kind, answer, failure) in [
        ("openai", openai(json!({"content": null}), "length"), CutOff),
        (
            "openai",
            openai(json!({"content": text, "refusal": "No"}), "stop"),
            Declined,
        ),
        (
            "openai",
            openai(json!({"content": text}), "content_filter"),
            Declined,
        ),
        ("anthropic", anthropic("max_tokens"), CutOff),
        ("anthropic", anthropic("refusal"), Declined),
        ("gemini", gemini("MAX_TOKENS"), CutOff),
        ("gemini", gemini("CONTINUATION"), CutOff),
        ("gemini", gemini("MALFORMED_RESPONSE"), Failure::BadAnswer),
        ("gemini", gemini("RECITATION"), Declined),
        ("gemini", blocked, Declined),
        ("ollama", ollama, CutOff),
    ] {
        let seen = exchange(kind, "cold", 200, answer.clone()).await;
        assert_eq!(
            (seen.line.unwrap_err().failure, seen.tokens.input),
            (failure, 9),
            "{answer}"
        );
        assert!(
            !seen.body.to_string().contains("temperature"),
            "a model that is not listed gets no temperature"
        );
    }
}

#[tokio::test]
async fn gemini_explains_a_wrong_key_and_a_rate_limit_in_its_body() {
    let error = |detail| json!({"error": {"details": [detail]}});
    let wrong_key = exchange(
        "gemini",
        "",
        400,
        error(json!({"reason": "API_KEY_INVALID"})),
    )
    .await
    .line
    .unwrap_err();
    let limited = exchange("gemini", "", 429, error(json!({"retryDelay": "52.5s"})))
        .await
        .line
        .unwrap_err();

    assert_eq!(wrong_key.failure, Failure::Authentication);
    assert_eq!(
        (limited.failure, limited.outage),
        (Failure::RateLimit, true)
    );
    assert!(limited.retry_after.unwrap().as_secs() > 45);
}

#[tokio::test]
async fn an_account_without_credit_is_an_outage_of_its_own_kind() {
    let invalid = |message| json!({"type": "invalid_request_error", "message": message});
    for (kind, status, error) in [
        (
            "openai",
            429,
            json!({"type": "insufficient_quota", "code": "insufficient_quota"}),
        ),
        ("openai", 429, json!({"code": "credit_balance_exhausted"})),
        ("openai", 429, json!({"code": "billing_not_active"})),
        ("openai", 400, json!({"code": "billing_hard_limit_reached"})),
        (
            "openai",
            429,
            json!({"code": "project_spend_limit_exceeded"}),
        ),
        (
            "anthropic",
            400,
            invalid("Your credit balance is too low to access the Anthropic API."),
        ),
        (
            "anthropic",
            400,
            invalid("You have reached your specified workspace API usage limits."),
        ),
        ("anthropic", 402, json!({"type": "billing_error"})),
        (
            "anthropic",
            429,
            json!({"details": {"error_code": "enforced_spend_limit_reached"}}),
        ),
        (
            "gemini",
            429,
            json!({"message": "Your prepayment credits are depleted."}),
        ),
        ("gemini", 402, json!({})),
    ] {
        let met = exchange(kind, "", status, json!({"error": error}))
            .await
            .line
            .unwrap_err();
        assert_eq!(
            (met.failure, met.outage),
            (Failure::NoCredit, true),
            "{error}"
        );
    }
    for (kind, status, error, failure) in [
        (
            "openai",
            429,
            json!({"code": "rate_limit_exceeded"}),
            Failure::RateLimit,
        ),
        (
            "anthropic",
            400,
            invalid("Could not process image"),
            Failure::Rejection,
        ),
    ] {
        let met = exchange(kind, "", status, json!({"error": error}))
            .await
            .line
            .unwrap_err();
        assert_eq!(met.failure, failure);
    }
}
