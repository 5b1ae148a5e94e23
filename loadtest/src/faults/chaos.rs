//! The faults, one after another, each healed before the next begins.

use std::{collections::BTreeMap, time::Duration};

use anyhow::Result;
use nix::sys::signal::Signal;
use rand::{RngExt, rngs::StdRng, seq::SliceRandom};
use scribe_testkit::{Server, eventually};
use tokio::time::{Instant, sleep};

use super::{
    valve::Flow,
    world::{LEASE, World},
};

/// Fewer than would spend the restart budget of Postgres's supervisor.
const POSTGRES_CRASHES: usize = 8;

#[derive(Clone, Copy)]
enum Fault {
    Kill,
    Pause,
    CrashPostgres,
    LoseAnswers,
    Outage(usize),
}

/// Answers how often each fault came. They are dealt like cards, so that a short run meets them all.
pub async fn run(
    world: &World,
    replicas: &mut [Server],
    mut random: StdRng,
    until: Instant,
) -> Result<BTreeMap<&'static str, usize>> {
    use Fault::*;
    let (mut counts, mut deck) = (BTreeMap::new(), Vec::new());
    while Instant::now() < until {
        if deck.is_empty() {
            deck.extend([
                Kill,
                Kill,
                Kill,
                Pause,
                Pause,
                Pause,
                CrashPostgres,
                LoseAnswers,
                LoseAnswers,
            ]);
            deck.extend((0..world.services.len()).map(Outage));
            deck.shuffle(&mut random);
        }
        sleep(Duration::from_millis(random.random_range(200..1200))).await;
        let (replica, length) = (
            random.random_range(0..replicas.len()),
            Duration::from_millis(random.random_range(500..3000)),
        );
        let name = match deck.pop().expect("it was just filled") {
            Kill => {
                replicas[replica].kill().await;
                replicas[replica] = world.lab.serve().await;
                world.fronts[replica].lead_to(&replicas[replica].url);
                "kill"
            }
            Pause => {
                replicas[replica].signal(Signal::SIGSTOP);
                sleep(LEASE + length).await;
                replicas[replica].signal(Signal::SIGCONT);
                "pause"
            }
            CrashPostgres if counts.get("Postgres") == Some(&POSTGRES_CRASHES) => continue,
            CrashPostgres => {
                let started =
                    "SELECT (extract(epoch FROM pg_postmaster_start_time()) * 1000)::bigint";
                let before = world.lab.number(started).await?;
                world.lab.crash_postgres()?;
                eventually("Postgres to recover", async || {
                    world
                        .lab
                        .number(started)
                        .await
                        .ok()
                        .filter(|&now| now != before)
                })
                .await;
                "Postgres"
            }
            LoseAnswers => {
                world.fronts[replica].set(Flow::LosingAnswers);
                sleep(length).await;
                world.fronts[replica].set(Flow::Open);
                "lost answers"
            }
            Outage(service) => {
                let (name, valve) = &world.services[service];
                valve.set(if random.random() {
                    Flow::Closed
                } else {
                    Flow::LosingAnswers
                });
                sleep(length).await;
                valve.set(Flow::Open);
                name
            }
        };
        *counts.entry(name).or_default() += 1;
    }
    Ok(counts)
}
