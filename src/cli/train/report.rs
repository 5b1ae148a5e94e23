//! What `scribe train` says at its end.

use std::time::Instant;

use nix::sys::{
    resource::{UsageWho, getrusage},
    time::TimeValLike,
};
use scribe_engines::HandModel;
use serde_json::json;

use super::pages::Gathered;
use crate::cli::client::{Console, counted, printable};

pub struct Report {
    pub model: HandModel,
    pub gathered: Gathered,
    pub spent: Spent,
}

/// On learning, without reading the pages.
pub struct Spent {
    seconds: f64,
    cpu_seconds: f64,
}

pub struct Clock {
    start: Instant,
    cpu_seconds: f64,
}

impl Clock {
    pub fn start() -> Self {
        Self {
            start: Instant::now(),
            cpu_seconds: cpu_seconds(),
        }
    }

    pub fn stop(self) -> Spent {
        Spent {
            seconds: self.start.elapsed().as_secs_f64(),
            cpu_seconds: cpu_seconds() - self.cpu_seconds,
        }
    }
}

fn cpu_seconds() -> f64 {
    let used =
        getrusage(UsageWho::RUSAGE_SELF).map(|usage| usage.user_time() + usage.system_time());
    used.map_or(0.0, |time| time.num_milliseconds() as f64 / 1000.0)
}

impl Report {
    pub fn json(&self) -> serde_json::Value {
        let scores = self.model.scores();
        json!({
            "error_before": scores.before(),
            "error_after": scores.after(),
            "scores": scores,
            "uses_ngram": self.model.uses_ngram(),
            "pages": self.gathered.pages,
            "left_out": self.gathered.left_out,
            "seconds": self.spent.seconds,
            "cpu_seconds": self.spent.cpu_seconds,
        })
    }

    pub fn print(&self, console: &Console) -> anyhow::Result<()> {
        let scores = self.model.scores();
        for example in &scores.examples {
            let [truth, before, after] =
                [&example.truth, &example.before, &example.after].map(|text| printable(text));
            console.line(format_args!(
                "  truth   {truth}\n  before  {before}\n  after   {after}\n"
            ))?;
        }
        if !self.gathered.left_out.is_empty() {
            let pages = counted(self.gathered.left_out.len(), "page");
            console.note(format_args!("warning: left out {pages}, named above"));
        }
        if scores.errors_after >= scores.errors_before {
            console.note("warning: the model reads no better than the one that it started from; give it more lines or more time");
        }
        Ok(console.line(format_args!(
            "Character errors on {} held-out lines: {:.1}% before, {:.1}% after",
            scores.held_out_lines,
            100.0 * scores.before(),
            100.0 * scores.after(),
        ))?)
    }
}
