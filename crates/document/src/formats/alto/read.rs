use std::{borrow::Cow, collections::HashMap};

use super::marks::{self, MARK_TAG};
use crate::{
    formats::{
        OcrPage, angle,
        error::Fault,
        repair::{self, NO_BOX, Repairs, numbers},
        spacing::Spacing,
        xml::{Element, MAX_ELEMENTS, within},
    },
    geometry::{FileSpace, Point, Size},
    layout::{Line, Region, Shape, Word},
};

/// The place in the reading order of whatever it does not list.
const UNLISTED: usize = usize::MAX;

pub(in crate::formats) fn read(
    root: &Element<'_>,
    repairs: &mut Repairs,
) -> Result<Vec<OcrPage>, Fault> {
    let described = |name| {
        root.child("Description")?
            .descendants()
            .find(|each| each.name == name)
            .map(Element::text)
    };
    let in_pixels = described("MeasurementUnit").is_none_or(|unit| unit.trim() == "pixel");
    let image = described("fileName")
        .as_deref()
        .and_then(repair::image_name);
    let mut reader = Reader {
        repairs,
        tags: tags(root),
        marks: marks::Tags::of(root),
        order: HashMap::new(),
        has_words: false,
    };
    for reference in root.all("ReadingOrder").flat_map(Element::descendants) {
        for id in reference
            .attribute("REF")
            .unwrap_or_default()
            .split_ascii_whitespace()
        {
            let place = reader.order.len();
            within(place + 1, MAX_ELEMENTS, "ids in the reading order")
                .map_err(|problem| reference.fault(problem))?;
            reader.order.entry(id.to_owned()).or_insert(place);
        }
    }
    let pages = root.all("Layout").flat_map(|layout| layout.all("Page"));
    let mut pages = pages
        .map(|page| reader.page(page, in_pixels))
        .collect::<Result<Vec<_>, _>>()?;
    if let [only] = &mut pages[..] {
        only.image = image;
    }
    Ok(pages)
}

/// The labels that can name a kind of region or of line, by id.
fn tags<'a>(root: &Element<'a>) -> HashMap<Cow<'a, str>, String> {
    let tags = root.all("Tags").flat_map(Element::children);
    tags.filter(|tag| matches!(tag.name, "LayoutTag" | "StructureTag" | "OtherTag"))
        .filter(|tag| {
            tag.attribute("TYPE")
                .is_none_or(|kind| kind != "language" && kind != MARK_TAG)
        })
        .filter_map(|tag| {
            Some((
                tag.attribute("ID")?,
                repair::kind(&tag.attribute("LABEL")?)?,
            ))
        })
        .collect()
}

struct Reader<'a, 'r> {
    repairs: &'r mut Repairs,
    tags: HashMap<Cow<'a, str>, String>,
    marks: marks::Tags,
    order: HashMap<String, usize>,
    /// Some line of this page has several Strings. Otherwise each String is a whole line, and none is a word.
    has_words: bool,
}

impl Reader<'_, '_> {
    fn page(&mut self, page: &Element<'_>, in_pixels: bool) -> Result<OcrPage, Fault> {
        self.has_words = page
            .descendants()
            .any(|line| line.all("String").nth(1).is_some());
        let mut spaces: Vec<_> = page.children().collect();
        // The schema puts the foot of the page before its body.
        spaces.sort_by_key(|space| space.name == "BottomMargin");
        let mut regions = Vec::new();
        for space in spaces {
            self.block(space, "text", UNLISTED, &mut regions)?;
        }
        regions.sort_by_key(|(place, _)| *place);

        let mut size = repair::page_size(page.number("WIDTH"), page.number("HEIGHT"));
        if size.is_none() && !in_pixels {
            self.repairs.warn(
                "the page has no size, so its margins and print space were taken to fill the image",
            );
            let boxes = page.descendants().map(|element| self.shape(element).bounds);
            size =
                repair::extent(boxes).map(|all| Size::new(all.right().max(1), all.bottom().max(1)));
        }
        Ok(self.repairs.page(
            size,
            regions.into_iter().map(|(_, region)| region).collect(),
        ))
    }

    /// Adds the regions in `block`, each with its place in the reading order. Both are inherited from outer blocks.
    fn block(
        &mut self,
        block: &Element<'_>,
        outer_kind: &str,
        outer_place: usize,
        regions: &mut Vec<(usize, Region<FileSpace>)>,
    ) -> Result<(), Fault> {
        let kind = self.kind(block).unwrap_or_else(|| outer_kind.to_owned());
        let own_place = self.place(block);
        let mut lines = Vec::new();
        let elements: Vec<_> = block.all("TextLine").collect();
        for (at, &line) in elements.iter().enumerate() {
            let place = line
                .all("String")
                .map(|string| self.place(string))
                .fold(self.place(line), usize::min);
            let (before, after) = (elements[..at].last(), elements.get(at + 1));
            let halves = super::halves::read(before.copied(), line, after.copied());
            let mut line = Line {
                halves,
                ..self.line(line)?
            };
            angle::keep(&mut line, block.number("ROTATION"));
            lines.push((place, line));
        }
        if lines.iter().all(|(place, _)| *place != UNLISTED) {
            lines.sort_by_key(|(place, _)| *place);
        }
        let place = lines
            .iter()
            .map(|(place, _)| *place)
            .fold(own_place, usize::min);
        let place = if place == UNLISTED {
            outer_place
        } else {
            place
        };
        if !lines.is_empty() || matches!(block.name, "TextBlock" | "Illustration") {
            let lines = lines.into_iter().map(|(_, line)| line).collect();
            regions.push((place, Region::new(kind.clone(), self.shape(block), lines)));
        }
        let mut inner = block.children().filter(|child| child.name != "TextLine");
        inner.try_for_each(|child| self.block(child, &kind, place, regions))
    }

