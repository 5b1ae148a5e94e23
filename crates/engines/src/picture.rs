//! A page's pixels, and the straightened cuts of them that models read.

use scribe_document::geometry::{ImageSpace, Size};

use crate::strip::{At, Strip, turn};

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
        let offset = |u: f32, v: f32| [0, 1].map(|axis| u * right[axis] + v * below[axis]);
        let spread = |tap: usize, taps: usize| (tap as f32 + 0.5) / taps as f32;
        let taps: Vec<At> = (0..across * down)
            .map(|tap| offset(spread(tap % across, across), spread(tap / across, down)))
            .collect();
        // Where many samples are averaged, interpolating each of them adds nothing.
        let coarse = across.min(down) >= 3;

        let (origin, weight) = (strip.corners()[0], 1.0 / (255.0 * taps.len() as f32));
        let mut cut = vec![0.0; 3 * width * height];
        for row in 0..height {
            for (column, drop) in drops.iter().enumerate() {
                let [x, y] = offset(column as f32, row as f32 + drop / steps[1]);
                let mut sum = [0.0; 4];
                for tap in &taps {
                    let (x, y) = (origin[0] + x + tap[0], origin[1] + y + tap[1]);
                    let colour = if coarse {
                        self.pixel(x as u32, y as u32)
                    } else {
                        self.between(x, y)
                    };
                    sum.iter_mut()
                        .zip(colour)
                        .for_each(|(sum, band)| *sum += band);
                }
                for (plane, &band) in planes.bands.iter().enumerate() {
                    cut[(plane * height + row) * width + column] =
                        (sum[band] * weight - planes.mean[plane]) / planes.deviation[plane];
                }
            }
        }
        cut
    }

    /// The fourth number is there so that a colour fills a vector register.
    #[inline(always)]
    fn pixel(&self, x: u32, y: u32) -> [f32; 4] {
        let Size { width, height, .. } = self.size;
        let at = y.min(height - 1) as usize * width as usize + x.min(width - 1) as usize;
        let rest = &self.samples[at * self.bands..];
        let samples = match (self.bands, rest.first_chunk()) {
            (1, _) => [rest[0]; 4],
            (_, Some(&samples)) => samples,
            (_, None) => [rest[0], rest[1], rest[2], 0],
        };
        samples.map(f32::from)
    }

    #[inline(always)]
    fn between(&self, x: f32, y: f32) -> [f32; 4] {
        let (x, y) = ((x - 0.5).max(0.0), (y - 0.5).max(0.0));
        let (left, top) = (x as u32, y as u32);
        let (right, bottom) = (left.saturating_add(1), top.saturating_add(1));
        let (across, down) = (x - left as f32, y - top as f32);
        let upper = mix(self.pixel(left, top), self.pixel(right, top), across);
        let lower = mix(self.pixel(left, bottom), self.pixel(right, bottom), across);
        mix(upper, lower, down)
    }
}

#[inline(always)]
fn mix(mut from: [f32; 4], to: [f32; 4], share: f32) -> [f32; 4] {
    for (from, to) in from.iter_mut().zip(to) {
        *from += (to - *from) * share;
    }
    from
}

#[cfg(test)]
mod tests {
    use super::*;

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
