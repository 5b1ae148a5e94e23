//! Sends finished spans in batches. A collector that is slow or down costs spans, never a request's time.

use std::{
    sync::OnceLock,
    time::{Duration, SystemTime},
};

use scribe_remote::collector::{Collector, TraceSettings};
use serde_json::{Value, json};
use tokio::{sync::mpsc, task::JoinHandle};
use tokio_util::sync::CancellationToken;

use super::Recording;

/// Spans that may wait. Further ones are dropped.
const QUEUE: usize = 4096;
const BATCH: usize = 512;
const PAUSE: Duration = Duration::from_secs(1);
const KIND_INTERNAL: u8 = 1;
const KIND_SERVER: u8 = 2;
const STATUS_ERROR: u8 = 2;

/// With the share of new traces that are sampled.
static OUTLET: OnceLock<(mpsc::Sender<Recording>, f64)> = OnceLock::new();

pub fn is_on() -> bool {
    OUTLET.get().is_some()
}

pub(super) fn share() -> Option<f64> {
    OUTLET.get().map(|(_, share)| *share)
}

pub(super) fn queue(recording: Recording) {
    if let Some((queue, _)) = OUTLET.get() {
        let _ = queue.try_send(recording);
    }
}

pub struct Exporter {
    stop: CancellationToken,
    task: JoinHandle<()>,
}

impl Exporter {
    /// `None` unless the settings ask for traces. A process has one.
    pub fn start(settings: &TraceSettings) -> anyhow::Result<Option<Self>> {
        let Some(collector) = Collector::new(settings)? else {
            return Ok(None);
        };
        let (queue, spans) = mpsc::channel(QUEUE);
        anyhow::ensure!(
            OUTLET.set((queue, settings.sample)).is_ok(),
            "traces are being sent already"
        );
        let stop = CancellationToken::new();
        Ok(Some(Self {
            task: tokio::spawn(send(collector, spans, stop.clone())),
            stop,
        }))
    }

    /// Sends what waits, unless the collector fails.
    pub async fn stop(self) {
        self.stop.cancel();
        let _ = self.task.await;
    }
}

async fn send(collector: Collector, mut spans: mpsc::Receiver<Recording>, stop: CancellationToken) {
    let (mut failing, mut last_round) = (false, false);
    while !last_round {
        last_round = stop
            .run_until_cancelled(tokio::time::sleep(PAUSE))
            .await
            .is_none();
        let waiting: Vec<_> = std::iter::from_fn(|| spans.try_recv().ok())
            .take(QUEUE)
            .collect();
        for batch in waiting.chunks(BATCH) {
            let outcome = collector.export(&request(batch)).await;
            if let (Err(error), false) = (&outcome, failing) {
                tracing::warn!(%error, "traces are dropped until the collector takes them");
            }
            failing = outcome.is_err();
            if failing {
                break;
            }
        }
    }
}

fn request(batch: &[Recording]) -> Value {
    let service = [
        ("service.name", "scribe"),
        ("service.version", env!("CARGO_PKG_VERSION")),
    ];
    json!({ "resourceSpans": [{
        "resource": { "attributes": service.map(|(key, value)| attribute(key, &value.into())) },
        "scopeSpans": [{ "scope": { "name": "scribe" }, "spans": batch.iter().map(span).collect::<Vec<_>>() }],
    }]})
}

fn span(recording: &Recording) -> Value {
    let Recording {
        name,
        context,
        parent,
        started,
        ended,
        fields: super::Fields(fields),
        failed,
    } = recording;
    let nanoseconds = |time: &SystemTime| {
        time.duration_since(SystemTime::UNIX_EPOCH)
            .unwrap_or_default()
            .as_nanos()
            .to_string()
    };
    let route = fields.get("route").and_then(Value::as_str);
    let failed = *failed
        || fields
            .get("status")
            .and_then(Value::as_u64)
            .is_some_and(|status| status >= 500);
    json!({
        "traceId": format!("{:032x}", context.trace),
        "spanId": format!("{:016x}", context.span),
        "parentSpanId": parent.map(|parent| format!("{parent:016x}")).unwrap_or_default(),
        "name": route.unwrap_or(name),
        "kind": if route.is_some() { KIND_SERVER } else { KIND_INTERNAL },
        "startTimeUnixNano": nanoseconds(started),
        "endTimeUnixNano": nanoseconds(ended),
        "attributes": fields.iter().map(|(key, value)| attribute(key, value)).collect::<Vec<_>>(),
        "status": { "code": if failed { STATUS_ERROR } else { 0 } },
    })
}

fn attribute(key: &str, value: &Value) -> Value {
    let key = match key {
        "route" => "http.route",
        "status" => "http.response.status_code",
        key => key,
    };
    let value = if value.is_number() {
        json!({ "intValue": value.to_string() })
    } else {
        json!({ "stringValue": value })
    };
    json!({ "key": key, "value": value })
}
