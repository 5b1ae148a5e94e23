//! The copies that are made of a source.

use bytes::Bytes;
use scribe_document::geometry::{CanvasSpace, ImageSpace, Rect, Rotation, Scale, Size};
use scribe_domain::limits::IMAGE_BYTES;

use super::{Source, file_name};
use crate::{
    Encoded, Format, ImageError, Preview, Raster, raster::off_thread, resolution::Resolution, tiff,
};

/// A JPEG up to this size is its own display copy. Above it, a recompressed one opens sooner.
const REUSED_JPEG_BYTES: usize = 6 << 20;
/// As many rows in one strip as libvips allows.
const GROUP_4: &str = "bitdepth=1,compression=ccittfax4,miniswhite,tile-height=32768,strip";
const ONE_BIT_PNG: &str = "bitdepth=1,strip";

impl Source {
    pub async fn raster(&self, size: Size<ImageSpace>) -> Result<Raster, ImageError> {
        let (file, bands) = if self.header.is_grey() {
            ("upright.pgm", 1)
        } else {
            ("upright.ppm", 3)
        };
        let pnm = self.picture(file, "strip", size).await?;
        let reusable = self.is_plain()
            && size == self.size()
            && matches!(self.format, Format::Jpeg | Format::Png)
            && !self.bytes.is_empty();
        let original = reusable.then(|| Encoded {
            bytes: self.bytes.clone(),
            media_type: self.format.media_type(),
        });
        Raster::from_pnm(pnm, size, bands, original).ok_or(ImageError::Damaged(self.format))
    }

    /// Every pixel, in a file that can be uploaded. A TIFF's page stays as it is if it fits, and grey stays lossless
    /// where it is sure to.
    pub async fn access_copy(&self) -> Result<Bytes, ImageError> {
        if let Some(page) = self.page {
            let file = std::fs::File::open(self.folder.path().join(file_name(&self.folder)))?;
            if let Some(alone) = off_thread(move || tiff::page_alone(&file, page)).await {
                return Ok(alone);
            }
        }
        let (file, options) = if self.is_bilevel() {
            ("copy.png", ONE_BIT_PNG)
        } else if self.header.is_grey() && self.header.pixels() < IMAGE_BYTES as u64 / 2 {
            ("copy.png", "compression=3")
        } else {
            ("copy.jpg", "Q=90")
        };
        self.picture(file, options, self.size()).await
    }

    /// Upright, and no larger than a display copy.
    pub async fn jpeg(&self) -> Result<Bytes, ImageError> {
        self.picture("copy.jpg", "Q=85", Preview::Display.size(self.size()))
            .await
    }

    /// The display copy and the thumbnail. Making them decodes every pixel of the source.
    pub async fn previews(&self) -> Result<(Bytes, Bytes), ImageError> {
        let [display_size, thumb_size] = Preview::ALL.map(|preview| preview.size(self.size()));
        let reusable =
            self.format == Format::Jpeg && self.is_plain() && self.bytes.len() <= REUSED_JPEG_BYTES;
        let (file, display) = if reusable && display_size == self.size() {
            (file_name(&self.folder), self.bytes.clone())
        } else {
            let display = self.picture("display.jpg", "Q=85", display_size).await?;
            ("display.jpg".to_owned(), display)
        };
        // The JPEG decoder shrinks almost for free. Half the reduction is left to the better filter.
        let room = display_size.width.min(display_size.height)
            / thumb_size.width.min(thumb_size.height)
            / 2;
        let shrink = 1 << room.clamp(1, 8).ilog2();
        let input = format!("{file}[access=sequential,fail_on=error,shrink={shrink}]");
        Ok((
            display,
            self.convert(&input, "thumb.jpg", "Q=80,strip", thumb_size)
                .await?,
        ))
    }

    /// Of a JPEG that is upright as it is stored.
    pub async fn turned(&self, turn: Rotation) -> Result<Bytes, ImageError> {
        let (input, angle) = (file_name(&self.folder), format!("d{}", turn.degrees()));
        self.make("turned.jpg", &["rot", &input, "turned.jpg[Q=90]", &angle])
            .await
    }

