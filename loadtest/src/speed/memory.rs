//! The server's memory when idle, under the largest uploads, and under far more calls than it can answer.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use futures::future::{join_all, try_join_all};
use scribe_proto::{Client, Code, Rpc, Wire, rpc, v1 as pb};
use scribe_testkit::{Server, fixtures};
use tokio::{task::JoinSet, time::sleep};

use super::{
    TURNS, WINDOW, figure,
    pages::{Editor, TYPICAL_LINES},
    percentile, report,
};
use crate::lab::Lab;

/// `VmRSS:` for now, or `VmHWM:` for the peak.
pub fn megabytes(server: &Server, measure: &str) -> Result<f64> {
    Ok(figure(
        &std::fs::read_to_string(format!("/proc/{}/status", server.pid()))?,
        measure,
    )? * 1024.0
        / 1e6)
}

fn cpu_seconds(server: &Server) -> Result<f64> {
    let stat = std::fs::read_to_string(format!("/proc/{}/stat", server.pid()))?;
    let ticks = stat
        .split_whitespace()
        .skip(13)
        .take(2)
        .map(str::parse::<f64>)
        .sum::<Result<f64, _>>()?;
    Ok(ticks / 100.0)
}

pub async fn idle(lab: &Lab) -> Result<()> {
    let server = lab.serve().await;
    Editor::of_new_page(lab.client(&server), TYPICAL_LINES)
        .await?
        .save()
        .await?;
    let before = cpu_seconds(&server)?;
    sleep(2 * WINDOW).await;
    let (memory, share) = (
        megabytes(&server, "VmRSS:")?,
        100.0 * (cpu_seconds(&server)? - before) / (2 * WINDOW).as_secs_f64(),
    );
    report(
        "Idle server",
        format!("{memory:.0} MB, {share:.2}% of a core"),
        "60 MB, 1%",
        memory < 60.0 && share < 1.0,
    );
    Ok(())
}

pub async fn uploads(lab: &Lab) -> Result<()> {
    let scan = fixtures::vips(
        &[&["black", "large.tif", "5900", "5900", "--bands", "3"]],
        "large.tif",
    );
    // Two messages in a row read as one, so all requests can share these bytes.
    let content = pb::UploadItemImageRequest {
        image_data: scan.clone(),
        brief: true,
        ..Default::default()
    }
    .into_wire();
    let file = fixtures::declaration("", &[("large.tif", &scan)])
        .files
        .remove(0);
    for count in [4, 50] {
        let (server, batch_id) = (lab.serve().await, count.to_string());
        let client = lab.client(&server);
        let declaration = pb::StartUploadBatchRequest {
            batch_id: batch_id.clone(),
            files: vec![file.clone(); count],
            ..Default::default()
        };
        client.call(rpc::StartUploadBatch, declaration).await?;
        let upload = |sequence| {
            let parts = [
                pb::UploadItemImageRequest {
                    batch_id: batch_id.clone(),
                    sequence,
                    ..Default::default()
                }
                .into_wire(),
                content.clone(),
            ];
            let request = client
                .request(reqwest::Method::POST, rpc::UploadItemImage::PATH)
                .header("content-type", "application/proto");
            let request = request.header("content-length", parts[0].len() + parts[1].len());
            request
                .body(reqwest::Body::wrap_stream(futures::stream::iter(
                    parts.map(anyhow::Ok),
                )))
                .send()
        };
        let answers = try_join_all((1..=count as u32).map(upload)).await?;
        let stored = answers
            .iter()
            .filter(|answer| answer.status() == 200)
            .count();
        let refused = answers
            .iter()
            .filter(|answer| answer.status() == 429 && answer.headers().contains_key("retry-after"))
            .count();
        ensure!(
            stored >= 4 && stored + refused == count,
            "some uploads failed"
        );
        let peak = megabytes(&server, "VmHWM:")?;
        report(
            &format!("{count} uploads of 100 MiB at once"),
            format!("{peak:.0} MB; {stored} stored, {refused} told to come back"),
            "600 MB",
            peak < 600.0,
        );
    }
    Ok(())
}

pub async fn overload(lab: &Lab) -> Result<()> {
    let server = lab.serve().await;
    let page = Editor::of_new_page(lab.client(&server), TYPICAL_LINES).await?;
    // Costly to answer and cheap to ask, so that these same cores can offer ten times as many.
    let request = pb::ExportAnnotationPageRequest {
        item_image_id: page.image,
        expected_revision: 1,
        format: pb::AnnotationExportFormat::AltoXml.into(),
        reading_text: false,
    };
    let before = capacity(&page.client, request, WINDOW / 2).await?;

    let (start, mut calls, mut sent, mut halfway) = (Instant::now(), JoinSet::new(), 0, None);
    while start.elapsed() < 2 * WINDOW {
        while (sent as f64)
            < 10.0
                * before
                * start
                    .elapsed()
                    .as_secs_f64()
                    .min(2.0 * WINDOW.as_secs_f64())
        {
            let (client, asked) = (page.client.clone(), Instant::now());
            calls.spawn(async move {
                (
                    client.call(rpc::ExportAnnotationPage, request).await.err(),
                    asked.elapsed(),
                )
            });
            sent += 1;
        }
        if start.elapsed() > WINDOW && halfway.is_none() {
            halfway = Some(megabytes(&server, "VmHWM:")?);
        }
        sleep(Duration::from_millis(2)).await;
    }
    let outcomes = calls.join_all().await;
    let is_refusal = |error: &scribe_proto::ConnectError| {
        error.code == Code::ResourceExhausted && error.retry_after.is_some()
    };
    let mut refusals: Vec<_> = outcomes
        .iter()
        .filter(|(error, _)| error.as_ref().is_some_and(is_refusal))
        .map(|(_, time)| *time)
        .collect();
    let answered = outcomes.iter().filter(|(error, _)| error.is_none()).count();
    let (halfway, peak, slowest) = (
        halfway.context("no time passed")?,
        megabytes(&server, "VmHWM:")?,
        percentile(&mut refusals, 99),
    );
    let (failed, rested, mut after, mut fresh) = (
        sent - answered - refusals.len(),
        lab.serve().await,
        0.0,
        0.0,
    );
    for _ in 0..TURNS {
        after += capacity(&page.client, request, WINDOW / TURNS).await? / f64::from(TURNS);
        fresh += capacity(&lab.client(&rested), request, WINDOW / TURNS).await? / f64::from(TURNS);
    }
    report(
        "Ten times the load that it can serve",
        format!(
            "{answered} answered, {} refused (99% within {slowest:.0} ms), {failed} failed; peak {halfway:.0} MB half way, \
             {peak:.0} MB at the end; {after:.0}/s afterwards, a new server {fresh:.0}/s",
            refusals.len()
        ),
        "refusals within 1 s, level memory, recovery",
        failed == 0 && slowest < 1000.0 && peak < 1.25 * halfway && after > 0.85 * fresh,
    );
    Ok(())
}

/// Answers a second, to 16 clients.
async fn capacity(
    client: &Client,
    request: pb::ExportAnnotationPageRequest,
    time: Duration,
) -> Result<f64> {
    let start = Instant::now();
    let ask = async |_| {
        let mut answers = 0;
        while start.elapsed() < time {
            client.call(rpc::ExportAnnotationPage, request).await?;
            answers += 1;
        }
        anyhow::Ok(answers)
    };
    let answers: u32 = join_all((0..16).map(ask))
        .await
        .into_iter()
        .sum::<Result<_>>()?;
    Ok(f64::from(answers) / start.elapsed().as_secs_f64())
}
