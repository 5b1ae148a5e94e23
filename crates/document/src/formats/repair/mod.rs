//! What the readers share: turning the numbers and text that a file gives into a sound [`Layout`], and saying how.

mod tags;

use std::collections::HashSet;

use super::{
    OcrPage, baselines,
    error::Fault,
    markup::fraction,
    spelling::{spell, tidy},
    warnings::Warnings,
    xml::{Element, within},
};
use crate::{
    geometry::{FileSpace, Point, Rect, Size},
    layout::{Layout, Line, Region, Shape, Word},
};

const MAX_WORD_BYTES: usize = 4096;
const MAX_KIND_CHARACTERS: usize = 64;
/// Far beyond any page in any unit, and small enough for PAGE's signed 32-bit sizes.
const MAX_COORDINATE: f64 = 1e9;
const OFF_PAGE: &str = "a shape reached off the page and was clamped";

/// Stands for a box that the file does not give, until [`Repairs::page`] finds one.
pub(super) const NO_BOX: Rect<FileSpace> = Rect::new(0, 0, 0, 0);

#[derive(Default)]
pub(super) struct Repairs {
    warnings: Warnings,
    finished_pages: usize,
    dropped_tags: HashSet<String>,
}

/// Numbers separated by spaces or commas, up to the first thing that is not one.
pub(super) fn numbers(text: &str) -> impl Iterator<Item = f64> {
    let parts = text
        .split([' ', ',', '\t', '\n', '\r', '(', ')'])
        .filter(|part| !part.is_empty());
    parts.map_while(|part| part.parse().ok().filter(|value: &f64| value.is_finite()))
}

pub(super) fn page_size(width: Option<f64>, height: Option<f64>) -> Option<Size<FileSpace>> {
    let size = Size::new(coordinate(width?), coordinate(height?));
    (size.width > 0 && size.height > 0).then_some(size)
}

/// A source's word for a kind of region.
pub(super) fn kind(label: &str) -> Option<String> {
    let label = tidy(&label.chars().take(MAX_KIND_CHARACTERS).collect::<String>());
    (!label.is_empty()).then_some(label)
}

pub(super) fn extent(boxes: impl Iterator<Item = Rect<FileSpace>>) -> Option<Rect<FileSpace>> {
    boxes.filter(|&bounds| bounds != NO_BOX).reduce(Rect::union)
}

fn coordinate(value: f64) -> u32 {
    value.round().min(MAX_COORDINATE) as u32
}

impl Repairs {
    pub fn warn(&mut self, message: &'static str) {
        self.warnings.add(message, self.finished_pages + 1);
    }

    pub fn into_warnings(self) -> Vec<String> {
        self.warnings.into_messages("page")
    }

    /// Pairs of x and y.
    pub fn points(&mut self, mut numbers: impl Iterator<Item = f64>) -> Vec<Point<FileSpace>> {
        let (mut points, mut negative) = (Vec::new(), false);
        while let (Some(x), Some(y)) = (numbers.next(), numbers.next()) {
            negative |= x < 0.0 || y < 0.0;
            points.push(Point::new(coordinate(x), coordinate(y)));
        }
        if negative {
            self.warn(OFF_PAGE);
        }
        points
    }

    /// `edges` are left, top, right and bottom. Without them the box is the one around the outline.
    pub fn shape(
        &mut self,
        edges: Option<[f64; 4]>,
        outline: Vec<Point<FileSpace>>,
    ) -> Shape<FileSpace> {
        if edges.is_some_and(|[left, top, right, bottom]| left > right || top > bottom) {
            self.warn("a box was inverted and was turned round");
        }
        let stated = Rect::around(&self.points(edges.into_iter().flatten()))
            .filter(|&bounds| bounds != NO_BOX);
        let bounds = stated.or_else(|| Rect::around(&outline)).unwrap_or(NO_BOX);
        Shape {
            bounds,
            outline: if outline.len() > 2 {
                outline
            } else {
                Vec::new()
            },
        }
    }

