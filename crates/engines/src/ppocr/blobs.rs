//! From the detector's map to pieces of text. The detector marks only the core of each, shrunk from every side.

use crate::{
    EngineError, Result,
    strip::{At, Strip},
};

/// Of 255: a pixel belongs to a core, unless a hand has learnt better.
pub(crate) const MARKED: u8 = 76;
/// Of 255: the least mean over a core.
const LIKELY: f32 = 140.0;
/// A core was shrunk by about this many times its area over its perimeter.
const GROWTH: f32 = 1.6;
const THINNEST: f32 = 2.0;
/// A piece that is less than this many times as long as high does not show its slope.
const ELONGATED: f32 = 2.5;
/// The layout step compares every piece with every other.
const MAX_PIECES: usize = 5000;

/// For each pixel, how likely it is in the core of a piece of text, from 0 to 255.
#[derive(Clone)]
pub(crate) struct Map {
    /// Its pixels for each of the page's.
    pub scale: f32,
    pub width: usize,
    pub odds: Vec<u8>,
}

impl Map {
    /// Whose cores are at least as likely as `marked`. A piece runs along its longer side, either way.
    pub fn pieces(&self, marked: u8) -> Result<Vec<Strip>> {
        let pieces = self.clone().take_pieces(marked);
        if pieces.len() > MAX_PIECES {
            return Err(EngineError::TooManyLines(MAX_PIECES));
        }
        Ok(pieces)
    }

    fn take_pieces(mut self, marked: u8) -> Vec<Strip> {
        let (mut pieces, scale) = (Vec::new(), 1.0 / self.scale);
        for start in 0..self.odds.len() {
            if self.odds[start] >= marked {
                let (core, total) = self.take_blob(start, marked);
                pieces.extend(piece(&core).filter(|_| total / core.len() as f32 >= LIKELY));
            }
        }
        let scaled = |Strip {
                          centre,
                          angle,
                          length,
                          height,
                      }| Strip {
            centre: centre.map(|at: f32| at * scale),
            angle,
            length: length * scale,
            height: height * scale,
        };
        pieces.into_iter().map(scaled).collect()
    }

    /// Erases the marked pixels that are connected to `start`, and answers their centres and the sum of their odds.
    fn take_blob(&mut self, start: usize, marked: u8) -> (Vec<At>, f32) {
        let (mut core, mut total, mut open) = (Vec::new(), 0.0, vec![start]);
        while let Some(at) = open.pop() {
            let Some(odd) = self.odds.get_mut(at).filter(|odd| **odd >= marked) else {
                continue;
            };
            total += f32::from(std::mem::take(odd));
            let (x, y) = (at % self.width, at / self.width);
            core.push([x as f32 + 0.5, y as f32 + 0.5]);
            open.extend([at + self.width, at.wrapping_sub(self.width)]);
            open.extend((x > 0).then(|| at - 1));
            open.extend((x + 1 < self.width).then_some(at + 1));
        }
        (core, total)
    }
}

fn piece(core: &[At]) -> Option<Strip> {
    let fit = |angle| Strip::around(core.iter().copied(), angle).grown(0.5);
    let sloped = fit(axis(core));
    let level = || {
        fit(if sloped.angle.cos().abs() > 0.7 {
            0.0
        } else {
            std::f32::consts::FRAC_PI_2
        })
    };
    let strip = if sloped.length >= ELONGATED * sloped.height {
        sloped
    } else {
        level()
    };
    // Not the strip's height, to which a wavy line adds.
    let thickness = core.len() as f32 / strip.length;
    (thickness >= THINNEST)
        .then(|| strip.grown(GROWTH * core.len() as f32 / (2.0 * (strip.length + thickness))))
}

/// The direction in which the points spread most.
fn axis(points: &[At]) -> f32 {
    let mean = [0, 1]
        .map(|axis| points.iter().map(|at| f64::from(at[axis])).sum::<f64>() / points.len() as f64);
    let (mut stretch, mut shear) = (0.0, 0.0);
    for at in points {
        let [x, y] = [0, 1].map(|axis| f64::from(at[axis]) - mean[axis]);
        (stretch, shear) = (stretch + x * x - y * y, shear + 2.0 * x * y);
    }
    (shear.atan2(stretch) / 2.0) as f32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sloping_core_grows_into_a_piece_and_specks_and_doubts_do_not() {
        let mut map = Map {
            scale: 0.5,
            width: 200,
            odds: vec![0; 200 * 100],
        };
        for x in 20..180 {
            for y in 0..6 {
                map.odds[(20 + x / 10 + y) * 200 + x] = 250;
                map.odds[(70 + y) * 200 + x] = 90;
            }
        }
        map.odds[5] = 255;

        let [piece] = map.pieces(MARKED).unwrap()[..] else {
            panic!("not one piece")
        };

        assert!(
            (piece.angle - 0.1).abs() < 0.01 && (piece.centre[0] - 200.0).abs() < 2.0,
            "{piece:?}"
        );
        assert!(
            piece.length > 330.0 && (28.0..36.0).contains(&piece.height),
            "{piece:?}"
        );
    }
}
