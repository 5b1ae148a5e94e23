//! One page, as every reader gives it.

use crate::{
    geometry::{CanvasSpace, FileSpace, ImageSpace, Size},
    layout::Layout,
};

#[derive(Clone, Debug, PartialEq)]
pub struct OcrPage {
    /// Every shape lies inside its size. A line that was found but not yet transcribed has empty text.
    pub layout: Layout<FileSpace>,
    /// The file counts in pixels and gives no page size, so the layout's size is only the extent of its shapes.
    pub size_unknown: bool,
    /// The name of the scan, if the file gives it.
    pub image: Option<String>,
}

impl OcrPage {
    /// Scales the page to its Canvas. A page of unknown size is taken to be in the pixels of the image, or failing
    /// that of the Canvas.
    pub fn on_canvas(
        mut self,
        canvas: Size<CanvasSpace>,
        image: Option<Size<ImageSpace>>,
    ) -> Layout<CanvasSpace> {
        if self.size_unknown {
            self.layout.size = image.map_or(canvas.cast(), Size::cast);
        }
        self.layout.scaled(canvas)
    }

    pub fn on_image(self, image: Size<ImageSpace>) -> Layout<ImageSpace> {
        self.on_canvas(image.cast(), None).scaled(image)
    }
}
