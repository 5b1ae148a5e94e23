//! How well lines were found.

use std::{iter::Sum, ops::Add};

use crate::{
    geometry::{Rect, Space},
    nearby::Nearby,
};

const LEAST_IOU: f64 = 0.5;

/// Counts of lines. Sums give the figures of a whole collection.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Detection {
    pub matched: usize,
    pub truth: usize,
    pub found: usize,
}

impl Detection {
    /// Pairs boxes one to one, the closest first.
    pub fn of<S: Space>(truth: &[Rect<S>], found: &[Rect<S>]) -> Self {
        let nearby = Nearby::new(found.iter().copied());
        let mut pairs = Vec::new();
        for (t, &rect) in truth.iter().enumerate() {
            let scored = nearby
                .overlapping(rect)
                .map(|(f, other)| (rect.iou(other), t, f));
            pairs.extend(scored.filter(|&(iou, ..)| iou >= LEAST_IOU));
        }
        pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
        let (mut truth_taken, mut found_taken) =
            (vec![false; truth.len()], vec![false; found.len()]);
        let mut matched = 0;
        for (_, t, f) in pairs {
            if !truth_taken[t] && !found_taken[f] {
                (truth_taken[t], found_taken[f]) = (true, true);
                matched += 1;
            }
        }
        Self {
            matched,
            truth: truth.len(),
            found: found.len(),
        }
    }

    pub fn precision(self) -> f64 {
        self.share(self.found)
    }

    pub fn recall(self) -> f64 {
        self.share(self.truth)
    }

    pub fn f1(self) -> f64 {
        if self.truth + self.found == 0 {
            1.0
        } else {
            2.0 * self.share(self.truth + self.found)
        }
    }

    pub fn to_json(self) -> String {
        serde_json::json!({"precision": self.precision(), "recall": self.recall(), "f1": self.f1()})
            .to_string()
    }

    /// Finding nothing on a blank page is a perfect result.
    fn share(self, of: usize) -> f64 {
        if self.truth + self.found == 0 {
            1.0
        } else {
            self.matched as f64 / of.max(1) as f64
        }
    }
}

impl Add for Detection {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            matched: self.matched + other.matched,
            truth: self.truth + other.truth,
            found: self.found + other.found,
        }
    }
}

impl Sum for Detection {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), Add::add)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::CanvasSpace;

    #[test]
    fn a_line_matches_once_and_only_from_half_overlap() {
        let line = |y, width| Rect::<CanvasSpace>::new(0, y, width, 10);
        let truth = [line(0, 100), line(20, 100)];
        let detection = Detection::of(
            &truth,
            &[line(0, 50), line(0, 100), line(20, 49), line(90, 100)],
        );
        assert_eq!((detection.precision(), detection.recall()), (0.25, 0.5));
        assert_eq!(Detection::of(&truth[..1], &[line(0, 50)]).f1(), 1.0);
    }

    #[test]
    fn every_line_of_a_dense_page_finds_its_match() {
        let grid = |shift| {
            (0..5000).map(move |n| Rect::<CanvasSpace>::new(n % 8 * 100 + shift, n / 8 * 9, 90, 10))
        };
        let (truth, found): (Vec<_>, Vec<_>) = (grid(0).collect(), grid(5).rev().collect());
        assert_eq!(Detection::of(&truth, &found).matched, 5000);
    }
}
