use std::{borrow::Cow, collections::HashMap};

use super::{corners, custom};
use crate::{
    formats::{
        OcrPage,
        error::Fault,
        repair::{self, NO_BOX, Repairs, numbers},
        spacing::Spacing,
        xml::{Element, within},
    },
    geometry::{FileSpace, Point},
    layout::{Line, Region, Shape, Word},
    text,
};

/// Lines that are made from a region's text cost no element each, so they need a limit of their own.
const MAX_REGION_TEXT_LINES: usize = 80_000;

pub(in crate::formats) fn read(
    root: &Element<'_>,
    repairs: &mut Repairs,
) -> Result<Vec<OcrPage>, Fault> {
    let mut reader = Reader {
        repairs,
        order: HashMap::new(),
        regions: Vec::new(),
        region_text_lines: 0,
    };
    root.all("Page").map(|page| reader.page(page)).collect()
}

struct Reader<'a, 'r> {
    repairs: &'r mut Repairs,
    /// Each listed region's place in the reading order.
    order: HashMap<Cow<'a, str>, usize>,
    regions: Vec<(usize, Region<FileSpace>)>,
    region_text_lines: usize,
}

impl<'a> Reader<'a, '_> {
    fn page(&mut self, page: &Element<'a>) -> Result<OcrPage, Fault> {
        self.order = HashMap::new();
        page.all("ReadingOrder").for_each(|order| self.list(order));
        self.region(page, "text", usize::MAX)?;
        self.regions.sort_by_key(|(place, _)| *place);
        let regions = self.regions.drain(..).map(|(_, region)| region).collect();
        let size = repair::page_size(page.number("imageWidth"), page.number("imageHeight"));
        let image = page
            .attribute("imageFilename")
            .as_deref()
            .and_then(repair::image_name);
        Ok(OcrPage {
            image,
            ..self.repairs.page(size, regions)
        })
    }

    fn list(&mut self, group: &Element<'a>) {
        if let Some(id) = group.attribute("regionRef") {
            let place = self.order.len();
            self.order.entry(id).or_insert(place);
        }
        let mut members: Vec<_> = group.children().collect();
        members.sort_by_cached_key(|member| index(member));
        members.into_iter().for_each(|member| self.list(member));
    }

    /// A region that only holds others, such as a table, hands its kind and its place down to them.
    fn region(
        &mut self,
        element: &Element<'a>,
        outer_kind: &str,
        outer_place: usize,
    ) -> Result<(), Fault> {
        let kind = kind(element).unwrap_or_else(|| outer_kind.to_owned());
        let place = element
            .attribute("id")
            .and_then(|id| self.order.get(&id).copied())
            .unwrap_or(outer_place);
        let is_region = |element: &&Element<'_>| {
            element.name.ends_with("Region") || element.name == "TableCell"
        };
        let is_leaf = is_region(&element) && !element.children().any(|child| is_region(&child));

        let mut lines: Vec<_> = element.all("TextLine").collect();
        if lines.iter().all(|line| index(line).is_some()) {
            lines.sort_by_cached_key(|line| index(line));
        }
        let mut lines = lines
            .into_iter()
            .map(|line| self.line(line))
            .collect::<Result<Vec<_>, _>>()?;
        if is_leaf && lines.iter().all(|line| line.text.is_empty()) {
            self.fill_from_region(element, &mut lines)?;
        }
        if !lines.is_empty()
            || (is_leaf && !matches!(element.name, "SeparatorRegion" | "NoiseRegion"))
        {
            let shape = self.shape(element);
            self.regions
                .push((place, Region::new(kind.clone(), shape, lines)));
        }
        element
            .children()
            .filter(is_region)
            .try_for_each(|child| self.region(child, &kind, place))
    }

    /// Ground truth is sometimes typed a region at a time. Its text fills the lines if there are as many of each.
    fn fill_from_region(
        &mut self,
        region: &Element<'_>,
        lines: &mut Vec<Line<FileSpace>>,
    ) -> Result<(), Fault> {
        let (text, confidence) = text_equiv(region);
        let rows = || {
            text.split(['\n', '\r'])
                .filter(|row| !row.trim().is_empty())
        };
        let count = rows().count();
        if count == 0 {
            return Ok(());
        }
        self.region_text_lines += count;
        within(self.region_text_lines, MAX_REGION_TEXT_LINES, "lines")
            .map_err(|problem| region.fault(problem))?;
        if count != lines.len() {
            let shape = NO_BOX.into();
            *lines = vec![
                Line {
                    confidence,
                    ..Line::new(shape, String::new())
                };
                count
            ];
        }
        for (line, row) in lines.iter_mut().zip(rows()) {
            *line = self.repairs.line(
                region,
                Line {
                    text: row.to_owned(),
                    confidence,
                    ..line.clone()
                },
            )?;
        }
        Ok(())
    }

    fn line(&mut self, element: &Element<'_>) -> Result<Line<FileSpace>, Fault> {
        let mut words = Vec::new();
        for word in element.all("Word") {
            let (mut text, confidence) = text_equiv(word);
            if text.trim().is_empty() {
                text = word.all("Glyph").map(|glyph| text_equiv(glyph).0).collect();
            }
            words.push(Word {
                shape: self.shape(word),
                text,
                confidence,
            });
        }
        let (mut text, confidence) = text_equiv(element);
        if text.trim().is_empty() {
            let mut spacing = Spacing::default();
            for word in &words {
                spacing.push(&word.text, word.shape.bounds);
            }
            text = spacing.text(false);
        } else if !text::spells(words.iter().map(|word| word.text.as_str()), &text) {
            // Some editors list words in the order in which they were drawn.
            words.sort_by_key(|word| word.shape.bounds.x);
            if text::is_right_to_left(&text) {
                words.reverse();
            }
        }
        let (shape, baseline) = (self.shape(element), self.points(element.child("Baseline")));
        self.repairs.line(
            element,
            Line {
                baseline,
                confidence,
                words,
                ..Line::new(shape, text)
            },
        )
    }

    fn shape(&mut self, element: &Element<'_>) -> Shape<FileSpace> {
        let outline = self.points(element.child("Coords"));
        let shape = self.repairs.shape(None, outline);
        if shape.outline == corners(shape.bounds) {
            shape.bounds.into()
        } else {
            shape
        }
    }

    /// An attribute since 2013, and elements before.
    fn points(&mut self, element: Option<&Element<'_>>) -> Vec<Point<FileSpace>> {
        let Some(element) = element else {
            return Vec::new();
        };
        let listed = element.attribute("points").unwrap_or_default();
        let elements = element
            .all("Point")
            .filter_map(|point| Some([point.number("x")?, point.number("y")?]));
        self.repairs
            .points(numbers(&listed).chain(elements.flatten()))
    }
}

