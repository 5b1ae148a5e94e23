//! Learning, in slices of time that the caller chooses.

use std::time::{Duration, Instant};

use rand::{RngExt, seq::IndexedRandom};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{
    exam::Exam,
    head,
    lessons::Lessons,
    order,
    schedule::{Plan, Progress, Schedule},
    stepper::Stepper,
    variation::Variation,
};
use crate::{
    EngineError, HandModel, Result, Scores, Stop,
    hand::{
        container::Container,
        decoder::{self, Decoder, Decoding},
        interleaved,
        model::{Description, MAX_TEXT_CHARACTERS},
    },
    network::{Layer, Moments, Spares},
};

const RATE: f32 = 2e-4;
const HEAD_RATE: f32 = 1e-3;
/// Lines in a step. They are worked on at once, and a line takes about 80 kB for each column of its width.
const BATCH: usize = 4;
/// With this many cores a step has as many lines, unless one is wider than `WIDE`.
const LARGE_BATCH: usize = 8;
const WIDE: usize = 1400;
/// The layers' statistics come from this many lines.
const CALIBRATION: u64 = 16;

const CHECKPOINT: Container = Container {
    kind: "checkpoint",
    name: "scribe-checkpoint",
    version: 1,
    max_bytes: Learner::MAX_CHECKPOINT_BYTES,
};

#[derive(Serialize, Deserialize)]
struct Saved {
    lessons: String,
    plan: Plan,
    schedule: Schedule,
}

/// Between calls it uses no processor time, so a caller gives way to other work by waiting, and cancels by dropping it.
pub struct Learner {
    lessons: Lessons,
    plan: Plan,
    /// Indices of lessons.
    held_out: Vec<usize>,
    learnt: Vec<usize>,
    exam: Exam,
    /// Without an n-gram.
    decoder: Decoder,
    schedule: Schedule,
    layers: Vec<Layer>,
    best: Vec<Layer>,
    steppers: Vec<Stepper>,
    /// For each line of a batch.
    gradients: Vec<Vec<Layer>>,
    /// What is left of the present pass, the next batch last.
    batches: Vec<Vec<usize>>,
    spares: Spares,
}

impl Learner {
    pub const MAX_CHECKPOINT_BYTES: usize = 64 << 20;

    /// Takes a few seconds, to read the held-out lines with the starting model. Fails with
    /// [`EngineError::TooFewLessons`] below [`Lessons::MIN_LINES`].
    pub fn new(lessons: Lessons, plan: Plan, stop: &Stop) -> Result<Self> {
        let (found, needed) = (lessons.lines(), Lessons::MIN_LINES);
        if found < needed {
            return Err(EngineError::TooFewLessons { found, needed });
        }
        let texts = || lessons.all.iter().map(|lesson| lesson.text.as_str());
        let (held_out, learnt) = order::hold_out(texts(), lessons.learnt_before());
        let (alphabet, layers) = head::adapt(
            &lessons.base,
            lessons.earlier(),
            texts().flat_map(str::chars),
        )?;
        let cores = lessons.base.cores().clone();
        let is_roomy = cores.count() >= LARGE_BATCH && lessons.widest() <= WIDE;
        let batch = if is_roomy { LARGE_BATCH } else { BATCH };
        let read = |&line: &usize| {
            stop.check()?;
            Ok(lessons.spell_as_before(&lessons.plain(line)?)?.text())
        };
        let exam = Exam {
            truths: held_out
                .iter()
                .map(|&line| lessons.all[line].text.clone())
                .collect(),
            before: cores.run(|| held_out.par_iter().map(read).collect::<Result<_>>())?,
        };
        let mut learner = Self {
            schedule: Schedule::new(plan, learnt.len(), batch, 0),
            lessons,
            plan,
            held_out,
            learnt,
            exam,
            decoder: Decoder::new(alphabet, &[]),
            best: layers.clone(),
            layers,
            steppers: Vec::new(),
            gradients: Vec::new(),
            batches: Vec::new(),
            spares: Spares::default(),
        };
        cores.run(|| {
            learner.steppers = learner.calibrate(stop)?;
            learner.schedule =
                Schedule::new(plan, learner.learnt.len(), batch, learner.errors(stop)?);
            Ok(learner)
        })
    }

