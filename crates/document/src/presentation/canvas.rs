//! A Canvas and the image that paints it.

use scribe_domain::{ImageId, UploadName};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Audience, DisplayService, ImagePart, Presenter, TEXT_FORMATS, label};
use crate::{
    formats::Format,
    geometry::{CanvasSpace, ImageSpace, Size},
    manifest::{self, Entry, LanguageMap},
    page::Canvas,
};

/// What is kept, as JSON, of a Canvas in an imported manifest.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CanvasDescription {
    pub label: LanguageMap,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub metadata: Vec<Entry>,
    pub image: manifest::Image,
}

impl From<manifest::Canvas> for CanvasDescription {
    fn from(canvas: manifest::Canvas) -> Self {
        Self {
            label: canvas.label,
            metadata: canvas.metadata,
            image: canvas.image,
        }
    }
}

/// One image of an item.
#[derive(Clone, Debug)]
pub struct ManifestPage {
    pub image: ImageId,
    pub imported_uri: Option<String>,
    pub size: Size<CanvasSpace>,
    pub position: i32,
    pub label: String,
    pub picture: Picture,
}

impl ManifestPage {
    /// Its Canvas's label, in one language.
    pub fn shown_label(&self) -> String {
        let imported = match &self.picture {
            Picture::Imported(canvas) => canvas.label.text(),
            Picture::Upload(_) | Picture::Remote(_) => None,
        };
        imported.unwrap_or_else(|| self.label.clone())
    }
}

#[derive(Clone, Debug)]
pub enum Picture {
    Upload(Upload),
    /// The URL of an image whose size is the Canvas's.
    Remote(String),
    Imported(Box<CanvasDescription>),
}

#[derive(Clone, Debug)]
pub struct Upload {
    pub name: UploadName,
    /// The path and size of each preview.
    pub display: (String, Size<ImageSpace>),
    pub thumb: (String, Size<ImageSpace>),
    /// The previews then show the Canvas, and the file itself does not.
    pub is_turned: bool,
}

impl Presenter {
    pub fn ids(&self, shown: &ManifestPage) -> Canvas {
        self.site
            .canvas(shown.image, shown.imported_uri.as_deref(), shown.size)
    }

    /// The image whose pixels are the Canvas's, as far as that is known.
    pub fn source_url(&self, shown: &ManifestPage) -> String {
        match &shown.picture {
            Picture::Upload(upload) if upload.is_turned => {
                format!("{}{}", self.public_url, upload.display.0)
            }
            Picture::Upload(_) => self.file_url(shown),
            Picture::Remote(url) => url.clone(),
            Picture::Imported(imported) => imported.image.display_url(),
        }
    }

    /// The file that was ingested, before any turn.
    pub fn file_url(&self, shown: &ManifestPage) -> String {
        match &shown.picture {
            Picture::Upload(upload) => format!("{}{}", self.public_url, upload.name.path()),
            Picture::Remote(_) | Picture::Imported(_) => self.source_url(shown),
        }
    }

    /// The Image API service, if any, from which an editor can take the whole Canvas.
    pub fn image_service(&self, shown: &ManifestPage) -> Option<String> {
        let service = &self.body(shown, Audience::Editor)["service"][0];
        let id = service["id"].as_str().or(service["@id"].as_str())?;
        Some(id.to_owned())
    }

    pub(super) fn canvas_value(&self, shown: &ManifestPage, audience: Audience) -> Value {
        let ids = self.ids(shown);
        let mut canvas = json!({
            "id": ids.uri(),
            "type": "Canvas",
            "label": label(&shown.label, &shown.position.to_string()),
            "width": shown.size.width,
            "height": shown.size.height,
        });
        match &shown.picture {
            Picture::Upload(upload) => canvas["thumbnail"] = json!([self.preview(&upload.thumb)]),
            Picture::Remote(_) => {}
            Picture::Imported(imported) => {
                if !imported.label.is_empty() {
                    canvas["label"] = json!(imported.label);
                }
                if !imported.metadata.is_empty() {
                    canvas["metadata"] = json!(imported.metadata);
                }
            }
        }
        canvas["items"] = json!([self.painting_page_value(shown, audience)]);
        let mut page = json!({ "id": ids.page_id(), "type": "AnnotationPage" });
        match audience {
            Audience::Editor => canvas["annotations"] = json!([page]),
            // Viewers list all that `annotations` leads to, and Clover stops at the targets of the whole page.
            Audience::Public => {
                let lines = self.part_id(shown.image, ImagePart::Lines);
                canvas["annotations"] = json!([{ "id": lines, "type": "AnnotationPage" }]);
                page["label"] = json!({ "en": ["Regions, lines and words"] });
                page["format"] = "application/ld+json".into();
                canvas["seeAlso"] = TEXT_FORMATS
                    .map(|format| self.text_link(shown.image, format))
                    .into_iter()
                    .chain([page])
                    .collect();
            }
        }
        canvas
    }

