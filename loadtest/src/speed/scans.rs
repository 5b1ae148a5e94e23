//! From upload to committed text, against Tesseract alone.

use std::{num::NonZeroUsize, time::Instant};

use anyhow::{Result, ensure};
use futures::{StreamExt, TryStreamExt, stream};
use rand::{SeedableRng, rngs::StdRng};
use scribe_proto::{rpc, v1 as pb};
use scribe_testkit::{fixtures, stdout};
use tokio::process::Command;

use super::{
    pages::{TYPICAL_LINES, words},
    report,
};
use crate::lab::Lab;

const SCANS: u32 = 40;

pub async fn run(lab: &Lab) -> Result<()> {
    let mut random = StdRng::seed_from_u64(1);
    let text = (0..TYPICAL_LINES)
        .map(|_| words(&mut random, 10).join(" "))
        .collect::<Vec<_>>()
        .join("\n");
    // A4 at 300 dpi.
    let scan = fixtures::vips(
        &[
            &[
                "text",
                "ink.v",
                &text,
                "--font",
                "DejaVu Serif 10",
                "--dpi",
                "300",
                "--spacing",
                "24",
            ],
            &["embed", "ink.v", "page.v", "200", "200", "2480", "3508"],
            &["invert", "page.v", "page.jpg"],
        ],
        "page.jpg",
    );
    let file = lab.folder().join("page.jpg");
    std::fs::write(&file, &scan)?;

    let read = async |_| {
        let settings = [
            "stdout",
            "-l",
            "eng",
            "--psm",
            "3",
            "-c",
            "thresholding_method=2",
            "-c",
            "tessedit_create_hocr=1",
        ];
        stdout(
            Command::new("tesseract")
                .arg(&file)
                .args(settings)
                .env("OMP_THREAD_LIMIT", "1"),
        )
        .await;
    };
    // Half before and half after, since a shared machine's speed drifts.
    let half = async || {
        let (start, cores) = (
            Instant::now(),
            std::thread::available_parallelism()
                .map(NonZeroUsize::get)
                .ok(),
        );
        stream::iter(0..SCANS / 2)
            .for_each_concurrent(cores, read)
            .await;
        start.elapsed().as_secs_f64()
    };
    let first_half = half().await;

    let server = lab.serve().await;
    let (client, start) = (lab.client(&server), Instant::now());
    let context_id = lab
        .number("SELECT id FROM contexts WHERE name = 'tesseract'")
        .await? as u64;
    let declaration = fixtures::declaration("scans", &[("page.jpg", &scan); SCANS as usize]);
    client
        .call(
            rpc::StartUploadBatch,
            pb::StartUploadBatchRequest {
                context_id,
                ..declaration
            },
        )
        .await?;
    let upload = |sequence| {
        client.call(
            rpc::UploadItemImage,
            pb::UploadItemImageRequest {
                brief: true,
                ..fixtures::file("scans", sequence, &scan)
            },
        )
    };
    for uploaded in stream::iter(1..=SCANS)
        .map(upload)
        .buffered(4)
        .try_collect::<Vec<_>>()
        .await?
    {
        let job = pb::StreamTranscriptionJobRequest {
            job_id: uploaded.transcription_job_id,
        };
        let last = client
            .stream(rpc::StreamTranscriptionJob, job)
            .await?
            .try_fold(None, async |_, state| Ok(state.job))
            .await?;
        ensure!(
            last.is_some_and(|job| job.completed_segments == TYPICAL_LINES as i32),
            "a scan was not read whole"
        );
    }
    let taken = start.elapsed().as_secs_f64();
    let baseline = first_half + half().await;
    report(
        &format!("{SCANS} scans, upload to text"),
        format!(
            "{taken:.1} s; Tesseract {baseline:.1} s; {:.2}×",
            baseline / taken
        ),
        "0.85×",
        baseline >= 0.85 * taken,
    );
    Ok(())
}
