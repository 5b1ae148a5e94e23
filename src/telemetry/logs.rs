//! The log on stderr. It is set by the environment alone, so that it starts before the settings are read, and the
//! embedded worker inherits it.

use std::io::{IsTerminal, stderr};

use anyhow::{Context, bail};
use tracing_subscriber::{EnvFilter, fmt, layer::SubscriberExt, util::SubscriberInitExt};

use super::traces::Recorder;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Text,
    Json,
}

pub fn start(default_filter: &str) -> anyhow::Result<Format> {
    let variable = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
    let format = match variable("SCRIBE_LOG_FORMAT").as_deref() {
        None | Some("text") => Format::Text,
        Some("json") => Format::Json,
        Some(other) => bail!("SCRIBE_LOG_FORMAT must be text or json, and is {other:?}"),
    };
    let filter = EnvFilter::try_new(variable("SCRIBE_LOG").as_deref().unwrap_or(default_filter));
    let filter = filter.context("SCRIBE_LOG must be a filter such as warn,scribe=debug")?;
    let log = tracing_subscriber::registry().with(filter).with(Recorder);
    match format {
        Format::Text => log
            .with(
                fmt::layer()
                    .with_ansi(stderr().is_terminal())
                    .with_writer(stderr),
            )
            .init(),
        Format::Json => log
            .with(
                fmt::layer()
                    .json()
                    .flatten_event(true)
                    .with_current_span(false)
                    .with_writer(stderr),
            )
            .init(),
    }
    Ok(format)
}