    /// Of a JPEG that is upright as it is stored. It is shrunk while the writing stays readable.
    pub async fn cut(
        &self,
        canvas: Size<CanvasSpace>,
        part: Rect<CanvasSpace>,
    ) -> Result<Bytes, ImageError> {
        let Size { width, height, .. } = self.header.size();
        let shrunk = |by: u32| {
            let to = Size::<ImageSpace>::new((width / by).max(1), (height / by).max(1));
            Scale { from: canvas, to }.rect(part)
        };
        let full = shrunk(1);
        let room = (full.width.min(full.height) / 100).max(full.width.max(full.height) / 1400);
        let shrink = 1 << room.clamp(1, 8).ilog2();
        let name = file_name(&self.folder);
        let input = format!("{name}[access=sequential,fail_on=error,shrink={shrink}]");
        let area = shrunk(shrink);
        let [x, y, width, height] =
            [area.x, area.y, area.width, area.height].map(|it| it.to_string());
        let args = [
            "crop",
            &input,
            "cut.jpg[Q=80,strip]",
            &x,
            &y,
            &width,
            &height,
        ];
        self.make("cut.jpg", &args).await
    }

    /// The same pixels as a PNG, or else as a JPEG.
    pub async fn copy(&self, format: Format, resolution: Resolution) -> Result<Bytes, ImageError> {
        let (file, options) = match format {
            Format::Png => ("copy.png", "strip"),
            _ => ("copy.jpg", "Q=90"),
        };
        self.save(&self.input, file, options, resolution).await
    }

    /// Of a grey source.
    pub async fn one_bit_copy(&self, resolution: Resolution) -> Result<Bytes, ImageError> {
        let [tiff, png] = self.one_bit_copies(&self.input, resolution).await?;
        Ok(std::cmp::min_by_key(png, tiff, Bytes::len))
    }

    /// A grey `input` in black and white, as a TIFF of Group 4 and as a PNG. The first is the smaller for writing, and
    /// the second for halftones.
    pub(super) async fn one_bit_copies(
        &self,
        input: &str,
        resolution: Resolution,
    ) -> Result<[Bytes; 2], ImageError> {
        Ok([
            self.save(input, "bits.tif", GROUP_4, resolution).await?,
            self.save(input, "bits.png", ONE_BIT_PNG, resolution)
                .await?,
        ])
    }

    /// The pixels of `input` as they are.
    async fn save(
        &self,
        input: &str,
        file: &str,
        options: &str,
        resolution: Resolution,
    ) -> Result<Bytes, ImageError> {
        let (output, [across, down]) = (format!("{file}[{options}]"), resolution.arguments());
        self.make(file, &["copy", input, &output, &across, &down])
            .await
    }

    /// The source as Scribe shows it, in exactly `size`.
    async fn picture(
        &self,
        file: &str,
        options: &str,
        size: Size<ImageSpace>,
    ) -> Result<Bytes, ImageError> {
        let mut input = self.toned().await?;
        // The copy has square pixels and must say so, or it would be stretched again when it is read.
        if let Some(uneven) = self.header.resolution().filter(|it| it.is_uneven()) {
            let [across, down] = Resolution::even(uneven.finest()).arguments();
            input = self.step("copy", &input, &[&across, &down]).await?;
        }
        self.convert(&input, file, options, size).await
    }

    /// An upright 8-bit copy on white, of exactly `size`.
    ///
    /// `thumbnail_image` does all of that in one process. It is not `thumbnail`, which picks a pyramid level itself and
    /// has picked ones far too small.
    async fn convert(
        &self,
        input: &str,
        file: &str,
        options: &str,
        size: Size<ImageSpace>,
    ) -> Result<Bytes, ImageError> {
        let (output, width, height) = (
            format!("{file}[background=255,{options}]"),
            size.width.to_string(),
            size.height.to_string(),
        );
        let mut args = vec![
            "thumbnail_image",
            input,
            &output,
            &width,
            "--height",
            &height,
            "--size",
            "force",
        ];
        // Applying a profile costs three times the rest, so the display copy carries an RGB profile along instead.
        if self.header.interpretation == "cmyk" || (file == "thumb.jpg" && !self.header.is_grey()) {
            args.extend(["--export-profile", "srgb"]);
        }
        self.make(file, &args).await
    }
}
