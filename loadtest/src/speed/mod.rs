//! The benchmarks of docs/administrator/performance.md. Each makes its own deployment, and measures its baseline in the same run.

mod growth;
mod memory;
mod opening;
mod packages;
mod pages;
mod project;
mod public_search;
mod reads;
mod replacing;
mod saves;
mod scans;
mod size;
mod streams;
mod volumes;

use std::time::Duration;

use anyhow::Result;
use clap::ValueEnum;
use scribe_testkit::Overrides;

use crate::lab::Lab;

/// How long a rate is measured for.
const WINDOW: Duration = Duration::from_secs(10);
/// Into how many parts a window is cut where it takes turns with its baseline.
const TURNS: u32 = 5;
const NO_JOBS: Overrides = &[("jobs.concurrency", "0"), ("worker.embedded", "false")];

#[derive(clap::Args)]
pub struct Args {
    /// Which to run [default: all]
    benchmarks: Vec<Benchmark>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Benchmark {
    Saves,
    Reads,
    Scans,
    Streams,
    Stored,
    Size,
    Annotations,
    Open,
    Uploads,
    Idle,
    Overload,
    Search,
    PublicSearch,
    Book,
    Zip,
    Project,
    Replace,
}

impl Args {
    pub async fn run(self) -> Result<()> {
        use Benchmark::*;
        println!("| Work | Measured | Target | |\n|---|---|---|---|");
        for benchmark in if self.benchmarks.is_empty() {
            Benchmark::value_variants()
        } else {
            &self.benchmarks
        } {
            let lab = Lab::start(if matches!(benchmark, Scans | Idle | Book) {
                &[]
            } else {
                NO_JOBS
            })
            .await?;
            match benchmark {
                Saves => saves::run(&lab).await?,
                Reads => reads::run(&lab).await?,
                Scans => scans::run(&lab).await?,
                Streams => streams::run(&lab).await?,
                Stored => growth::stored(&lab).await?,
                Size => size::run(&lab).await?,
                Annotations => growth::annotations(&lab).await?,
                Open => opening::run(&lab).await?,
                Uploads => memory::uploads(&lab).await?,
                Idle => memory::idle(&lab).await?,
                Search => volumes::search(&lab).await?,
                Book => volumes::book(&lab).await?,
                Zip => packages::run(&lab).await?,
                PublicSearch => public_search::run(&lab).await?,
                Project => project::run(&lab).await?,
                Replace => replacing::run(&lab).await?,
                Overload => memory::overload(&lab).await?,
            }
            lab.close().await;
        }
        Ok(())
    }
}

fn report(work: &str, measured: String, target: &str, reached: bool) {
    println!(
        "| {work} | {measured} | {target} | {} |",
        if reached { "reached" } else { "missed" }
    );
}

/// In milliseconds.
fn percentile(times: &mut [Duration], percent: usize) -> f64 {
    times.sort_unstable();
    times
        .get(times.len() * percent / 100)
        .map_or(f64::NAN, |time| time.as_secs_f64() * 1000.0)
}

/// The median of `count` runs, in milliseconds.
async fn median(count: usize, mut work: impl AsyncFnMut() -> Result<()>) -> Result<f64> {
    let mut times = Vec::new();
    for _ in 0..count {
        let start = std::time::Instant::now();
        work().await?;
        times.push(start.elapsed());
    }
    Ok(percentile(&mut times, 50))
}

/// The number that follows `label` in a program's output.
fn figure(output: &str, label: &str) -> Result<f64> {
    let number = output
        .split_once(label)
        .and_then(|(_, rest)| rest.split_whitespace().next()?.parse().ok());
    number.ok_or_else(|| anyhow::anyhow!("no {label:?} in:\n{output}"))
}