    /// Makes a line as `element` gives it keep the promises of [`Line`].
    pub fn line(
        &mut self,
        element: &Element<'_>,
        mut line: Line<FileSpace>,
    ) -> Result<Line<FileSpace>, Fault> {
        let text = tidy(&line.text);
        line.marks = self.marks(line.marks, &line.text, &text);
        line.text = text;
        let tokens = line
            .text
            .split_whitespace()
            .chain(line.words.iter().map(|word| word.text.trim()));
        let longest = tokens.map(str::len).max().unwrap_or_default();
        within(longest, MAX_WORD_BYTES, "bytes of text in one word")
            .map_err(|problem| element.fault(problem))?;

        let spelled = spell(&line.text, &line.words).into_iter().map(|each| Word {
            shape: each.word.shape.clone(),
            text: each.text.to_owned(),
            confidence: fraction(each.word.confidence),
        });
        let mut words: Vec<_> = spelled.collect();
        if words.is_empty() && line.words.iter().any(|word| !word.text.trim().is_empty()) {
            self.warn(
                "a line and its words differed; the line's text was kept, without word boxes",
            );
        }
        if line.baseline.len() < 2 {
            line.baseline.clear();
        }
        if line.shape.bounds == NO_BOX
            && let Some(words) = extent(line.words.iter().map(|word| word.shape.bounds))
        {
            line.shape.bounds = Rect::around(&line.baseline).map_or(words, |it| it.union(words));
        }
        line.confidence = fraction(line.confidence)
            .or_else(|| mean(words.iter().filter_map(|word| word.confidence)));
        if words.iter().any(|word| word.shape.bounds == NO_BOX) {
            self.warn("a word had no box; its line was kept without word boxes");
            words.clear();
        }
        Ok(Line { words, ..line })
    }

    /// Ends a page: finds the missing boxes and size, and brings every shape inside the page.
    pub fn page(
        &mut self,
        size: Option<Size<FileSpace>>,
        mut regions: Vec<Region<FileSpace>>,
    ) -> OcrPage {
        self.estimate_shapes(size, &mut regions);
        for region in &mut regions {
            region
                .lines
                .retain(|line| !line.text.is_empty() || line.shape.bounds != NO_BOX);
            if region.shape.bounds == NO_BOX {
                region.shape.bounds =
                    extent(region.lines.iter().map(|line| line.shape.bounds)).unwrap_or(NO_BOX);
            }
        }
        regions.retain(|region| !region.lines.is_empty() || region.shape.bounds != NO_BOX);
        let size_unknown = size.is_none();
        let size = size.unwrap_or_else(|| {
            self.warn("the page has no size; check that the text lies over the image");
            let lines = regions
                .iter()
                .flat_map(|region| &region.lines)
                .map(|line| line.shape.bounds);
            let all = extent(lines.chain(regions.iter().map(|region| region.shape.bounds)))
                .unwrap_or(NO_BOX);
            Size::new(all.right().max(1), all.bottom().max(1))
        });
        for region in &mut regions {
            if region.shape.bounds == NO_BOX {
                region.shape.bounds = Rect::new(0, 0, size.width, size.height);
            }
            self.clamp(&mut region.shape, size);
            region.table = region
                .table
                .take()
                .map(|it| it.map(|point| point.clamped(size)));
            for line in &mut region.lines {
                if line.shape.bounds == NO_BOX {
                    self.warn("a line had no box and was given its region's");
                    line.shape.bounds = region.shape.bounds;
                }
                self.clamp(&mut line.shape, size);
                line.baseline
                    .iter_mut()
                    .for_each(|point| *point = point.clamped(size));
                line.words
                    .iter_mut()
                    .for_each(|word| self.clamp(&mut word.shape, size));
            }
        }
        let mut layout = Layout { size, regions };
        layout.settle();
        self.finished_pages += 1;
        OcrPage {
            layout,
            size_unknown,
            image: None,
        }
    }

    fn estimate_shapes(
        &mut self,
        size: Option<Size<FileSpace>>,
        regions: &mut [Region<FileSpace>],
    ) {
        let mut lines: Vec<_> = regions.iter_mut().flat_map(|it| &mut it.lines).collect();
        let lacking: Vec<_> = (0..lines.len())
            .filter(|&at| baselines::lacks_height(lines[at]))
            .collect();
        if !lacking.is_empty() {
            baselines::estimate_shapes(&mut lines);
        }
        for at in lacking {
            self.warn("a line had only a baseline, so its box was estimated");
            let bounds = &mut lines[at].shape.bounds;
            *bounds = size.map_or(*bounds, |size| bounds.clamped(size));
        }
    }

    fn clamp(&mut self, shape: &mut Shape<FileSpace>, size: Size<FileSpace>) {
        if shape.bounds.right() > size.width || shape.bounds.bottom() > size.height {
            self.warn(OFF_PAGE);
        }
        shape.bounds = shape.bounds.clamped(size);
        shape
            .outline
            .iter_mut()
            .for_each(|point| *point = point.clamped(size));
    }
}

pub(super) fn mean(values: impl Iterator<Item = f32>) -> Option<f32> {
    let (sum, count) = values.fold((0.0, 0_u32), |(sum, count), value| {
        (sum + f64::from(value), count + 1)
    });
    (count > 0).then(|| (sum / f64::from(count)) as f32)
}

/// A scan's name as a file gives it, if that is usable as one.
pub(super) fn image_name(name: &str) -> Option<String> {
    (name.len() <= 2048)
        .then(|| tidy(name))
        .filter(|name| !name.is_empty())
}
