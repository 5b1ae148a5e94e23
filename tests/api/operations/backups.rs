use std::{
    fs,
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
};

use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};
use scribe_proto::{Client, rpc, v1 as pb};
use tempfile::TempDir;
use walkdir::WalkDir;

use super::{admin, laptop};
use crate::harness::{
    NO_JOBS, Overrides, S3, StandIn, TestApp, eventually, fetch, fixtures::blank, refusal, scribe,
    status, stdout,
};

impl TestApp {
    /// Gives the new backup's folder.
    pub(super) async fn back_up(&self, backup_root: &Path, flags: &[&str]) -> PathBuf {
        stdout(
            self.scribe(&["admin", "backup"])
                .args(flags)
                .arg(backup_root),
        )
        .await
        .trim()
        .into()
    }

    async fn restored(backup: &Path, settings: Overrides<'_>) -> Self {
        let restore = async |environment: &[_]| {
            drop(stdout(&mut admin(environment, &["restore", "--no-pause"], backup)).await)
        };
        Self::after(&[NO_JOBS, settings].concat(), restore).await
    }
}

fn sources(folder: &Path) -> Vec<PathBuf> {
    let files = WalkDir::new(folder.join("blobs"))
        .sort_by_file_name()
        .into_iter()
        .flatten();
    files
        .filter(|file| file.file_name() == "source")
        .map(walkdir::DirEntry::into_path)
        .collect()
}

#[tokio::test]
async fn a_backup_restores_elsewhere_with_the_same_history_publications_and_keys() {
    let (app, backup_root, s3) = (
        TestApp::with(NO_JOBS).await,
        TempDir::new().unwrap(),
        S3::start().await,
    );
    let page = app.page_with(&["tab\\there", "naïve"]).await;
    app.publish(page.image).await;
    app.correct(page.image, "naïve", "naive").await;
    app.publish(page.image).await;
    app.correct(page.image, "naive", "unpublished").await;
    stdout(&mut app.scribe(&["site", "open", "--title", "Harbour Archive"])).await;
    let person = app.member(scribe_domain::Role::Write).await;
    app.back_up(backup_root.path(), &[]).await;
    let (before, key) = (app.holdings().await, app.key.clone());
    app.page_with(&["too late"]).await;
    drop(app);

    let app = TestApp::restored(
        backup_root.path(),
        &s3.as_ref().map(S3::settings).map_or(vec![], Vec::from),
    )
    .await;

    assert_eq!(app.holdings().await, before);
    for client in [Client::new(app.url(), key), app.with_cookie(&person.cookie)] {
        assert_eq!(
            client
                .call(rpc::ListItems, Default::default())
                .await
                .unwrap()
                .items
                .len(),
            1
        );
    }
    let cited = fetch(&app.stranger(), &format!("/p/{}/r1", page.image)).await;
    assert!(cited.contains("naïve") && cited.contains("Harbour Archive"));
    assert!(app.page_with(&["new"]).await.image > page.image);
    app.assert_consistent().await;
    let said = refusal(app.scribe(&["admin", "restore"]).arg(backup_root.path())).await;
    assert!(said.contains("overwrites nothing"), "{said}");
}

#[tokio::test]
async fn an_item_that_is_deleted_during_a_backup_is_whole_in_it() {
    let (app, backup_root) = (TestApp::with(NO_JOBS).await, TempDir::new().unwrap());
    let page = app.page_with(&["doomed"]).await;
    let before = app.holdings().await;
    let mut backup = app.scribe(&["admin", "backup"]);
    let mut backup = backup
        .arg(backup_root.path())
        .env("FAILPOINTS", "backup-uploads=return")
        .spawn()
        .unwrap();
    // It has stopped itself between its moment of the database and the blobs.
    let pid = backup.id().unwrap();
    let is_stopped = || {
        fs::read_to_string(format!("/proc/{pid}/status"))
            .unwrap()
            .contains("(stopped)")
    };
    eventually("the backup to stop", async || is_stopped().then_some(())).await;

    app.delete(&page.item).await;
    app.until_count("intents WHERE kind = 'remove_upload' AND run_at > now()", 1)
        .await;
    kill(Pid::from_raw(pid as i32), Signal::SIGCONT).unwrap();

    assert!(backup.wait().await.unwrap().success());
    app.expire_leases().await;
    app.until_count("uploads", 0).await;
    drop(app);
    assert_eq!(
        TestApp::restored(backup_root.path(), &[])
            .await
            .holdings()
            .await,
        before
    );
}

