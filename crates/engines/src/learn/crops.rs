//! The pictures of the lines. They are kept as JPEG in a nameless temporary file, so memory does not grow with them.

use std::{fs::File, io, os::unix::fs::FileExt};

use image::{ExtendedColorType, ImageFormat, codecs::jpeg::JpegEncoder};

use crate::{
    EngineError, Picture, Result,
    picture::Planes,
    ppocr::input::{HEIGHT, width_of},
    track::Track,
};

/// A crop's pixels for each of the network's, so that varying it does not blur it.
pub(super) const ZOOM: f32 = 1.5;
/// Of the page around the line, in the crop's pixels.
pub(super) const MARGIN: usize = 12;
const QUALITY: u8 = 92;

/// A straightened line.
pub(super) struct Crop {
    /// Of the line as the network sees it.
    pub width: usize,
    jpeg: Vec<u8>,
}

/// A decoded crop: rows of red, green and blue.
pub(super) struct Pixels {
    pub columns: usize,
    pub rows: usize,
    pub samples: Vec<u8>,
}

#[derive(Clone, Copy)]
pub(super) struct Stored {
    pub width: usize,
    offset: u64,
    length: usize,
}

pub(super) struct Crops {
    file: File,
    length: u64,
}

impl Crop {
    pub fn cut(picture: Picture, track: &Track) -> Result<Self> {
        let width = width_of(&track.straightened());
        let size = [width, HEIGHT].map(|side| (side as f32 * ZOOM) as usize);
        let planes = track.cut(picture, size, MARGIN, &Planes::PLAIN);
        let area = planes.len() / 3;
        let sample = |at: usize| (planes[at % 3 * area + at / 3] * 255.0 + 0.5) as u8;
        let samples: Vec<_> = (0..planes.len()).map(sample).collect();
        let ([columns, rows], mut jpeg) = (size.map(|side| (side + 2 * MARGIN) as u32), Vec::new());
        JpegEncoder::new_with_quality(&mut jpeg, QUALITY)
            .encode(&samples, columns, rows, ExtendedColorType::Rgb8)
            .map_err(EngineError::model)?;
        Ok(Self { width, jpeg })
    }

    pub fn bytes(&self) -> &[u8] {
        &self.jpeg
    }
}

impl Crops {
    pub fn new() -> Result<Self> {
        let file = tempfile::tempfile().map_err(EngineError::TemporaryFile)?;
        Ok(Self { file, length: 0 })
    }

    pub fn store(&mut self, crop: &Crop) -> Result<Stored> {
        let (offset, length) = (self.length, crop.jpeg.len());
        let written = self.file.write_all_at(&crop.jpeg, offset);
        written.map_err(EngineError::TemporaryFile)?;
        self.length += length as u64;
        Ok(Stored {
            width: crop.width,
            offset,
            length,
        })
    }

    pub fn load(&self, stored: Stored) -> Result<Pixels> {
        let load = || {
            let mut jpeg = vec![0; stored.length];
            self.file.read_exact_at(&mut jpeg, stored.offset)?;
            image::load_from_memory_with_format(&jpeg, ImageFormat::Jpeg).map_err(io::Error::other)
        };
        let image = load().map_err(EngineError::TemporaryFile)?.into_rgb8();
        Ok(Pixels {
            columns: image.width() as usize,
            rows: image.height() as usize,
            samples: image.into_raw(),
        })
    }
}
