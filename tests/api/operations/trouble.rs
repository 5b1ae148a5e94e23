//! The machine's own trouble is a wait, and published pages stay readable through it.

use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};
use scribe_proto::{Code, rpc, v1 as pb};
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::harness::{
    NO_JOBS, TestApp, code, eventually,
    fixtures::{blank, scan},
    patiently, refusal, status, stdout,
};

#[tokio::test]
async fn a_database_that_turns_read_only_is_read_and_writes_wait() {
    let app = TestApp::with(&[("retention.interval", "50ms"), ("queues.poll", "20ms")]).await;
    let page = app.page_with(&["one"]).await;
    let (public, save) = (
        app.publish(page.image).await,
        app.correction(page.image, "one", "uno").await,
    );
    let mut operator = app.db.acquire().await.unwrap().detach();
    let mut set = async |is_read_only| {
        let statements = format!(
            "DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET default_transaction_read_only = {is_read_only}', current_database()); END $$;
             COMMIT;
             SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()"
        );
        sqlx::raw_sql(sqlx::AssertSqlSafe(statements))
            .execute(&mut operator)
            .await
            .unwrap();
    };

    set(true).await;
    // More refused claims than a supervisor's budget of restarts.
    let rollbacks = "pg_stat_database WHERE datname = current_database() AND xact_rollback > 200";
    eventually("the queues to be refused", async || {
        let counted = sqlx::raw_sql(sqlx::AssertSqlSafe(format!("SELECT FROM {rollbacks}")));
        counted.fetch_all(&app.db).await.ok()?.pop().map(drop)
    })
    .await;
    eventually("a read", async || {
        (status(&app.stranger(), &public).await == 200).then_some(())
    })
    .await;
    assert_eq!(app.text(page.image).await, "one");
    assert_eq!(
        code(app.client.call(rpc::SaveAnnotationPage, save.clone()).await),
        Code::Unavailable
    );
    assert!(!app.server.log().contains("an actor failed"));

    set(false).await;
    eventually("the save", async || {
        app.client
            .call(rpc::SaveAnnotationPage, save.clone())
            .await
            .ok()
    })
    .await;
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_worker_that_keeps_dying_only_makes_its_jobs_wait() {
    let app = TestApp::start().await;
    let public = app.publish(app.page_with(&["one"]).await.image).await;
    let children = || {
        let threads = std::fs::read_dir(format!("/proc/{}/task", app.server.pid()))
            .unwrap()
            .flatten();
        let lists: String = threads
            .filter_map(|thread| std::fs::read_to_string(thread.path().join("children")).ok())
            .collect();
        Vec::from_iter(
            lists
                .split_whitespace()
                .map(|pid| Pid::from_raw(pid.parse().unwrap())),
        )
    };
    let restarts = || {
        app.server
            .log()
            .matches("restarting a child process")
            .count()
    };

    // More than Postgres is allowed.
    eventually("eleven deaths", async || {
        for child in children() {
            let _ = kill(child, Signal::SIGKILL);
        }
        (restarts() > 10).then_some(())
    })
    .await;

    assert_eq!(status(&app.stranger(), &public).await, 200);
    let page = app
        .upload("1.png", &scan("The harbour opens at dawn"))
        .await;
    assert_eq!(
        app.finished(page.job).await.status(),
        pb::TranscriptionJobStatus::Completed
    );
}

#[tokio::test]
async fn a_disk_down_to_its_reserve_takes_no_new_work_and_all_else_goes_on() {
    let mut app = TestApp::with(NO_JOBS).await;
    let page = app.page_with(&["one"]).await;
    app.restart(&[("blobs.reserve_bytes", "9000000000000000000")])
        .await;

    let refused = app
        .send_document("k", "", blank(9, 9, "png"))
        .await
        .unwrap_err();

    assert!(
        refused.code == Code::Unavailable && refused.message.contains("disk"),
        "{refused}"
    );
    app.correct(page.image, "one", "uno").await;
    assert_eq!(
        status(&app.stranger(), &app.publish(page.image).await).await,
        200
    );
    stdout(&mut app.scribe(&["trash", "put", &page.item])).await;
    app.empty_trash().await;
    app.until_count("uploads", 0).await;
}

#[tokio::test]
async fn a_connection_that_is_not_used_is_closed() {
    let app = TestApp::with(&[NO_JOBS, &[("server.idle_timeout", "1s")]].concat()).await;
    let openings = [
        "",
        "GET /livez HTTP/1.1\r\n",
        "GET /livez HTTP/1.1\r\nHost: x\r\n\r\n",
        "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n",
    ];
    let answers = openings.map(async |opening| {
        let mut connection =
            tokio::net::TcpStream::connect(app.url().trim_start_matches("http://"))
                .await
                .unwrap();
        connection.write_all(opening.as_bytes()).await.unwrap();
        let mut answer = Vec::new();
        let closed = connection.read_to_end(&mut answer);
        patiently(&format!("a close after {opening:?}"), closed)
            .await
            .unwrap();
        answer.starts_with(b"HTTP/1.1 200")
    });

    assert_eq!(
        futures::future::join_all(answers).await,
        [false, false, true, false]
    );
}

#[tokio::test]
async fn a_crowd_that_connects_while_the_server_is_held_up_is_answered() {
    let app = TestApp::with(NO_JOBS).await;
    let url = app.url();
    app.server.signal(Signal::SIGSTOP);
    let crowd = (0..300).map(|_| tokio::net::TcpStream::connect(url.trim_start_matches("http://")));
    let crowd = futures::future::try_join_all(crowd);
    let crowd = tokio::time::timeout(scribe_testkit::PATIENCE, crowd).await;
    app.server.signal(Signal::SIGCONT);

    for mut connection in crowd.expect("some were not let in").unwrap() {
        let request = b"GET /livez HTTP/1.1\r\nHost: x\r\nConnection: close\r\n\r\n";
        connection.write_all(request).await.unwrap();
        let mut answer = String::new();
        connection.read_to_string(&mut answer).await.unwrap();
        assert!(answer.starts_with("HTTP/1.1 200"), "{answer}");
    }
}

#[tokio::test]
async fn a_changed_upload_is_found_and_a_lost_preview_is_made_again() {
    let app = TestApp::with(NO_JOBS).await;
    let page = app.page_with(&["one"]).await;
    let name = page.image_url.rsplit('/').next().unwrap();
    let folder = app.folder().join("blobs").join(&name[..2]).join(name);
    let display = std::fs::read(folder.join("display.jpg")).unwrap();
    std::fs::remove_file(folder.join("display.jpg")).unwrap();
    refusal(&mut app.scribe(&["admin", "check"])).await;

    stdout(&mut app.scribe(&["admin", "previews"])).await;

    assert_eq!(std::fs::read(folder.join("display.jpg")).unwrap(), display);
    stdout(&mut app.scribe(&["admin", "check", "--contents"])).await;
    let mut source = std::fs::read(folder.join("source")).unwrap();
    source[60] ^= 1;
    std::fs::write(folder.join("source"), source).unwrap();
    assert!(
        refusal(&mut app.scribe(&["admin", "check", "--contents"]))
            .await
            .contains(name)
    );
}

#[tokio::test]
async fn a_lost_secret_key_costs_only_the_stored_secrets() {
    let receiver = scribe_testkit::StandIn::start().await;
    let mut app = TestApp::reaching(&receiver, NO_JOBS).await;
    let page = app.page_with(&["one"]).await;
    let webhook = pb::CreateWebhookRequest {
        workspace_id: 1,
        target_url: receiver.serve("/hook", ""),
        secret: "s".repeat(32),
        event_types: vec![],
    };
    app.client.call(rpc::CreateWebhook, webhook).await.unwrap();
    let new_key = (
        "SCRIBE_AUTH__SECRET_KEY",
        "another-key-of-more-than-32-characters",
    );
    assert!(
        refusal(&mut app.scribe(&["admin", "lost-key", "--delete-secrets"]))
            .await
            .contains("nothing is lost")
    );
    assert!(
        refusal(app.scribe(&["admin", "lost-key"]).envs([new_key]))
            .await
            .contains("/hook")
    );
    assert_eq!(app.count("webhooks").await, 1);

    stdout(
        app.scribe(&["admin", "lost-key", "--delete-secrets"])
            .envs([new_key]),
    )
    .await;

    app.restart(&[new_key]).await;
    assert_eq!(
        (&*app.text(page.image).await, app.count("webhooks").await),
        ("one", 0)
    );
}
