//! One step down the gradient of a few lines.

use rand::{RngExt, seq::IndexedRandom};
use rayon::prelude::*;

use super::Learner;
use crate::{
    Result, Stop,
    hand::decoder,
    learn::{lessons::Lessons, order, schedule::Schedule, stepper::Stepper, variation::Variation},
    network::{Layer, Moments},
    ppocr::input::interleaved,
};

const RATE: f32 = 2e-4;
const HEAD_RATE: f32 = 1e-3;
/// The layers' statistics come from this many lines.
const CALIBRATION: u64 = 16;

impl Learner {
    pub(super) fn step(&mut self) -> Result<()> {
        let batch = self.next_batch();
        let zeroed = || self.layers.iter().map(Layer::zeroed).collect();
        self.gradients.resize_with(batch.len(), zeroed);
        let (lessons, steps) = (&self.lessons, self.schedule.steps);
        let learn = |(&line, gradients): (&usize, &mut Vec<Layer>)| {
            let planes = varied(lessons, line, [self.plan.seed, steps as u64, line as u64])?;
            let labels = decoder::labels(&self.decoder.alphabet, &lessons.all[line].text);
            Ok(self.learning_spares.lend(|spare| {
                let line = interleaved(&planes, spare);
                lessons
                    .base
                    .network()
                    .learn(&self.layers, line, &labels, gradients, spare)
            }))
        };
        let mut losses = Vec::new();
        for (lines, gradients) in batch
            .chunks(self.at_once)
            .zip(self.gradients.chunks_mut(self.at_once))
        {
            let lines = lines.par_iter().zip(gradients).with_max_len(1);
            losses.extend(lines.map(learn).collect::<Result<Vec<_>>>()?);
        }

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

    pub(super) fn calibrate(&self, stop: &Stop) -> Result<Vec<Stepper>> {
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
}

/// Three times in four from the first of the line's crops.
fn varied(lessons: &Lessons, line: usize, seed: [u64; 3]) -> Result<Vec<f32>> {
    let (mut random, crops) = (order::random(&seed), &lessons.all[line].crops);
    let other = crops
        .choose(&mut random)
        .copied()
        .filter(|_| random.random_bool(0.5));
    let crop = other.unwrap_or(crops[0]);
    Ok(Variation::random(crop.width, &mut random).apply(&lessons.crops.load(crop)?))
}
