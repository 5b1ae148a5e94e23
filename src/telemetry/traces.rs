//! Scribe's spans as OpenTelemetry traces. Without a collector, a request pays only for asking whether there is one.

use std::{
    collections::HashMap,
    sync::atomic::{AtomicBool, Ordering},
};

use http::HeaderMap;
use opentelemetry::{
    propagation::TextMapPropagator,
    trace::{Status, TraceContextExt, TracerProvider},
};
use opentelemetry_sdk::{propagation::TraceContextPropagator, trace::SdkTracerProvider};
use tracing::{Level, Span, Subscriber};
use tracing_opentelemetry::OpenTelemetrySpanExt;
use tracing_subscriber::{Layer, filter::Targets, registry::LookupSpan};

const TRACEPARENT: &str = "traceparent";

static IS_ON: AtomicBool = AtomicBool::new(false);

pub fn is_on() -> bool {
    IS_ON.load(Ordering::Relaxed)
}

/// A span leaves with its own fields alone. Those of other crates may hold a query or an address, and do not leave.
pub(super) fn layer<S>(provider: &SdkTracerProvider) -> impl Layer<S> + use<S>
where
    S: Subscriber + for<'a> LookupSpan<'a>,
{
    IS_ON.store(true, Ordering::Relaxed);
    tracing_opentelemetry::layer()
        .with_tracer(provider.tracer("scribe"))
        .with_location(false)
        .with_threads(false)
        .with_error_events_to_status(false)
        .with_error_events_to_exceptions(false)
        .with_filter(Targets::new().with_target("scribe", Level::TRACE))
}

/// Joins a span that has not been entered to the trace of the request's caller, and names it after its route.
pub fn begin_request(span: &Span, route: &str, headers: &HeaderMap) {
    if !is_on() {
        return;
    }
    if let Some(Ok(caller)) = headers.get(TRACEPARENT).map(|value| value.to_str()) {
        let carrier = HashMap::from([(TRACEPARENT.to_owned(), caller.to_owned())]);
        // It fails only for a span that the log's filter has turned off.
        let _ = span.set_parent(TraceContextPropagator::new().extract(&carrier));
    }
    span.set_attribute("http.route", route.to_owned());
    span.context().span().update_name(route.to_owned());
}

pub fn end_request(span: &Span, status: u16) {
    if !is_on() {
        return;
    }
    span.set_attribute("http.response.status_code", i64::from(status));
    if status >= 500 {
        span.set_status(Status::error(""));
    }
}
