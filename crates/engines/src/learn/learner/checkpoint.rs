//! Saves where learning stands, and goes on from there.

use serde::{Deserialize, Serialize};

use super::{BATCH, LARGE_BATCH, Learner};
use crate::{
    Result,
    hand::container::Container,
    learn::schedule::{Plan, Schedule},
};

const CHECKPOINT: Container = Container {
    kind: "checkpoint",
    name: "scribe-checkpoint",
    version: 1,
    max_bytes: 64 << 20,
};

#[derive(Serialize, Deserialize)]
struct Saved {
    lessons: String,
    plan: Plan,
    schedule: Schedule,
}

impl Learner {
    /// About 46 MB. It holds neither pictures nor text.
    pub fn checkpoint(&self) -> Vec<u8> {
        let saved = Saved {
            lessons: self.lessons.fingerprint(),
            plan: self.plan,
            schedule: self.schedule.clone(),
        };
        let means = self.steppers.iter().flat_map(|stepper| &stepper.means);
        let layers = self.layers.iter().chain(&self.best).chain(means);
        CHECKPOINT.write(&saved, layers.map(|layer| &layer.values[..]))
    }

    /// Goes on from a checkpoint of the same pages, added in the same order, with the same starting model and plan.
    /// Any other fails with [`EngineError::Unusable`] and changes nothing, so the caller can learn from the start.
    pub fn restore(&mut self, checkpoint: &[u8]) -> Result<()> {
        let (saved, numbers): (Saved, _) = CHECKPOINT.read(checkpoint)?;
        if saved.lessons != self.lessons.fingerprint() || saved.plan != self.plan {
            return Err(CHECKPOINT.unusable("it is of other lessons or another plan"));
        }
        if ![BATCH, LARGE_BATCH].contains(&saved.schedule.batch) {
            return Err(CHECKPOINT.damaged());
        }
        let means = self
            .steppers
            .iter_mut()
            .flat_map(|stepper| &mut stepper.means);
        CHECKPOINT.fill(
            self.layers.iter_mut().chain(&mut self.best).chain(means),
            &numbers,
        )?;
        self.schedule = saved.schedule;
        self.batches.clear();
        Ok(())
    }
}
