//! A piece of text on the level page.

use super::is_elongated;
use crate::strip::Strip;

/// A strip has about this much blank paper at each end, in heights.
pub(super) const MARGIN: f32 = 0.25;

/// A stretch without ink, from left to right.
pub(super) type Blank = [f32; 2];

#[derive(Clone, Copy, Debug)]
pub(super) struct Piece {
    pub strip: Strip,
    /// Where its ink starts and ends.
    pub left: f32,
    pub right: f32,
    pub y: f32,
    pub height: f32,
    slope: f32,
}

impl Piece {
    pub fn new(strip: Strip) -> Self {
        let ([x, y], height) = (strip.centre, strip.height);
        let reach =
            (strip.length / 2.0 - MARGIN * height).max(strip.length / 4.0) * strip.angle.cos();
        let slope = if is_elongated(&strip) {
            strip.angle.tan()
        } else {
            0.0
        };
        Self {
            strip,
            left: x - reach,
            right: x + reach,
            y,
            height,
            slope,
        }
    }

    /// One piece along the middle of several. It has their usual height, so that one tall letter does not widen it.
    pub fn through(pieces: &[Self]) -> Self {
        if let [only] = pieces {
            return *only;
        }
        let total: f32 = pieces.iter().map(Self::width).sum();
        let mean = |of: &dyn Fn(&Self) -> f32| {
            pieces
                .iter()
                .map(|piece| of(piece) * piece.width())
                .sum::<f32>()
                / total
        };
        let (x, y) = (mean(&|piece| piece.strip.centre[0]), mean(&|piece| piece.y));
        // Least squares, with each piece as an even line of points.
        let own = |piece: &Self| piece.width().powi(2) / 12.0;
        let spread = mean(&|piece| (piece.strip.centre[0] - x).powi(2) + own(piece));
        let shear =
            mean(&|piece| (piece.strip.centre[0] - x) * (piece.y - y) + piece.slope * own(piece));
        let height = mean(&|piece| piece.height);
        let corners = pieces.iter().flat_map(|piece| {
            Strip {
                height: piece.height.min(1.2 * height),
                angle: piece.slope.atan(),
                ..piece.strip
            }
            .corners()
        });
        Self {
            height,
            ..Self::new(Strip::around(corners, (shear / spread).atan()))
        }
    }

    /// Cut at some of its blanks, which are from left to right.
    pub fn parted(&self, blanks: &[Blank], is_cut: impl Fn(Blank) -> bool) -> Vec<Self> {
        let Strip { length, angle, .. } = self.strip;
        let share = |at: f32| 0.5 + (at - self.x()) / (length * angle.cos());
        let (mut parts, mut start) = (Vec::new(), 0.0);
        for &[from, to] in blanks.iter().filter(|&&blank| is_cut(blank)) {
            let margin = (MARGIN * self.height).min((to - from) / 3.0);
            parts.push(Self::new(self.strip.part(start, share(from + margin))));
            start = share(to - margin);
        }
        parts.push(Self::new(self.strip.part(start, 1.0)));
        parts
    }

    pub fn x(&self) -> f32 {
        self.strip.centre[0]
    }

    pub fn width(&self) -> f32 {
        self.right - self.left
    }

    /// Its width in heights, each of which holds two or three letters.
    pub fn span(&self) -> f32 {
        self.width() / self.height
    }

    /// Of its middle line, which is taken to go on level beyond its ends.
    pub fn y_at(&self, x: f32) -> f32 {
        self.y + self.slope * (x.clamp(self.left, self.right) - self.strip.centre[0])
    }

    /// How far down the other is, if one stands over the other.
    pub fn drop_to(&self, other: &Self) -> Option<f32> {
        let (left, right) = (self.left.max(other.left), self.right.min(other.right));
        (left < right).then(|| other.y_at((left + right) / 2.0) - self.y_at((left + right) / 2.0))
    }
}
