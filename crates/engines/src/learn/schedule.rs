//! How long learning goes on, how fast it moves, and which weights it keeps.

use std::time::Duration;

use serde::{Deserialize, Serialize};

/// Each line is shown this many times, and a few lines more often.
const PASSES: usize = 16;
const LEAST_LINES: usize = 1600;
/// The rate rises over this share of the way, and then falls to 0 at its end.
const WARM_UP: f64 = 0.1;
/// But over no more steps than this.
const WARM_UP_STEPS: usize = 30;
/// The held-out lines are read this many times on the way.
const EXAMS: usize = 8;
/// Learning stops early after this many exams in a row that were worse than the best, and no better than the last.
const PATIENCE: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    /// The most time to spend in [`Learner::advance`](crate::Learner::advance), all calls together. If it is too short
    /// for the lines, the whole course is fitted into it. Ten minutes by default.
    pub time: Duration,
    /// How many lines to show, repeats included. By default each line 16 times, and at least 1,600.
    pub lines: Option<usize>,
    /// Of the order and the variations. The same lessons and seed give the same model, unless time is short.
    pub seed: u64,
}

impl Default for Plan {
    fn default() -> Self {
        Self {
            time: Duration::from_secs(600),
            lines: None,
            seed: 0,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Progress {
    /// From 0 to 1.
    pub share: f64,
    pub lines_seen: usize,
    pub spent: Duration,
    /// The character error rate on the held-out lines, where 1 is 100%, of the best weights so far without the n-gram.
    pub error_now: f64,
    /// Only [`Learner::finish`](crate::Learner::finish) is left.
    pub is_done: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Schedule {
    time: Duration,
    pub batch: usize,
    planned_steps: usize,
    pub steps: usize,
    pub spent: Duration,
    exams: usize,
    /// The fewest errors of any exam, and those of the weights that are kept.
    fewest_errors: usize,
    pub kept_errors: usize,
    last_errors: usize,
    setbacks: usize,
}

impl Schedule {
    /// `errors` are those of the first weights.
    pub fn new(plan: Plan, lines: usize, batch: usize, errors: usize) -> Self {
        let lines = plan.lines.unwrap_or((PASSES * lines).max(LEAST_LINES));
        Self {
            time: plan.time,
            batch,
            planned_steps: lines.div_ceil(batch).max(1),
            steps: 0,
            spent: Duration::ZERO,
            exams: 0,
            fewest_errors: errors,
            kept_errors: errors,
            last_errors: errors,
            setbacks: 0,
        }
    }

    pub fn share(&self) -> f64 {
        let by_time = self.spent.as_secs_f64() / self.time.as_secs_f64();
        let by_steps = self.steps as f64 / self.planned_steps as f64;
        if self.is_done() {
            1.0
        } else {
            by_steps.max(by_time).min(1.0)
        }
    }

    /// The share of the full rate for the next step.
    pub fn pace(&self) -> f32 {
        let warm_up = (WARM_UP * self.planned_steps as f64).min(WARM_UP_STEPS as f64);
        let rising = (self.steps + 1) as f64 / warm_up;
        rising.min((1.0 - self.share()) / (1.0 - WARM_UP)).min(1.0) as f32
    }

    pub fn is_done(&self) -> bool {
        self.exams >= EXAMS || self.setbacks >= PATIENCE
    }

    pub fn is_exam_due(&self) -> bool {
        self.exams_due() > self.exams
    }

    /// Whether to keep the weights that made these errors. Later weights have seen more, so they win unless they are
    /// worse by more than chance explains.
    pub fn examined(&mut self, errors: usize) -> bool {
        self.exams = self.exams_due();
        self.fewest_errors = self.fewest_errors.min(errors);
        let is_kept = errors <= self.fewest_errors + self.fewest_errors.isqrt();
        if is_kept {
            self.kept_errors = errors;
        }
        // Weights that started well get worse while the rate is high, and recover as it falls.
        let is_setback = !is_kept && errors >= self.last_errors;
        self.setbacks = if is_setback { self.setbacks + 1 } else { 0 };
        self.last_errors = errors;
        is_kept
    }

    fn exams_due(&self) -> usize {
        (self.share() * EXAMS as f64) as usize
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The steps after which it stops, and the errors of the kept weights.
    fn follow(step_time: Duration, errors: [usize; EXAMS]) -> (usize, usize) {
        let mut schedule = Schedule::new(Plan::default(), 100, 4, 500);
        while !schedule.is_done() {
            assert!(schedule.pace() > 0.0 && schedule.pace() <= 1.0);
            schedule.steps += 1;
            schedule.spent += step_time;
            if schedule.is_exam_due() {
                schedule.examined(errors[schedule.exams]);
            }
        }
        (schedule.steps, schedule.kept_errors)
    }

    #[test]
    fn learning_ends_with_its_lines_or_its_time_or_when_it_only_gets_worse() {
        let (quick, slow) = (Duration::from_millis(100), Duration::from_secs(6));
        let improving = [300, 200, 150, 170, 120, 110, 100, 104];

        assert_eq!(follow(quick, improving), (400, 104));
        assert_eq!(
            follow(quick, [700, 650, 620, 600, 580, 560, 540, 450]),
            (400, 450)
        );
        assert_eq!(follow(slow, improving), (100, 104));
        assert_eq!(
            follow(quick, [200, 100, 130, 140, 150, 160, 0, 0]),
            (250, 100)
        );
    }
}
