//! The pictures of a page.

use maud::{Markup, html};
use scribe_document::{
    geometry::{CanvasSpace, Point, Rect, Size},
    presentation::{ManifestPage, Picture},
};

/// The widths that are asked of another server's image service.
pub const THUMB: u32 = 400;
pub const READABLE: u32 = 2000;
pub const ZOOMED: u32 = 6000;

/// An image of the whole Canvas. Only a path for one of Scribe's own.
pub fn source(page: &ManifestPage, width: u32) -> String {
    match &page.picture {
        Picture::Upload(upload) if width <= THUMB => upload.thumb.0.clone(),
        Picture::Upload(upload) => upload.display.0.clone(),
        Picture::Remote(url) => url.clone(),
        Picture::Imported(canvas) => {
            let scaled = canvas.image.scaled_url(width);
            scaled.unwrap_or_else(|| canvas.image.display_url())
        }
    }
}

pub fn thumbnail(page: &ManifestPage) -> Markup {
    html! {
        span.thumbnail {
            img src=(source(page, THUMB)) alt="" loading="lazy" width=(page.size.width) height=(page.size.height);
        }
    }
}

/// What the image of a line shows: its box, and a margin.
pub fn line_window(line: Rect<CanvasSpace>, canvas: Size<CanvasSpace>) -> Rect<CanvasSpace> {
    let margin = line.width.min(line.height) / 5 + 1;
    let start = Point::new(line.x.saturating_sub(margin), line.y.saturating_sub(margin));
    let end = Point::new(
        line.right().saturating_add(margin),
        line.bottom().saturating_add(margin),
    );
    Rect::between(start, end).clamped(canvas)
}

/// A drawing over an image of `window`, in the Canvas's pixels.
pub fn overlay(window: Rect<CanvasSpace>, shapes: Markup) -> Markup {
    let view = format!(
        "{} {} {} {}",
        window.x, window.y, window.width, window.height
    );
    html! { svg viewBox=(view) preserveAspectRatio="none" aria-hidden="true" { (shapes) } }
}

pub fn found_words<'a>(words: impl IntoIterator<Item = &'a Rect<CanvasSpace>>) -> Markup {
    html! {
        @for word in words {
            rect.found x=(word.x) y=(word.y) width=(word.width) height=(word.height) {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_window_stays_on_the_page() {
        let window = line_window(Rect::new(2, 80, 98, 20), Size::new(100, 100));
        assert_eq!(window, Rect::new(0, 75, 100, 25));
    }
}
