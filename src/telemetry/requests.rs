//! Gives each request an id and a span, and counts it.

use std::{
    collections::HashSet,
    sync::{Arc, LazyLock},
    time::Instant,
};

use axum::{
    extract::{MatchedPath, Request},
    response::Response,
};
use http::{HeaderMap, HeaderName, HeaderValue};
use prometheus_client::{
    encoding::EncodeLabelSet,
    metrics::{counter::Counter, family::Family, gauge::Gauge, histogram::Histogram},
    registry::Registry,
};
use scribe_proto::rpc;
use tracing::{Instrument, Level, Span};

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

    fn count(&self, route: String, status: u16, seconds: f64) {
        let labels = [("route", route)];
        self.seconds.get_or_create(&labels).observe(seconds);
        let [(_, route)] = labels;
        self.answered
            .get_or_create(&Outcome { route, status })
            .inc();
    }
}

/// Whether each request leaves a trace, or a line in the log.
pub fn are_recorded() -> bool {
    traces::is_on() || tracing::event_enabled!(target: "scribe::requests", Level::DEBUG)
}

/// For an answer that was given at once, and so could log nothing.
pub fn note(
    tally: Option<&Tally>,
    route: &str,
    started: Instant,
    request: &HeaderMap,
    response: &mut Response,
) {
    response.headers_mut().insert(REQUEST_ID, id_of(request));
    if let Some(tally) = tally {
        let seconds = started.elapsed().as_secs_f64();
        tally.count(route.to_owned(), response.status().as_u16(), seconds);
    }
}

pub async fn observe<F: Future<Output = Response>>(
    tally: Option<Arc<Tally>>,
    request: Request,
    next: impl FnOnce(Request) -> F,
) -> Response {
    let id = id_of(request.headers());
    let route = route(&request);
    let span = tracing::error_span!(
        "request",
        request_id = id.to_str().unwrap_or_default(),
        route,
        otel.kind = traces::is_on().then_some("server"),
    );
    traces::begin_request(&span, route, request.headers());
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

    let mut response = next(request).instrument(span).await;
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

fn id_of(request: &HeaderMap) -> HeaderValue {
    let given = request.get(REQUEST_ID).filter(|id| is_plain(id.as_bytes()));
    given.cloned().unwrap_or_else(new_id)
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
        traces::end_request(&self.span, status);
        if let Some((tally, route)) = self.tally.take() {
            tally.count(route, status, seconds);
            tally.running.dec();
        }
    }
}
