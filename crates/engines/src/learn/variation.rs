//! Makes the network's input of a crop, each time as if the line had been written and framed a little differently.

use rand::{Rng, RngExt};

use super::crops::{MARGIN, Pixels, ZOOM};
use crate::ppocr::input::{HEIGHT, fitted};

/// The warp has this many rows of knots, and a column of them for every `WARP_SPACING` pixels.
const WARP_ROWS: usize = 4;
const WARP_SPACING: usize = 16;

/// Distances are in the network's pixels.
#[derive(Default)]
pub(super) struct Variation {
    width: usize,
    /// How far the left and right edge move, and the top and bottom edge.
    ends: [f32; 2],
    edges: [f32; 2],
    slant: f32,
    /// One end against the other.
    tilt: f32,
    contrast: f32,
    brightness: f32,
    /// For each column of knots and each knot, the shift across and down.
    warp: Vec<[[f32; 2]; WARP_ROWS]>,
}

impl Variation {
    pub fn none(width: usize) -> Self {
        Self {
            width,
            warp: vec![Default::default(); 2],
            ..Self::default()
        }
    }

    pub fn random(width: usize, random: &mut impl Rng) -> Self {
        let mut within = |limit: f32| random.random_range(-limit..limit);
        let width = fitted(width as f32 * (1.0 + within(0.15)) - 4.0);
        Self {
            width,
            ends: [within(5.0), within(5.0)],
            edges: [within(5.0), within(5.0)],
            slant: within(0.25),
            tilt: within(4.0),
            contrast: within(0.3),
            brightness: within(0.15),
            warp: (0..width / WARP_SPACING + 2)
                .map(|_| [(); WARP_ROWS].map(|()| [within(1.7), within(1.7)]))
                .collect(),
        }
    }

    /// Planes of blue, green and red, from -1 to 1.
    pub fn apply(&self, crop: &Pixels) -> Vec<f32> {
        let (area, length) = (
            self.width * HEIGHT,
            (crop.columns - 2 * MARGIN) as f32 / ZOOM,
        );
        let mut planes = vec![0.0; 3 * area];
        for row in 0..HEIGHT {
            let v = (row as f32 + 0.5) / HEIGHT as f32;
            let warp: Vec<_> = self.warp.iter().map(|knots| between(knots, v)).collect();
            let left = self.ends[0] + (v - 0.5) * HEIGHT as f32 * self.slant;
            let top = v * HEIGHT as f32 + mix(self.edges[0], self.edges[1], v) - self.tilt / 2.0;
            for column in 0..self.width {
                let u = (column as f32 + 0.5) / self.width as f32;
                let [across, down] = between(&warp, u);
                let x = left + u * (length + self.ends[1] - self.ends[0]) + across;
                let colour = sample(crop, x, top + u * self.tilt + down);
                for (plane, shade) in colour.into_iter().rev().enumerate() {
                    planes[plane * area + row * self.width + column] = shade;
                }
            }
        }
        let mean = planes.iter().step_by(7).sum::<f32>() / planes.len().div_ceil(7) as f32;
        for shade in &mut planes {
            let toned = *shade + (*shade - mean) * self.contrast;
            *shade = (toned * (1.0 / 127.5) - 1.0 + self.brightness).clamp(-1.0, 1.0);
        }
        planes
    }
}

#[inline(always)]
fn mix(from: f32, to: f32, share: f32) -> f32 {
    from + (to - from) * share
}

#[inline(always)]
fn between(knots: &[[f32; 2]], share: f32) -> [f32; 2] {
    let place = share * (knots.len() - 1) as f32;
    let knot = (place as u32).min(knots.len() as u32 - 2);
    let (from, to) = (knots[knot as usize], knots[knot as usize + 1]);
    [0, 1].map(|axis| mix(from[axis], to[axis], place - knot as f32))
}

#[inline(always)]
fn sample(crop: &Pixels, x: f32, y: f32) -> [f32; 3] {
    let place = |at: f32, side: usize| {
        let at = (at * ZOOM + (MARGIN as f32 - 0.5))
            .max(0.0)
            .min(side as f32 - 1.01);
        (at as u32 as usize, at - at as u32 as f32)
    };
    let ((left, across), (top, down)) = (place(x, crop.columns), place(y, crop.rows));
    let [upper, lower] = [top, top + 1].map(|row| {
        let pair = &crop.samples[3 * (row * crop.columns + left)..][..6];
        [0, 1, 2].map(|band| mix(pair[band].into(), pair[band + 3].into(), across))
    });
    [0, 1, 2].map(|band| mix(upper[band], lower[band], down))
}
