//! The command line. Results go to stdout, progress and errors to stderr.

mod admin;
pub mod client;
mod completions;
mod hands;
mod models;
pub mod offline;
mod serve;
mod text_file;
mod train;
pub mod worker;

use std::process::ExitCode;

use clap::Parser;
use futures::future::LocalBoxFuture;
use opentelemetry_sdk::trace::SdkTracerProvider;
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
    Site(client::Site),
    Convert(offline::Convert),
    Inspect(offline::Inspect),
    Eval(offline::Eval),
    /// Run the model worker alone
    Worker(worker::Args),
    Models(models::Args),
    Admin(admin::Args),
    Completions(completions::Args),
}

/// A command that is ready to run.
struct Prepared {
    work: LocalBoxFuture<'static, anyhow::Result<()>>,
    traces: Option<SdkTracerProvider>,
}

fn untraced(work: impl Future<Output = anyhow::Result<()>> + 'static) -> Prepared {
    Prepared {
        work: Box::pin(work),
        traces: None,
    }
}

impl Command {
    fn prepare(self) -> Prepared {
        match self {
            Self::Serve(args) => args
                .prepare()
                .unwrap_or_else(|error| untraced(async { Err(error) })),
            Self::Transcribe(args) => untraced(args.run()),
            Self::Train(args) => untraced(args.run()),
            Self::Ingest(args) => untraced(args.run()),
            Self::Items(args) => untraced(args.run()),
            Self::Hands(args) => untraced(args.run()),
            Self::Collections(args) => untraced(args.run()),
            Self::Metadata(args) => untraced(args.run()),
            Self::Page(args) => untraced(args.run()),
            Self::Assign(args) => untraced(args.run()),
            Self::Withhold(args) => untraced(args.run()),
            Self::Trash(args) => untraced(args.run()),
            Self::Jobs(args) => untraced(args.run()),
            Self::Search(args) => untraced(args.run()),
            Self::Replace(args) => untraced(args.run()),
            Self::Export(args) => untraced(args.run()),
            Self::Publish(args) => untraced(args.run()),
            Self::Site(args) => untraced(args.run()),
            Self::Convert(args) => untraced(args.run()),
            Self::Inspect(args) => untraced(args.run()),
            Self::Eval(args) => untraced(args.run()),
            Self::Worker(args) => untraced(args.run()),
            Self::Models(args) => untraced(args.run()),
            Self::Admin(args) => untraced(args.run()),
            Self::Completions(args) => untraced(async { args.run() }),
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
        // Postgres remarks on the rollback of a transaction that the command's end cut short.
        "warn,ractor=off,sqlx::postgres::notice=error"
    };
    let Prepared { work, traces } = command.prepare();
    let format = match logs::start(default, traces.as_ref()) {
        Ok(format) => format,
        Err(error) => return fail_with(&error, logs::Format::Text),
    };
    // Only a build for the tests has fail points.
    let _scenario = fail::has_failpoints().then(fail::FailScenario::setup);

    let outcome = tokio::runtime::Runtime::new()
        .map_err(Into::into)
        .and_then(|runtime| {
            let outcome = runtime.block_on(work);
            runtime.shutdown_timeout(std::time::Duration::from_secs(1));
            outcome
        });
    if let Some(Err(error)) = traces.map(|traces| traces.shutdown()) {
        tracing::warn!(%error, "the last traces were not sent");
    }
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
