//! The log on stderr. It is set by the environment alone, so that it can report settings that are wrong, and the
//! embedded worker inherits it.

use std::io::{IsTerminal, stderr};

use anyhow::{Context, bail};
use opentelemetry_sdk::trace::SdkTracerProvider;
use tracing_subscriber::{EnvFilter, Layer, fmt, layer::SubscriberExt, util::SubscriberInitExt};

use super::traces;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Text,
    Json,
}

pub fn start(default_filter: &str, traces: Option<&SdkTracerProvider>) -> anyhow::Result<Format> {
    let variable = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
    let format = match variable("SCRIBE_LOG_FORMAT").as_deref() {
        None | Some("text") => Format::Text,
        Some("json") => Format::Json,
        Some(other) => bail!("SCRIBE_LOG_FORMAT must be text or json, and is {other:?}"),
    };
    let filter = EnvFilter::try_new(variable("SCRIBE_LOG").as_deref().unwrap_or(default_filter));
    let filter = filter.context("SCRIBE_LOG must be a filter such as warn,scribe=debug")?;
    let lines = fmt::layer().with_writer(stderr);
    let lines = match format {
        Format::Text => lines.with_ansi(stderr().is_terminal()).boxed(),
        Format::Json => lines
            .json()
            .flatten_event(true)
            .with_current_span(false)
            .boxed(),
    };
    tracing_subscriber::registry()
        .with(filter)
        .with(traces.map(traces::layer))
        .with(lines)
        .init();
    Ok(format)
}
