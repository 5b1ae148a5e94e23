//! A page's pixels, and the straightened cuts of them that models read.

mod sampling;

use sampling::RUN;
use scribe_document::geometry::{ImageSpace, Size};

use crate::{
    network::vectorised,
    strip::{At, Strip, turn},
};

/// The most samples, along each axis, that are averaged into one pixel of a cut.
const MAX_TAPS: f32 = 8.0;

/// Rows of grey or RGB samples, without padding.
#[derive(Clone, Copy)]
pub struct Picture<'a> {
    size: Size<ImageSpace>,
    bands: usize,
    samples: &'a [u8],
}

/// How a model wants its three planes: which band each shows, and the mean and deviation of a sample from 0 to 1.
pub(crate) struct Planes {
    pub bands: [usize; 3],
    pub mean: [f32; 3],
    pub deviation: [f32; 3],
}

impl Planes {
    /// Red, green and blue, from 0 to 1.
    pub const PLAIN: Self = Self {
        bands: [0, 1, 2],
        mean: [0.0; 3],
        deviation: [1.0; 3],
    };
}

impl<'a> Picture<'a> {
    /// Panics unless there are one or three samples for each pixel.
    pub fn new(size: Size<ImageSpace>, samples: &'a [u8]) -> Self {
        let pixels = size.width as usize * size.height as usize;
        assert!(
            pixels > 0 && [pixels, 3 * pixels].contains(&samples.len()),
            "the samples do not match the size"
        );
        Self {
            size,
            bands: samples.len() / pixels,
            samples,
        }
    }

    pub(crate) fn size(&self) -> Size<ImageSpace> {
        self.size
    }

    /// The strip, level and scaled to `width` by `height`, as three planes. The page's edge continues beyond it.
    pub(crate) fn cut(
        &self,
        strip: &Strip,
        width: usize,
        height: usize,
        planes: &Planes,
    ) -> Vec<f32> {
        self.cut_bent(strip, &vec![0.0; width], height, planes)
    }

    /// With one column for each of `drops`, which says how far below the strip to take it from.
    pub(crate) fn cut_bent(
        &self,
        strip: &Strip,
        drops: &[f32],
        height: usize,
        planes: &Planes,
    ) -> Vec<f32> {
        let width = drops.len();
        let steps = [strip.length / width as f32, strip.height / height as f32];
        let [across, down] = steps.map(|step| step.round().clamp(1.0, MAX_TAPS) as usize);
        let (right, below) = (
            turn([steps[0], 0.0], strip.angle),
            turn([0.0, steps[1]], strip.angle),
        );
        let offset = |u: f32, v: f32, axis: usize| u * right[axis] + v * below[axis];
        let spread = |tap: usize, taps: usize| (tap as f32 + 0.5) / taps as f32;
        let taps: Vec<At> = (0..across * down)
            .map(|tap| (spread(tap % across, across), spread(tap / across, down)))
            .map(|(u, v)| [0, 1].map(|axis| offset(u, v, axis)))
            .collect();
        // Where many samples are averaged, interpolating each of them adds nothing.
        let coarse = across.min(down) >= 3;

        let (origin, weight) = (strip.corners()[0], 1.0 / (255.0 * taps.len() as f32));
        let mut cut = vec![0.0; 3 * width * height];
        let mut drops = Vec::from_iter(drops.iter().map(|drop| drop / steps[1]));
        drops.resize(width.next_multiple_of(RUN), 0.0);
        vectorised(
            #[inline(always)]
            || {
                for row in 0..height {
                    for (drops, first) in drops.as_chunks::<RUN>().0.iter().zip((0..).step_by(RUN))
                    {
                        let mut sums = [[0.0; RUN]; 3];
                        for tap in &taps {
                            let mut places = [[0.0; RUN]; 2];
                            for (axis, places) in places.iter_mut().enumerate() {
                                for at in 0..RUN {
                                    let (u, v) = (first as f32 + at as f32, row as f32 + drops[at]);
                                    places[at] = origin[axis] + offset(u, v, axis) + tap[axis];
                                }
                            }
                            if coarse {
                                self.add_nearest(places, planes.bands, &mut sums);
                            } else {
                                self.add_between(places, planes.bands, &mut sums);
                            }
                        }
                        for (plane, mut sums) in sums.into_iter().enumerate() {
                            for sum in &mut sums {
                                *sum =
                                    (*sum * weight - planes.mean[plane]) / planes.deviation[plane];
                            }
                            let line = &mut cut[(plane * height + row) * width..][first..width];
                            match line.first_chunk_mut() {
                                Some(run) => *run = sums,
                                None => line.copy_from_slice(&sums[..width - first]),
                            }
                        }
                    }
                }
            },
        );
        cut
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn colours_are_mixed_between_pixels_and_the_edge_continues_past_the_last() {
        let picture = Picture::new(Size::new(2, 1), &[0, 102, 255, 255, 51, 0]);

        let cut = picture.cut(&Strip::upright(-0.5, 0.0, 19.0, 1.0), 19, 1, &Planes::PLAIN);

        for (plane, [first, last]) in cut.chunks(19).zip([[0.0, 1.0], [0.4, 0.2], [1.0, 0.0]]) {
            let wanted = [first, f32::midpoint(first, last)]
                .into_iter()
                .chain([last; 17]);
            assert!(
                plane.iter().zip(wanted).all(|(a, b)| (a - b).abs() < 1e-6),
                "{plane:?}"
            );
        }
    }

    #[test]
    fn a_sloping_band_is_cut_out_level() {
        let on_band = |at: usize| (at / 200).abs_diff(50 + at % 200 / 4) <= 5;
        let samples: Vec<u8> = (0..200 * 200)
            .map(|at| if on_band(at) { 0 } else { 255 })
            .collect();
        let strip = Strip {
            centre: [100.0, 75.0],
            angle: 0.25_f32.atan(),
            length: 180.0,
            height: 30.0,
        };

        let cut = Picture::new(Size::new(200, 200), &samples).cut(&strip, 30, 5, &Planes::PLAIN);

        let rows: Vec<_> = cut.chunks(30).collect();
        assert!(rows[2].iter().all(|&ink| ink < 0.01), "{:?}", rows[2]);
        assert!(rows[0].iter().chain(rows[4]).all(|&paper| paper > 0.99));
    }
}
