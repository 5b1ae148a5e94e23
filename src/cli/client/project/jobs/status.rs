//! `scribe jobs status`.

use std::time::Duration;

use indicatif::HumanDuration;
use scribe_proto::{rpc, v1};
use serde_json::json;

use super::Report;
use crate::cli::client::{api::Api, console::printable};

pub async fn status(api: &Api, selection: Option<v1::Selection>) -> anyhow::Result<Report> {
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
