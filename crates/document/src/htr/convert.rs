//! Between the wire and [`Layout`]. What comes from a worker is made to keep the layout's invariants.

use super::{Corners, Grid, Line, Page, Place, Point, Provenance, Region, Segment, Segments, Word};
use crate::{
    geometry::{self, ImageSpace, Rect, Size},
    layout::{self, Layout, Shape},
    table::Cell,
};

#[derive(Debug, thiserror::Error)]
#[error("the worker's page has no size, or is of an unknown version")]
pub struct MalformedPage;

impl Page {
    pub fn new(layout: &Layout<ImageSpace>, provenance: Provenance) -> Self {
        let region = |region: &layout::Region<ImageSpace>| Region {
            kind: region.kind.clone(),
            place: (&region.shape).into(),
            lines: region.lines.iter().map(Line::from).collect(),
            grid: region.table.clone().map(|table| {
                let cells = region.lines.iter().filter_map(|line| region.cell_of(line));
                Grid {
                    table,
                    cells: cells.map(|cell| [cell.row, cell.column]).collect(),
                }
            }),
        };
        let regions = layout.regions.iter().map(region).collect();
        Self {
            htr_page: 1,
            width: layout.size.width,
            height: layout.size.height,
            provenance,
            regions,
        }
    }

    pub fn without_grids(mut self) -> Self {
        self.regions
            .iter_mut()
            .for_each(|region| region.grid = None);
        self
    }

    /// The layout on an image of `size`, which is the one that was sent. A worker may have measured a smaller copy.
    pub fn into_layout(self, size: Size<ImageSpace>) -> Result<Layout<ImageSpace>, MalformedPage> {
        if self.htr_page != 1 || self.width == 0 || self.height == 0 {
            return Err(MalformedPage);
        }
        let measured = Size::new(self.width, self.height);
        let regions = self.regions.into_iter();
        let mut layout = Layout {
            size: measured,
            regions: regions.map(|it| it.into_region(measured)).collect(),
        };
        layout.settle();
        Ok(layout.scaled(size))
    }
}

impl Region {
    fn into_region(self, size: Size<ImageSpace>) -> layout::Region<ImageSpace> {
        let kind = Some(one_line(&self.kind)).filter(|kind| !kind.is_empty());
        let (table, cells) = self.grid.map(|grid| (grid.table, grid.cells)).unzip();
        let mut cells = cells.into_iter().flatten();
        let line = |line: Line| layout::Line {
            cell: cells.next().map(|[row, column]| Cell { row, column }),
            ..line.into_line(size)
        };
        layout::Region {
            kind: kind.unwrap_or_else(|| "text".to_owned()),
            shape: self.place.shape(size),
            lines: self.lines.into_iter().map(line).collect(),
            table,
        }
    }
}

impl Segment {
    pub(super) fn new(bounds: Rect<ImageSpace>, text: &str, confidence: Option<f32>) -> Self {
        let [x, y, width, height] = bounds
            .xywh()
            .map(|number| i32::try_from(number).unwrap_or(i32::MAX));
        Self {
            x,
            y,
            width,
            height,
            text: text.to_owned(),
            confidence: confidence.unwrap_or(0.0),
        }
    }
}

impl From<Segment> for Word {
    fn from(segment: Segment) -> Self {
        let [x1, y1, width, height] =
            [segment.x, segment.y, segment.width, segment.height].map(i64::from);
        let (x2, y2) = (x1 + width, y1 + height);
        Self {
            place: Place {
                corners: Corners { x1, y1, x2, y2 },
                polygon: Vec::new(),
            },
            text: segment.text,
            // Version 1 has no other way to say "not known" than zero.
            confidence: Some(segment.confidence).filter(|&confidence| confidence > 0.0),
        }
    }
}

impl Segments {
    pub fn new(layout: &Layout<ImageSpace>, provider: &str) -> Self {
        let segment = |line: &layout::Line<ImageSpace>| {
            Segment::new(line.shape.bounds, &line.text, line.confidence)
        };
        Self {
            provider: provider.to_owned(),
            words: layout.lines().map(segment).collect(),
        }
    }