    fn label(&self, element: &Element<'_>) -> Option<String> {
        let references = element.attribute("TAGREFS")?;
        let mut ids = references.split_ascii_whitespace();
        ids.find_map(|id| self.tags.get(id)).cloned()
    }

    fn kind(&self, block: &Element<'_>) -> Option<String> {
        let implied = match block.name {
            "Illustration" => Some("image"),
            "TopMargin" => Some("header"),
            "BottomMargin" => Some("footer"),
            "LeftMargin" | "RightMargin" | "InnerMargin" | "OuterMargin" => Some("marginalia"),
            _ => block
                .attribute("TYPE")
                .filter(|kind| kind.eq_ignore_ascii_case("table"))
                .map(|_| "table"),
        };
        self.label(block).or(implied.map(str::to_owned))
    }

    fn place(&self, element: &Element<'_>) -> usize {
        if self.order.is_empty() {
            return UNLISTED;
        }
        element
            .attribute("ID")
            .and_then(|id| self.order.get(&*id).copied())
            .unwrap_or(UNLISTED)
    }

    fn line(&mut self, element: &Element<'_>) -> Result<Line<FileSpace>, Fault> {
        let (mut text, mut words) = (Spacing::default(), Vec::<Word<FileSpace>>::new());
        for child in element.children() {
            let content = child.attribute("CONTENT").unwrap_or_default();
            match child.name {
                "SP" => text.space(),
                "String" if content.trim().is_empty() => text.attach(&content),
                "String" => {
                    let shape = self.shape(child);
                    text.push(&content, shape.bounds);
                    let confidence = child.number("WC").map(|value| value as f32);
                    words.push(Word {
                        shape,
                        text: content.into_owned(),
                        confidence,
                    });
                }
                "HYP" => {
                    // Writers put a soft hyphen here, or nothing, or a character's number.
                    let unseen = content
                        .trim()
                        .chars()
                        .all(|sign| sign == '\u{AD}' || sign.is_ascii_digit());
                    let hyphen = if unseen { "-" } else { content.trim() };
                    text.attach(hyphen);
                    let bounds = self.shape(child).bounds;
                    if let Some(word) = words.last_mut() {
                        word.text.push_str(hyphen);
                        word.shape.bounds = repair::extent([word.shape.bounds, bounds].into_iter())
                            .unwrap_or(NO_BOX);
                    }
                }
                _ => {}
            }
        }
        let mut shape = self.shape(element);
        let mut confidence = None;
        if let [only] = &words[..]
            && (!self.has_words || only.text.trim().contains(char::is_whitespace))
        {
            confidence = only.confidence;
            if shape.bounds == NO_BOX {
                shape = only.shape.clone();
            }
            words.clear();
        }
        let baseline = self.baseline(element, &shape);
        let text = text.text(true);
        self.repairs.line(
            element,
            Line {
                baseline,
                confidence,
                words,
                kind: self.label(element),
                marks: self.marks.marks(element, &text),
                ..Line::new(shape, text)
            },
        )
    }

    /// Points since ALTO 4.2, and before that one height.
    fn baseline(&mut self, line: &Element<'_>, shape: &Shape<FileSpace>) -> Vec<Point<FileSpace>> {
        let baseline = line.attribute("BASELINE").unwrap_or_default();
        let (left, right) = (f64::from(shape.bounds.x), f64::from(shape.bounds.right()));
        match line.number("BASELINE") {
            Some(y) if y > 0.0 && left < right => {
                self.repairs.points([left, y, right, y].into_iter())
            }
            _ => self.repairs.points(numbers(&baseline)),
        }
    }

    fn shape(&mut self, element: &Element<'_>) -> Shape<FileSpace> {
        let polygon = element
            .child("Shape")
            .and_then(|shape| shape.child("Polygon")?.attribute("POINTS"));
        let outline = self.repairs.points(numbers(&polygon.unwrap_or_default()));
        let edges = || {
            let (x, y) = (element.number("HPOS")?, element.number("VPOS")?);
            Some([
                x,
                y,
                x + element.number("WIDTH")?,
                y + element.number("HEIGHT")?,
            ])
        };
        self.repairs.shape(edges(), outline)
    }
}
