//! The command line. Results go to stdout, progress and errors to stderr.

mod admin;
pub mod client;
mod models;
pub mod offline;
mod serve;
pub mod worker;

use std::{io::IsTerminal, process::ExitCode};

use clap::Parser;
use tokio::signal::unix::{Signal, SignalKind, signal};
use tracing_subscriber::EnvFilter;

/// Turns scans into corrected, searchable text, published as IIIF
#[derive(Parser)]
#[command(name = "scribe", version)]
enum Command {
    Serve(serve::Args),
    Transcribe(client::Transcribe),
    Ingest(client::Ingest),
    Items(client::Items),
    Search(client::Search),
    Export(client::Export),
    Publish(client::Publish),
    Convert(offline::Convert),
    Inspect(offline::Inspect),
    Eval(offline::Eval),
    /// Run the model worker alone
    Worker(worker::Args),
    Models(models::Args),
    Admin(admin::Args),
}

impl Command {
    async fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Serve(args) => args.run().await,
            Self::Transcribe(args) => args.run().await,
            Self::Ingest(args) => args.run().await,
            Self::Items(args) => args.run().await,
            Self::Search(args) => args.run().await,
            Self::Export(args) => args.run().await,
            Self::Publish(args) => args.run().await,
            Self::Convert(args) => args.run().await,
            Self::Inspect(args) => args.run().await,
            Self::Eval(args) => args.run().await,
            Self::Worker(args) => args.run().await,
            Self::Models(args) => args.run().await,
            Self::Admin(args) => args.run().await,
        }
    }
}

/// SIGTERM and SIGINT. Once this exists, they no longer end the process by themselves.
struct StopSignals(Signal, Signal);

impl StopSignals {
    fn listen() -> std::io::Result<Self> {
        Ok(Self(signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?))
    }

    async fn received(&mut self) {
        tokio::select! {
            _ = self.0.recv() => {}
            _ = self.1.recv() => {}
        }
    }
}

pub fn main() -> ExitCode {
    let command = Command::parse();
    // The supervisors report what ractor would, without the text of a panic.
    let default = if matches!(command, Command::Serve(_)) { "warn,scribe=info,ractor=off" } else { "warn,ractor=off" };
    tracing_subscriber::fmt()
        .with_env_filter(EnvFilter::try_from_env("SCRIBE_LOG").unwrap_or_else(|_| default.into()))
        .with_ansi(std::io::stderr().is_terminal())
        .with_writer(std::io::stderr)
        .init();
    // Only a build for the tests has fail points.
    let _scenario = fail::has_failpoints().then(fail::FailScenario::setup);

    let outcome = tokio::runtime::Runtime::new().map_err(Into::into).and_then(|runtime| {
        let outcome = runtime.block_on(command.run());
        runtime.shutdown_timeout(std::time::Duration::from_secs(1));
        outcome
    });
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            // Many errors quote their cause, which is then not said again.
            let mut causes: Vec<_> = error.chain().map(ToString::to_string).collect();
            causes.dedup_by(|cause, earlier| earlier.contains(cause.as_str()));
            eprintln!("scribe: {}", causes.join(": "));
            ExitCode::FAILURE
        }
    }
}
