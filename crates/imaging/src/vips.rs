//! The calls to libvips.

use std::{io, path::Path, time::Duration};

use bytes::Bytes;
use scribe_document::geometry::{ImageSpace, Rotation, Size};
use scribe_domain::limits::IMAGE_BYTES;

use crate::{
    Confined, Encoded, Format, ImageError, Limits, Preview, ProgramError, Raster, Scratch, tiff,
};

const BASE_MEMORY: u64 = 1 << 30;
/// An untiled JPEG 2000 is decoded whole, to four bytes a sample, and then copied.
const MEMORY_PER_PIXEL: u64 = 24;
const THREADS: u32 = 2;
/// A JPEG up to this size is its own display copy. Above it, a recompressed one opens sooner.
const REUSED_JPEG_BYTES: usize = 6 << 20;

pub(crate) async fn check() -> Result<(), ImageError> {
    let vips = Confined::new(
        "vips",
        &std::env::temp_dir(),
        BASE_MEMORY,
        Duration::from_secs(10),
    );
    match vips.args(["--version"]).output().await {
        Ok(_) => Ok(()),
        Err(ProgramError::Io(error)) => Err(error.into()),
        Err(ProgramError::Missing | ProgramError::Failed) => Err(ImageError::VipsMissing),
    }
}

#[derive(Default)]
struct Header {
    width: u32,
    height: u32,
    bands: u32,
    sample: String,
    interpretation: String,
    loader: String,
    orientation: u32,
    pages: usize,
}

impl Header {
    /// Reads `<name>: <field>: <value>` lines. Metadata can hold line breaks, but not the file's random name.
    fn parse(output: &str, name: &str) -> Option<Self> {
        let mut header = Self::default();
        for (field, value) in output.lines().filter_map(|line| {
            line.strip_prefix(name)?
                .split_once(": ")?
                .1
                .split_once(": ")
        }) {
            match field {
                "width" => header.width = value.parse().ok()?,
                "height" => header.height = value.parse().ok()?,
                "bands" => header.bands = value.parse().ok()?,
                "format" => header.sample = value.to_owned(),
                "interpretation" => header.interpretation = value.to_owned(),
                "vips-loader" => header.loader = value.to_owned(),
                "orientation" => header.orientation = value.parse().unwrap_or(1),
                "n-pages" => header.pages = value.parse().ok()?,
                _ => {}
            }
        }
        (header.width > 0 && header.height > 0).then_some(header)
    }

    fn pixels(&self) -> u64 {
        u64::from(self.width) * u64::from(self.height)
    }

    fn is_grey(&self) -> bool {
        self.bands <= 2
    }

    /// Whether a decoder that knows nothing of orientation, transparency or ink sees the same image as libvips.
    fn is_plain(&self) -> bool {
        let colours = matches!(
            (self.bands, self.interpretation.as_str()),
            (1, "b-w") | (3, "srgb")
        );
        colours && self.sample == "uchar" && !(2..=8).contains(&self.orientation)
    }
}

/// A file whose header has passed the limits, in a private folder.
pub(crate) struct Source {
    pub format: Format,
    bytes: Bytes,
    folder: Scratch,
    /// The file's name, with the options that load it.
    input: String,
    header: Header,
    limits: Limits,
}

/// As random as its folder's.
fn file_name(folder: &Scratch) -> String {
    folder
        .path()
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}

impl Source {
    pub async fn open(bytes: Bytes, format: Format, limits: Limits) -> Result<Self, ImageError> {
        if bytes.len() > IMAGE_BYTES {
            return Err(ImageError::TooManyBytes);
        }
        let copy = bytes.clone();
        let (folder, page) = tokio::task::spawn_blocking(move || {
            let page = (format == Format::Tiff)
                .then(|| tiff::only_page(&copy))
                .transpose()?;
            let folder = Scratch::new()?;
            std::fs::write(folder.path().join(file_name(&folder)), copy)?;
            Ok::<_, ImageError>((folder, page))
        })
        .await
        .map_err(io::Error::other)??;
        Self::read_header(bytes, folder, page, format, limits).await
    }

    /// A file of any size, or one `page` of it. Only [`Self::access_copy`] and [`Self::jpeg`] can be made of this.
    pub async fn link(
        path: &Path,
        page: Option<usize>,
        format: Format,
        limits: Limits,
    ) -> Result<Self, ImageError> {
        let folder = Scratch::new()?;
        std::os::unix::fs::symlink(
            std::path::absolute(path)?,
            folder.path().join(file_name(&folder)),
        )?;
        Self::read_header(Bytes::new(), folder, page, format, limits).await
    }

    async fn read_header(
        bytes: Bytes,
        folder: Scratch,
        page: Option<usize>,
        format: Format,
        limits: Limits,
    ) -> Result<Self, ImageError> {
        let (name, page) = (
            file_name(&folder),
            page.map(|page| format!(",page={page}")).unwrap_or_default(),
        );
        let input = format!("{name}[access=sequential,fail_on=error{page}]");
        let mut source = Self {
            format,
            bytes,
            folder,
            input,
            header: Header::default(),
            limits,
        };

        // Given two files, vipsheader starts each line with the file's name.
        let output = source
            .run("vipsheader", &["--all", &source.input, &source.input])
            .await?;
        let header = Header::parse(&String::from_utf8_lossy(&output), &name);
        source.header = header
            .filter(|header| header.loader == format.loader())
            .ok_or(ImageError::Damaged(format))?;

        let Header {
            width,
            height,
            pages,
            ..
        } = source.header;
        if source.header.pixels() > limits.max_pixels {
            return Err(ImageError::TooManyPixels {
                width,
                height,
                limit: limits.max_pixels,
            });
        }
        // For these two formats, libvips counts resolution levels as pages.
        if pages > 1 && !matches!(format, Format::Tiff | Format::Jpeg2000) {
            return Err(ImageError::SeveralPages { format, pages });
        }
        Ok(source)
    }

