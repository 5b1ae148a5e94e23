//! The image of a page, and how it lies.

use scribe_document::{
    geometry::{CanvasSpace, Rotation, Size},
    page::{Canvas, Site},
};
use scribe_domain::{ImageKey, MasterFile, UploadName};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    /// Bytes that Scribe owns.
    Upload(UploadName),
    /// An absolute URL, exactly as it was given.
    Remote(String),
}

#[derive(Clone, Debug)]
pub struct Image {
    pub key: ImageKey,
    pub position: i32,
    /// The name or label that it came with. Empty for a page that is called by its place.
    pub filename: String,
    pub given_label: Option<String>,
    pub canvas_uri: Option<String>,
    pub size: Size<CanvasSpace>,
    pub source: Source,
    pub description: Option<String>,
    /// From the file to the Canvas.
    pub turn: Rotation,
    /// From the first Canvas to this one.
    pub canvas_turn: Rotation,
    pub master: Option<MasterFile>,
}

impl Image {
    pub fn canvas(&self, site: &Site) -> Canvas {
        site.canvas(self.key.image, self.canvas_uri.as_deref(), self.size)
            .framed(self.size, self.canvas_turn)
    }

    pub fn label(&self) -> String {
        match self.given_label.as_ref().unwrap_or(&self.filename).as_str() {
            "" => self.position.to_string(),
            label => label.to_owned(),
        }
    }
}
