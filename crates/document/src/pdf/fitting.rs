//! Where the invisible words stand. Readers find spaces and lines by distances, so the boxes of the page are not enough.
//!
//! Words stay level even if their line slopes, because Poppler takes a sloping word apart.
//! Distances are in sizes of the font.

use super::{
    frame::{Word, in_frame},
    gaps::part,
};
use crate::{geometry::Rotation, page::PlacedLine};

/// Poppler starts a new line at a word that stands further above or below the first.
const DRIFT: f64 = 0.44;
/// It reverses lines that run upwards, if they are further apart.
const PARAGRAPH: f64 = 1.4;
/// Of the ink's height: how large the font may grow for Poppler's sake, and how far a word may move.
const GROWTH: f64 = 1.5;
const OFFSET: f64 = 0.45;
/// PDFium and pdf.js need this step from the end of one line to the start of the next.
const LINE_STEP: f64 = 0.65;
/// The most that the size may be of the distance to the next line, which leaves room for both.
const SIZE_TO_PITCH: f64 = 0.9;

pub struct Line {
    pub turn: Rotation,
    pub size: f64,
    /// In the order of the text.
    pub words: Vec<Word>,
}

pub fn fit(placed: &[PlacedLine]) -> Vec<Line> {
    let (axes, words): (Vec<_>, Vec<_>) = placed.iter().filter_map(in_frame).unzip();
    let mut lines: Vec<Line> = Vec::with_capacity(axes.len());
    for (at, (axis, mut words)) in axes.iter().zip(words).enumerate() {
        let neighbours = axes[..at].last().into_iter().chain(axes.get(at + 1));
        let pitch = neighbours
            .filter_map(|it| axis.distance(it))
            .fold(f64::MAX, f64::min);
        let drift = (axis.slope * (words[0].centre() - words[words.len() - 1].centre())).abs();
        let (largest, usual) = (axis.thickness * GROWTH, axis.thickness);
        let largest = largest.min((SIZE_TO_PITCH * pitch).max(usual / 3.0));
        // A line is kept as one for Poppler, unless its words would leave their boxes.
        let can_be_one = |size: f64| (drift - DRIFT * size) / 2.0 < OFFSET * usual;
        let mut size = usual.max(if can_be_one(largest) {
            drift / DRIFT
        } else {
            0.0
        });
        if axis.turn.quarters() == 3 && pitch / PARAGRAPH < largest {
            size = size.max(pitch / PARAGRAPH);
        }
        let size = part(&mut words, size.min(largest));
        let share = match can_be_one(size) {
            // PDFium would reverse the parts of such a line that stand at different heights.
            _ if words.iter().filter(|word| word.is_right_to_left).count() > 1 => 0.0,
            true => (DRIFT * size / drift).min(1.0),
            false => 1.0,
        };
        let centre = words[0].centre().midpoint(words[words.len() - 1].centre());
        for word in &mut words {
            word.middle = axis.at(centre + share * (word.centre() - centre));
        }
        let mut line = Line {
            turn: axis.turn,
            size,
            words,
        };
        if let Some(last) = lines.last_mut().filter(|_| pitch < f64::MAX) {
            last.step_to(&mut line);
        }
        lines.push(line);
    }
    lines
}

impl Line {
    /// A line that slopes may end at the height where the next starts.
    fn step_to(&mut self, next: &mut Self) {
        let step = LINE_STEP * self.size.max(next.size);
        let is_below = self.words[0].middle <= next.words[0].middle;
        if let ([_, .., last], [first, ..]) = (&mut self.words[..], &mut next.words[..])
            && is_below
            && (first.middle - last.middle).abs() < step
        {
            let (middle, half) = (
                first.middle.midpoint(last.middle),
                (step / 2.0).copysign(first.middle - last.middle),
            );
            (last.middle, first.middle) = (middle - half, middle + half);
        }
    }
}
