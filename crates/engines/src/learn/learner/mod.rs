//! Learning, in slices of time that the caller chooses.

mod checkpoint;
mod descent;

use std::{
    collections::HashSet,
    time::{Duration, Instant},
};

use rayon::prelude::*;

use super::{
    exam::Exam,
    head,
    lessons::Lessons,
    order,
    schedule::{Plan, Progress, Schedule},
    stepper::Stepper,
};
use crate::{
    EngineError, HandModel, Result, Scores, Stop,
    hand::{
        decoder::{Decoder, Decoding},
        model::{Description, MAX_TEXT_CHARACTERS},
    },
    network::{Layer, Spares},
    ppocr::input::interleaved,
};

const MIN_LINES: usize = 20;
/// Lines in a step.
const BATCH: usize = 4;
/// With this many cores a step has as many lines.
const LARGE_BATCH: usize = 8;
/// Of the lines that are worked on at once. A column takes about 100 kB.
const COLUMNS: usize = 8000;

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
    /// How many lines of a batch fit into memory together.
    at_once: usize,
    learning_spares: Spares,
    spares: Spares,
}

impl Learner {
    /// Takes a few seconds, to read the held-out lines with the starting model. Fails with
    /// [`EngineError::TooFewLessons`] if there are too few.
    pub fn new(lessons: Lessons, plan: Plan, stop: &Stop) -> Result<Self> {
        let (found, needed) = (lessons.lines(), MIN_LINES);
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
        // A power of two, so that it divides the batch.
        let at_once = 1 << (COLUMNS / lessons.widest()).ilog2();
        let is_roomy = cores.count().min(at_once) >= LARGE_BATCH;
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
            at_once,
            learning_spares: Spares::default(),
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
        Progress {
            share: self.schedule.share(),
            lines_seen: self.schedule.steps * self.schedule.batch,
            spent: self.schedule.spent,
            error_now: self.schedule.kept_errors as f64 / self.exam.characters() as f64,
            is_done: self.schedule.is_done(),
        }
    }

    /// The model of the best weights so far, with its [`HandModel::scores`]. It may be no better than the starting
    /// model: the caller decides by the scores. Takes a few seconds.
    pub fn finish(&self, stop: &Stop) -> Result<HandModel> {
        let texts = self.texts();
        let decoder = Decoder::new(self.decoder.alphabet.clone(), &texts);
        let (decoding, after) = self.lessons.base.cores().run(|| {
            let attempts = |odds: Vec<f32>| Exam::attempts(&decoder, &odds);
            Ok(self
                .exam
                .choose(&self.read_held_out(&self.best, stop, attempts)?))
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
        let present: HashSet<_> = self.lessons.all.iter().map(|lesson| &lesson.text).collect();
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