    pub fn size(&self) -> Size<ImageSpace> {
        let Header {
            width,
            height,
            orientation,
            ..
        } = self.header;
        if (5..=8).contains(&orientation) {
            Size::new(height, width)
        } else {
            Size::new(width, height)
        }
    }

    pub async fn raster(&self) -> Result<Raster, ImageError> {
        let (file, bands) = if self.header.is_grey() {
            ("upright.pgm", 1)
        } else {
            ("upright.ppm", 3)
        };
        let pnm = self
            .convert(&self.input, file, "strip", self.size())
            .await?;
        let reusable = self.header.is_plain() && matches!(self.format, Format::Jpeg | Format::Png);
        let original = reusable.then(|| Encoded {
            bytes: self.bytes.clone(),
            media_type: self.format.media_type(),
        });
        Raster::from_pnm(pnm, self.size(), bands, original).ok_or(ImageError::Damaged(self.format))
    }

    /// Every pixel, in a file that can be uploaded. Grey stays lossless where it is sure to fit.
    pub async fn access_copy(&self) -> Result<Bytes, ImageError> {
        let is_lossless = self.header.is_grey() && self.header.pixels() < IMAGE_BYTES as u64 / 2;
        let (file, options) = if is_lossless {
            ("copy.png", "compression=3")
        } else {
            ("copy.jpg", "Q=90")
        };
        self.convert(&self.input, file, options, self.size()).await
    }

    /// Upright, and no larger than a display copy.
    pub async fn jpeg(&self) -> Result<Bytes, ImageError> {
        self.convert(
            &self.input,
            "copy.jpg",
            "Q=85",
            Preview::Display.size(self.size()),
        )
        .await
    }

    /// The display copy and the thumbnail. Making them decodes every pixel of the source.
    pub async fn previews(&self) -> Result<(Bytes, Bytes), ImageError> {
        let [display_size, thumb_size] = Preview::ALL.map(|preview| preview.size(self.size()));
        let reusable = self.format == Format::Jpeg
            && self.header.is_plain()
            && self.bytes.len() <= REUSED_JPEG_BYTES;
        let display = if reusable && display_size == self.size() {
            tokio::fs::write(self.folder.path().join("display.jpg"), self.bytes.clone()).await?;
            self.bytes.clone()
        } else {
            self.convert(&self.input, "display.jpg", "Q=85", display_size)
                .await?
        };
        // The JPEG decoder shrinks almost for free. Half the reduction is left to the better filter.
        let room = display_size.width.min(display_size.height)
            / thumb_size.width.min(thumb_size.height)
            / 2;
        let shrink = 1 << room.clamp(1, 8).ilog2();
        let input = format!("display.jpg[access=sequential,fail_on=error,shrink={shrink}]");
        Ok((
            display,
            self.convert(&input, "thumb.jpg", "Q=80,strip", thumb_size)
                .await?,
        ))
    }

    /// Of a JPEG that is upright as it is stored.
    pub async fn turned(&self, turn: Rotation) -> Result<Bytes, ImageError> {
        let angle = format!("d{}", turn.degrees());
        self.run(
            "vips",
            &["rot", &file_name(&self.folder), "turned.jpg[Q=90]", &angle],
        )
        .await?;
        Ok(tokio::fs::read(self.folder.path().join("turned.jpg"))
            .await?
            .into())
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
        self.run("vips", &args).await?;
        Ok(tokio::fs::read(self.folder.path().join(file)).await?.into())
    }

    async fn run(&self, program: &str, args: &[&str]) -> Result<Vec<u8>, ImageError> {
        let memory = BASE_MEMORY + MEMORY_PER_PIXEL * self.header.pixels();
        let mut child = Confined::new(
            program,
            self.folder.path(),
            memory,
            self.limits.timeout * (THREADS + 1),
        )
        .sandboxed(
            self.folder
                .path()
                .join(file_name(&self.folder))
                .read_link()
                .ok(),
        )
        .env("VIPS_CONCURRENCY", THREADS.to_string());
        // libvips counts its JPEG 2000 loader among the untrusted ones.
        if self.format != Format::Jpeg2000 {
            child = child.env("VIPS_BLOCK_UNTRUSTED", "1");
        }
        // With an empty home it finds no plug-in: no ImageMagick, PDF or OpenSlide. HEIC is a plug-in too.
        if self.format != Format::Heic {
            child = child.env("VIPSHOME", self.folder.path());
        }
        match child.args(args).output().await {
            Ok(output) => Ok(output),
            Err(ProgramError::Missing) => Err(ImageError::VipsMissing),
            Err(ProgramError::Io(error)) => Err(error.into()),
            Err(ProgramError::Failed) => {
                // A full disk fails the same way as a bad file, and must not be blamed on the file.
                tokio::fs::write(self.folder.path().join("room"), vec![0; 1 << 20]).await?;
                Err(ImageError::Damaged(self.format))
            }
        }
    }
}
