use std::{fs, os::unix::fs::PermissionsExt};

use nix::sys::signal::{Signal, kill};
use sqlx::{Connection, PgConnection};

use super::{pid_file::PidFile, *};

async fn ask(postgres: &Postgres, sql: &'static str) -> sqlx::Result<String> {
    sqlx::query_scalar(sql)
        .fetch_one(&mut PgConnection::connect(&postgres.url()).await?)
        .await
}

fn refusal(result: anyhow::Result<Postgres>) -> String {
    format!("{:#}", result.err().expect("it should be refused"))
}

/// One story, because each new cluster costs seconds.
#[tokio::test]
async fn the_database_keeps_its_rows_through_every_mishap() {
    let parent = tempfile::tempdir().unwrap();
    fs::set_permissions(parent.path(), fs::Permissions::from_mode(0o700)).unwrap();
    let dir = parent.path().join("a long, 'odd' ünïcode path ".repeat(5));
    let data = dir.join("postgres/data");
    fs::create_dir_all(dir.join("postgres/data.new/left by an interrupted initdb")).unwrap();

    let postgres = Postgres::start(&dir).await.unwrap();
    assert_eq!(
        ask(&postgres, "select lower('ÄÖ') || current_setting('fsync')")
            .await
            .unwrap(),
        "äöon"
    );
    let mut connection = PgConnection::connect(&postgres.url()).await.unwrap();
    sqlx::query("create table kept as select 'still here' as note")
        .execute(&mut connection)
        .await
        .unwrap();

    let second = refusal(Postgres::start(&dir).await);
    assert!(
        second.contains(&format!(
            "in use by another Scribe (process {})",
            std::process::id()
        )),
        "{second}"
    );

    let guest = Postgres::join_or_start(&dir).await.unwrap();
    assert_eq!(
        ask(&guest, "select note from kept").await.unwrap(),
        "still here"
    );
    guest.stop().await;

    let killed = PidFile::read(&data).pid().unwrap();
    let stale = fs::read_to_string(data.join(pid_file::NAME)).unwrap();
    kill(killed, Signal::SIGKILL).unwrap();
    let restarted = async {
        while PidFile::read(&data).pid() == Some(killed) || !PidFile::read(&data).is_ready() {
            sleep(POLL).await;
        }
    };
    tokio::select! { () = restarted => {}, error = postgres.failed() => panic!("{error}") }
    assert_eq!(
        ask(&postgres, "select note from kept").await.unwrap(),
        "still here"
    );
    postgres.stop().await;
    assert!(!data.join(pid_file::NAME).exists());

    // After a power cut, the process id in the file may belong to something else.
    fs::write(
        data.join(pid_file::NAME),
        stale.replacen(&killed.to_string(), "1", 1),
    )
    .unwrap();
    let alone = Postgres::join_or_start(&dir).await.unwrap();
    assert_eq!(
        ask(&alone, "select note from kept").await.unwrap(),
        "still here"
    );
    alone.stop().await;
}

#[tokio::test]
async fn a_database_of_another_version_names_the_package_to_install() {
    let dir = tempfile::tempdir().unwrap();
    fs::create_dir_all(dir.path().join("postgres/data")).unwrap();
    fs::write(dir.path().join("postgres/data/PG_VERSION"), "99\n").unwrap();

    assert!(refusal(Postgres::start(dir.path()).await).contains("apt-get install postgresql-99"));
}

#[tokio::test]
async fn joining_a_mistyped_folder_creates_nothing() {
    let parent = tempfile::tempdir().unwrap();
    let dir = parent.path().join("typo");

    assert!(refusal(Postgres::join_or_start(&dir).await).contains("holds no Scribe database"));
    assert!(!dir.exists());
}
