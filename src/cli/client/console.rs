//! What a command says: results on stdout; progress, notes and failures on stderr.

use std::{
    fmt::Display,
    io::{self, ErrorKind, Write},
    sync::{Mutex, PoisonError},
};

use anyhow::bail;
use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;

#[derive(Clone, Serialize)]
pub struct Failure {
    source: String,
    error: String,
}

/// Bars are drawn only on a terminal.
#[derive(Default)]
pub struct Console {
    bars: MultiProgress,
    failures: Mutex<Vec<Failure>>,
}

impl Console {
    pub fn count_bar(&self, doing: &'static str, total: usize) -> ProgressBar {
        self.bar(
            doing,
            total as u64,
            "{prefix:>12} [{bar:30}] {pos}/{len}, {eta} left  {wide_msg}",
        )
    }

    pub fn byte_bar(&self, doing: &'static str, total: u64) -> ProgressBar {
        self.bar(
            doing,
            total,
            "{prefix:>12} [{bar:30}] {bytes}/{total_bytes}, {eta} left  {wide_msg}",
        )
    }

    fn bar(&self, doing: &'static str, total: u64, template: &'static str) -> ProgressBar {
        let style = ProgressStyle::with_template(template)
            .expect("the templates are fixed")
            .progress_chars("=> ");
        self.bars.add(
            ProgressBar::new(total)
                .with_style(style)
                .with_prefix(doing)
                .with_finish(ProgressFinish::AndClear),
        )
    }

    pub fn note(&self, text: impl Display) {
        let _ = self
            .bars
            .suspend(|| writeln!(io::stderr(), "{}", printable(&text.to_string())));
    }

    pub fn warn(&self, source: impl Display, warnings: impl IntoIterator<Item: Display>) {
        for warning in warnings {
            self.note(format_args!("warning: {source}: {warning}"));
        }
    }

    /// Reports one input as failed. The command goes on with the others, and [`Self::finish`] fails.
    pub fn fail(&self, source: impl Display, error: impl Display) {
        let failure = Failure {
            source: source.to_string(),
            error: format!("{error:#}"),
        };
        self.note(format_args!("error: {}: {}", failure.source, failure.error));
        self.failures
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .push(failure);
    }

    pub fn failures(&self) -> Vec<Failure> {
        self.failures
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .clone()
    }

    pub fn finish(&self) -> anyhow::Result<()> {
        let failures = self.failures();
        let names: Vec<_> = failures
            .iter()
            .take(3)
            .map(|failure| printable(&failure.source))
            .collect();
        match failures.len() {
            0 => Ok(()),
            1..=3 => bail!("failed: {}", names.join(", ")),
            count => bail!(
                "failed: {} and {} more",
                names.join(", "),
                count - names.len()
            ),
        }
    }

    pub fn write(&self, bytes: &[u8]) -> io::Result<()> {
        self.bars.suspend(|| {
            let mut stdout = io::stdout().lock();
            stdout.write_all(bytes).and_then(|()| stdout.flush())
        })
    }

    /// A reader that has seen enough, such as `head`, is no failure.
    pub fn line(&self, text: impl Display) -> io::Result<()> {
        match self.write(format!("{text}\n").as_bytes()) {
            Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
            written => written,
        }
    }

    pub fn json(&self, value: &impl Serialize) -> anyhow::Result<()> {
        Ok(self.line(serde_json::to_string_pretty(value)?)?)
    }
}

/// Names come from other people's files and manifests, and must not steer the terminal or break a row.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// "1 page", "2 pages".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