    /// One region with every line, on the image of `size` that was sent.
    pub fn into_layout(self, size: Size<ImageSpace>) -> Layout<ImageSpace> {
        let line = |segment: Segment| {
            let Word {
                place,
                text,
                confidence,
            } = segment.into();
            Line {
                place,
                baseline: Vec::new(),
                text,
                confidence,
                words: Vec::new(),
            }
            .into_line(size)
        };
        let lines: Vec<_> = self.words.into_iter().map(line).collect();
        let bounds = lines
            .iter()
            .map(|line| line.shape.bounds)
            .reduce(Rect::union);
        let region = bounds.map(|bounds| layout::Region::new("text", bounds.into(), lines));
        Layout {
            size,
            regions: region.into_iter().collect(),
        }
    }
}

impl Line {
    /// A line to be read.
    pub fn at(shape: &Shape<ImageSpace>) -> Self {
        Self {
            place: shape.into(),
            baseline: Vec::new(),
            text: String::new(),
            confidence: None,
            words: Vec::new(),
        }
    }

    /// The line inside an image of `size`. Words that do not spell its text are dropped, and the text is kept.
    pub fn into_line(self, size: Size<ImageSpace>) -> layout::Line<ImageSpace> {
        let word = |word: Word| layout::Word {
            shape: word.place.shape(size),
            text: one_line(&word.text),
            confidence: fraction(word.confidence),
        };
        let mut words: Vec<_> = self
            .words
            .into_iter()
            .map(word)
            .filter(|word| !word.text.is_empty())
            .collect();
        let spelled = crate::text::join(words.iter().map(|word| word.text.as_str()));
        let mut text = one_line(&self.text);
        if text.is_empty() {
            text = spelled;
        } else if text.replace(' ', "") != spelled.replace(' ', "") {
            words.clear();
        }
        let baseline = points(&self.baseline, 2, size);
        layout::Line {
            baseline,
            confidence: fraction(self.confidence),
            words,
            ..layout::Line::new(self.place.shape(size), text)
        }
    }
}

impl From<&layout::Line<ImageSpace>> for Line {
    fn from(line: &layout::Line<ImageSpace>) -> Self {
        let word = |word: &layout::Word<ImageSpace>| Word {
            place: (&word.shape).into(),
            text: word.text.clone(),
            confidence: word.confidence,
        };
        Self {
            place: (&line.shape).into(),
            baseline: line.baseline.iter().map(Point::from).collect(),
            text: line.text.clone(),
            confidence: line.confidence,
            words: line.words.iter().map(word).collect(),
        }
    }
}

impl Place {
    pub fn shape(&self, size: Size<ImageSpace>) -> Shape<ImageSpace> {
        let Corners { x1, y1, x2, y2 } = self.corners;
        let bounds = Rect::between(
            Point { x: x1, y: y1 }.inside(size),
            Point { x: x2, y: y2 }.inside(size),
        );
        Shape {
            bounds: bounds.clamped(size),
            outline: points(&self.polygon, 3, size),
        }
    }
}

impl From<&Shape<ImageSpace>> for Place {
    fn from(Shape { bounds, outline }: &Shape<ImageSpace>) -> Self {
        let [x1, y1, x2, y2] = [bounds.x, bounds.y, bounds.right(), bounds.bottom()].map(i64::from);
        Self {
            corners: Corners { x1, y1, x2, y2 },
            polygon: outline.iter().map(Point::from).collect(),
        }
    }
}

impl Point {
    fn inside(self, size: Size<ImageSpace>) -> geometry::Point<ImageSpace> {
        geometry::Point::new(
            self.x.clamp(0, size.width.into()) as u32,
            self.y.clamp(0, size.height.into()) as u32,
        )
    }
}

impl From<&geometry::Point<ImageSpace>> for Point {
    fn from(point: &geometry::Point<ImageSpace>) -> Self {
        Self {
            x: point.x.into(),
            y: point.y.into(),
        }
    }
}

fn points(
    points: &[Point],
    at_least: usize,
    size: Size<ImageSpace>,
) -> Vec<geometry::Point<ImageSpace>> {
    if points.len() < at_least {
        Vec::new()
    } else {
        points.iter().map(|point| point.inside(size)).collect()
    }
}

