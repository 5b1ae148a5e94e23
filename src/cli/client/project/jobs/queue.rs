//! `scribe jobs retry` and `reprocess`.

use scribe_proto::{rpc, v1};
use serde_json::json;

use super::Report;
use crate::cli::client::{
    api::Api,
    console::{Console, counted},
};

/// Counts of pages.
#[derive(Default, serde::Serialize)]
struct Queued {
    queued: u32,
    skipped_edited: u32,
    skipped_imported: u32,
    skipped_withheld: u32,
}

/// The answers to a retry and to a reprocessing have the same counts, and no type in common.
macro_rules! sum_of {
    ($parts:expr) => {
        $parts.iter().fold(Queued::default(), |sum, part| Queued {
            queued: sum.queued + part.queued,
            skipped_edited: sum.skipped_edited + part.skipped_edited,
            skipped_imported: sum.skipped_imported + part.skipped_imported,
            skipped_withheld: sum.skipped_withheld + part.skipped_withheld,
        })
    };
}

impl Queued {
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

pub async fn retry(
    api: &Api,
    request: impl Fn(String) -> v1::RetryJobsRequest,
) -> anyhow::Result<Report> {
    let parts = api.pages(rpc::RetryJobs, request, |it| &it.next_page_token);
    let sum = sum_of!(parts.await?);
    let jobs = counted(sum.queued as usize, "job");
    let edited = counted(sum.skipped_edited as usize, "edited page");
    Ok(sum.report(format!("Queued {jobs}; left {edited} alone")))
}

pub async fn reprocess(
    api: &Api,
    console: &Console,
    first: v1::ReprocessPagesRequest,
) -> anyhow::Result<Report> {
    let request = |page_token| v1::ReprocessPagesRequest {
        page_token,
        ..first.clone()
    };
    let parts = api.pages(rpc::ReprocessPages, request, |it| &it.next_page_token);
    let sum = sum_of!(parts.await?);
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
