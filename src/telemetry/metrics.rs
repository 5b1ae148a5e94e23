//! `/metrics` for Prometheus, on an address of its own so that no proxy publishes it by accident.

use std::{net::SocketAddr, sync::Arc, time::Duration};

use anyhow::Context;
use axum::{Router, routing::get};
use http::header::CONTENT_TYPE;
use prometheus_client::{
    encoding::text,
    metrics::{counter::Counter, family::Family, gauge::Gauge},
    registry::Registry,
};
use scribe_actors::{
    Actors,
    vitals::{Mailboxes, Restarts},
};
use scribe_store::backlog::{self, Queue};
use serde::Deserialize;
use tokio::net::TcpListener;
use tokio_util::task::AbortOnDropHandle;

use super::requests::Tally;

const PREFIX: &str = "scribe";
const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";
/// Half of Prometheus's own patience, so that it still gets the figures of the process.
const DATABASE_PATIENCE: Duration = Duration::from_secs(5);

/// The `[metrics]` section.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    listen: Option<SocketAddr>,
}

/// Serves until it is dropped.
pub struct Metrics {
    pub requests: Arc<Tally>,
    _server: AbortOnDropHandle<std::io::Result<()>>,
}

impl Metrics {
    /// `None` unless the settings ask for them.
    pub async fn serve(settings: &Settings, actors: Actors) -> anyhow::Result<Option<Self>> {
        let Some(address) = settings.listen else {
            return Ok(None);
        };
        let listener = TcpListener::bind(address).await;
        let listener = listener
            .with_context(|| format!("cannot listen on {address}; change metrics.listen"))?;
        tracing::info!("metrics are at http://{}/metrics", listener.local_addr()?);

        let mut counted = Registry::with_prefix(PREFIX);
        let requests = Arc::new(Tally::new(&mut counted));
        let counted = Arc::new(counted);
        let scrape = async move || {
            let mut now = Readings(Registry::with_prefix(PREFIX));
            now.of_process(&actors);
            now.of_deployment(&actors).await;
            let mut page = String::new();
            text::encode_registry(&mut page, &counted)
                .and_then(|()| text::encode(&mut page, &now.0))
                .expect("a string takes any text");
            ([(CONTENT_TYPE, OPEN_METRICS)], page)
        };
        let server = axum::serve(listener, Router::new().route("/metrics", get(scrape)));
        Ok(Some(Self {
            requests,
            _server: AbortOnDropHandle::new(tokio::spawn(server.into_future())),
        }))
    }
}

/// What is looked up for one scrape.
struct Readings(Registry);

type Labels = [(&'static str, String); 1];
type Level = Gauge<f64, std::sync::atomic::AtomicU64>;

impl Readings {
    fn of_process(&mut self, actors: &Actors) {
        let (pool, mailboxes) = (actors.store.pool(), actors.mailboxes());
        let each = |read: fn(&Mailboxes) -> f64| {
            mailboxes.iter().map(move |(kind, all)| (*kind, read(all)))
        };
        self.gauges(
            "build_info",
            "The release",
            "version",
            [(env!("CARGO_PKG_VERSION"), 1.0)],
        );
        self.counters(
            "restarts",
            "Actors and child processes that failed",
            "part",
            Restarts::all(),
        );
        self.gauges(
            "actors",
            "Running entity actors",
            "kind",
            each(|it| it.actors as f64),
        );
        self.gauges(
            "mailbox_calls",
            "Unanswered calls to them",
            "kind",
            each(|it| it.calls as f64),
        );
        self.gauges(
            "mailbox_fullest_ratio",
            "How full the fullest mailbox is",
            "kind",
            each(|it| it.fullest),
        );
        let refused = mailboxes.iter().map(|(kind, all)| (*kind, all.refused));
        self.counters(
            "mailbox_refusals",
            "Calls that found a mailbox full",
            "kind",
            refused,
        );
        self.gauge(
            "event_streams",
            "Open event streams",
            actors.open_streams() as f64,
        );
        let (open, idle) = (f64::from(pool.size()), pool.num_idle() as f64);
        let connections = [("idle", idle), ("busy", (open - idle).max(0.0))];
        self.gauges(
            "database_connections",
            "Connections in the pool",
            "state",
            connections,
        );
    }

    /// The same on every replica.
    async fn of_deployment(&mut self, actors: &Actors) {
        let db = actors.store.pool();
        let read = async {
            Ok::<_, scribe_store::Error>((backlog::queues(db).await?, backlog::outages(db).await?))
        };
        let read = tokio::time::timeout(DATABASE_PATIENCE, read)
            .await
            .ok()
            .and_then(Result::ok);
        self.gauge(
            "database_up",
            "Whether the database answered this scrape",
            read.is_some().into(),
        );
        let Some((queues, outages)) = read else {
            return;
        };

        self.gauge(
            "outages",
            "Pairs of a workspace and a service that is failing for it",
            outages as f64,
        );
        let mut each = |name, help, read: fn(&Queue) -> f64| {
            self.gauges(
                name,
                help,
                "queue",
                queues.iter().map(|queue| (&*queue.name, read(queue))),
            );
        };
        each(
            "queue_waiting",
            "Work that is due and has not been taken",
            |it| it.waiting as f64,
        );
        each("queue_delayed", "Work that is not due yet", |it| {
            it.delayed as f64
        });
        each(
            "queue_oldest_seconds",
            "How long the oldest waiting work has been due",
            |it| it.waiting_seconds,
        );
        each(
            "queue_lag_seconds",
            "The age of the oldest unfinished work, with its retries",
            |it| it.lag_seconds,
        );
        each("queue_parked", "Work that has used up its attempts", |it| {
            it.parked as f64
        });
        each("leases", "Work that a replica holds", |it| {
            it.live_leases as f64
        });
        each(
            "leases_expired",
            "Work whose holder has gone silent",
            |it| it.expired_leases as f64,
        );
    }

    fn gauge(&mut self, name: &str, help: &str, value: f64) {
        let gauge = Level::default();
        gauge.set(value);
        self.0.register(name, help, gauge);
    }

    fn gauges<'a>(
        &mut self,
        name: &str,
        help: &str,
        label: &'static str,
        all: impl IntoIterator<Item = (&'a str, f64)>,
    ) {
        let family = Family::<Labels, Level>::default();
        for (which, value) in all {
            family
                .get_or_create(&[(label, which.to_owned())])
                .set(value);
        }
        self.0.register(name, help, family);
    }

    fn counters<'a>(
        &mut self,
        name: &str,
        help: &str,
        label: &'static str,
        all: impl IntoIterator<Item = (&'a str, u64)>,
    ) {
        let family = Family::<Labels, Counter>::default();
        for (which, value) in all {
            family
                .get_or_create(&[(label, which.to_owned())])
                .inc_by(value);
        }
        self.0.register(name, help, family);
    }
}
