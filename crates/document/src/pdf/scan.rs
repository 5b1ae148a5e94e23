//! A page's image, which goes into the file as it is coded.

use bytes::Bytes;
use pdf_writer::{Filter, Ref, types::Predictor};

use super::file::File;
use crate::geometry::Rotation;

/// A scan that covers the whole page, whatever the shape of its pixels.
#[derive(Clone, Debug)]
pub struct Embeddable {
    /// The stream of an image, without metadata.
    pub data: Bytes,
    pub coding: Coding,
    pub width: u32,
    pub height: u32,
    /// Clockwise, from `data` to the Canvas.
    pub turn: Rotation,
    /// The width and height of the paper as the Canvas shows it, if the scan states its resolution.
    pub points: Option<(f64, f64)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coding {
    /// 8-bit grey or RGB.
    Jpeg { is_grey: bool },
    /// 1-bit grey, for `CCITTFaxDecode` with `K` of -1.
    Group4,
    /// 1-bit grey, for `FlateDecode` with `Predictor` 15.
    Flate,
}

pub struct Jpeg<'a> {
    pub bytes: &'a [u8],
    pub width: u32,
    pub height: u32,
    pub is_grey: bool,
}

impl From<Jpeg<'static>> for Embeddable {
    fn from(jpeg: Jpeg<'static>) -> Self {
        Self {
            data: jpeg.bytes.into(),
            coding: Coding::Jpeg {
                is_grey: jpeg.is_grey,
            },
            width: jpeg.width,
            height: jpeg.height,
            turn: Rotation::NONE,
            points: None,
        }
    }
}

impl Embeddable {
    /// Turns it, and stretches it over a page of this size.
    pub(super) fn matrix(&self, width: f32, height: f32) -> [f32; 6] {
        match self.turn.quarters() {
            0 => [width, 0.0, 0.0, height, 0.0, 0.0],
            1 => [0.0, -height, width, 0.0, 0.0, height],
            2 => [-width, 0.0, 0.0, -height, width, height],
            _ => [0.0, height, -width, 0.0, width, 0.0],
        }
    }

    pub(super) fn write(&self, file: &mut File) -> Ref {
        let (columns, rows) = (self.width as i32, self.height as i32);
        file.add(|chunk, id| {
            let mut image = chunk.image_xobject(id, &self.data);
            image.width(columns).height(rows);
            match self.coding {
                Coding::Jpeg { is_grey: false } => image.color_space().device_rgb(),
                _ => image.color_space().device_gray(),
            }
            match self.coding {
                Coding::Jpeg { .. } => {
                    image.bits_per_component(8).filter(Filter::DctDecode);
                }
                Coding::Group4 => {
                    image.bits_per_component(1).filter(Filter::CcittFaxDecode);
                    image.decode_parms().k(-1).columns(columns).rows(rows);
                }
                Coding::Flate => {
                    image.bits_per_component(1).filter(Filter::FlateDecode);
                    let mut rows = image.decode_parms();
                    rows.predictor(Predictor::PngOptimum)
                        .colors(1)
                        .bits_per_component(1)
                        .columns(columns);
                }
            }
        })
    }
}
