//! From a commit on one replica to the streams of another.

use std::time::Duration;

use anyhow::{Context, Result};
use chrono::{DateTime, Utc};
use futures::{StreamExt, future::try_join_all, stream};
use scribe_proto::Client;
use scribe_testkit::Stream;
use tokio::time::interval;

use super::{WINDOW, pages::Editor, percentile, report};
use crate::lab::Lab;

/// No multiple of the polling period, so that commits fall at every point of it.
const BETWEEN_SAVES: Duration = Duration::from_millis(137);

pub async fn run(lab: &Lab) -> Result<()> {
    let (writing, reading) = (lab.serve().await, lab.serve().await);
    let mut editor = Editor::of_new_page(lab.client(&writing), 4).await?;
    let (_, few) = measure(lab, &mut editor, lab.client(&reading), 10).await?;
    let (mut delays, many) = measure(lab, &mut editor, lab.client(&reading), 1000).await?;
    let slowest = percentile(&mut delays, 99);
    report(
        "Commit to 1,000 streams on another replica",
        format!("99% within {slowest:.0} ms"),
        "50 ms",
        slowest <= 50.0,
    );
    report(
        "Transactions meanwhile",
        format!("{many:.0}/s; with 10 streams {few:.0}/s"),
        "no more with more streams",
        many <= 1.2 * few,
    );
    Ok(())
}

/// Each event's delay to each stream, from the start of its transaction, and the database's transactions a second.
async fn measure(
    lab: &Lab,
    editor: &mut Editor,
    client: Client,
    count: usize,
) -> Result<(Vec<Duration>, f64)> {
    let streams: Vec<_> = stream::iter(0..count)
        .map(|_| Stream::open(&client, "", None))
        .buffered(16)
        .collect()
        .await;
    let saves = WINDOW.div_duration_f64(BETWEEN_SAVES) as usize;
    let listen = move |(mut stream, _): (Stream, _)| {
        tokio::spawn(async move {
            let mut delays = Vec::new();
            while delays.len() < 2 * saves {
                let frame = stream.next().await.context("a stream ended")?;
                let time: DateTime<Utc> = frame.data["time"]
                    .as_str()
                    .context("an event has no time")?
                    .parse()?;
                delays.push((Utc::now() - time).to_std()?);
            }
            anyhow::Ok(delays.split_off(saves))
        })
    };
    let listeners: Vec<_> = streams.into_iter().map(listen).collect();
    // Postgres publishes its counts up to ten seconds late, so the first window only lets those of the opening pass.
    let (mut ticks, mut totals) = (interval(BETWEEN_SAVES), Vec::new());
    for _ in 0..2 {
        for _ in 0..saves {
            ticks.tick().await;
            editor.save().await?;
        }
        totals.push(
            lab.number("SELECT sum(xact_commit + xact_rollback)::bigint FROM pg_stat_database")
                .await?,
        );
    }
    let delays = try_join_all(listeners)
        .await?
        .into_iter()
        .collect::<Result<Vec<_>>>()?
        .concat();
    Ok((
        delays,
        (totals[1] - totals[0]) as f64 / WINDOW.as_secs_f64(),
    ))
}
