//! One Canvas: its size, the image that paints it, and the OCR that it links.

use scribe_domain::{
    limits::CANVAS_URI_BYTES,
    network::{UrlPolicy, UrlRefusal},
};
use serde_json::Value;
use url::Url;

use super::{CanvasFault, Crop, Entry, Image, ImageService, LanguageMap, Version, json};
use crate::{
    formats::{Format, warnings::Warnings},
    geometry::{CanvasSpace, Size},
};

#[derive(Clone, Debug, PartialEq)]
pub struct Canvas {
    /// Its place in the manifest, from 1, counting skipped Canvases too.
    pub position: usize,
    pub id: String,
    /// Empty when the source has none.
    pub label: LanguageMap,
    pub metadata: Vec<Entry>,
    pub size: Size<CanvasSpace>,
    pub image: Image,
    /// The first hOCR, ALTO or PAGE file in `seeAlso`, then in `rendering`.
    pub ocr: Option<OcrLink>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OcrLink {
    pub url: String,
    /// What the link claims. [`formats::read`](crate::formats::read) goes by the bytes.
    pub format: Format,
}

pub(super) struct Reader<'a> {
    pub version: Version,
    pub policy: &'a UrlPolicy,
    pub warnings: Warnings,
    /// Of the Canvas that was read last.
    pub position: usize,
}

impl Reader<'_> {
    pub fn next(&mut self, canvas: &Value) -> Result<Canvas, CanvasFault> {
        self.position += 1;
        let id = json::id(canvas).ok_or(CanvasFault::NoId)?;
        if id.len() > CANVAS_URI_BYTES {
            return Err(CanvasFault::LongId);
        }
        Url::parse(id).map_err(|_| CanvasFault::NoId)?;
        let image = match self.version {
            Version::Two => self.painted_v2(canvas)?,
            Version::Three => self.painted_v3(canvas, id)?,
        };
        let size = match json::size(canvas) {
            Some((width, height)) => Size::new(width, height),
            None => {
                let size = image.size().ok_or(CanvasFault::NoSize)?;
                self.warn("it has no size, and was given its image's");
                size.cast()
            }
        };

        Ok(Canvas {
            position: self.position,
            id: id.to_owned(),
            label: LanguageMap::read(&canvas["label"]),
            metadata: Entry::list(&canvas["metadata"]),
            size,
            image,
            ocr: self.ocr(canvas),
        })
    }

    fn warn(&mut self, message: &'static str) {
        self.warnings.add(message, self.position);
    }

    /// Version 2 is not held to its `motivation` or `on`, except to tell a full image from an inset.
    fn painted_v2(&mut self, canvas: &Value) -> Result<Image, CanvasFault> {
        let annotations = json::list(&canvas["images"]);
        let is_inset = |annotation: &&Value| {
            let on = json::first(&annotation["on"]);
            let target = json::id(&on["selector"]["value"])
                .or(json::id(on))
                .unwrap_or_default();
            let part = target
                .rsplit_once("xywh=")
                .and_then(|(_, region)| Crop::parse(region));
            part.zip(json::size(canvas))
                .is_some_and(|(part, (width, height))| part.width < width || part.height < height)
        };
        let (insets, full): (Vec<_>, Vec<_>) = annotations.iter().partition(is_inset);
        let image = first_usable(
            full.iter()
                .map(|annotation| self.image(&annotation["resource"])),
        );
        let image = image.or_else(|fault| {
            let inset = first_usable(
                insets
                    .iter()
                    .map(|annotation| self.image(&annotation["resource"])),
            );
            let inset = inset.map_err(|other| if full.is_empty() { other } else { fault })?;
            self.warn("its image covers only a part of it, but is treated as covering it all");
            Ok(inset)
        })?;
        self.warn_of_others(annotations.len());
        Ok(image)
    }

    fn painted_v3(&mut self, canvas: &Value, id: &str) -> Result<Image, CanvasFault> {
        let annotations = || {
            json::list(&canvas["items"])
                .iter()
                .flat_map(|page| json::list(&page["items"]))
        };
        let image = first_usable(annotations().map(|annotation| {
            if !json::strings(&annotation["motivation"]).any(|motivation| motivation == "painting")
            {
                return Err(CanvasFault::NotPainting);
            }
            let target = json::first(&annotation["target"]);
            let whole = if target["source"].is_null() {
                target
            } else {
                &target["source"]
            };
            if json::id(whole) != Some(id) || !target["selector"].is_null() {
                return Err(CanvasFault::InexactTarget);
            }
            self.image(&annotation["body"])
        }))?;
        self.warn_of_others(annotations().count());
        Ok(image)
    }

    fn warn_of_others(&mut self, annotations: usize) {
        if annotations > 1 {
            self.warn(
                "it is painted by several resources; only the first image that covers it was read",
            );
        }
    }

    /// The first supported image in a body. The JSON parser limits how deep this can go.
    fn image(&mut self, body: &Value) -> Result<Image, CanvasFault> {
        if let Value::Array(bodies) = body {
            return first_usable(bodies.iter().map(|body| self.image(body)));
        }
        match json::kind(body).as_deref() {
            Some("choice") => {
                let choices = ["default", "items", "item"]
                    .into_iter()
                    .flat_map(|name| json::list(&body[name]));
                first_usable(choices.map(|choice| self.image(choice)))
            }
            Some("specificresource") => {
                let mut image = self.image(json::either(body, "source", "full"))?;
                self.select(&mut image, json::first(&body["selector"]));
                Ok(image)
            }
            Some("image" | "stillimage") => self.plain_image(body),
            None if self.version == Version::Two || body["format"].is_string() => {
                self.plain_image(body)
            }
            _ => Err(CanvasFault::NoImage),
        }
    }

    fn plain_image(&mut self, body: &Value) -> Result<Image, CanvasFault> {
        let declared = json::first(&body["format"]).as_str().unwrap_or_default();
        let format = match declared
            .split(';')
            .next()
            .unwrap_or_default()
            .trim()
            .to_ascii_lowercase()
            .as_str()
        {
            "" => None,
            "image/jpeg" | "image/jpg" | "image/pjpeg" => Some("image/jpeg"),
            "image/png" => Some("image/png"),
            "image/gif" => Some("image/gif"),
            "image/webp" => Some("image/webp"),
            "image/tiff" | "image/tif" => Some("image/tiff"),
            "image/jp2" | "image/jpx" | "image/jpeg2000" => Some("image/jp2"),
            _ => return Err(CanvasFault::NoImage),
        };
        // Version 2 says "no image" among its choices with this word.
        if body.is_null() || body == "rdf:nil" {
            return Err(CanvasFault::NoImage);
        }
        let url = json::id(body).ok_or(CanvasFault::ImageUrl(UrlRefusal::NotHttp))?;
        if url.len() > json::MAX_URL_BYTES {
            return Err(CanvasFault::LongImageUrl);
        }
        self.policy.check(url).map_err(CanvasFault::ImageUrl)?;
        let mut service = json::list(&body["service"])
            .iter()
            .find_map(ImageService::read);
        if service
            .take_if(|service| self.policy.check(&service.id).is_err())
            .is_some()
        {
            self.warn("its image service is not at a public address, and was ignored");
        }
        let format = format.map(str::to_owned);
        Ok(Image {
            url: url.to_owned(),
            format,
            declared_size: json::size(body),
            service,
            crop: None,
        })
    }

    fn select(&mut self, image: &mut Image, selector: &Value) {
        let fragment = || {
            selector["value"]
                .as_str()
                .map(|value| value.trim_start_matches("xywh="))
        };
        let region = selector["region"]
            .as_str()
            .or_else(fragment)
            .filter(|region| *region != "full");
        image.crop = region.and_then(Crop::parse);
        let turned = json::strings(&selector["rotation"]).any(|angle| angle != "0");
        if turned || (region.is_some() && (image.crop.is_none() || image.service.is_none())) {
            self.warn("it crops or turns its image in a way that cannot be requested; text may not line up");
        }
    }

    fn ocr(&mut self, canvas: &Value) -> Option<OcrLink> {
        for link in ["seeAlso", "rendering"]
            .into_iter()
            .flat_map(|name| json::list(&canvas[name]))
        {
            let (Some(url), Some(format)) = (json::id(link), ocr_format(link)) else {
                continue;
            };
            if url.len() <= json::MAX_URL_BYTES && self.policy.check(url).is_ok() {
                return Some(OcrLink {
                    url: url.to_owned(),
                    format,
                });
            }
            self.warn("its OCR file is not at a public address, and was ignored");
        }
        None
    }
}

