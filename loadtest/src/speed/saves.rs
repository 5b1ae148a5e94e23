//! Saves of a typical page, against what Postgres alone needs to store the same text.

use std::time::Instant;

use anyhow::Result;
use futures::future::try_join_all;
use scribe_testkit::stdout;
use tokio::process::Command;

use super::{
    TURNS, WINDOW, figure,
    pages::{Editor, TYPICAL_LINES},
    report,
};
use crate::lab::Lab;

const CLIENTS: usize = 16;
const TABLES: &str = "
    CREATE TABLE bare_pages (id integer PRIMARY KEY, body text COMPRESSION lz4);
    CREATE TABLE bare_counters (id integer PRIMARY KEY, count bigint);
    CREATE TABLE bare_events (id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, page integer, data jsonb);
    INSERT INTO bare_pages SELECT generate_series(0, 15), '';
    INSERT INTO bare_counters SELECT generate_series(0, 15), 0;";
/// The text comes in parts, because one argument of a command holds at most 128 KiB.
const SCRIPT: &str = "BEGIN;
UPDATE bare_pages SET body = :one || :two || :three WHERE id = :client_id;
UPDATE bare_counters SET count = count + 1 WHERE id = :client_id::integer % :workspaces::integer;
INSERT INTO bare_events (page, data) VALUES (:client_id, '{}');
COMMIT;";

pub async fn run(lab: &Lab) -> Result<()> {
    let server = lab.serve().await;
    lab.sql(TABLES).await?;
    for workspaces in [CLIENTS, 1] {
        let mut editors = Vec::new();
        for _ in 0..CLIENTS {
            let key = if workspaces == 1 {
                lab.key.clone()
            } else {
                lab.new_workspace().await?
            };
            editors.push(
                Editor::of_new_page(
                    lab.client(&server).with_header("x-scribe-api-key", key),
                    TYPICAL_LINES,
                )
                .await?,
            );
        }
        let (mut baseline, mut pages, mut lines, size) =
            (0.0, 0.0, 0.0, editors[0].json.len() / 1000);
        for _ in 0..TURNS {
            baseline += pgbench(lab, &editors[0].json, workspaces).await? / f64::from(TURNS);
            pages += saves_a_second(lab, &mut editors, Editor::save).await? / f64::from(TURNS);
            lines += saves_a_second(lab, &mut editors, Editor::save_line).await? / f64::from(TURNS);
        }
        let spread = if workspaces == 1 {
            "one workspace"
        } else {
            "a workspace each"
        };
        for (what, rate, target) in [("a line of a page", lines, 0.9), ("a page", pages, 0.4)] {
            report(
                &format!("Save {what} of {size} KB, {CLIENTS} clients, {spread}"),
                format!(
                    "{rate:.0}/s; pgbench {baseline:.0}/s; {:.2}×",
                    rate / baseline
                ),
                &format!("{target}×"),
                rate >= target * baseline,
            );
        }
    }
    Ok(())
}

async fn saves_a_second(
    lab: &Lab,
    editors: &mut [Editor],
    save: impl AsyncFn(&mut Editor) -> Result<()>,
) -> Result<f64> {
    lab.sql("CHECKPOINT").await?;
    let start = Instant::now();
    let work = async |editor: &mut Editor| {
        let first = editor.revision;
        while start.elapsed() < WINDOW / TURNS {
            save(editor).await?;
        }
        anyhow::Ok(editor.revision - first)
    };
    let saves: u64 = try_join_all(editors.iter_mut().map(work))
        .await?
        .iter()
        .sum();
    Ok(saves as f64 / start.elapsed().as_secs_f64())
}

async fn pgbench(lab: &Lab, page: &str, workspaces: usize) -> Result<f64> {
    let (script, third) = (lab.folder().join("save.sql"), page.len() / 3);
    std::fs::write(&script, SCRIPT)?;
    let parts = [
        ("one", &page[..third]),
        ("two", &page[third..2 * third]),
        ("three", &page[2 * third..]),
        ("workspaces", &workspaces.to_string()),
    ];
    lab.sql("CHECKPOINT").await?;
    let mut command = Command::new("pgbench");
    command
        .args([
            "--no-vacuum",
            "--protocol=prepared",
            "--jobs=2",
            &format!("--client={CLIENTS}"),
            &format!("--time={}", (WINDOW / TURNS).as_secs()),
        ])
        .args(parts.map(|(name, text)| format!("--define={name}={text}")))
        .arg("--file")
        .arg(script)
        .arg(&lab.database_url);
    figure(&stdout(&mut command).await, "tps =")
}
