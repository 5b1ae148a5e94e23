//! Gives each request an id and a span, and counts it. Every cached read pays for this, so it does little else.

use std::{
    collections::HashSet,
    sync::{Arc, LazyLock},
    time::Instant,
};

use axum::{
    extract::{MatchedPath, Request, State},
    middleware::Next,
    response::Response,
};
use http::{HeaderName, HeaderValue};
use prometheus_client::{
    encoding::EncodeLabelSet,
    metrics::{counter::Counter, family::Family, gauge::Gauge, histogram::Histogram},
    registry::Registry,
};
use scribe_proto::rpc;
use tracing::{Instrument, Span, field::Empty};

use super::traces;

const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");
const LONGEST_ID: usize = 64;
/// As nginx logs it.
const CALLER_LEFT: u16 = 499;
const SECONDS: [f64; 11] = [
    0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1.0, 2.5, 10.0, 60.0,
];

static RPCS: LazyLock<HashSet<&str>> =
    LazyLock::new(|| rpc::ALL.iter().map(|method| method.path).collect());

#[derive(Clone, Debug, PartialEq, Eq, Hash, EncodeLabelSet)]
struct Outcome {
    route: String,
    status: u16,
}

pub struct Tally {
    answered: Family<Outcome, Counter>,
    seconds: Family<[(&'static str, String); 1], Histogram>,
    running: Gauge,
}

impl Tally {
    pub fn new(registry: &mut Registry) -> Self {
        let tally = Self {
            answered: Family::default(),
            seconds: Family::new_with_constructor(|| Histogram::new(SECONDS)),
            running: Gauge::default(),
        };
        registry.register(
            "requests",
            "Requests that have ended",
            tally.answered.clone(),
        );
        registry.register(
            "request_duration_seconds",
            "Time until the head of the answer",
            tally.seconds.clone(),
        );
        registry.register(
            "requests_in_flight",
            "Requests without an answer yet",
            tally.running.clone(),
        );
        tally
    }
}

/// Without a `tally`, nothing is counted.
pub async fn observe(
    State(tally): State<Option<Arc<Tally>>>,
    request: Request,
    next: Next,
) -> Response {
    let id = request
        .headers()
        .get(REQUEST_ID)
        .filter(|id| is_plain(id.as_bytes()))
        .cloned()
        .unwrap_or_else(new_id);
    let route = route(&request);
    let traceparent = traces::is_on()
        .then(|| request.headers().get("traceparent")?.to_str().ok())
        .flatten();
    let span = tracing::error_span!(
        "request",
        request_id = id.to_str().unwrap_or_default(),
        route,
        traceparent = traceparent.filter(|header| traces::Context::parse(header).is_some()),
        status = Empty
    );
    let tally = tally.map(|tally| {
        tally.running.inc();
        (tally, route.to_owned())
    });
    let mut ending = Ending {
        tally,
        span: span.clone(),
        started: Instant::now(),
        status: CALLER_LEFT,
    };

    let mut response = next.run(request).instrument(span).await;
    ending.status = response.status().as_u16();
    response.headers_mut().insert(REQUEST_ID, id);
    response
}

/// One of a fixed set. The path itself may hold a token.
fn route(request: &Request) -> &str {
    match request
        .extensions()
        .get::<MatchedPath>()
        .map(MatchedPath::as_str)
    {
        Some(pattern) if pattern.ends_with("/{method}") => {
            RPCS.get(request.uri().path()).copied().unwrap_or("other")
        }
        Some(pattern) if pattern.starts_with("/assets/") => "/assets/{file}",
        Some(pattern) => pattern,
        None => "other",
    }
}

/// A proxy's id is kept, unless it could pass for something else in a log.
fn is_plain(id: &[u8]) -> bool {
    (1..=LONGEST_ID).contains(&id.len())
        && id
            .iter()
            .all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(byte))
}

fn new_id() -> HeaderValue {
    let mut digits = [0; 16];
    hex::encode_to_slice(rand::random::<[u8; 8]>(), &mut digits).expect("two digits for each byte");
    HeaderValue::from_bytes(&digits).expect("digits fit a header")
}

/// Records the outcome when it is dropped, which it also is when the caller hangs up.
struct Ending {
    tally: Option<(Arc<Tally>, String)>,
    span: Span,
    started: Instant,
    status: u16,
}

impl Drop for Ending {
    fn drop(&mut self) {
        let (status, seconds) = (self.status, self.started.elapsed().as_secs_f64());
        self.span
            .in_scope(|| tracing::debug!(target: "scribe::requests", status, seconds, "answered"));
        if traces::is_on() {
            self.span.record("status", status);
        }
        if let Some((tally, route)) = self.tally.take() {
            let labels = [("route", route)];
            tally.seconds.get_or_create(&labels).observe(seconds);
            let [(_, route)] = labels;
            tally
                .answered
                .get_or_create(&Outcome { route, status })
                .inc();
            tally.running.dec();
        }
    }
}
