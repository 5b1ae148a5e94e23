//! The upright 8-bit image, in memory.

mod fitted;
mod levelled;

use std::{
    fs::File,
    io::{self, Write},
    path::Path,
};

use bytes::Bytes;
use image::{
    ExtendedColorType, ImageEncoder,
    codecs::{
        bmp::BmpEncoder,
        jpeg::JpegEncoder,
        png::{CompressionType, FilterType, PngEncoder},
    },
};
use scribe_document::geometry::{ImageSpace, Point, Rect, Rotation, Size};

use crate::{Format, negative::is_negative};

/// What workers of the `htr` protocol accept by default.
pub(crate) const WORKER_BYTES: usize = 50 << 20;

#[derive(Clone, Debug)]
pub struct Encoded {
    pub bytes: Bytes,
    pub media_type: &'static str,
}

/// Rows of grey or RGB samples, without padding. Clones share them.
#[derive(Clone)]
pub struct Raster {
    size: Size<ImageSpace>,
    bands: usize,
    samples: Bytes,
    /// The source, where any decoder would get these pixels from it.
    original: Option<Encoded>,
}

impl Raster {
    /// `None` unless the file is a binary PGM or PPM with exactly these dimensions, at 8 bits.
    pub(crate) fn from_pnm(
        pnm: Bytes,
        size: Size<ImageSpace>,
        bands: usize,
        original: Option<Encoded>,
    ) -> Option<Self> {
        let header = pnm
            .len()
            .checked_sub(size.width as usize * size.height as usize * bands)?;
        let expected = format!("\n{} {}\n255\n", size.width, size.height);
        pnm[..header].ends_with(expected.as_bytes()).then(|| Self {
            size,
            bands,
            samples: pnm.slice(header..),
            original,
        })
    }

    pub fn size(&self) -> Size<ImageSpace> {
        self.size
    }

    pub fn samples(&self) -> &[u8] {
        &self.samples
    }

    /// The box of a line with the margin that keeps its ascenders and descenders whole.
    pub fn with_margin(&self, line: Rect<ImageSpace>) -> Rect<ImageSpace> {
        let margin = (line.width.min(line.height) / 10).max(2);
        let start = Point::new(line.x.saturating_sub(margin), line.y.saturating_sub(margin));
        let end = Point::new(
            line.right().saturating_add(margin),
            line.bottom().saturating_add(margin),
        );
        Rect::between(start, end).clamped(self.size)
    }

    /// A copy of the part of the image nearest to `area`.
    pub fn cut(&self, area: Rect<ImageSpace>) -> Self {
        let area = area.clamped(self.size);
        if (area.width, area.height) == (self.size.width, self.size.height) {
            return self.clone();
        }
        let columns = area.x as usize * self.bands..area.right() as usize * self.bands;
        let rows = self
            .samples
            .chunks_exact(self.size.width as usize * self.bands);
        let rows: Vec<_> = rows
            .skip(area.y as usize)
            .take(area.height as usize)
            .map(|row| &row[columns.clone()])
            .collect();
        Self {
            size: Size::new(area.width, area.height),
            bands: self.bands,
            samples: rows.concat().into(),
            original: None,
        }
    }

    pub async fn turned(self, turn: Rotation) -> Self {
        if turn == Rotation::NONE {
            return self;
        }
        off_thread(move || {
            // Pixels are counted by their centres, so the last one is the edge.
            let (size, last) = (
                turn.size(self.size),
                Size::new(self.size.width - 1, self.size.height - 1),
            );
            let mut samples = vec![0; self.samples.len()];
            for (row, y) in self
                .samples
                .chunks_exact(self.size.width as usize * self.bands)
                .zip(0..)
            {
                for (pixel, x) in row.chunks_exact(self.bands).zip(0..) {
                    let to: Point<ImageSpace> = turn.point(Point::new(x, y), last);
                    let at = (to.y as usize * size.width as usize + to.x as usize) * self.bands;
                    samples[at..at + self.bands].copy_from_slice(pixel);
                }
            }
            Self {
                size,
                bands: self.bands,
                samples: samples.into(),
                original: None,
            }
        })
        .await
    }

