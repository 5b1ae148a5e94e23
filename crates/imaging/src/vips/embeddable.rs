//! A scan in a form that a PDF takes as it is, and that is no larger than it need be.

use bytes::Bytes;
use scribe_document::geometry::{ImageSpace, Rotation, Size};
pub use scribe_document::pdf::{Coding, Embeddable};

use super::Source;
use crate::{
    Format, ImageError, describe_jpeg, jpeg, png, resolution::Resolution, tiff, without_metadata,
};

/// A stream, with the turn that makes it upright.
struct Pixels {
    data: Bytes,
    coding: Coding,
    size: Size<ImageSpace>,
    turn: Rotation,
}

impl Source {
    pub async fn embeddable(
        &self,
        display: Option<Bytes>,
        turn: Rotation,
    ) -> Result<Embeddable, ImageError> {
        let pixels = match (self.own_pixels(), display) {
            (Some(own), _) => own,
            (None, _) if self.is_bilevel() => self.recoded_bits().await?,
            (None, Some(display)) => jpeg_pixels(display, Rotation::NONE)?,
            (None, None) => jpeg_pixels(self.jpeg().await?, Rotation::NONE)?,
        };
        let is_sideways = self.header.is_sideways() != (turn.quarters() % 2 == 1);
        let points = self
            .header
            .resolution()
            .map(|it| it.points(self.header.size()));
        Ok(Embeddable {
            data: pixels.data,
            coding: pixels.coding,
            width: pixels.size.width,
            height: pixels.size.height,
            turn: pixels.turn + turn,
            points: points.map(|(x, y)| if is_sideways { (y, x) } else { (x, y) }),
        })
    }

    fn own_pixels(&self) -> Option<Pixels> {
        let turn = jpeg::turn_of(self.header.orientation)?;
        let (data, coding) = match self.format {
            Format::Jpeg if self.header.has_plain_colours() => {
                return jpeg_pixels(self.bytes.clone(), turn).ok();
            }
            Format::Tiff if self.is_bilevel() => {
                (tiff::group4_stream(&self.bytes)?, Coding::Group4)
            }
            Format::Png if self.is_bilevel() => (png::flate_stream(&self.bytes)?, Coding::Flate),
            _ => return None,
        };
        Some(Pixels {
            data,
            coding,
            size: self.header.size(),
            turn,
        })
    }

    async fn recoded_bits(&self) -> Result<Pixels, ImageError> {
        // A palette of black and white is loaded as three bands.
        let mut input = self.step("extract_band", &self.input, &["0"]).await?;
        if self.header.orientation > 1 {
            input = self.step("autorot", "extract_band.tif", &[]).await?;
        }
        let [tiff, png] = self.one_bit_copies(&input, Resolution::even(72.0)).await?;
        let streams = [
            tiff::group4_stream(&tiff).zip(Some(Coding::Group4)),
            png::flate_stream(&png).zip(Some(Coding::Flate)),
        ];
        let smallest = streams
            .into_iter()
            .flatten()
            .min_by_key(|(data, _)| data.len());
        let (data, coding) = smallest.ok_or(ImageError::Damaged(self.format))?;
        Ok(Pixels {
            data,
            coding,
            size: self.header.upright(self.header.size()),
            turn: Rotation::NONE,
        })
    }
}

/// Fails for the rare codings, such as the arithmetic one, that readers of PDF do not know either.
fn jpeg_pixels(file: Bytes, turn: Rotation) -> Result<Pixels, ImageError> {
    let data = jpeg::without_exif(&without_metadata(Format::Jpeg, file));
    let header = describe_jpeg(&data)?;
    Ok(Pixels {
        coding: Coding::Jpeg {
            is_grey: header.is_grey,
        },
        size: Size::new(header.width, header.height),
        data: data.clone(),
        turn,
    })
}