#[tokio::test]
async fn a_later_backup_copies_only_new_uploads_and_keep_removes_what_nothing_lists() {
    let (app, backup_root) = (TestApp::with(NO_JOBS).await, TempDir::new().unwrap());
    let old = app.upload("1.png", &blank(30, 20, "png")).await;
    let first = app.back_up(backup_root.path(), &[]).await;
    let copy = sources(backup_root.path()).remove(0);
    let inode = copy.metadata().unwrap().ino();
    app.upload("2.png", &blank(31, 20, "png")).await;

    let second = app
        .scribe(&["admin", "backup"])
        .arg(backup_root.path())
        .output()
        .await
        .unwrap();
    assert!(
        String::from_utf8_lossy(&second.stderr).contains("2 uploads, 1 of them new"),
        "{second:?}"
    );
    assert_eq!(copy.metadata().unwrap().ino(), inode);

    app.delete(&old.item).await;
    app.assert_consistent().await;
    app.back_up(backup_root.path(), &["--keep", "2"]).await;
    assert_eq!((first.exists(), copy.exists()), (false, true));
    app.back_up(backup_root.path(), &["--keep", "2"]).await;
    assert_eq!(
        (sources(backup_root.path()).len(), copy.exists()),
        (1, false)
    );
    assert!(
        stdout(&mut admin(&[], &["backup", "--verify"], backup_root.path()))
            .await
            .contains("is sound")
    );

    let said = refusal(app.scribe(&["admin", "backup"]).arg(app.folder())).await;
    assert!(said.contains("holds other files"), "{said}");
}

#[tokio::test]
async fn damage_is_found_by_name_and_a_restore_that_met_it_goes_on_once_it_is_mended() {
    let (app, backup_root, data) = (
        TestApp::with(NO_JOBS).await,
        TempDir::new().unwrap(),
        TempDir::new().unwrap(),
    );
    app.page_with(&["one"]).await;
    let backup = app.back_up(backup_root.path(), &[]).await;
    let laptop = laptop(data.path());
    for file in [
        backup.join("pages.zst"),
        sources(backup_root.path()).remove(0),
    ] {
        let sound = fs::read(&file).unwrap();
        fs::write(&file, &sound[1..]).unwrap();
        for task in [&["backup", "--verify"][..], &["restore"]] {
            let said = refusal(&mut admin(&laptop, task, backup_root.path())).await;
            assert!(
                said.contains(&format!("{} has changed", file.display())),
                "{said}"
            );
        }
        fs::write(&file, sound).unwrap();
    }
    let said = refusal(&mut scribe(&laptop, &["serve", "--listen", "127.0.0.1:0"])).await;
    assert!(
        said.contains("a restore into it has not finished"),
        "{said}"
    );

    assert!(
        stdout(&mut admin(&laptop, &["restore"], &backup))
            .await
            .contains("The store is consistent.")
    );
}

#[tokio::test]
async fn a_restore_refuses_another_key_and_another_deployments_blobs() {
    let (app, backup_root) = (TestApp::with(NO_JOBS).await, TempDir::new().unwrap());
    app.page_with(&["one"]).await;
    app.back_up(backup_root.path(), &[]).await;
    drop(app);
    let blobs = backup_root.path().join("blobs");
    let refusals = async |environment: &[_]| {
        for (name, value, complaint) in [
            (
                "SCRIBE_AUTH__SECRET_KEY",
                "another-key-of-more-than-32-characters",
                "only with its key",
            ),
            (
                "SCRIBE_BLOBS__DIR",
                blobs.to_str().unwrap(),
                "the blob store is not empty",
            ),
        ] {
            let said =
                refusal(admin(environment, &["restore"], backup_root.path()).env(name, value))
                    .await;
            assert!(said.contains(complaint), "{said}");
        }
    };
    assert_eq!(
        TestApp::after(NO_JOBS, refusals).await.count("items").await,
        0
    );
}

