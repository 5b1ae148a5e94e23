//! What each release stored, kept in `tests/releases/<number>`, opens whole in this one.

use std::{
    fs,
    path::{Path, PathBuf},
};

use scribe_proto::{Client, rpc, v1 as pb};
use serde_json::Value;

use super::admin;
use crate::{
    harness::{TestApp, stdout},
    identity::browser::{Browser, PASSWORD},
    models::vendor::{CHAT, Deployment, KEY},
};

pub const PERSON: &str = "person@example.org";

/// The whole of a page's newest revision, as any deployment would give it.
pub async fn without_address(app: &TestApp, image: u64) -> String {
    app.page(image)
        .await
        .annotation_page_json
        .replace(app.url(), "")
}

pub fn releases() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/releases")
}

#[tokio::test]
async fn the_store_of_every_release_opens_with_all_that_it_held() {
    let folders: Vec<_> = fs::read_dir(releases())
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    assert!(!folders.is_empty());
    for folder in folders {
        let recorded: Value = fs::read_to_string(folder.join("holdings.json"))
            .unwrap()
            .parse()
            .unwrap();
        let restore = async |environment: &[_]| {
            drop(
                stdout(&mut admin(
                    environment,
                    &["restore", "--no-pause"],
                    &folder.join("store"),
                ))
                .await,
            )
        };
        let Deployment { app, .. } =
            &Deployment::after(2, &[("jobs.concurrency", "0")], restore).await;

        assert_eq!(app.holdings().await, recorded["holdings"], "{folder:?}");
        for (image, page) in recorded["pages"].as_object().into_iter().flatten() {
            assert_eq!(without_address(app, image.parse().unwrap()).await, *page);
        }
        Client::new(app.url(), recorded["key"].as_str().unwrap())
            .call(rpc::GetUsage, Default::default())
            .await
            .unwrap();
        assert_eq!(
            Browser::on(app.url())
                .sign_in(PERSON, PASSWORD)
                .await
                .status(),
            204
        );
        app.correct(
            recorded["image"].as_u64().unwrap(),
            "a draft",
            "a later release",
        )
        .await;
        app.assert_consistent().await;
    }
}

#[tokio::test]
async fn a_job_that_a_release_left_half_done_ends_with_the_secret_that_it_stored() {
    let restore = async |environment: &[_]| {
        drop(
            stdout(&mut admin(
                environment,
                &["restore", "--no-pause"],
                &releases().join("1/store"),
            ))
            .await,
        )
    };
    let Deployment { app, vendor, .. } = &Deployment::after(2, &[], restore).await;
    app.sql("UPDATE jobs SET run_at = now(); DELETE FROM outages")
        .await;
    app.expire_leases().await;

    app.until_count("jobs WHERE status IN ('pending', 'running')", 0)
        .await;

    assert_eq!(app.count("jobs WHERE status = 'failed'").await, 0);
    assert_eq!(
        vendor.asked(CHAT)[0].header("authorization"),
        format!("Bearer {KEY}")
    );
}

#[tokio::test]
async fn bulk_work_leaves_alone_all_that_the_first_release_imported() {
    let restore = async |environment: &[_]| {
        drop(
            stdout(&mut admin(
                environment,
                &["restore", "--no-pause"],
                &releases().join("1/store"),
            ))
            .await,
        )
    };
    let Deployment { app, .. } = &Deployment::after(2, &[("jobs.concurrency", "0")], restore).await;
    let context = app
        .client
        .call(rpc::ListContexts, Default::default())
        .await
        .unwrap()
        .contexts;
    let context_id = context
        .iter()
        .find(|context| context.name == "openai")
        .unwrap()
        .id;

    let request = pb::ReprocessPagesRequest {
        selection: crate::project::all(),
        context_id,
        include_edited: true,
        ..Default::default()
    };

    assert_eq!(
        app.client
            .call(rpc::ReprocessPages, request)
            .await
            .unwrap()
            .skipped_imported,
        1
    );
}
