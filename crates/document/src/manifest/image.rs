//! The image that paints a Canvas, and the service behind it.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::json;
use crate::geometry::{CanvasSpace, ImageSpace, Rect, Size};

/// Serialises for storage. [`Image::to_body`] gives the IIIF form.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Image {
    /// As the manifest declares it. It may be a thumbnail or a dead link, so a job prefers the service.
    pub url: String,
    /// The standard spelling of the media type, if one is declared.
    pub format: Option<String>,
    /// Width and height as declared, which need not be true.
    pub declared_size: Option<(u32, u32)>,
    pub service: Option<ImageService>,
    /// The part that the Canvas shows. URLs built on the service apply it; `url` does not.
    pub crop: Option<Crop>,
}

/// In the pixels of the whole image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Crop {
    pub x: u32,
    pub y: u32,
    pub width: u32,
    pub height: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ImageService {
    /// Without a trailing slash or `/info.json`.
    pub id: String,
    pub api: ImageApi,
    /// The level of compliance, from 0 to 2. At 0 a server gives only the sizes that it lists.
    pub level: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ImageApi {
    V1,
    V2,
    V3,
}

impl Image {
    /// A URL that shows what the Canvas shows: the declared one, unless that is the bare service or needs a crop.
    pub fn display_url(&self) -> String {
        match &self.service {
            Some(service) if self.crop.is_some() || service_id(&self.url) == service.id => {
                service.api.url(&service.id, self.crop, None)
            }
            _ => self.url.clone(),
        }
    }

    /// The same, no wider than `width`. `None` unless a service can scale it.
    pub fn scaled_url(&self, width: u32) -> Option<String> {
        let service = self.service.as_ref().filter(|service| service.level > 0)?;
        let width = self.size().map_or(width, |size| size.width.min(width));
        Some(
            service
                .api
                .url(&service.id, self.crop, Some(&format!("{width},"))),
        )
    }

    /// A URL of a part of the Canvas. It is asked for in percent, since the image's own size is not
    /// known for sure, and only a service of level 2 takes that.
    pub fn part_url(&self, canvas: Size<CanvasSpace>, part: Rect<CanvasSpace>) -> Option<String> {
        let service = self.service.as_ref();
        let service = service.filter(|service| service.level == 2 && self.crop.is_none())?;
        let percent = |length: u32, whole: u32| 100.0 * f64::from(length) / f64::from(whole.max(1));
        let region = format!(
            "pct:{:.3},{:.3},{:.3},{:.3}",
            percent(part.x, canvas.width),
            percent(part.y, canvas.height),
            percent(part.width, canvas.width),
            percent(part.height, canvas.height)
        );
        Some(service.api.region_url(&service.id, &region, None))
    }

    /// The size of what the Canvas shows, as declared.
    pub fn size(&self) -> Option<Size<ImageSpace>> {
        let (width, height) = self
            .crop
            .map(|crop| (crop.width, crop.height))
            .or(self.declared_size)?;
        Some(Size::new(width, height))
    }

    /// The body of a Presentation 3 painting annotation.
    pub fn to_body(&self) -> Value {
        let mut body = json!({ "id": self.url, "type": "Image" });
        if let Some(format) = &self.format {
            body["format"] = json!(format);
        }
        if let Some((width, height)) = self.declared_size {
            (body["width"], body["height"]) = (json!(width), json!(height));
        }
        if let Some(ImageService { id, api, level }) = &self.service {
            let profile = |version| format!("http://iiif.io/api/image/{version}/level{level}.json");
            body["service"] = match api {
                ImageApi::V1 => {
                    json!([{ "@id": id, "@type": "ImageService1", "profile": profile(1) }])
                }
                ImageApi::V2 => {
                    json!([{ "@id": id, "@type": "ImageService2", "profile": profile(2) }])
                }
                ImageApi::V3 => {
                    json!([{ "id": id, "type": "ImageService3", "profile": format!("level{level}") }])
                }
            };
        }
        let Some(crop) = self.crop else { return body };
        let selector = json!({ "type": "ImageApiSelector", "region": crop.region() });
        json!({ "type": "SpecificResource", "source": body, "selector": selector })
    }
}

impl Crop {
    /// From `x,y,w,h` in pixels.
    pub(super) fn parse(region: &str) -> Option<Self> {
        let mut numbers = region
            .trim_start_matches("pixel:")
            .split(',')
            .map(|part| part.trim().parse().ok());
        let mut next = || numbers.next().flatten();
        let crop = Self {
            x: next()?,
            y: next()?,
            width: next()?,
            height: next()?,
        };
        (crop.width > 0 && crop.height > 0).then_some(crop)
    }

    fn region(self) -> String {
        format!("{},{},{},{}", self.x, self.y, self.width, self.height)
    }
}

impl ImageService {
    /// `None` for any other kind of service, such as sign-in or physical dimensions.
    pub(super) fn read(service: &Value) -> Option<Self> {
        let id = json::id(service).filter(|id| id.len() <= json::MAX_URL_BYTES)?;
        Some(Self {
            id: service_id(id).to_owned(),
            api: ImageApi::of(service)?,
            level: level(service),
        })
    }

    /// Where to get what [`ImageInfo::read`](super::ImageInfo::read) takes.
    pub fn info_url(&self) -> String {
        format!("{}/info.json", self.id)
    }
}

fn service_id(url: &str) -> &str {
    url.trim_end_matches("/info.json").trim_end_matches('/')
}

/// A service that names no level is taken for the commonest kind, which can scale.
pub(super) fn level(service: &Value) -> u8 {
    let stated = json::strings(&service["profile"])
        .find_map(|profile| profile.split_once("level")?.1.bytes().next());
    stated
        .filter(u8::is_ascii_digit)
        .map_or(1, |digit| (digit - b'0').min(2))
}

impl ImageApi {
    pub(super) fn of(service: &Value) -> Option<Self> {
        let marks = [
            (Self::V3, ["ImageService3", "api/image/3"]),
            (Self::V2, ["ImageService2", "api/image/2"]),
            (Self::V1, ["ImageService1", "api/image/1"]),
            (Self::V1, ["iiif/image-api/1", "iiif/image-api/compliance"]),
        ];
        let mut hints = ["type", "@type", "@context", "profile"]
            .iter()
            .flat_map(|name| json::strings(&service[name]));
        let marked = |hint: &str| {
            marks
                .iter()
                .find(|(_, marks)| marks.iter().any(|mark| hint.contains(mark)))
        };
        let bare_level =
            || json::strings(&service["profile"]).any(|profile| profile.starts_with("level"));
        hints
            .find_map(marked)
            .map(|(api, _)| *api)
            .or_else(|| bare_level().then_some(Self::V3))
    }

    /// Without a `size`, the image as large as it is.
    pub(super) fn url(self, service: &str, crop: Option<Crop>, size: Option<&str>) -> String {
        let region = crop.map_or("full".to_owned(), Crop::region);
        self.region_url(service, &region, size)
    }

    fn region_url(self, service: &str, region: &str, size: Option<&str>) -> String {
        let size = size.unwrap_or(if self == Self::V3 { "max" } else { "full" });
        let quality = if self == Self::V1 {
            "native"
        } else {
            "default"
        };
        format!("{service}/{region}/{size}/0/{quality}.jpg")
    }
}
