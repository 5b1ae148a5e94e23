//! Three replicas on one Postgres and one S3 server, with clients at work while everything around them fails.
//!
//! The seed fixes which faults come and what each client tries. The interleaving is the machine's.

mod chaos;
mod checker;
mod clients;
mod journal;
mod learning;
mod project;
mod takeover;
mod valve;
mod world;

use std::time::Duration;

use anyhow::{Result, ensure};
use futures::future::join_all;
use rand::{SeedableRng, rngs::StdRng};
use tokio::time::Instant;

use self::{clients::Clients, world::World};

#[derive(clap::Args)]
pub struct Args {
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// How long the faults go on
    #[arg(long, default_value_t = 60)]
    seconds: u64,
}

impl Args {
    pub async fn run(self) -> Result<()> {
        let (world, mut replicas) = World::start().await?;
        let clients =
            Clients::new(&world, Instant::now() + Duration::from_secs(self.seconds)).await?;
        let random = |stream: u64| StdRng::seed_from_u64(self.seed * 1000 + stream);
        let work = async {
            let (faults, ..) = tokio::join!(
                chaos::run(&clients, &mut replicas, random(0)),
                join_all((10..13).map(|stream| clients.ingest(random(stream)))),
                join_all((20..24).map(|stream| clients.edit(random(stream)))),
                clients.manage(random(30)),
                clients.fix(random(31)),
            );
            println!("seed {}: faults {:?}", self.seed, faults?);
            checker::check(&world, &clients).await
        };
        let mut broken = tokio::select! {
            broken = work => broken?,
            _ = join_all((40..42).map(|stream| clients.stream(random(stream)))) => unreachable!("streams go on until they are dropped"),
        };
        broken.extend(learning::kill(&world, &mut replicas).await?);
        println!(
            "seed {}: calls {:?}",
            self.seed,
            clients.journal.borrow().tally
        );
        for promise in &broken {
            println!("seed {}: BROKEN: {promise}", self.seed);
        }
        if !broken.is_empty() {
            replicas
                .iter()
                .for_each(|replica| eprintln!("--- log of {} ---\n{}", replica.url, replica.log()));
        }
        drop((clients, replicas));
        world.lab.close().await;
        ensure!(
            broken.is_empty(),
            "seed {} broke {} promises",
            self.seed,
            broken.len()
        );
        println!("seed {}: every promise held", self.seed);
        Ok(())
    }
}
