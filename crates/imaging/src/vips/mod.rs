//! The calls to libvips.

mod copies;
mod embeddable;
mod header;
mod tones;

use std::{io, path::Path, time::Duration};

use bytes::Bytes;
pub use embeddable::{Coding, Embeddable};
use header::Header;
use scribe_document::{
    frame::{Frame, Orientation},
    geometry::{ImageSpace, Size},
};
use scribe_domain::limits::IMAGE_BYTES;

use crate::{
    Confined, Format, ImageError, Limits, ProgramError, Scratch, png,
    resolution::Resolution,
    signature::head,
    tiff::{self, Samples},
};

const BASE_MEMORY: u64 = 1 << 30;
/// An untiled JPEG 2000 is decoded whole, to four bytes a sample, and then copied.
const MEMORY_PER_PIXEL: u64 = 24;
const THREADS: u32 = 2;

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

/// A file whose header has passed the limits, in a private folder.
pub(crate) struct Source {
    pub format: Format,
    bytes: Bytes,
    folder: Scratch,
    /// Which directory of a TIFF.
    page: Option<usize>,
    /// The file's name, with the options that load it.
    input: String,
    header: Header,
    samples: Samples,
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
        let (folder, page, samples) = tokio::task::spawn_blocking(move || {
            let page = (format == Format::Tiff)
                .then(|| tiff::only_page(&copy))
                .transpose()?;
            let samples = page.and_then(|page| Samples::of(&copy, page));
            let folder = Scratch::new()?;
            std::fs::write(folder.path().join(file_name(&folder)), copy)?;
            Ok::<_, ImageError>((folder, page, samples))
        })
        .await
        .map_err(io::Error::other)??;
        Self::read_header(bytes, folder, page, samples, format, limits).await
    }

    /// A file of any size, or one `page` of it. It has no previews and cannot be embedded.
    pub async fn link(
        path: &Path,
        page: Option<usize>,
        limits: Limits,
    ) -> Result<Self, ImageError> {
        let (format, file) = (Format::sniff(&head(path)?)?, std::fs::File::open(path)?);
        let page = match page {
            None if format == Format::Tiff => Some(tiff::only_page(&file)?),
            given => given,
        };
        let folder = Scratch::new()?;
        std::os::unix::fs::symlink(
            std::path::absolute(path)?,
            folder.path().join(file_name(&folder)),
        )?;
        let samples = page.and_then(|page| Samples::of(&file, page));
        Self::read_header(Bytes::new(), folder, page, samples, format, limits).await
    }

    async fn read_header(
        bytes: Bytes,
        folder: Scratch,
        page: Option<usize>,
        samples: Option<Samples>,
        format: Format,
        limits: Limits,
    ) -> Result<Self, ImageError> {
        let name = file_name(&folder);
        let option = page.map(|page| format!(",page={page}")).unwrap_or_default();
        let input = format!("{name}[access=sequential,fail_on=error{option}]");
        let mut source = Self {
            format,
            bytes,
            folder,
            page,
            input,
            header: Header::default(),
            samples: samples.unwrap_or_default(),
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

        let (Size { width, height, .. }, pages) = (source.size(), source.header.pages);
        if u64::from(width) * u64::from(height) > limits.max_pixels {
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

    /// Upright, and with square pixels.
    pub fn size(&self) -> Size<ImageSpace> {
        let stored = self.header.size();
        let square = self
            .header
            .resolution()
            .map_or(stored, |it| it.square(stored));
        self.header.upright(square)
    }

    pub fn frame(&self) -> Frame {
        Frame {
            upright: self.size(),
            stored: self.header.size(),
            orientation: Orientation::from_exif(self.header.orientation),
        }
    }

    pub fn resolution(&self) -> Option<Resolution> {
        self.header.resolution()
    }

    pub fn is_bilevel(&self) -> bool {
        match self.format {
            Format::Tiff => self.samples.bits == 1 && self.header.bands == 1,
            Format::Png => self.header.bands % 2 == 1 && png::is_bilevel(&self.bytes),
            _ => false,
        }
    }

    /// Whether a decoder that knows nothing of orientation, transparency, ink or resolution sees what libvips does.
    pub fn is_plain(&self) -> bool {
        self.header.has_plain_colours()
            && !(2..=8).contains(&self.header.orientation)
            && self.size() == self.header.size()
    }

    /// Runs a command of libvips that writes `file`, and reads that.
    async fn make(&self, file: &str, args: &[&str]) -> Result<Bytes, ImageError> {
        self.run("vips", args).await?;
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
                self.folder.check_room().await?;
                Err(ImageError::Damaged(self.format))
            }
        }
    }
}
