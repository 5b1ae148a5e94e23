//! What an element's `class` and `title` mean.

use std::borrow::Cow;

use crate::{
    formats::{
        repair::{Repairs, mean, numbers},
        xml::Element,
    },
    geometry::{FileSpace, Point, Rect},
    layout::Shape,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Page,
    /// A region, with its kind if the class tells.
    Area(Option<&'static str>),
    /// A line in Tesseract's files and a region in the hOCR specification, with the kind of region that each implies.
    Float {
        as_line: &'static str,
        as_area: &'static str,
    },
    Line,
    Word,
    Character,
    /// Not part of the text: an alternative reading, or the head of the document.
    Hidden,
    Markup,
}

impl Role {
    pub fn of(element: &Element<'_>) -> Self {
        if matches!(element.name, "head" | "script" | "style") {
            return Self::Hidden;
        }
        let class = element.attribute("class").unwrap_or_default();
        let role = |class| match class {
            "ocr_page" => Some(Self::Page),
            "ocr_carea" | "ocr_par" | "ocrx_block" | "ocr_column" => Some(Self::Area(None)),
            "ocr_photo" | "ocr_image" | "ocr_linedrawing" => Some(Self::Area(Some("image"))),
            "ocr_table" => Some(Self::Area(Some("table"))),
            "ocr_pageno" => Some(Self::Float {
                as_line: "page-number",
                as_area: "page-number",
            }),
            "ocr_header" => Some(Self::Float {
                as_line: "heading",
                as_area: "header",
            }),
            "ocr_footer" => Some(Self::Float {
                as_line: "footer",
                as_area: "footer",
            }),
            "ocr_caption" => Some(Self::Float {
                as_line: "caption",
                as_area: "caption",
            }),
            "ocr_textfloat" => Some(Self::Float {
                as_line: "text",
                as_area: "text",
            }),
            "ocr_line" | "ocrx_line" => Some(Self::Line),
            "ocrx_word" | "ocr_word" => Some(Self::Word),
            "ocrx_cinfo" | "ocr_cinfo" if is_choice(element) => Some(Self::Hidden),
            "ocrx_cinfo" | "ocr_cinfo" => Some(Self::Character),
            "lstm_choices" => Some(Self::Hidden),
            "alt" if element.name == "del" => Some(Self::Hidden),
            _ => None,
        };
        class
            .split_ascii_whitespace()
            .find_map(role)
            .unwrap_or(Self::Markup)
    }

    pub fn is_line_or_more(self) -> bool {
        matches!(
            self,
            Self::Page | Self::Area(_) | Self::Float { .. } | Self::Line
        )
    }
}

/// Tesseract marks the readings that it considered only by their ids.
fn is_choice(element: &Element<'_>) -> bool {
    let id = element.attribute("id").unwrap_or_default();
    ["lstm_choices", "choice_", "timestep"]
        .iter()
        .any(|prefix| id.starts_with(prefix))
}

/// The properties in a `title`.
pub(super) struct Title<'a>(Cow<'a, str>);

impl<'a> Title<'a> {
    pub fn of(element: &Element<'a>) -> Self {
        Self(element.attribute("title").unwrap_or_default())
    }

    /// kraken separates properties with a comma, so a comma ends one too. Neither does inside quotes.
    fn get(&self, name: &str) -> Option<&str> {
        let mut quoted = false;
        let mut properties = self.0.split(move |character| {
            quoted ^= character == '"';
            !quoted && matches!(character, ';' | ',')
        });
        properties.find_map(|property| {
            property
                .trim()
                .strip_prefix(name)?
                .strip_prefix(char::is_whitespace)
        })
    }

    fn numbers(&self, name: &str) -> impl Iterator<Item = f64> {
        numbers(self.get(name).unwrap_or_default())
    }

    pub fn image(&self) -> Option<&str> {
        self.get("image").map(|name| name.trim().trim_matches('"'))
    }

    pub fn edges(&self) -> Option<[f64; 4]> {
        let mut edges = self.numbers("bbox");
        Some([edges.next()?, edges.next()?, edges.next()?, edges.next()?])
    }

    pub fn shape(&self, repairs: &mut Repairs) -> Shape<FileSpace> {
        let outline = repairs.points(self.numbers("poly"));
        repairs.shape(self.edges(), outline)
    }

    pub fn angle(&self) -> Option<f64> {
        self.numbers("textangle").next()
    }

    pub fn confidence(&self) -> Option<f32> {
        let percent = self
            .numbers("x_wconf")
            .chain(self.numbers("x_conf"))
            .next()
            .map(|value| value as f32 / 100.0);
        // One for each character: fractions from kraken, percentages by the specification.
        let characters = || mean(self.numbers("x_confs").map(|value| value as f32));
        percent
            .or_else(|| characters().map(|value| if value > 1.0 { value / 100.0 } else { value }))
    }

    pub fn baseline(
        &self,
        bounds: Rect<FileSpace>,
        repairs: &mut Repairs,
    ) -> Vec<Point<FileSpace>> {
        let exact = repairs.points(self.numbers("x_polyline"));
        let terms: Vec<f64> = self.numbers("baseline").take(3).collect();
        match terms[..] {
            [slope, offset] if exact.is_empty() && bounds.width > 0 => {
                let left = f64::from(bounds.bottom()) + offset;
                let right = left + slope * f64::from(bounds.width);
                vec![
                    Point::new(bounds.x, left.round() as u32),
                    Point::new(bounds.right(), right.round() as u32),
                ]
            }
            _ => exact,
        }
    }
}
