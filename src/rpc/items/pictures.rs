//! The addresses at which a browser can see an image.

use scribe_document::{geometry::Rotation, manifest, presentation::CanvasDescription};
use scribe_imaging::{Format, Preview};
use scribe_store::images::{Image, Source};
use url::Url;

pub fn picture_url(image: &Image, preview: Preview, public_url: &Url) -> String {
    let url = match &image.source {
        Source::Upload(name) => return name.preview_path(&preview.file_name(image.turn)),
        Source::Remote(url) => url,
    };
    // Any image but a Canvas's was looked at when it came, and copied if a browser could not show it.
    let Some(painted) = painted(image) else {
        return url.clone();
    };
    let scaled = match preview {
        Preview::Thumb => painted.scaled_url(preview.size(image.size.cast()).width),
        Preview::Display => None,
    };
    let url = scaled.unwrap_or_else(|| url.clone());
    if is_shown_by_browsers(&url, painted.format.as_deref(), public_url) {
        return url;
    }
    // An `<img>` cannot send the workspace's header.
    format!(
        "/v1/item-images/{}/previews/{}?workspace_id={}",
        image.key.image,
        preview.file_name(Rotation::NONE),
        image.key.workspace
    )
}

fn painted(image: &Image) -> Option<manifest::Image> {
    let canvas: CanvasDescription = serde_json::from_str(image.description.as_deref()?).ok()?;
    Some(canvas.image)
}

/// The extension is believed before the declared type, which may be that of the file behind an image service.
fn is_shown_by_browsers(url: &str, media_type: Option<&str>, public_url: &Url) -> bool {
    let Ok(url) = Url::parse(url) else {
        return false;
    };
    let named = |text: &str, mark| Format::from_extension(text.rsplit_once(mark)?.1);
    let format = named(url.path(), '.').or_else(|| named(media_type?, '/'));
    let is_mixed = url.scheme() == "http" && public_url.scheme() == "https";
    !is_mixed && format.is_some_and(Format::shown_by_browsers)
}