/// A number on another scale is not known, rather than certain.
fn fraction(confidence: Option<f32>) -> Option<f32> {
    confidence.filter(|confidence| (0.0..=1.0).contains(confidence))
}

fn one_line(text: &str) -> String {
    text.split(|c: char| c.is_whitespace() || c.is_control())
        .filter(|part| !part.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    const SIZE: Size<ImageSpace> = Size::new(200, 100);

    fn corners(x1: i64, y1: i64, x2: i64, y2: i64) -> Value {
        json!({"x1": x1, "y1": y1, "x2": x2, "y2": y2})
    }

    fn read(page: Value) -> Layout<ImageSpace> {
        serde_json::from_value::<Page>(page)
            .unwrap()
            .into_layout(SIZE)
            .unwrap()
    }

    #[test]
    fn a_page_survives_the_round_trip_with_no_added_key() {
        let word = json!({"box": corners(10, 10, 60, 30), "text": "Dear", "confidence": 0.5});
        let line = json!({"box": corners(10, 10, 60, 30), "baseline": [{"x": 10, "y": 28}, {"x": 60, "y": 27}],
            "text": "Dear", "confidence": 0.5, "words": [word]});
        let page = json!({"htrPage": 1, "width": 200, "height": 100, "provenance": {"provider": "", "model": ""},
            "regions": [{"type": "heading", "box": corners(5, 5, 70, 40), "lines": [line]}]});

        assert_eq!(
            serde_json::to_value(Page::new(&read(page.clone()), Provenance::default())).unwrap(),
            page
        );
    }

    #[test]
    fn a_table_crosses_the_wire_unless_it_is_left_out_or_unsound() {
        let table = json!({"rows": [[0, 0, 200, 0], [0, 90, 200, 99]],
            "columns": [[0, 0, 0, 90], [50, 0, 50, 90], [200, 0, 200, 99]]});
        let mut page = json!({"htrPage": 1, "width": 200, "height": 100, "provenance": {"provider": "", "model": ""},
            "regions": [{"type": "table", "box": corners(0, 0, 200, 99), "lines": [{"box": corners(10, 10, 60, 30)}],
                "scribeGrid": {"table": table, "cells": [[0, 1]]}}]});

        let sent = Page::new(&read(page.clone()), Provenance::default());
        assert_eq!(json!(sent), page);
        assert!(!json!(sent.without_grids()).to_string().contains("scribe"));
        page["regions"][0]["scribeGrid"]["table"]["rows"] = json!([]);
        assert_eq!(read(page).regions[0].table, None);
    }

    #[test]
    fn a_sloppy_page_is_scaled_clamped_and_keeps_its_text() {
        let words = json!([{"box": corners(0, 0, 9, 9), "text": "other"}]);
        let line = json!({"box": corners(150, 20, -4, 10), "text": " a\u{0}b\n", "confidence": 93, "words": words});
        let layout = read(
            json!({"htrPage": 1, "width": 100, "height": 50, "source": "kraken",
            "regions": [{"box": corners(0, 0, 100, 50), "polygon": null, "lines": [line]}]}),
        );

        let line = layout.lines().next().unwrap();
        assert_eq!(
            (line.shape.bounds, line.text.as_str()),
            (Rect::new(0, 20, 200, 20), "a b")
        );
        assert_eq!((line.confidence, line.words.len()), (None, 0));
    }

    #[test]
    fn version_one_boxes_are_lines_and_null_is_a_blank_page() {
        let read = |answer| {
            serde_json::from_value::<Segments>(answer)
                .unwrap()
                .into_layout(SIZE)
        };
        let one = read(
            json!({"words": [{"X": 1, "Y": 2, "Width": 30, "Height": 10, "Text": "a b", "Confidence": 0}]}),
        );

        let line = one.lines().next().unwrap();
        assert_eq!(
            (line.shape.bounds, line.confidence, line.words.len()),
            (Rect::new(1, 2, 30, 10), None, 0)
        );
        assert_eq!(
            read(json!({"provider": "kraken", "words": null})),
            Layout::empty(SIZE)
        );
        assert!(serde_json::from_value::<Segments>(json!({"error": "down"})).is_err());
    }
}
