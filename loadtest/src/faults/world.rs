//! Everything that the replicas talk to, each behind a valve.

use std::{
    path::PathBuf,
    sync::{Arc, Mutex},
    time::Duration,
};

use anyhow::Result;
use bytes::Bytes;
use http::StatusCode;
use scribe_testkit::{S3, Server, StandIn, Triplet, fixtures};
use serde_json::json;

use super::valve::Valve;
use crate::lab::Lab;

pub const LEASE: Duration = Duration::from_secs(2);
const BLOB_STORE: &str = "blob store";
const PUBLIC_URL: &str = "http://scribe.example.org";
const WORKER_TOKEN: &str = "a-token-for-one-run-of-the-load-tests";

pub struct World {
    pub lab: Lab,
    /// One before each replica.
    pub fronts: Vec<Valve>,
    pub services: Vec<(&'static str, Valve)>,
    pub source: StandIn,
    pub receiver: StandIn,
    pub webhook_url: String,
    pub triplet: Arc<Mutex<Triplet>>,
    pub scan: Bytes,
    _running: (Option<S3>, Server, StandIn),
}

impl World {
    /// `None` without an S3 server, when blobs are in a folder.
    pub fn blob_store(&self) -> Option<&Valve> {
        let service = self.services.iter().find(|(name, _)| *name == BLOB_STORE);
        service.map(|(_, valve)| valve)
    }

    pub async fn start() -> Result<(Self, Vec<Server>)> {
        let scan = fixtures::scan("The harbour opens at dawn\nand the ships come home");
        let (source, receiver, s3) = (
            repository(&scan).await,
            StandIn::start().await,
            S3::start().await,
        );
        receiver.serve("/", StatusCode::NO_CONTENT);
        let (triplet_server, triplet) = Triplet::start(PUBLIC_URL).await;
        let mut worker = scribe_testkit::command(
            &crate::lab::binary(),
            &[],
            &["worker", "--listen", "127.0.0.1:0"],
        );
        worker.env("SCRIBE_WORKER_TOKEN", WORKER_TOKEN);
        worker.envs(weights().map(|folder| ("SCRIBE_MODELS__DIR", folder)));
        let worker = Server::start(worker).await;

        let mut services = Vec::new();
        let blobs = s3.as_ref().map(|s3| (BLOB_STORE, &s3.endpoint));
        for (name, url) in [
            ("worker", &worker.url),
            ("Triplet", &triplet_server.url),
            ("receiver", &receiver.url),
        ]
        .into_iter()
        .chain(blobs)
        {
            services.push((name, Valve::before(url).await?));
        }
        let [worker_url, triplet_url, webhook_url] = [0, 1, 2].map(|at| services[at].1.url.clone());
        let (origins, lease) = (
            format!("{},{webhook_url}", source.url),
            format!("{}s", LEASE.as_secs()),
        );
        let mut settings = vec![
            ("SCRIBE_PUBLIC_URL", PUBLIC_URL),
            ("fetch.allow_origins", &origins),
            ("queues.lease", &lease),
            ("queues.poll", "200ms"),
            ("retention.interval", "1s"),
            ("database.connect_timeout", "3s"),
            ("ingest.max_attempts", "1000"),
            ("jobs.concurrency", "1"),
            ("jobs.max_attempts", "1000"),
            ("jobs.retry_delay", "100ms"),
            ("jobs.max_retry_delay", "1s"),
            ("outbox.max_attempts", "1000"),
            ("outbox.retry_delay", "100ms"),
            ("outbox.max_retry_delay", "1s"),
            ("worker.embedded", "false"),
            ("providers.tesseract.kind", "scribe"),
            ("providers.tesseract.url", &worker_url),
            ("providers.tesseract.api_key", WORKER_TOKEN),
            ("providers.tesseract.models", "tesseract"),
            ("providers.tesseract.segmenters", "tesseract"),
            ("providers.hands.kind", "scribe"),
            ("providers.hands.url", &worker_url),
            ("providers.hands.api_key", WORKER_TOKEN),
            ("providers.hands.models", "ppocr"),
            ("providers.hands.segmenters", "ppocr"),
            ("triplet.url", &triplet_url),
            ("triplet.token", "token"),
            ("triplet.timeout", "1s"),
        ];
        if let Some(s3) = &s3 {
            settings.extend(s3.settings());
            settings.push(("blobs.s3.endpoint", &services[3].1.url));
        }
        let lab = Lab::start(&settings).await?;
        let replicas = futures::future::join_all((0..3).map(|_| lab.serve())).await;
        let fronts = futures::future::try_join_all(
            replicas.iter().map(|replica| Valve::before(&replica.url)),
        )
        .await?;
        let _running = (s3, worker, triplet_server);
        Ok((
            Self {
                lab,
                fronts,
                services,
                source,
                receiver,
                webhook_url,
                triplet,
                scan,
                _running,
            },
            replicas,
        ))
    }
}

/// The folder with PP-OCR's weights, if there is one.
pub fn weights() -> Option<PathBuf> {
    let folder = PathBuf::from(std::env::var_os("SCRIBE_TEST_MODELS")?);
    folder.join("ppocr").exists().then_some(folder)
}

/// It answers slowly, so that faults often find an import under way.
async fn repository(scan: &Bytes) -> StandIn {
    let source = StandIn::start().await;
    let mut manifest = source.manifest(2);
    let ocr = source.serve("/1.hocr", fixtures::hocr(&["one two", "three four"]));
    manifest["items"][0]["seeAlso"] = json!([{ "id": ocr, "format": "text/vnd.hocr+html" }]);
    for (path, body) in [
        ("/manifest", manifest.to_string().into()),
        ("/page.png", scan.clone()),
    ] {
        source.on(path, move |_| {
            let body: Bytes = body.clone();
            async {
                tokio::time::sleep(Duration::from_millis(300)).await;
                body
            }
        });
    }
    source
}