#[tokio::test]
async fn a_store_made_anew_with_the_same_key_cannot_displace_the_backups_of_the_lost_one() {
    let (lost, anew, backup_root) = (
        TestApp::with(NO_JOBS).await,
        TestApp::with(NO_JOBS).await,
        TempDir::new().unwrap(),
    );
    let backup = lost.back_up(backup_root.path(), &[]).await;
    let said = refusal(
        anew.scribe(&["admin", "backup", "--keep", "1"])
            .arg(backup_root.path()),
    )
    .await;
    assert!(
        said.contains("a database that this one has lost") && backup.exists(),
        "{said}"
    );
}

#[tokio::test]
async fn a_damaged_preview_does_not_cost_its_scan() {
    let (app, backup_root, data) = (
        TestApp::with(NO_JOBS).await,
        TempDir::new().unwrap(),
        TempDir::new().unwrap(),
    );
    app.page_with(&["one"]).await;
    app.back_up(backup_root.path(), &[]).await;
    fs::write(
        sources(backup_root.path())[0].with_file_name("thumb.jpg"),
        "rot",
    )
    .unwrap();

    let said = refusal(&mut admin(
        &laptop(data.path()),
        &["restore", "--skip-damaged"],
        backup_root.path(),
    ))
    .await;

    assert!(said.contains("thumb.jpg has changed"), "{said}");
    assert_eq!(sources(data.path()).len(), 1);
}

#[tokio::test]
async fn a_restore_lets_nothing_out_or_in_until_it_is_reopened_and_issues_no_id_twice() {
    let (receiver, backup_root) = (StandIn::start().await, TempDir::new().unwrap());
    let app = TestApp::reaching(&receiver, NO_JOBS).await;
    let page = app.page_with(&["taken down later"]).await;
    let (public, person) = (
        app.publish(page.image).await,
        app.member(scribe_domain::Role::Write).await,
    );
    let webhook = pb::CreateWebhookRequest {
        workspace_id: 1,
        target_url: receiver.serve("/hook", ""),
        secret: "s".repeat(32),
        event_types: vec![],
    };
    app.client.call(rpc::CreateWebhook, webhook).await.unwrap();
    app.back_up(backup_root.path(), &[]).await;
    let (later, cursor) = (
        app.page_with(&["too late"]).await,
        app.count("events").await,
    );
    drop(app);

    let restore = async |environment: &[_]| {
        drop(stdout(&mut admin(environment, &["restore"], backup_root.path())).await)
    };
    let app = TestApp::after(
        &[NO_JOBS, &[("fetch.allow_origins", &receiver.url)]].concat(),
        restore,
    )
    .await;

    let member = app.with_cookie(&person.cookie);
    let statuses = async || {
        let stranger = app.stranger();
        [
            status(&stranger, &public).await,
            status(&stranger, &page.image_url).await,
            status(&stranger, "/auth/methods").await,
            status(&member, "/v1/item-exports/x").await,
        ]
    };
    assert_eq!(statuses().await, [503; 4]);
    assert!(app.page_with(&["new"]).await.image > later.image);
    assert_eq!(
        app.count(&format!("ledgers WHERE pruned_cursor > {cursor}"))
            .await,
        1
    );
    let listed = stdout(&mut app.scribe(&["admin", "reopen", "--dry-run"])).await;
    assert!(
        listed.contains(&page.item) && listed.contains("/hook"),
        "{listed}"
    );
    assert_eq!(statuses().await, [503; 4]);
    assert_eq!(
        app.count("intents WHERE kind = 'webhook' AND attempts = 0")
            .await,
        1
    );

    stdout(&mut app.scribe(&["admin", "reopen"])).await;

    assert_eq!(statuses().await[..3], [200; 3]);
    member
        .call(rpc::ListItems, Default::default())
        .await
        .unwrap();
    app.until_count("intents WHERE kind = 'webhook'", 0).await;
    app.assert_consistent().await;
}
