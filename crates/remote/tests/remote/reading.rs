//! A registry, a page and a caller for the tests of providers.

use std::collections::HashMap;

use futures::StreamExt;
use scribe_document::{
    geometry::{ImageSpace, Rect},
    layout::Shape,
};
use scribe_domain::{ModelChoice, WorkspaceId};
use scribe_imaging::{Imaging, Scan};
use scribe_remote::providers::{CallError, Caller, Registry};

use crate::settings;

pub const KEY: &str = "workspace-key";

pub fn registry(providers: &str) -> Registry {
    Registry::new(settings("retry_delay=1ms"), settings(providers), None).unwrap()
}

/// With a secret for the provider `p`.
pub fn caller(workspace: i64) -> Caller {
    Caller::new(
        WorkspaceId(workspace),
        HashMap::from([("p".into(), KEY.into())]),
    )
}

/// The segmenter `lines`, and the default model of the provider `p`.
pub fn choice() -> ModelChoice {
    ModelChoice {
        hand: None,
        segmentation_model: "lines".into(),
        transcription_provider: "p".into(),
        transcription_model: String::new(),
        temperature: None,
        thinking: None,
        system_prompt: String::new(),
        document_type: Default::default(),
        languages: Vec::new(),
    }
}

/// What a vision model writes when it has read `text`.
pub fn form(text: &str) -> String {
    serde_json::json!({"text": text, "remark": "", "outcome": "transcribed"}).to_string()
}

/// `maker` is an operation of libvips that takes a width and a height.
pub async fn page_of(maker: &str, width: u32, height: u32) -> Scan {
    let made = std::process::Command::new("vips")
        .args([maker, ".png", &width.to_string(), &height.to_string()])
        .output();
    Imaging::default()
        .decode(made.unwrap().stdout.into())
        .await
        .map(Scan::Decoded)
        .unwrap()
}

/// 128 by 64 pixels.
pub async fn page() -> Scan {
    Imaging::default()
        .decode(include_bytes!("../../src/providers/blank.png")[..].into())
        .await
        .map(Scan::Decoded)
        .unwrap()
}

/// Reads `count` lines, of which the nth starts at x = n.
pub async fn read(
    registry: &Registry,
    caller: &Caller,
    choice: &ModelChoice,
    count: u32,
) -> Vec<Result<String, CallError>> {
    let shapes: Vec<_> = (0..count)
        .map(|x| Rect::new(x, 10, 40, 12).into())
        .collect();
    read_at(registry, caller, choice, &page().await, &shapes).await
}

pub async fn read_at(
    registry: &Registry,
    caller: &Caller,
    choice: &ModelChoice,
    page: &Scan,
    shapes: &[Shape<ImageSpace>],
) -> Vec<Result<String, CallError>> {
    let mut lines: Vec<_> = registry
        .transcribe(caller, choice, page, shapes)
        .collect()
        .await;
    lines.sort_by_key(|(at, _)| *at);
    lines
        .into_iter()
        .map(|(_, line)| line.map(|line| line.text))
        .collect()
}
