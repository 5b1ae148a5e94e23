//! Scribe's spans as OpenTelemetry traces. Until an [`Exporter`] starts, recording is one atomic load for each step.

mod export;

use std::{fmt::Debug, time::SystemTime};

pub use export::{Exporter, is_on};
use serde_json::Value;
use tracing::{
    Event, Level, Subscriber,
    field::{Field, Visit},
    span::{Attributes, Id, Record},
};
use tracing_subscriber::{Layer, layer, registry::LookupSpan};

/// A span's place in its trace.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Context {
    trace: u128,
    span: u64,
    sampled: bool,
}

impl Context {
    /// Reads a W3C `traceparent`.
    pub fn parse(header: &str) -> Option<Self> {
        let ["00", trace, span, flags] = header.split('-').collect::<Vec<_>>()[..] else {
            return None;
        };
        let trace = u128::from_be_bytes(hex::FromHex::from_hex(trace).ok()?);
        let span = u64::from_be_bytes(hex::FromHex::from_hex(span).ok()?);
        let [flags]: [u8; 1] = hex::FromHex::from_hex(flags).ok()?;
        (trace != 0 && span != 0).then_some(Self {
            trace,
            span,
            sampled: flags & 1 == 1,
        })
    }
}

struct Recording {
    name: &'static str,
    context: Context,
    parent: Option<u64>,
    started: SystemTime,
    /// When it last ran. Something that it started may keep it open for much longer.
    ended: SystemTime,
    fields: Fields,
    failed: bool,
}

#[derive(Default)]
struct Fields(serde_json::Map<String, Value>);

impl Visit for Fields {
    fn record_debug(&mut self, field: &Field, value: &dyn Debug) {
        self.record_str(field, &format!("{value:?}"));
    }

    fn record_str(&mut self, field: &Field, value: &str) {
        self.0.insert(field.name().to_owned(), value.into());
    }

    fn record_i64(&mut self, field: &Field, value: i64) {
        self.0.insert(field.name().to_owned(), value.into());
    }

    fn record_u64(&mut self, field: &Field, value: u64) {
        self.0.insert(field.name().to_owned(), value.into());
    }
}

pub struct Recorder;

impl<S: Subscriber + for<'a> LookupSpan<'a>> Layer<S> for Recorder {
    fn on_new_span(&self, attributes: &Attributes<'_>, id: &Id, spans: layer::Context<'_, S>) {
        let Some(share) =
            export::share().filter(|_| attributes.metadata().target().starts_with("scribe"))
        else {
            return;
        };
        let Some(span) = spans.span(id) else { return };
        let mut fields = Fields::default();
        attributes.record(&mut fields);
        let caller = fields
            .0
            .remove("traceparent")
            .and_then(|header| Context::parse(header.as_str()?));
        let parent = caller.or_else(|| {
            span.scope()
                .skip(1)
                .find_map(|above| above.extensions().get::<Recording>().map(|it| it.context))
        });
        let new_trace = || Context {
            trace: rand::random(),
            span: 0,
            sampled: rand::random_bool(share),
        };
        let context = Context {
            span: rand::random(),
            ..parent.unwrap_or_else(new_trace)
        };
        let (name, parent, now) = (
            span.name(),
            parent.map(|parent| parent.span),
            SystemTime::now(),
        );
        let recording = Recording {
            name,
            context,
            parent,
            started: now,
            ended: now,
            fields,
            failed: false,
        };
        span.extensions_mut().insert(recording);
    }

    fn on_record(&self, id: &Id, values: &Record<'_>, spans: layer::Context<'_, S>) {
        update(id, &spans, |recording| values.record(&mut recording.fields));
    }

    fn on_event(&self, event: &Event<'_>, spans: layer::Context<'_, S>) {
        if let Some(span) = spans
            .event_span(event)
            .filter(|_| *event.metadata().level() == Level::ERROR)
        {
            update(&span.id(), &spans, |recording| recording.failed = true);
        }
    }

    fn on_exit(&self, id: &Id, spans: layer::Context<'_, S>) {
        update(id, &spans, |recording| recording.ended = SystemTime::now());
    }

    fn on_close(&self, id: Id, spans: layer::Context<'_, S>) {
        if is_on()
            && let Some(recording) = spans
                .span(&id)
                .and_then(|span| span.extensions_mut().remove::<Recording>())
            && recording.context.sampled
        {
            export::queue(recording);
        }
    }
}

fn update<S>(id: &Id, spans: &layer::Context<'_, S>, change: impl FnOnce(&mut Recording))
where
    S: Subscriber + for<'a> LookupSpan<'a>,
{
    if is_on()
        && let Some(span) = spans.span(id)
        && let Some(recording) = span.extensions_mut().get_mut()
    {
        change(recording);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_traceparent_is_followed() {
        let header = |trace: &str, rest: &str| Context::parse(&format!("00-{trace:0>32}-{rest}"));
        assert_eq!(
            header("a", "00000000000000ff-01"),
            Some(Context {
                trace: 10,
                span: 255,
                sampled: true
            })
        );
        assert_eq!(
            header("a", "00000000000000ff-02").map(|it| it.sampled),
            Some(false)
        );
        for (trace, rest) in [
            ("0", "00000000000000ff-01"),
            ("a", "ff-01"),
            ("g", "00000000000000ff-01"),
            ("a", ""),
        ] {
            assert_eq!(header(trace, rest), None);
        }
    }
}