/// The first image, or else the first fault that says more than "no image".
fn first_usable(
    candidates: impl Iterator<Item = Result<Image, CanvasFault>>,
) -> Result<Image, CanvasFault> {
    let mut fault = CanvasFault::NoImage;
    for candidate in candidates {
        match candidate {
            Ok(image) => return Ok(image),
            Err(other) if fault == CanvasFault::NoImage => fault = other,
            Err(_) => {}
        }
    }
    Err(fault)
}

/// Libraries name the format in the media type or the profile, and failing those in the label or the extension.
fn ocr_format(link: &Value) -> Option<Format> {
    let named = |hint: &str| {
        hint.to_ascii_lowercase()
            .split(|character: char| !character.is_ascii_alphabetic())
            .find_map(|word| match word {
                "hocr" => Some(Format::Hocr),
                "alto" => Some(Format::Alto),
                "prima" | "pagecontent" | "pagexml" => Some(Format::Page),
                _ => None,
            })
    };
    let mut declared = json::strings(&link["format"]).chain(json::strings(&link["profile"]));
    declared.find_map(named).or_else(|| {
        if json::strings(&link["format"]).any(|format| !format.contains("ml") && !format.is_empty())
        {
            return None;
        }
        // "Palo Alto" in a label or a path names no format.
        let label = LanguageMap::read(&link["label"]).text().unwrap_or_default();
        let url = json::id(link)?.to_ascii_lowercase();
        [
            (Format::Hocr, "hOCR"),
            (Format::Alto, "ALTO"),
            (Format::Page, "PAGE XML"),
        ]
        .into_iter()
        .find(|(format, name)| {
            label.contains(name) || url.ends_with(&format!(".{}", format.extension()))
        })
        .map(|(format, _)| format)
    })
}
