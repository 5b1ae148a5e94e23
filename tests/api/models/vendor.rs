//! A deployment whose lines are found by a stand-in worker and read by a stand-in for OpenAI.

use axum::{
    Json,
    response::{IntoResponse, Response},
};
use http::StatusCode;
use scribe_domain::Role;
use scribe_proto::{Client, rpc, v1 as pb};
use serde_json::json;

use crate::harness::{Asked, Overrides, StandIn, TestApp, Uploaded, fixtures::blank};

pub const KEY: &str = "planted-workspace-key";
pub const CHAT: &str = "/v1/chat/completions";

pub struct Deployment {
    pub app: TestApp,
    pub vendor: StandIn,
    pub context: u64,
}

/// The model has read `text`.
pub fn says(text: &str) -> Response {
    let form = json!({ "text": text, "remark": "", "outcome": "transcribed" });
    writes(&form.to_string(), "stop")
}

pub fn writes(content: &str, finish_reason: &str) -> Response {
    let choice = json!({ "message": { "content": content }, "finish_reason": finish_reason });
    Json(json!({ "choices": [choice], "usage": { "prompt_tokens": 10, "completion_tokens": 3 } }))
        .into_response()
}

impl Deployment {
    /// Every page has `lines` lines. The provider `hasty` is the same, with little patience.
    pub async fn start(lines: i32, settings: Overrides<'_>) -> Self {
        let mut deployment = Self::after(lines, settings, async |_| {}).await;
        add_secret(
            &deployment.app.member(Role::Admin).await.client,
            "workspace",
            KEY,
        )
        .await;
        deployment.context = context_for(&deployment.app, "openai").await;
        deployment
    }

    /// Without a secret or a context of its own. `prepare` is that of [`TestApp::after`].
    pub async fn after(
        lines: i32,
        settings: Overrides<'_>,
        prepare: impl AsyncFnOnce(&[(String, String)]),
    ) -> Self {
        let vendor = StandIn::start().await;
        let line = |row| json!({ "X": 40, "Y": 40 + 60 * row, "Width": 500, "Height": 40, "Text": "a guess", "Confidence": 0.9 });
        vendor.serve(
            "/v1/segment",
            Json(json!({ "provider": "lines", "words": (0..lines).map(line).collect::<Vec<_>>() })),
        );
        let base = [
            ("worker.embedded", "false"),
            ("fetch.allow_origins", &vendor.url),
            ("reading.tries", "2"),
            ("reading.retry_delay", "10ms"),
            ("providers.lines.kind", "htr"),
            ("providers.lines.url", &vendor.url),
            ("providers.lines.segmenters", "lines"),
            ("providers.openai.url", &vendor.url),
            ("providers.openai.models", "reader"),
            ("providers.openai.concurrency", "1"),
            ("providers.hasty.kind", "openai"),
            ("providers.hasty.url", &vendor.url),
            ("providers.hasty.models", "reader"),
            ("providers.hasty.api_key", KEY),
            ("providers.hasty.timeout", "200ms"),
        ];
        let app = TestApp::after(&[&base, settings].concat(), prepare).await;
        let deployment = Self {
            context: 0,
            app,
            vendor,
        };
        deployment.answer(|_| says("a line"));
        deployment
    }

    /// Requests that OpenAI would refuse never get as far as `answer`.
    pub fn answer(&self, answer: impl Fn(&Asked) -> Response + Send + Sync + 'static) {
        self.vendor.on(CHAT, move |asked| {
            let body = asked.json();
            let parts = body["messages"]
                .as_array()
                .and_then(|messages| messages.last()?["content"].as_array().cloned());
            let is_image = |part: &serde_json::Value| {
                part["image_url"]["url"]
                    .as_str()
                    .is_some_and(|url| url.starts_with("data:image/"))
            };
            let is_sound = body["model"] == "reader"
                && body["response_format"]["type"] == "json_schema"
                && parts.is_some_and(|parts| parts.iter().any(is_image));
            std::future::ready(
                match asked.header("authorization").starts_with("Bearer planted-") {
                    false => StatusCode::UNAUTHORIZED.into_response(),
                    true if !is_sound => StatusCode::BAD_REQUEST.into_response(),
                    true => answer(&asked),
                },
            )
        });
    }

    pub async fn upload(&self, context: u64) -> Uploaded {
        Uploaded::item(
            &self.app.client,
            context,
            &[("1.png", &blank(900, 400, "png"), "")],
        )
        .await
        .unwrap()
        .remove(0)
    }

    pub async fn audits(&self, item: &str) -> Vec<pb::ProviderCallAudit> {
        let request = pb::ListItemProviderCallAuditsRequest {
            item_id: item.into(),
            limit: 0,
        };
        self.app
            .client
            .call(rpc::ListItemProviderCallAudits, request)
            .await
            .unwrap()
            .audits
    }
}

pub async fn context_for(app: &TestApp, provider: &str) -> u64 {
    let context = pb::Context {
        name: provider.into(),
        segmentation_model: "lines".into(),
        transcription_provider: provider.into(),
        ..Default::default()
    };
    app.client
        .call(
            rpc::CreateContext,
            pb::CreateContextRequest {
                context: Some(context),
            },
        )
        .await
        .unwrap()
        .context
        .unwrap()
        .id
}

pub async fn add_secret(person: &Client, scope: &str, key: &str) {
    let secret = pb::CreateProviderSecretRequest {
        provider: "openai".into(),
        name: scope.into(),
        api_key: key.into(),
        scope: scope.into(),
    };
    person
        .call(rpc::CreateProviderSecret, secret)
        .await
        .unwrap();
}
