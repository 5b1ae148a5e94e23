//! `scribe jobs`.

mod compare;
mod queue;
mod status;

use compare::compare;
use queue::{reprocess, retry};
use scribe_proto::{rpc, v1};
use serde_json::{Value, json};
use status::status;

use crate::cli::client::{
    api::Connection,
    console::{Console, counted},
    context::{self, ContextChoice},
    selection::Selection,
};

/// Watch, cancel and repeat the transcription of many pages
#[derive(clap::Args)]
pub struct Jobs {
    #[command(subcommand)]
    action: Action,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
    #[command(flatten)]
    connection: Connection,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Count each page's latest job, and estimate the time that is left
    Status(Selection),
    /// Stop every job that has not ended
    Cancel(Selection),
    /// Queue the failed and cancelled jobs again
    Retry {
        #[command(flatten)]
        selection: Selection,
        #[command(flatten)]
        context: ContextChoice,
    },
    /// Transcribe pages again, but for those that people have edited
    Reprocess {
        #[command(flatten)]
        selection: Selection,
        #[command(flatten)]
        context: ContextChoice,
        /// Also the pages that people have edited. It replaces their text, marks and table grids, which their history keeps
        #[arg(long)]
        include_edited: bool,
        /// Only count
        #[arg(long)]
        dry_run: bool,
    },
    /// Score contexts on a sample of the ground truth. No page changes
    Compare {
        #[command(flatten)]
        selection: Selection,
        /// A context's name or id; give it once for each, up to five
        #[arg(long = "context", required = true, value_name = "NAME")]
        contexts: Vec<String>,
        /// How many pages, up to 100
        #[arg(long, default_value_t = 10, value_name = "N")]
        sample: u32,
    },
}

/// A result for people, and the same for programs.
type Report = (String, Value);

impl Jobs {
    pub async fn run(self) -> anyhow::Result<()> {
        let (console, api) = (Console::default(), self.connection.open().await?);
        let (text, json) = match self.action {
            Action::Status(selection) => status(&api, selection.resolve(&api).await?).await?,
            Action::Cancel(selection) => {
                let request = v1::CancelJobsRequest {
                    selection: selection.resolve(&api).await?,
                };
                let canceled = api.call(rpc::CancelJobs, request).await?.canceled;
                (
                    format!("Cancelled {}", counted(canceled as usize, "job")),
                    json!({ "canceled": canceled }),
                )
            }
            Action::Retry { selection, context } => {
                let (selection, context_id) =
                    (selection.resolve(&api).await?, context.resolve(&api).await?);
                let request = |page_token| v1::RetryJobsRequest {
                    selection: selection.clone(),
                    context_id,
                    page_token,
                };
                retry(&api, request).await?
            }
            Action::Reprocess {
                selection,
                context,
                include_edited,
                dry_run,
            } => {
                let (selection, context_id) =
                    (selection.resolve(&api).await?, context.resolve(&api).await?);
                let (page_token, idempotency_key) =
                    (String::new(), uuid::Uuid::new_v4().to_string());
                let request = v1::ReprocessPagesRequest {
                    selection,
                    context_id,
                    include_edited,
                    dry_run,
                    page_token,
                    idempotency_key,
                };
                reprocess(&api, &console, request).await?
            }
            Action::Compare {
                selection,
                contexts,
                sample,
            } => {
                let (selection, known) =
                    (selection.resolve(&api).await?, context::list(&api).await?);
                let contexts = contexts.iter().map(|name| {
                    context::named(&known, name).map(|it| v1::ComparedContext { context_id: it.id })
                });
                let request = v1::CompareContextsRequest {
                    selection,
                    contexts: contexts.collect::<Result<_, _>>()?,
                    sample,
                };
                compare(&api, &console, request).await?
            }
        };
        if self.json {
            console.json(&json)
        } else {
            Ok(console.line(text)?)
        }
    }
}