    /// Learns for about `slice`: at least one step, and sometimes a few seconds more to read the held-out lines.
    /// After [`EngineError::Stopped`] it can still go on, be saved or be finished.
    pub fn advance(&mut self, slice: Duration, stop: &Stop) -> Result<Progress> {
        let (start, spent) = (Instant::now(), self.schedule.spent);
        self.lessons.base.cores().clone().run(|| {
            while !self.schedule.is_done() {
                stop.check()?;
                if !self.schedule.is_exam_due() {
                    self.step()?;
                } else if self.schedule.examined(self.errors(stop)?) {
                    self.best.clone_from(&self.layers);
                }
                self.schedule.spent = spent + start.elapsed();
                if start.elapsed() >= slice {
                    break;
                }
            }
            Ok(self.progress())
        })
    }

    pub fn progress(&self) -> Progress {
        let rate = |errors: usize| errors as f64 / self.exam.characters() as f64;
        Progress {
            share: self.schedule.share(),
            lines_seen: self.schedule.steps * self.schedule.batch,
            spent: self.schedule.spent,
            error_before: rate(self.exam.errors(&self.exam.before)),
            error_now: rate(self.schedule.kept_errors),
            is_done: self.schedule.is_done(),
        }
    }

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

    /// The model of the best weights so far, with its [`HandModel::scores`]. It may be no better than the starting
    /// model: the caller decides by the scores. Takes a few seconds.
    pub fn finish(&self, stop: &Stop) -> Result<HandModel> {
        let texts = self.texts();
        let decoder = Decoder::new(self.decoder.alphabet.clone(), &texts);
        let (decoding, after) = self.lessons.base.cores().run(|| {
            let odds = self.read_held_out(&self.best, stop, |odds| odds)?;
            Ok(self.exam.choose(&decoder, &odds))
        })?;
        let description = Description {
            base: self.lessons.base.digest().to_owned(),
            alphabet: decoder.alphabet,
            scores: Scores {
                learnt_lines: self.learnt.len(),
                held_out_lines: self.held_out.len(),
                characters: self.exam.characters(),
                errors_before: self.exam.errors(&self.exam.before),
                errors_after: self.exam.errors(&after),
                examples: self.exam.examples(&after),
                lines_seen: self.progress().lines_seen,
            },
            decoding,
            finding: self.lessons.finding(),
            texts,
        };
        Ok(HandModel::new(description, &self.best))
    }

    fn step(&mut self) -> Result<()> {
        let batch = self.next_batch();
        let zeroed = || self.layers.iter().map(Layer::zeroed).collect();
        self.gradients.resize_with(batch.len(), zeroed);
        let (lessons, steps) = (&self.lessons, self.schedule.steps);
        let learn = |(&line, gradients): (&usize, &mut Vec<Layer>)| {
            let planes = varied(lessons, line, [self.plan.seed, steps as u64, line as u64])?;
            let labels = decoder::labels(&self.decoder.alphabet, &lessons.all[line].text);
            Ok(self.spares.lend(|spare| {
                let line = interleaved(&planes, spare);
                lessons
                    .base
                    .network()
                    .learn(&self.layers, line, &labels, gradients, spare)
            }))
        };
        let lines = batch.par_iter().zip(&mut self.gradients).with_max_len(1);
        let losses = lines.map(learn).collect::<Result<Vec<_>>>()?;

        // Every character counts the same, whichever lines share its step.
        let weight = lessons.lines() as f32 / (batch.len() * lessons.characters) as f32;
        let (pace, head) = (self.schedule.pace(), self.layers.len() - 1);
        let layers = self.layers.par_iter_mut().zip(&mut self.steppers);
        layers
            .enumerate()
            .with_max_len(1)
            .for_each(|(index, (layer, stepper))| {
                let fitting = self
                    .gradients
                    .iter()
                    .zip(&losses)
                    .filter(|(_, loss)| loss.is_some());
                let gradients: Vec<_> = fitting.map(|(gradients, _)| &gradients[index]).collect();
                let rate = if index == head { HEAD_RATE } else { RATE };
                stepper.step(layer, &gradients, weight, pace * rate, steps + 1);
            });
        self.schedule.steps += 1;
        self.batches.pop();
        Ok(())
    }

