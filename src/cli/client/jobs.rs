//! Waits for transcription jobs, and says how they ended.

use std::{cell::Cell, time::Duration};

use indicatif::ProgressBar;
use scribe_proto::{
    ConnectError, rpc,
    v1::{self, TranscriptionAdvice as Advice, TranscriptionJobStatus as Status},
};

use super::{
    api::Api,
    console::{Console, counted, printable},
};

const POLL: Duration = Duration::from_millis(200);

pub struct Watcher<'a> {
    api: &'a Api,
    console: &'a Console,
    bar: ProgressBar,
    advised: Cell<bool>,
}

impl<'a> Watcher<'a> {
    pub fn new(api: &'a Api, console: &'a Console, pages: usize) -> Self {
        Self {
            api,
            console,
            bar: console.count_bar("Transcribing", pages),
            advised: Cell::new(false),
        }
    }

    /// Whether the page has a result. A failure is reported under the page's name.
    pub async fn wait(&self, job_id: u64, page: &str) -> Result<bool, ConnectError> {
        let mut waiting_for = String::new();
        let job = loop {
            let request = v1::GetTranscriptionJobRequest { job_id };
            let job = self
                .api
                .call(rpc::GetTranscriptionJob, request)
                .await?
                .job
                .unwrap_or_default();
            if !is_active(job.status()) {
                break job;
            }
            if !job.waiting_for.is_empty() && job.waiting_for != waiting_for {
                self.console
                    .note(format_args!("{page} is waiting: {}", job.waiting_for));
                waiting_for = job.waiting_for;
            }
            self.bar.set_message(match job.total_segments {
                0 => printable(page),
                total => format!(
                    "{}, line {} of {total}",
                    printable(page),
                    job.completed_segments
                ),
            });
            tokio::time::sleep(POLL).await;
        };
        self.bar.inc(1);
        Ok(self.report(&job, page))
    }

    /// Counts pages that will never have a job.
    pub fn skip(&self, pages: usize) {
        self.bar.inc(pages as u64);
    }

    fn report(&self, job: &v1::TranscriptionJob, page: &str) -> bool {
        match job.status() {
            Status::Failed => self.console.fail(page, &job.error_message),
            Status::Canceled => self.console.fail(page, "its transcription was cancelled"),
            _ if job.failed_segments > 0 => {
                let (failed, total) = (job.failed_segments, job.total_segments);
                self.console.fail(
                    page,
                    format_args!("{failed} of its {total} lines could not be read, and are empty"),
                );
            }
            _ => {}
        }
        let finding = match job.advice() {
            Advice::NoTextFound => Some("no text was found"),
            Advice::MostlyDoubtful => Some("most of the text is doubtful"),
            Advice::Unspecified => None,
        };
        if let Some(finding) = finding {
            let advice = ". For English handwriting, use --context handwriting; for print in another language, --lang";
            let advice = if self.advised.replace(true) {
                ""
            } else {
                advice
            };
            self.console
                .note(format_args!("warning: {page}: {finding}{advice}"));
        }
        !matches!(job.status(), Status::Failed | Status::Canceled)
    }
}

/// Waits until an item's document is split and none of its pages is being transcribed, and returns the item as it is then.
pub async fn settled(
    api: &Api,
    console: &Console,
    mut item: v1::Item,
) -> Result<v1::Item, ConnectError> {
    if item.progress.is_some_and(|it| it.splitting > 0) {
        split(api, console, &item.id).await?;
        item = api.item(&item.id).await?;
    }
    loop {
        let active: Vec<_> = item
            .images
            .iter()
            .filter(|image| is_active(image.job_status()))
            .collect();
        if active.is_empty() {
            return Ok(item);
        }
        let watcher = Watcher::new(api, console, active.len());
        for image in active {
            watcher.wait(image.job_id, &page_name(&item, image)).await?;
        }
        item = api.item(&item.id).await?;
    }
}

/// Waits until a document has been split, or its splitting has paused.
pub async fn split(
    api: &Api,
    console: &Console,
    item_id: &str,
) -> Result<v1::GetDocumentResponse, ConnectError> {
    let request = v1::GetDocumentRequest {
        item_id: item_id.to_owned(),
        sha256: String::new(),
    };
    let bar = console.count_bar("Splitting", 0);
    loop {
        let document = api.call(rpc::GetDocument, request.clone()).await?;
        bar.set_length(document.pages.into());
        bar.set_position(document.pages_done.into());
        if document.pages_done == document.pages || !document.error_message.is_empty() {
            return Ok(document);
        }
        tokio::time::sleep(POLL).await;
    }
}

/// So that a part is not taken for the whole.
pub fn note_unfinished(console: &Console, progress: Option<v1::ItemProgress>) {
    let progress = progress.unwrap_or_default();
    if progress.awaited_files > 0 {
        console.note(format_args!(
            "warning: an upload is unfinished, and lacks {}",
            counted(progress.awaited_files as usize, "file")
        ));
    }
    for (pages, state) in [
        (
            progress.splitting,
            "still to be split from a document, and so left out",
        ),
        (
            progress.transcribing,
            "still being transcribed, and so perhaps without text",
        ),
    ] {
        if pages > 0 {
            console.note(format_args!(
                "warning: {} {state}",
                counted(pages as usize, "page")
            ));
        }
    }
}

/// So that a page without text is not taken for a blank one.
pub fn note_failed(console: &Console, item: &v1::Item) {
    for image in item
        .images
        .iter()
        .filter(|image| image.job_status() == Status::Failed && !image.corrected)
    {
        console.note(format_args!(
            "warning: {}: its transcription failed, so it may have no text",
            page_name(item, image)
        ));
    }
}

pub fn page_name(item: &v1::Item, image: &v1::ItemImage) -> String {
    format!("{}, page {} ({})", item.name, image.sequence, image.label)
}

fn is_active(status: Status) -> bool {
    matches!(status, Status::Pending | Status::Running)
}
