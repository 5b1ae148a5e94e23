//! `scribe worker`.

use std::{net::SocketAddr, num::NonZeroUsize, path::PathBuf, time::Duration};

use anyhow::Context;
use scribe_engines::HandModel;
use scribe_imaging::Imaging;
use scribe_worker::Options;
use tokio::{
    net::TcpListener,
    signal::unix::{SignalKind, signal},
    sync::oneshot,
};

use crate::settings::WeightsLocation;

const TOKEN_VARIABLE: &str = "SCRIBE_WORKER_TOKEN";
/// How long pages that are being read get to finish after SIGTERM. Their jobs are retried if they do not.
const GRACE: Duration = Duration::from_secs(20);

/// Runs the model worker alone. If SCRIBE_WORKER_TOKEN is set, requests must carry it as a bearer token.
#[derive(clap::Args)]
pub struct Args {
    /// The address to listen on; port 0 picks a free one
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8081")]
    listen: SocketAddr,
    /// How many cores to use [default: all]
    #[arg(long, value_name = "N")]
    concurrency: Option<NonZeroUsize>,
    /// The time allowed for one page
    #[arg(long, value_name = "SECONDS", default_value_t = Options::default().timeout.as_secs(), value_parser = clap::value_parser!(u64).range(1..=86_400))]
    timeout: u64,
    /// The largest image that is read
    #[arg(long, value_name = "N", default_value_t = Options::default().max_pixels)]
    max_pixels: u64,
    /// The folder of weights [default: the setting models.dir]
    #[arg(long, value_name = "DIR")]
    models: Option<PathBuf>,
    /// Have ppocr read with this model from `scribe train`
    #[arg(long, value_name = "MODEL")]
    hand: Option<PathBuf>,
    #[command(flatten)]
    location: WeightsLocation,
    /// Stop when standard input closes, as it does when a parent process dies
    #[arg(long)]
    exit_with_stdin: bool,
}

impl Args {
    pub async fn run(self) -> anyhow::Result<()> {
        scribe_imaging::Scratch::sweep();
        Imaging::default().check().await?;
        let token =
            std::env::var_os(TOKEN_VARIABLE).map(|token| token.to_string_lossy().trim().to_owned());
        // A secret that failed to mount must not leave the worker open.
        anyhow::ensure!(
            token.as_deref() != Some(""),
            "{TOKEN_VARIABLE} is empty; give it a value, or unset it"
        );
        if token.is_none() && !self.listen.ip().is_loopback() {
            tracing::warn!(
                "{TOKEN_VARIABLE} is not set, so anyone who can reach {} can use this worker",
                self.listen
            );
        }
        let router = scribe_worker::router(Options {
            token: token.map(Into::into),
            concurrency: self.concurrency.unwrap_or(Options::default().concurrency),
            timeout: Duration::from_secs(self.timeout),
            max_pixels: self.max_pixels,
            weights: self.location.folder(self.models)?,
            hand: self.hand.as_deref().map(HandModel::open).transpose()?,
        });
        let listener = TcpListener::bind(self.listen).await.with_context(|| {
            format!(
                "cannot listen on {}; choose another address with --listen",
                self.listen
            )
        })?;
        let (mut terminate, mut interrupt) = (
            signal(SignalKind::terminate())?,
            signal(SignalKind::interrupt())?,
        );
        println!("Worker is ready at http://{}", listener.local_addr()?);

        let (drain, draining) = oneshot::channel();
        let server = axum::serve(listener, router)
            .with_graceful_shutdown(async { draining.await.unwrap_or_default() });
        let drained = async {
            terminate.recv().await;
            drain.send(()).unwrap_or_default();
            tokio::time::sleep(GRACE).await;
        };
        // Returning stops the runtime, which drops every request and so kills its child process.
        tokio::select! {
            served = server => served?,
            () = drained => {}
            _ = interrupt.recv() => {}
            () = stdin_closed(), if self.exit_with_stdin => {}
        }
        Ok(())
    }
}

/// Reads on a thread of its own, because the runtime would wait for a blocked read before it stopped.
async fn stdin_closed() {
    let (open, closed) = oneshot::channel::<()>();
    std::thread::spawn(move || {
        std::io::copy(&mut std::io::stdin(), &mut std::io::sink()).unwrap_or_default();
        drop(open);
    });
    closed.await.unwrap_or_default();
}
