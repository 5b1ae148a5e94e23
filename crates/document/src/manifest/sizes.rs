//! A Canvas whose size is a placeholder, or has another shape than its image. The image would be stretched over it.

use super::{Canvas, Manifest};
use crate::geometry::{CanvasSpace, ImageSpace, Size};

/// No page can be laid out on a Canvas that is no longer than this.
const TINY: u32 = 100;
/// By how much two shapes may differ, beside rounding to whole pixels.
const TOLERANCE: f64 = 0.02;

impl Canvas {
    /// Whether its size looks made up, and the manifest has nothing better to say of its image.
    pub fn needs_measuring(&self) -> bool {
        let is_suspect = is_tiny(self.size) || self.size.width == self.size.height;
        is_suspect
            && self.image.crop.is_none()
            && declared(self).is_none_or(|image| image == self.size)
    }
}

impl Manifest {
    /// Takes the true size of the image, where it could be learned, for each Canvas that [`Canvas::needs_measuring`].
    pub fn fit_to_measured(&mut self, sizes: Vec<Option<Size<ImageSpace>>>) {
        let (mut fitted, mut unknown) = (Vec::new(), Vec::new());
        let mut sizes = sizes.into_iter();
        for canvas in self.canvases.iter_mut().filter(|it| it.needs_measuring()) {
            let Some(image) = sizes.next().flatten() else {
                unknown.push(format!(
                    "Canvas {}: its size of {} may be a placeholder, and its image could not be measured; the image \
                     may be stretched",
                    canvas.position,
                    spelled(canvas.size)
                ));
                continue;
            };
            canvas.image.declared_size = Some((image.width, image.height));
            fitted.extend(is_unlike(canvas.size, image.cast()).then(|| fit(canvas, image.cast())));
        }
        self.warnings
            .extend([fitted, unknown].into_iter().filter_map(summary));
    }
}

/// Fits the Canvases whose size is certainly a placeholder, and answers warnings of those and of the other misfits.
pub(super) fn fit_to_declared(canvases: &mut [Canvas]) -> Vec<String> {
    // Images of several shapes cannot all have been measured for one size.
    let images = Vec::from_iter(canvases.iter().filter_map(declared));
    let share_a_size = canvases
        .iter()
        .all(|canvas| canvas.size == canvases[0].size)
        && images
            .iter()
            .any(|&image| differ_in_shape(image, images[0]));
    let (mut fitted, mut named) = (Vec::new(), Vec::new());
    for canvas in canvases {
        match declared(canvas).filter(|&image| is_unlike(canvas.size, image)) {
            Some(image) if share_a_size || is_tiny(canvas.size) => fitted.push(fit(canvas, image)),
            Some(image) => named.push(format!(
                "Canvas {}: it is {} and its image {}, which is another shape; the image is stretched over it, and \
                 text may not line up",
                canvas.position,
                spelled(canvas.size),
                spelled(image)
            )),
            None => {}
        }
    }
    [fitted, named].into_iter().filter_map(summary).collect()
}

/// Of its image, unless that is a placeholder itself.
fn declared(canvas: &Canvas) -> Option<Size<CanvasSpace>> {
    canvas
        .image
        .size()
        .map(Size::cast)
        .filter(|&size| !is_tiny(size))
}

fn is_tiny(size: Size<CanvasSpace>) -> bool {
    size.width.max(size.height) <= TINY
}

fn is_unlike(canvas: Size<CanvasSpace>, image: Size<CanvasSpace>) -> bool {
    is_tiny(canvas) && !is_tiny(image) || differ_in_shape(canvas, image)
}

fn differ_in_shape(one: Size<CanvasSpace>, other: Size<CanvasSpace>) -> bool {
    let shape = |size: Size<CanvasSpace>| f64::from(size.width) / f64::from(size.height);
    let shortest = one.width.min(one.height).min(other.width).min(other.height);
    (shape(one) / shape(other)).ln().abs() > TOLERANCE + 1.0 / f64::from(shortest)
}

/// Gives it the image's size, or only the shape of one that is smaller. Answers the warning.
fn fit(canvas: &mut Canvas, image: Size<CanvasSpace>) -> String {
    let long = |size: Size<CanvasSpace>| f64::from(size.width.max(size.height));
    let scale = f64::max(1.0, long(canvas.size) / long(image));
    let side = |length: u32| (f64::from(length) * scale).round() as u32;
    let before = std::mem::replace(
        &mut canvas.size,
        Size::new(side(image.width), side(image.height)),
    );
    format!(
        "Canvas {}: its size of {} is a placeholder, and was made {} to fit its image",
        canvas.position,
        spelled(before),
        spelled(canvas.size)
    )
}

fn spelled(size: Size<CanvasSpace>) -> String {
    format!("{} × {}", size.width, size.height)
}

fn summary(warnings: Vec<String>) -> Option<String> {
    match &warnings[..] {
        [first, _, ..] => Some(format!("{first} ({} times in all)", warnings.len())),
        _ => warnings.into_iter().next(),
    }
}
