//! A line's image, within what every vision model takes.

use image::{DynamicImage, GrayImage, RgbImage, imageops::FilterType};
use scribe_document::geometry::{ImageSpace, Rect, Size};

use super::{Encoded, Raster, off_thread};

const SHORTEST_SIDE: u32 = 32;
const LONGEST_SIDE: u32 = 8000;
/// Qwen's models refuse an image that is 200 times as long as it is high.
const MOST_ELONGATION: u32 = 100;
/// Anthropic takes 5 MB, counted in base64.
const MOST_BYTES: usize = 3_700_000;
/// So many fit in those bytes as a JPEG, whatever they show.
const MOST_PIXELS: f64 = 4e6;

impl Raster {
    /// As [`Self::crop`], shrunk or padded where a provider would refuse its size.
    pub async fn fitted_crop(&self, line: Rect<ImageSpace>) -> Encoded {
        let page = self.clone();
        off_thread(move || {
            let crop = page.cut(page.with_margin(line)).shrunk().padded();
            let png = crop.png();
            let fits = |encoded: &Encoded| encoded.bytes.len() <= MOST_BYTES;
            if fits(&png) {
                return png;
            }
            let mut jpegs = [92, 75, 40].into_iter().filter_map(|it| crop.jpeg(it));
            jpegs.find(fits).unwrap_or(png)
        })
        .await
    }

    fn shrunk(self) -> Self {
        let (width, height) = (self.size.width, self.size.height);
        let by_side = f64::from(LONGEST_SIDE) / f64::from(width.max(height));
        let scale = by_side.min((MOST_PIXELS / (f64::from(width) * f64::from(height))).sqrt());
        if scale >= 1.0 {
            return self;
        }
        let samples = self.samples.to_vec();
        let image = match self.bands {
            1 => GrayImage::from_raw(width, height, samples).map(DynamicImage::from),
            _ => RgbImage::from_raw(width, height, samples).map(DynamicImage::from),
        };
        let [width, height] = [width, height].map(|side| ((f64::from(side) * scale) as u32).max(1));
        let image = image.expect("the samples match the size");
        let image = image.resize_exact(width, height, FilterType::Triangle);
        Self {
            size: Size::new(width, height),
            samples: image.into_bytes().into(),
            original: None,
            ..self
        }
    }

    /// In the middle of more paper of its own colour. More of the page would show other lines.
    fn padded(self) -> Self {
        let (width, height) = (self.size.width, self.size.height);
        let least = SHORTEST_SIDE.max(width.max(height).div_ceil(MOST_ELONGATION));
        if width.min(height) >= least {
            return self;
        }
        let median = |band: usize| {
            let mut samples = Vec::from_iter(self.samples[band..].iter().step_by(self.bands));
            let middle = samples.len() / 2;
            **samples.select_nth_unstable(middle).1
        };
        let size = Size::new(width.max(least), height.max(least));
        let paper = Vec::from_iter((0..self.bands).map(median));
        let mut samples = paper.repeat(size.width as usize * size.height as usize);
        let left = (size.width - width) as usize / 2 * self.bands;
        let rows = samples.chunks_exact_mut(size.width as usize * self.bands);
        let rows = rows.skip((size.height - height) as usize / 2);
        for (to, from) in rows.zip(self.samples.chunks_exact(width as usize * self.bands)) {
            to[left..left + from.len()].copy_from_slice(from);
        }
        Self {
            size,
            samples: samples.into(),
            original: None,
            ..self
        }
    }
}
