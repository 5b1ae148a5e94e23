//! The machine's own trouble is a wait, and published pages stay readable through it.

use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};
use scribe_proto::{Code, rpc, v1 as pb};

use crate::harness::{TestApp, code, eventually, fixtures::scan, status};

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
        for child in children() { let _ = kill(child, Signal::SIGKILL); }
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
