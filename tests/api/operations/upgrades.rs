use scribe::{auth::Keyring, postgres::Postgres};
use sqlx::{Connection, PgConnection};
use tempfile::TempDir;

use super::{admin, laptop};
use crate::harness::{NO_JOBS, SECRET_KEY, TestApp, refusal, scribe, stdout};

#[tokio::test]
async fn a_private_database_is_dumped_before_it_is_migrated_and_that_dump_restores() {
    let data = TempDir::new().unwrap();
    let postgres = Postgres::start(data.path()).await.unwrap();
    let mut db = PgConnection::connect(&postgres.url()).await.unwrap();
    sqlx::migrate!()
        .run_direct(Some(1), &mut db, false)
        .await
        .unwrap();
    let old_rows = "WITH u AS (INSERT INTO users (email, name) VALUES ('old@example.org', 'Old')),
        w AS (INSERT INTO workspaces (name, owner_id) VALUES ('Library', 1))
        INSERT INTO installation (key_id, workspace_id, operator_id) VALUES ($1, 1, 1)";
    sqlx::query(old_rows)
        .bind(Keyring::new(&SECRET_KEY.into()).unwrap().id())
        .execute(&mut db)
        .await
        .unwrap();
    postgres.stop().await;
    std::fs::write(data.path().join("secret.key"), SECRET_KEY).unwrap();
    let (laptop, dump) = (laptop(data.path()), data.path().join("before-upgrade-1"));

    stdout(&mut scribe(
        &laptop,
        &["admin", "user", "add", "new@example.org"],
    ))
    .await;

    std::fs::rename(data.path().join("postgres"), data.path().join("aside")).unwrap();
    assert!(
        refusal(&mut admin(&laptop, &["restore"], &dump))
            .await
            .contains("add --database-only")
    );
    stdout(&mut admin(&laptop, &["restore", "--database-only"], &dump)).await;
    let users = stdout(&mut scribe(&laptop, &["admin", "user", "list"])).await;
    assert!(
        users.contains("old@example.org") && !users.contains("new@example.org"),
        "{users}"
    );
}

#[tokio::test]
async fn a_store_of_a_newer_release_is_refused_with_the_steps_to_take() {
    let (app, backup_root) = (TestApp::with(NO_JOBS).await, TempDir::new().unwrap());
    app.sql("INSERT INTO _sqlx_migrations VALUES (9999, 'later', now(), true, '', 0)")
        .await;
    for command in [
        &["serve", "--listen", "127.0.0.1:0"],
        &["admin", "backup", backup_root.path().to_str().unwrap()],
    ] {
        let said = refusal(&mut app.scribe(command)).await;
        assert!(
            said.contains("a newer Scribe: its schema is 9999")
                && said.contains("scribe admin restore"),
            "{said}"
        );
    }
}

#[tokio::test]
async fn a_command_does_not_migrate_a_store_that_an_earlier_release_may_be_serving() {
    let app = TestApp::with(NO_JOBS).await;
    app.sql(
        "DELETE FROM _sqlx_migrations WHERE version = (SELECT max(version) FROM _sqlx_migrations)",
    )
    .await;
    let said = refusal(&mut app.scribe(&["admin", "check"])).await;
    assert!(said.contains("the store is an earlier release's"), "{said}");
}