fn kind(region: &Element<'_>) -> Option<String> {
    let custom = custom::value(
        &region.attribute("custom").unwrap_or_default(),
        "structure",
        "type",
    );
    let stated = region.attribute("type");
    let implied = match (region.name, stated.as_deref()) {
        ("TextRegion", Some("paragraph" | "other")) | ("Page" | "TableCell", _) => None,
        ("TextRegion", stated) => stated,
        ("TableRegion", _) => Some("table"),
        (
            "ImageRegion" | "GraphicRegion" | "LineDrawingRegion" | "ChartRegion" | "MapRegion",
            _,
        ) => Some("image"),
        _ => Some("unknown"),
    };
    custom
        .as_deref()
        .and_then(repair::kind)
        .or_else(|| repair::kind(implied?))
}

fn index(element: &Element<'_>) -> Option<i64> {
    let custom = || {
        custom::value(&element.attribute("custom")?, "readingOrder", "index")?
            .parse()
            .ok()
    };
    element
        .number("index")
        .map(|index| index as i64)
        .or_else(custom)
}

/// The main reading, which has the lowest index, and its confidence.
fn text_equiv(element: &Element<'_>) -> (String, Option<f32>) {
    let Some(main) = element.all("TextEquiv").min_by_key(|each| index(each)) else {
        return (String::new(), None);
    };
    let mut spellings = main
        .all("Unicode")
        .chain(main.all("PlainText"))
        .map(Element::text);
    (
        spellings.find(|text| !text.is_empty()).unwrap_or_default(),
        main.number("conf").map(|value| value as f32),
    )
}