    pub(super) fn painting_page_value(&self, shown: &ManifestPage, audience: Audience) -> Value {
        json!({ "id": self.ids(shown).painting_page_id(), "type": "AnnotationPage", "items": [self.painting_value(shown, audience)] })
    }

    pub(super) fn painting_value(&self, shown: &ManifestPage, audience: Audience) -> Value {
        let ids = self.ids(shown);
        json!({
            "id": ids.painting_id(),
            "type": "Annotation",
            "motivation": "painting",
            "body": self.body(shown, audience),
            "target": ids.uri(),
        })
    }

    fn body(&self, shown: &ManifestPage, audience: Audience) -> Value {
        let Size { width, height, .. } = shown.size;
        let needs_scaling = |upload: &Upload| {
            audience == Audience::Public && upload.display.1 != shown.size.cast::<ImageSpace>()
        };
        match (&shown.picture, &self.image_api) {
            (Picture::Imported(imported), _) => imported.image.to_body(),
            (Picture::Remote(url), _) => {
                json!({ "id": url, "type": "Image", "width": width, "height": height })
            }
            // Image servers seldom read HEIC, and a phone's photograph needs no tiles. Of a turned page they get
            // only the display copy, and would give its size for the Canvas's.
            (Picture::Upload(upload), Some(prefix))
                if upload.name.extension() != "heic"
                    && !(upload.is_turned && needs_scaling(upload)) =>
            {
                // The public address holds no space, which alone this would spell as a plus sign.
                let source: String =
                    url::form_urlencoded::byte_serialize(self.source_url(shown).as_bytes())
                        .collect();
                let service = format!("{prefix}/{source}");
                let size = if upload.is_turned {
                    upload.display.1
                } else {
                    shown.size.cast()
                };
                let mut body = jpeg(format!("{service}/full/max/0/default.jpg"), size);
                body["service"] =
                    json!([{ "id": service, "type": "ImageService3", "profile": "level2" }]);
                body
            }
            (Picture::Upload(upload), _) => {
                let mut body = self.preview(&upload.display);
                if needs_scaling(upload) {
                    let url = format!("{}{}", self.public_url, upload.display.0);
                    let service = DisplayService { canvas: shown.size };
                    body["service"] = json!([service.link(&url)]);
                }
                body
            }
        }
    }

    fn preview(&self, (path, size): &(String, Size<ImageSpace>)) -> Value {
        jpeg(format!("{}{path}", self.public_url), *size)
    }

    /// Text overlays know these files by their format and profile.
    fn text_link(&self, image: ImageId, format: Format) -> Value {
        let (kind, name, profile) = match format {
            Format::Hocr => ("Dataset", "hOCR", Some("http://kba.cloud/hocr-spec/1.2/")),
            Format::Alto => (
                "Dataset",
                "ALTO",
                Some("http://www.loc.gov/standards/alto/ns-v4#"),
            ),
            Format::Page => ("Dataset", "PAGE", None),
            Format::Text => ("Text", "Plain text", None),
        };
        let id = self.part_id(image, ImagePart::Text(format));
        let mut link = json!({ "id": id, "type": kind, "label": { "en": [name] }, "format": format.media_type() });
        if let Some(profile) = profile {
            link["profile"] = profile.into();
        }
        link
    }
}

fn jpeg(id: String, size: Size<ImageSpace>) -> Value {
    json!({ "id": id, "type": "Image", "format": "image/jpeg", "width": size.width, "height": size.height })
}
