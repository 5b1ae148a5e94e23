//! What can be asked of a provider, as HTTP.

use bytes::Bytes;
use http::HeaderValue;
use reqwest::{
    RequestBuilder,
    multipart::{Form, Part},
};
use scribe_document::{
    geometry::ImageSpace,
    htr::{self, route},
    layout::Shape,
};
use scribe_domain::{Failure, limits::MIB};
use scribe_imaging::Encoded;
use secrecy::{ExposeSecret, SecretString};
use serde_json::json;
use url::Url;

use super::{
    Call,
    vendors::{Vendor, Way},
};
use crate::client::below;

pub(super) static BLANK: Encoded = Encoded {
    bytes: Bytes::from_static(include_bytes!("blank.png")),
    media_type: "image/png",
};

#[derive(Clone, Copy)]
pub(super) enum Request<'a> {
    Segment {
        route: &'static str,
        page: &'a Encoded,
    },
    Line {
        crop: &'a Encoded,
    },
    /// A line for a vision model.
    Question {
        vendor: &'a dyn Vendor,
        crop: &'a Encoded,
        way: &'a Way,
    },
    /// A worker finds the lines that it reads.
    Page {
        page: &'a Encoded,
    },
    Lines {
        page: &'a Encoded,
        shapes: &'a [Shape<ImageSpace>],
    },
    Get {
        route: &'static str,
    },
}

impl Request<'_> {
    /// The same kind of request, with nothing in it that could be at fault.
    pub fn harmless(self) -> Self {
        match self {
            Self::Segment { route, .. } => Self::Segment {
                route,
                page: &BLANK,
            },
            Self::Line { .. } | Self::Lines { .. } => Self::Line { crop: &BLANK },
            Self::Question { vendor, way, .. } => Self::Question {
                vendor,
                crop: &BLANK,
                way,
            },
            Self::Page { .. } => Self::Page { page: &BLANK },
            Self::Get { .. } => self,
        }
    }

    pub fn answer_limit(self) -> usize {
        match self {
            Self::Segment { .. } | Self::Page { .. } | Self::Lines { .. } => 32 * MIB,
            Self::Line { .. } | Self::Question { .. } | Self::Get { .. } => MIB,
        }
    }
}

impl Call<'_> {
    pub fn build(
        &self,
        request: Request,
        base: &Url,
        key: Option<SecretString>,
    ) -> Result<RequestBuilder, Failure> {
        let client = &self.registry.client;
        let post = |route, form| client.post(below(base, route)).multipart(form);
        let http = match request {
            Request::Get { route } => client
                .get(below(base, route))
                .query(&[("model", self.model)]),
            Request::Segment {
                route: route::SEGMENT_V1,
                page,
            } => post(route::SEGMENT_V1, self.form(page)?),
            Request::Segment { route, page } => {
                post(route, self.form(page)?.text("hints", self.hints()))
                    .header(htr::TABLES_HEADER, "1")
            }
            Request::Lines { page, shapes } => {
                let lines = json!(shapes.iter().map(htr::Line::at).collect::<Vec<_>>()).to_string();
                post(
                    route::LINES,
                    self.form(page)?
                        .text("hints", self.hints())
                        .text("lines", lines),
                )
            }
            Request::Line { crop } => post(route::TRANSCRIBE_V1, self.form(crop)?),
            Request::Page { page } => post(route::OCR_V1, self.form(page)?),
            Request::Question { vendor, crop, way } => self.question(vendor, base, crop, way),
        };
        let Some(key) = key else { return Ok(http) };
        let key = key.expose_secret().trim();
        let (name, value) = match self.provider.vendor().and_then(Vendor::key_header) {
            Some(name) => (name, key.to_owned()),
            None => ("authorization", format!("Bearer {key}")),
        };
        let mut value = HeaderValue::try_from(value).map_err(|_| Failure::Authentication)?;
        value.set_sensitive(true);
        Ok(http.header(name, value))
    }

    fn form(&self, image: &Encoded) -> Result<Form, Failure> {
        let file = Part::stream_with_length(image.bytes.clone(), image.bytes.len() as u64)
            .file_name(image.media_type.replace('/', "."))
            .mime_str(image.media_type)
            .map_err(|_| Failure::Internal)?;
        let form = match self.caller.hand.clone().filter(|_| self.reads_hands()) {
            Some(hand) => {
                let length = hand.len() as u64;
                Form::new().text("model", htr::LEARNT).part(
                    "weights",
                    Part::stream_with_length(hand, length).file_name("hand"),
                )
            }
            None => Form::new().text("model", self.model.to_owned()),
        };
        Ok(form.part("image", file))
    }

    fn hints(&self) -> String {
        let (document_type, languages) = (
            self.choice.document_type.to_string(),
            self.choice.languages.clone(),
        );
        json!(htr::Hints {
            document_type,
            languages
        })
        .to_string()
    }
}
