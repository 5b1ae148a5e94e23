//! A picture's colours at many places at once. Each step is a loop of its own, which the compiler turns into vectors.

use super::Picture;

/// How many places are sampled together.
pub(super) const RUN: usize = 16;

/// A number for each place.
pub(super) type Run<T = f32> = [T; RUN];

impl Picture<'_> {
    /// Adds to each of `sums` one of `bands` of the pixels that hold these places.
    #[inline(always)]
    pub(super) fn add_nearest(&self, [xs, ys]: [Run; 2], bands: [usize; 3], sums: &mut [Run; 3]) {
        let (columns, _) = split(xs, 0.0, self.size.width);
        let (rows, _) = split(ys, 0.0, self.size.height);
        let pixels = self.pixels(&columns[0], &rows[0]);
        for (sums, band) in sums.iter_mut().zip(bands) {
            for (sum, pixel) in sums.iter_mut().zip(pixels) {
                *sum += self.sample(pixel, band);
            }
        }
    }

    /// The same, interpolated between the four pixels around each place.
    #[inline(always)]
    pub(super) fn add_between(&self, [xs, ys]: [Run; 2], bands: [usize; 3], sums: &mut [Run; 3]) {
        let ([left, right], across) = split(xs, 0.5, self.size.width);
        let ([top, bottom], down) = split(ys, 0.5, self.size.height);
        let (a, b) = (self.pixels(&left, &top), self.pixels(&right, &top));
        let (c, d) = (self.pixels(&left, &bottom), self.pixels(&right, &bottom));
        for (sums, band) in sums.iter_mut().zip(bands) {
            for at in 0..RUN {
                let sample = |pixels: &Run<u32>| self.sample(pixels[at], band);
                let upper = mix(sample(&a), sample(&b), across[at]);
                let lower = mix(sample(&c), sample(&d), across[at]);
                sums[at] += mix(upper, lower, down[at]);
            }
        }
    }

    /// Each has its samples in its lowest bytes.
    #[inline(always)]
    fn pixels(&self, columns: &Run<u32>, rows: &Run<u32>) -> Run<u32> {
        let mut pixels = [0; RUN];
        for (pixel, (&x, &y)) in pixels.iter_mut().zip(columns.iter().zip(rows)) {
            let start = (y as usize * self.size.width as usize + x as usize) * self.bands;
            *pixel = match self.samples.get(start..start + 4) {
                Some(&[a, b, c, d]) => u32::from_le_bytes([a, b, c, d]),
                _ => last_pixel(&self.samples[start..]),
            };
        }
        pixels
    }

    #[inline(always)]
    fn sample(&self, pixel: u32, band: usize) -> f32 {
        (pixel >> (8 * band.min(self.bands - 1)) & 0xff) as f32
    }
}

#[cold]
fn last_pixel(samples: &[u8]) -> u32 {
    let bytes = samples.iter().rev();
    bytes.fold(0, |pixel, &sample| pixel << 8 | u32::from(sample))
}

/// Along a `side` of the picture: the pixel at each place less `back`, the next one, and how far between them it is.
#[inline(always)]
fn split(places: Run, back: f32, side: u32) -> ([Run<u32>; 2], Run) {
    /// From here on, the next `f32` is the next whole number. A cast would be made one place at a time.
    const WHOLE: f32 = (1 << 23) as f32;
    let (mut pixels, mut shares) = ([[0; RUN]; 2], [0.0; RUN]);
    for at in 0..RUN {
        let place = (places[at] - back).max(0.0);
        let pixel = (place.floor() + WHOLE).to_bits() - WHOLE.to_bits();
        (pixels[0][at], pixels[1][at]) = (pixel.min(side - 1), (pixel + 1).min(side - 1));
        shares[at] = place - place.floor();
    }
    (pixels, shares)
}

#[inline(always)]
fn mix(from: f32, to: f32, share: f32) -> f32 {
    from + (to - from) * share
}