    fn next_batch(&mut self) -> Vec<usize> {
        if self.batches.is_empty() {
            let Schedule { steps, batch, .. } = self.schedule;
            let in_pass = self.learnt.len() / batch;
            let width_of = |line: usize| self.lessons.all[line].crops[0].width;
            let seed = [self.plan.seed, (steps / in_pass) as u64];
            self.batches = order::batches(&self.learnt, width_of, batch, seed);
            self.batches.truncate(in_pass - steps % in_pass);
        }
        self.batches.last().cloned().unwrap_or_default()
    }

    fn calibrate(&self, stop: &Stop) -> Result<Vec<Stepper>> {
        let mut moments = vec![Moments::default(); self.layers.len()];
        for turn in 0..CALIBRATION {
            stop.check()?;
            let line = self.learnt[turn as usize * self.learnt.len() / CALIBRATION as usize];
            let planes = varied(&self.lessons, line, [self.plan.seed, u64::MAX, turn])?;
            self.spares.lend(|spare| {
                let line = interleaved(&planes, spare);
                self.lessons
                    .base
                    .network()
                    .observe(&self.layers, line, &mut moments, spare);
            });
        }
        let layers = self.layers.iter().zip(&moments);
        Ok(layers
            .map(|(layer, moments)| Stepper::new(layer, moments))
            .collect())
    }

    /// Of the present weights.
    fn errors(&self, stop: &Stop) -> Result<usize> {
        let spell = |odds: Vec<f32>| self.decoder.spell(&odds, Decoding::PLAIN).text();
        Ok(self
            .exam
            .errors(&self.read_held_out(&self.layers, stop, spell)?))
    }

    fn read_held_out<T: Send>(
        &self,
        layers: &[Layer],
        stop: &Stop,
        then: impl Fn(Vec<f32>) -> T + Sync,
    ) -> Result<Vec<T>> {
        let read = |&line: &usize| {
            stop.check()?;
            let planes = self.lessons.plain(line)?;
            Ok(then(self.spares.lend(|spare| {
                let line = interleaved(&planes, spare);
                self.lessons.base.network().read(layers, line, spare)
            })))
        };
        self.held_out.par_iter().with_max_len(1).map(read).collect()
    }

    /// The learnt lines, and then those that only the earlier model knew, as far as there is room.
    fn texts(&self) -> Vec<String> {
        let present: std::collections::HashSet<_> =
            self.lessons.all.iter().map(|lesson| &lesson.text).collect();
        let inherited = self
            .lessons
            .learnt_before()
            .iter()
            .filter(|text| !present.contains(text));
        let learnt = self.learnt.iter().map(|&line| &self.lessons.all[line].text);
        let mut characters = 0;
        let has_room = |text: &&String| {
            characters += text.chars().count() + 1;
            characters <= MAX_TEXT_CHARACTERS
        };
        learnt
            .chain(inherited)
            .take_while(has_room)
            .cloned()
            .collect()
    }
}

fn varied(lessons: &Lessons, line: usize, seed: [u64; 3]) -> Result<Vec<f32>> {
    let (mut random, crops) = (order::random(&seed), &lessons.all[line].crops);
    let other = crops
        .choose(&mut random)
        .copied()
        .filter(|_| random.random_bool(0.5));
    let crop = other.unwrap_or(crops[0]);
    Ok(Variation::random(crop.width, &mut random).apply(&lessons.crops.load(crop)?))
}
