//! `scribe train`: transcribed pages in, a model of their hand out, with no service.

mod pages;
mod report;

use std::{
    fs::Permissions,
    io::Write,
    num::NonZeroUsize,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use anyhow::{Context, ensure};
use scribe_engines::{Learner, Lessons, Plan, Stop};
use tempfile::NamedTempFile;

use super::{
    client::{Console, counted, scans},
    hands,
};
use crate::settings::WeightsLocation;
use report::{Clock, Report};

/// How often progress is brought up to date.
const SLICE: Duration = Duration::from_secs(1);
/// Of the time, this share is kept for the last reading of the held-out lines.
const RESERVE: f64 = 0.03;
/// Learning gets at least this share, however long the pages took to read.
const LEAST_SHARE: f64 = 0.5;

/// Learn a hand from transcribed pages, with no service running
///
/// Each image needs its transcription beside it, with the same name: PAGE, ALTO or hOCR, or else a .txt file. Some lines
/// are held out, to tell how well the model reads. Use it with `scribe transcribe --model`.
#[derive(clap::Args)]
pub struct Args {
    /// A folder of images, or an image
    #[arg(required = true, value_name = "FOLDER")]
    paths: Vec<PathBuf>,
    /// The file to write. It holds the text of the lines
    #[arg(long, value_name = "MODEL")]
    out: PathBuf,
    /// Start from this model instead of the one for print
    #[arg(long, value_name = "MODEL")]
    from: Option<PathBuf>,
    /// The most time to take. Learning ends sooner when it has seen the lines often enough
    #[arg(long, value_name = "N", default_value = "10", value_parser = minutes)]
    minutes: Duration,
    /// How many lines to show, repeats included [default: each line 16 times, and at least 1600]
    #[arg(long, value_name = "N")]
    lines: Option<NonZeroUsize>,
    /// Of the order and the variations of the lines
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// How many cores to use [default: all]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    cores: Option<u16>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    location: WeightsLocation,
}

fn minutes(text: &str) -> Result<Duration, &'static str> {
    let minutes = text
        .parse()
        .ok()
        .filter(|minutes| (0.01..=10_080.0).contains(minutes));
    let minutes: f64 = minutes.ok_or("give a number from 0.01 to 10080")?;
    Ok(Duration::from_secs_f64(60.0 * minutes))
}

impl Args {
    pub async fn run(self) -> anyhow::Result<()> {
        let (start, console) = (Instant::now(), Console::default());
        let found = scans::find(&self.paths, false, &console)?;
        if found.is_empty() {
            return scans::none_found(&found, &console);
        }
        // Better to hear now than after ten minutes that the model cannot be written.
        drop(self.draft()?);
        let cores = self.cores.and_then(|cores| NonZeroUsize::new(cores.into()));
        let base = hands::base(&self.location.folder(None)?, cores)?;
        let earlier = self
            .from
            .as_deref()
            .map(|file| hands::open(file, &base))
            .transpose()?;

        let mut lessons = Lessons::new(&base, earlier.map(|(model, _)| model).as_ref())?;
        let gathered = pages::add_all(&mut lessons, found, &console).await?;
        let (lines, pages) = (
            counted(lessons.lines(), "line"),
            counted(gathered.pages, "page"),
        );
        let left = self
            .minutes
            .mul_f64(1.0 - RESERVE)
            .saturating_sub(start.elapsed());
        let plan = Plan {
            time: left.max(self.minutes.mul_f64(LEAST_SHARE)),
            lines: self.lines.map(NonZeroUsize::get),
            seed: self.seed,
        };
        let report = tokio::task::block_in_place(|| {
            let (stop, clock) = (Stop::default(), Clock::start());
            let mut learner = Learner::new(lessons, plan, &stop)?;
            console.note(format_args!("Learning from {lines} of {pages}"));
            learn(&mut learner, &stop, &console)?;
            let model = learner.finish(&stop)?;
            anyhow::Ok(Report {
                model,
                gathered,
                spent: clock.stop(),
            })
        })?;

        let mut file = self.draft()?;
        file.write_all(&report.model.to_bytes())
            .and_then(|()| file.as_file().sync_all())
            .and_then(|()| Ok(file.persist(&self.out)?))
            .with_context(|| format!("cannot write {}", self.out.display()))?;
        console.note(format_args!("Wrote {}", self.out.display()));
        if self.json {
            console.json(&report.json())
        } else {
            report.print(&console)
        }
    }

    /// Beside the model, so that an earlier one is replaced whole or not at all.
    fn draft(&self) -> anyhow::Result<NamedTempFile> {
        let out = self.out.display();
        ensure!(
            !self.out.is_dir(),
            "{out} is a folder; give --out the name of a file"
        );
        let folder = self.out.parent().filter(|folder| *folder != Path::new(""));
        tempfile::Builder::new()
            .permissions(Permissions::from_mode(0o666))
            .tempfile_in(folder.unwrap_or(Path::new(".")))
            .with_context(|| format!("cannot write {out}"))
    }
}

/// Besides the bar, which only a terminal shows, it notes each quarter of the way.
fn learn(learner: &mut Learner, stop: &Stop, console: &Console) -> anyhow::Result<()> {
    let (bar, mut quarters) = (console.count_bar("Learning", 100), 0);
    loop {
        let progress = learner.advance(SLICE, stop)?;
        if progress.is_done {
            return Ok(());
        }
        let percent = (100.0 * progress.share) as u64;
        let errors = format!("{:.1}% errors", 100.0 * progress.error_now);
        if (quarters + 1..4).contains(&(percent / 25)) {
            quarters = percent / 25;
            console.note(format_args!(
                "{percent}% done: {} lines seen, {errors}",
                progress.lines_seen
            ));
        }
        bar.set_position(percent);
        bar.set_message(errors);
    }
}
