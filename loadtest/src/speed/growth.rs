//! How the time of one call grows with the store, and with the page.

use std::time::Duration;

use anyhow::{Context, Result};
use scribe_proto::{rpc, v1 as pb};
use scribe_store::jobs::attempts;

use super::{
    TURNS, median,
    pages::{Editor, TYPICAL_LINES, hocr},
    report,
};
use crate::lab::Lab;

const RUNS: usize = 300;
/// Adds items whose pages are each a copy of image 1 with its rows. A tenth of the jobs are pending.
const FILL: &str = "
    CREATE TEMPORARY TABLE new_images AS
    WITH new_items AS (
        INSERT INTO items (id, workspace_id, user_id, name, source_type, source_url, metadata, external_reference_id, idempotency_key)
        SELECT gen_random_uuid(), 1, 1, 'Volume ' || n, 'manifest', '', '', '', '' FROM generate_series(1, ITEMS) n RETURNING id
    ), images AS (
        INSERT INTO item_images (workspace_id, item_id, position, label, width, height, remote_url, storage_bytes)
        SELECT 1, id, n, n, 2100, 1640, 'https://example.org/' || n, 0 FROM new_items, generate_series(1, PAGES) n ORDER BY id, n RETURNING id, item_id
    ) SELECT id AS image, item_id AS item FROM images;
    INSERT INTO pages (workspace_id, item_id, image_id, revision, indexed) SELECT 1, item, image, 1, true FROM new_images;
    INSERT INTO page_revisions (workspace_id, item_id, image_id, revision, whole_at, cause, content)
        SELECT 1, item, image, 1, 1, cause, content FROM new_images, page_revisions WHERE (image_id, revision) = (1, 1);
    INSERT INTO page_lines SELECT 1, image, key, next, x, y, width, height, text FROM new_images, page_lines WHERE image_id = 1;
    INSERT INTO jobs (workspace_id, item_id, image_id, context, segments, needs, input_revision, max_attempts, status)
        SELECT 1, item, image, models || jsonb_build_object('id', id, 'name', name), true, '{}', 1, 5,
            CASE WHEN image % 10 = 0 THEN 'pending' ELSE 'completed' END FROM new_images, contexts WHERE name = 'tesseract';
    INSERT INTO job_attempts (workspace_id, job_id, number, lease_owner, outcome)
        SELECT 1, id, 1, '', 'completed' FROM jobs JOIN new_images ON image = image_id WHERE status = 'completed';
    UPDATE ledgers SET active_jobs = (SELECT count(*) FROM jobs WHERE status = 'pending');
    DROP TABLE new_images;";

pub async fn fill(lab: &Lab, items: i64, pages_each: i64) -> Result<()> {
    for statements in [
        &FILL
            .replace("ITEMS", &items.to_string())
            .replace("PAGES", &pages_each.to_string()),
        "VACUUM ANALYZE",
        "CHECKPOINT",
    ] {
        lab.sql(statements).await?;
    }
    Ok(())
}

pub async fn stored(lab: &Lab) -> Result<()> {
    let server = lab.serve().await;
    let client = lab.client(&server);
    Editor::of_new_page(client.clone(), 8).await?;
    let mut editor = Editor::of_new_page(client.clone(), TYPICAL_LINES).await?;
    let mut times = Vec::new();
    for items in [100, 900] {
        fill(lab, items, 100).await?;
        let list = async || {
            Ok(client
                .call(rpc::ListItems, Default::default())
                .await
                .map(drop)?)
        };
        let claim = async || {
            attempts::claim(&lab.db, "load", Duration::from_secs(3600))
                .await?
                .map(drop)
                .context("no job was due")
        };
        times.push([
            median(RUNS, async || editor.save().await).await?,
            median(RUNS / 3, list).await?,
            median(RUNS, claim).await?,
        ]);
    }
    compare(
        ["Save", "List", "Claim"],
        "with 100,000 pages stored, against 10,000",
        &times,
        1.3,
    );
    Ok(())
}

pub async fn annotations(lab: &Lab) -> Result<()> {
    let server = lab.serve().await;
    let client = lab.client(&server);
    // A line and its ten words are eleven annotations.
    let (few, many) = (90, 900);
    let files = [few, many].map(|lines| hocr(lines, 1));
    let mut editors = [
        Editor::of_new_page(client.clone(), few).await?,
        Editor::of_new_page(client.clone(), many).await?,
    ];

    let parse = async |size: usize| {
        Ok(scribe_document::formats::read(files[size].as_bytes(), 10_000).map(drop)?)
    };
    let save = in_turns(async |size| editors[size].save().await).await?;
    let save_line = in_turns(async |size| editors[size].save_line().await).await?;
    let read = async |size: usize| {
        let request = pb::GetAnnotationPageRequest {
            item_image_id: editors[size].image,
        };
        Ok(client
            .call(rpc::GetAnnotationPage, request)
            .await
            .map(drop)?)
    };
    let export = async |size: usize| {
        let request = pb::ExportAnnotationPageRequest {
            item_image_id: editors[size].image,
            expected_revision: editors[size].revision,
            format: pb::AnnotationExportFormat::AltoXml.into(),
            reading_text: false,
        };
        Ok(client
            .call(rpc::ExportAnnotationPage, request)
            .await
            .map(drop)?)
    };
    let pairs = [
        in_turns(parse).await?,
        in_turns(read).await?,
        save,
        save_line,
        in_turns(export).await?,
    ];
    let times = [0, 1].map(|size| pairs.map(|pair| pair[size]));
    compare(
        ["Parse hOCR of", "Read", "Save", "Save a line of", "Export"],
        "9,901 annotations, against 991",
        &times,
        15.0,
    );
    Ok(())
}

/// The milliseconds of `work(0)` and of `work(1)`, which take turns so that both meet the same machine.
pub async fn in_turns(mut work: impl AsyncFnMut(usize) -> Result<()>) -> Result<[f64; 2]> {
    let mut times = [0.0; 2];
    for _ in 0..TURNS {
        for (size, time) in times.iter_mut().enumerate() {
            *time += median(7, async || work(size).await).await? / f64::from(TURNS);
        }
    }
    Ok(times)
}

pub fn compare<const N: usize>(names: [&str; N], what: &str, times: &[[f64; N]], most: f64) {
    for ((name, small), large) in names.iter().zip(times[0]).zip(times[1]) {
        report(
            &format!("{name} {what}"),
            format!("{large:.1} ms; {small:.1} ms; {:.2}×", large / small),
            &format!("at most {most}×"),
            large <= most * small,
        );
    }
}
