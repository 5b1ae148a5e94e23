//! What `vipsheader` says of a file.

use scribe_document::geometry::{ImageSpace, Size};

use crate::resolution::Resolution;

#[derive(Default)]
pub(super) struct Header {
    pub width: u32,
    pub height: u32,
    pub bands: u32,
    pub sample: String,
    pub interpretation: String,
    pub loader: String,
    pub orientation: u32,
    pub pages: usize,
    per_millimetre: (f64, f64),
}

impl Header {
    /// Reads `<name>: <field>: <value>` lines. Metadata can hold line breaks, but not the file's random name.
    pub fn parse(output: &str, name: &str) -> Option<Self> {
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
                "xres" => header.per_millimetre.0 = value.parse().unwrap_or(0.0),
                "yres" => header.per_millimetre.1 = value.parse().unwrap_or(0.0),
                _ => {}
            }
        }
        (header.width > 0 && header.height > 0).then_some(header)
    }

    pub fn pixels(&self) -> u64 {
        u64::from(self.width) * u64::from(self.height)
    }

    pub fn is_grey(&self) -> bool {
        self.bands <= 2
    }

    pub fn has_plain_colours(&self) -> bool {
        let colours = matches!(
            (self.bands, self.interpretation.as_str()),
            (1, "b-w") | (3, "srgb")
        );
        colours && self.sample == "uchar"
    }

    /// As the pixels are stored.
    pub fn size(&self) -> Size<ImageSpace> {
        Size::new(self.width, self.height)
    }

    pub fn is_sideways(&self) -> bool {
        (5..=8).contains(&self.orientation)
    }

    pub fn upright(&self, size: Size<ImageSpace>) -> Size<ImageSpace> {
        if self.is_sideways() {
            Size::new(size.height, size.width)
        } else {
            size
        }
    }

    /// Along the stored rows and columns. `None` unless the file states one that can be true.
    pub fn resolution(&self) -> Option<Resolution> {
        Some(Resolution::per_millimetre(self.per_millimetre))
            .filter(|it| it.is_credible(self.size()))
    }
}
