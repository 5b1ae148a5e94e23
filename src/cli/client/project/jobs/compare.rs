//! `scribe jobs compare`.

use futures::TryStreamExt;
use scribe_proto::{rpc, v1};
use serde_json::json;

use super::Report;
use crate::cli::client::{
    api::Api,
    console::{Console, counted, printable},
};

pub async fn compare(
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
