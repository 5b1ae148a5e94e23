//! Fault runs and benchmarks against real processes, all on loopback. `scripts/loadtest` builds and runs it.

mod faults;
mod lab;
mod speed;

use clap::Parser;

#[derive(Parser)]
enum Command {
    /// Run three replicas under faults, and check every promise afterwards
    Faults(faults::Args),
    /// Measure against baselines, and print a table
    Speed(speed::Args),
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    match Command::parse() {
        Command::Faults(args) => args.run().await,
        Command::Speed(args) => args.run().await,
    }
}
