//! `scribe jobs`.

use std::time::Duration;

use futures::TryStreamExt;
use indicatif::HumanDuration;
use scribe_proto::{rpc, v1};
use serde_json::{Value, json};

use crate::cli::client::{
    api::{Api, Connection},
    console::{Console, counted, printable},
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

async fn status(api: &Api, selection: Option<v1::Selection>) -> anyhow::Result<Report> {
    let v1::GetJobSummaryResponse {
        pending,
        running,
        completed,
        failed,
        canceled,
        seconds_left,
        waiting_for,
        failures,
    } = api
        .call(rpc::GetJobSummary, v1::GetJobSummaryRequest { selection })
        .await?;
    let mut lines = vec![format!(
        "{pending} pending, {running} running, {completed} completed, {failed} failed, {canceled} cancelled"
    )];
    lines.extend(seconds_left.map(|left| {
        format!(
            "About {} left",
            HumanDuration(Duration::from_secs(left.into()))
        )
    }));
    lines.extend(
        waiting_for
            .iter()
            .map(|service| format!("Waiting for {}", printable(service))),
    );
    lines.extend(failures.iter().map(|failure| {
        format!(
            "{} failed: {}",
            failure.jobs,
            printable(&failure.error_message)
        )
    }));
    let failures: Vec<_> = failures
        .iter()
        .map(|it| json!({ "error": it.error_message, "jobs": it.jobs }))
        .collect();
    let json = json!({
        "pending": pending, "running": running, "completed": completed, "failed": failed, "canceled": canceled,
        "seconds_left": seconds_left, "waiting_for": waiting_for, "failures": failures,
    });
    Ok((lines.join("\n"), json))
}

/// Counts of pages.
#[derive(Default, serde::Serialize)]
struct Queued {
    queued: u32,
    skipped_edited: u32,
    skipped_imported: u32,
    skipped_withheld: u32,
}

impl Queued {
    fn add(&mut self, [queued, edited, imported, withheld]: [u32; 4]) {
        self.queued += queued;
        self.skipped_edited += edited;
        self.skipped_imported += imported;
        self.skipped_withheld += withheld;
    }

    fn report(self, mut text: String) -> Report {
        let reasons = [
            (
                self.skipped_imported,
                "with imported text that may be people's work; reprocess such a page by itself, in the editor",
            ),
            (
                self.skipped_withheld,
                "withheld, which only an in-house model may read",
            ),
        ];
        for (pages, why) in reasons.into_iter().filter(|&(pages, _)| pages > 0) {
            text += &format!("\nSkipped {} {why}", counted(pages as usize, "page"));
        }
        (text, json!(self))
    }
}

async fn retry(
    api: &Api,
    request: impl Fn(String) -> v1::RetryJobsRequest,
) -> anyhow::Result<Report> {
    let parts = api.pages(rpc::RetryJobs, request, |it| &it.next_page_token);
    let mut sum = Queued::default();
    for it in parts.await? {
        sum.add([
            it.queued,
            it.skipped_edited,
            it.skipped_imported,
            it.skipped_withheld,
        ]);
    }
    let jobs = counted(sum.queued as usize, "job");
    let edited = counted(sum.skipped_edited as usize, "edited page");
    Ok(sum.report(format!("Queued {jobs}; left {edited} alone")))
}

async fn reprocess(
    api: &Api,
    console: &Console,
    first: v1::ReprocessPagesRequest,
) -> anyhow::Result<Report> {
    let request = |page_token| v1::ReprocessPagesRequest {
        page_token,
        ..first.clone()
    };
    let parts = api.pages(rpc::ReprocessPages, request, |it| &it.next_page_token);
    let mut sum = Queued::default();
    for it in parts.await? {
        sum.add([
            it.queued,
            it.skipped_edited,
            it.skipped_imported,
            it.skipped_withheld,
        ]);
    }
    if first.include_edited {
        console.note(
            "Edited pages lose their corrections, marks and table grids, which their history keeps",
        );
    }
    let verb = if first.dry_run {
        "Would queue"
    } else {
        "Queued"
    };
    let pages = counted(sum.queued as usize, "page");
    let edited = counted(sum.skipped_edited as usize, "edited page");
    Ok(sum.report(format!("{verb} {pages}; {edited} skipped")))
}

async fn compare(
    api: &Api,
    console: &Console,
    request: v1::CompareContextsRequest,
) -> anyhow::Result<Report> {
    let (bar, mut last) = (
        console.count_bar("Comparing", request.sample as usize),
        v1::CompareContextsResponse::default(),
    );
    let mut messages = std::pin::pin!(api.client().stream(rpc::CompareContexts, request).await?);
    while let Some(message) = messages.try_next().await? {
        bar.set_length(message.pages.into());
        bar.set_position(message.pages_done.into());
        last = message;
    }
    for warning in &last.warnings {
        console.note(format_args!("warning: {warning}"));
    }
    let pages = (last.pages_done as usize).saturating_sub(last.warnings.len());
    anyhow::ensure!(pages > 0, "no page could be read by every context");
    let (mut lines, mut scores) = (
        vec![format!(
            "   CER     WER  SECONDS  CONTEXT, on {}",
            counted(pages, "page")
        )],
        Vec::new(),
    );
    for score in last.scores {
        let rate = |errors: u64, of: u64| 100.0 * errors as f64 / of.max(1) as f64;
        let (cer, wer) = (
            rate(score.character_errors, score.characters),
            rate(score.word_errors, score.words),
        );
        lines.push(format!(
            "{cer:5.1}%  {wer:5.1}%  {:7.1}  {}",
            score.seconds,
            printable(&score.name)
        ));
        scores.push(json!({ "context": score.name, "cer_percent": cer, "wer_percent": wer, "seconds": score.seconds }));
    }
    Ok((
        lines.join("\n"),
        json!({ "pages": pages, "scores": scores }),
    ))
}