    /// How light a pixel is.
    pub(crate) fn shade(&self, x: usize, y: usize) -> u8 {
        let at = (y * self.size.width as usize + x) * self.bands;
        match self.samples[at..at + self.bands] {
            [red, green, blue] => {
                ((u16::from(red) * 77 + u16::from(green) * 150 + u16::from(blue) * 29) >> 8) as u8
            }
            _ => self.samples[at],
        }
    }

    /// With dark writing on a light ground.
    pub(crate) async fn positive(self) -> Self {
        off_thread(move || {
            if !is_negative(self.size, |x, y| self.shade(x, y)) {
                return self;
            }
            Self {
                samples: self.samples.iter().map(|sample| !sample).collect(),
                original: None,
                ..self
            }
        })
        .await
    }

    /// Whether every pixel is so near to the first that nothing is written here, even faintly.
    pub fn is_blank(&self) -> bool {
        let paper = self.samples[..self.bands].iter().cycle();
        self.samples
            .iter()
            .zip(paper)
            .all(|(sample, paper)| sample.abs_diff(*paper) <= 8)
    }

    /// For Tesseract, which takes a PNM a byte at a time and so loses up to half a second a page.
    pub fn write_bmp(&self, path: &Path) -> io::Result<()> {
        let mut out = io::BufWriter::new(File::create(path)?);
        BmpEncoder::new(&mut out)
            .encode(
                &self.samples,
                self.size.width,
                self.size.height,
                self.colour(),
            )
            .map_err(io::Error::other)?;
        out.flush()
    }

    /// The whole page for a worker: the source itself where that is safe, else a PNG, else a JPEG that is small enough.
    pub async fn encode(&self) -> Encoded {
        let page = self.clone();
        off_thread(move || page.encode_now()).await
    }

    /// One line for a model, with its margin, as a PNG without the source's metadata.
    pub async fn crop(&self, line: Rect<ImageSpace>) -> Encoded {
        let page = self.clone();
        off_thread(move || page.cut(page.with_margin(line)).png()).await
    }

    fn encode_now(&self) -> Encoded {
        let fits = |encoded: &Encoded| encoded.bytes.len() <= WORKER_BYTES;
        if let Some(original) = self.original.clone().filter(fits) {
            return original;
        }
        let png = self.png();
        if fits(&png) {
            return png;
        }
        [92, 75, 40]
            .into_iter()
            .filter_map(|quality| self.jpeg(quality))
            .find(fits)
            .unwrap_or(png)
    }

    fn png(&self) -> Encoded {
        let mut bytes = Vec::new();
        PngEncoder::new_with_quality(&mut bytes, CompressionType::Fast, FilterType::Up)
            .write_image(
                &self.samples,
                self.size.width,
                self.size.height,
                self.colour(),
            )
            .expect("the samples match the size, and memory takes every write");
        Encoded {
            bytes: bytes.into(),
            media_type: Format::Png.media_type(),
        }
    }

    /// `None` for a side longer than JPEG allows.
    fn jpeg(&self, quality: u8) -> Option<Encoded> {
        let mut bytes = Vec::new();
        JpegEncoder::new_with_quality(&mut bytes, quality)
            .write_image(
                &self.samples,
                self.size.width,
                self.size.height,
                self.colour(),
            )
            .ok()?;
        Some(Encoded {
            bytes: bytes.into(),
            media_type: Format::Jpeg.media_type(),
        })
    }

    fn colour(&self) -> ExtendedColorType {
        if self.bands == 1 {
            ExtendedColorType::L8
        } else {
            ExtendedColorType::Rgb8
        }
    }
}

pub(crate) async fn off_thread<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    tokio::task::spawn_blocking(work)
        .await
        .expect("work on pixels does not panic")
}
