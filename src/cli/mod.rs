//! The command line. Results go to stdout, progress and errors to stderr.

mod admin;
pub mod client;
mod completions;
mod hands;
mod models;
pub mod offline;
mod serve;
mod train;
pub mod worker;

use std::process::ExitCode;

use clap::Parser;
use tokio::signal::unix::{Signal, SignalKind, signal};

use crate::telemetry::logs;

const FIRST_STEPS: &str = "\
First steps:
  scribe transcribe scans --out text   Write a text file for each scan
  scribe serve                         Run the service, and open the link that it prints
  scribe models pull print             Get the models that read print better than Tesseract

`scribe COMMAND --help` explains each command.";

/// Turns scans into corrected, searchable text, published as IIIF
#[derive(Parser)]
#[command(name = "scribe", version, after_help = FIRST_STEPS)]
enum Command {
    Serve(serve::Args),
    Transcribe(client::Transcribe),
    Train(train::Args),
    Ingest(client::Ingest),
    Items(client::Items),
    Hands(client::Hands),
    Collections(client::Collections),
    Metadata(client::Metadata),
    Page(client::Page),
    Assign(client::Assign),
    Withhold(client::Withhold),
    Trash(client::Trash),
    Jobs(client::Jobs),
    Search(client::Search),
    Replace(client::Replace),
    Export(client::Export),
    Publish(client::Publish),
    Convert(offline::Convert),
    Inspect(offline::Inspect),
    Eval(offline::Eval),
    /// Run the model worker alone
    Worker(worker::Args),
    Models(models::Args),
    Admin(admin::Args),
    Completions(completions::Args),
}

impl Command {
    async fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Serve(args) => args.run().await,
            Self::Transcribe(args) => args.run().await,
            Self::Train(args) => args.run().await,
            Self::Ingest(args) => args.run().await,
            Self::Items(args) => args.run().await,
            Self::Hands(args) => args.run().await,
            Self::Collections(args) => args.run().await,
            Self::Metadata(args) => args.run().await,
            Self::Page(args) => args.run().await,
            Self::Assign(args) => args.run().await,
            Self::Withhold(args) => args.run().await,
            Self::Trash(args) => args.run().await,
            Self::Jobs(args) => args.run().await,
            Self::Search(args) => args.run().await,
            Self::Replace(args) => args.run().await,
            Self::Export(args) => args.run().await,
            Self::Publish(args) => args.run().await,
            Self::Convert(args) => args.run().await,
            Self::Inspect(args) => args.run().await,
            Self::Eval(args) => args.run().await,
            Self::Worker(args) => args.run().await,
            Self::Models(args) => args.run().await,
            Self::Admin(args) => args.run().await,
            Self::Completions(args) => args.run(),
        }
    }
}

/// SIGTERM and SIGINT. Once this exists, they no longer end the process by themselves.
struct StopSignals(Signal, Signal);

impl StopSignals {
    fn listen() -> std::io::Result<Self> {
        Ok(Self(
            signal(SignalKind::terminate())?,
            signal(SignalKind::interrupt())?,
        ))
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
    let default = if matches!(command, Command::Serve(_)) {
        "warn,scribe=info,ractor=off"
    } else {
        "warn,ractor=off"
    };
    let format = match logs::start(default) {
        Ok(format) => format,
        Err(error) => return fail_with(&error, logs::Format::Text),
    };
    // Only a build for the tests has fail points.
    let _scenario = fail::has_failpoints().then(fail::FailScenario::setup);

    let outcome = tokio::runtime::Runtime::new()
        .map_err(Into::into)
        .and_then(|runtime| {
            let outcome = runtime.block_on(command.run());
            runtime.shutdown_timeout(std::time::Duration::from_secs(1));
            outcome
        });
    outcome.map_or_else(|error| fail_with(&error, format), |()| ExitCode::SUCCESS)
}

fn fail_with(error: &anyhow::Error, format: logs::Format) -> ExitCode {
    // Many errors quote their cause, which is then not said again.
    let mut causes: Vec<_> = error.chain().map(ToString::to_string).collect();
    causes.dedup_by(|cause, earlier| earlier.contains(cause.as_str()));
    match format {
        logs::Format::Text => eprintln!("scribe: {}", causes.join(": ")),
        logs::Format::Json => tracing::error!("{}", causes.join(": ")),
    }
    ExitCode::FAILURE
}
