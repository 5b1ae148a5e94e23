//! The faults, one after another, each healed before the next begins.

use std::{collections::BTreeMap, time::Duration};

use anyhow::{Result, ensure};
use nix::sys::signal::Signal;
use rand::{RngExt, rngs::StdRng, seq::SliceRandom};
use scribe_testkit::{Server, eventually};
use tokio::time::{Instant, sleep};

use super::{
    clients::Clients,
    takeover,
    trouble::Witness,
    valve::{Flow, Valve},
    world::LEASE,
};

/// Fewer than would spend the restart budget of Postgres's supervisor.
const POSTGRES_CRASHES: usize = 8;

const TAKEOVER: &str = "takeover of a key";

#[derive(Clone, Copy)]
enum Fault<'a> {
    Kill,
    Pause,
    CrashPostgres,
    LoseAnswers,
    FullDisk,
    ReadOnly,
    KillWorker,
    Outage(usize),
    Takeover { blob_store: &'a Valve },
}

/// Answers how often each fault came. They are dealt like cards, so that a short run meets them all.
pub async fn run(
    clients: &Clients<'_>,
    witness: &Witness,
    replicas: &mut [Server],
    mut random: StdRng,
) -> Result<BTreeMap<&'static str, usize>> {
    use Fault::*;
    let world = clients.world;
    let takeover = world.blob_store().map(|blob_store| Takeover { blob_store });
    // One takeover comes first, so that no run is too short for it.
    let (mut counts, mut deck) = (BTreeMap::new(), Vec::from_iter(takeover));
    while Instant::now() < clients.until {
        if deck.is_empty() {
            deck.extend([
                Kill,
                Kill,
                Kill,
                Pause,
                Pause,
                Pause,
                CrashPostgres,
                FullDisk,
                ReadOnly,
                KillWorker,
                LoseAnswers,
                LoseAnswers,
            ]);
            deck.extend((0..world.services.len()).map(Outage));
            deck.extend(takeover);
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
            FullDisk => {
                witness.full_disk(world, replicas, length).await?;
                "full disk"
            }
            ReadOnly => {
                witness.read_only(world, replicas, length).await?;
                "read-only"
            }
            KillWorker => {
                witness.worker_killed(world, replicas, length).await;
                "killed worker"
            }
            LoseAnswers => {
                world.fronts[replica].set(Flow::LosingAnswers);
                sleep(length).await;
                world.fronts[replica].set(Flow::Open);
                "lost answers"
            }
            Takeover { blob_store } => {
                let pair = [replica, (replica + 1) % replicas.len()].map(|at| &replicas[at]);
                if takeover::run(clients, blob_store, pair, &mut random).await? {
                    TAKEOVER
                } else {
                    deck.extend(takeover);
                    "pause"
                }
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
    ensure!(
        takeover.is_none() || counts.contains_key(TAKEOVER),
        "no key was taken over from a frozen replica, so the run shows nothing about its fence"
    );
    Ok(counts)
}
