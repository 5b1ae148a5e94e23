//! A project of 40 boxes and 12,000 pages, each with its job waiting.

use std::time::Instant;

use anyhow::{Result, ensure};
use scribe_proto::{rpc, v1 as pb};

use super::{growth, median, pages::Editor, report};
use crate::lab::Lab;

const RUNS: usize = 30;
/// Letters of four pages, 75 to a box.
const ARRANGE: &str = "
    UPDATE items SET collection = 'Papers/Box ' || (substr(name, 8)::int % 40) WHERE name LIKE 'Volume %';
    DELETE FROM job_attempts;
    UPDATE jobs SET status = 'pending';
    UPDATE ledgers SET active_jobs = (SELECT count(*) FROM jobs);";

pub async fn run(lab: &Lab) -> Result<()> {
    let server = lab.serve().await;
    let client = lab.client(&server);
    Editor::of_new_page(client.clone(), 8).await?;
    growth::fill(lab, 3000, 4).await?;
    lab.sql(ARRANGE).await?;
    lab.sql("VACUUM ANALYZE").await?;
    let selection = Some(pb::Selection {
        collection: "Papers".into(),
        ..Default::default()
    });

    let library = async || {
        let request = pb::ListItemsRequest {
            collection: "Papers".into(),
            page_size: 60,
            ..Default::default()
        };
        Ok(client.call(rpc::ListItems, request).await.map(drop)?)
    };
    let progress = async || {
        let listed = client
            .call(
                rpc::ListCollections,
                pb::ListCollectionsRequest {
                    parent: "Papers".into(),
                },
            )
            .await?;
        ensure!(
            listed.collections.len() == 40,
            "{} boxes",
            listed.collections.len()
        );
        Ok(())
    };
    let jobs = async || {
        Ok(client
            .call(
                rpc::GetJobSummary,
                pb::GetJobSummaryRequest {
                    selection: selection.clone(),
                },
            )
            .await
            .map(drop)?)
    };
    for (view, time) in [
        ("The library", median(RUNS, library).await?),
        ("Progress by box", median(RUNS, progress).await?),
        ("Job status", median(RUNS, jobs).await?),
    ] {
        report(
            &format!("{view}, with 12,000 pages"),
            format!("{time:.0} ms"),
            "200 ms",
            time <= 200.0,
        );
    }

    let start = Instant::now();
    let canceled = client
        .call(rpc::CancelJobs, pb::CancelJobsRequest { selection })
        .await?
        .canceled;
    let seconds = start.elapsed().as_secs_f64();
    ensure!(canceled == 12_000, "{canceled} jobs were cancelled");
    report(
        "Cancel 12,000 jobs",
        format!("{seconds:.1} s"),
        "under 10 s",
        seconds < 10.0,
    );
    Ok(())
}
