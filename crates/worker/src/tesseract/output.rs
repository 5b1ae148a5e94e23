//! Reads what Tesseract prints. Of its formats, only hOCR has baselines.
//!
//! This is not the importer's reader: an engine's page has no limit on its words, and its markup never varies.

use quick_xml::{
    Reader,
    events::{BytesStart, Event},
};
use scribe_document::{
    geometry::{ImageSpace, Point, Rect, Size},
    layout::{Line, Region, Shape, Word},
    text,
};

type Regions = Vec<Region<ImageSpace>>;

/// The regions of each of `areas`, in the coordinates of the page that they were cut from. A region is a paragraph.
pub(super) fn parse(hocr: &[u8], areas: &[Rect<ImageSpace>]) -> Option<Vec<Regions>> {
    let hocr = String::from_utf8_lossy(hocr);
    let mut reader = Reader::from_str(&hocr);
    let mut pages: Vec<Regions> = Vec::new();
    loop {
        let element = match reader.read_event().ok()? {
            Event::Start(element) => element,
            Event::Eof => break,
            _ => continue,
        };
        let (class, title) = (attribute(&element, "class"), attribute(&element, "title"));
        if class == "ocr_page" {
            pages.push(Vec::new());
        }
        let (Some(index), Some(bbox)) = (pages.len().checked_sub(1), numbers(&title, "bbox"))
        else {
            continue;
        };
        let (area, regions) = (*areas.get(index)?, &mut pages[index]);
        let shape = Shape::from(bounds(bbox, area));
        match class.as_str() {
            "ocr_par" => regions.push(Region::new("text", shape, Vec::new())),
            "ocr_line" | "ocr_header" | "ocr_footer" | "ocr_caption" | "ocr_textfloat" => {
                let baseline = numbers(&title, "baseline")
                    .map(|it| baseline(bbox, it, area))
                    .unwrap_or_default();
                regions
                    .last_mut()?
                    .lines
                    .push(line(shape, baseline, Vec::new()));
            }
            "ocrx_word" => {
                let markup = reader.read_text(element.name()).ok()?;
                let text = quick_xml::escape::unescape(&markup).ok()?.trim().to_owned();
                let confidence = numbers(&title, "x_wconf")
                    .map(|[percent]| (percent as f32 / 100.0).clamp(0.0, 1.0));
                if !text.is_empty() {
                    regions.last_mut()?.lines.last_mut()?.words.push(Word {
                        shape,
                        text,
                        confidence,
                    });
                }
            }
            _ => {}
        }
    }
    (pages.len() == areas.len()).then(|| pages.into_iter().map(finish).collect())
}

/// Rules and pictures come out as lines of one blank word.
fn finish(mut regions: Regions) -> Regions {
    for region in &mut regions {
        let lines = std::mem::take(&mut region.lines)
            .into_iter()
            .filter(|it| !it.words.is_empty());
        region.lines = lines
            .map(|it| line(it.shape, it.baseline, it.words))
            .collect();
    }
    regions.retain(|region| !region.lines.is_empty());
    regions
}

/// A line whose text and confidence are those of its words.
pub(super) fn line(
    shape: Shape<ImageSpace>,
    baseline: Vec<Point<ImageSpace>>,
    words: Vec<Word<ImageSpace>>,
) -> Line<ImageSpace> {
    let text = text::join(words.iter().map(|word| word.text.as_str()));
    let total: f32 = words.iter().filter_map(|word| word.confidence).sum();
    let confidence =
        (!words.is_empty()).then(|| (100.0 * total / words.len() as f32).round() / 100.0);
    Line {
        baseline,
        confidence,
        words,
        ..Line::new(shape, text)
    }
}

fn attribute(element: &BytesStart<'_>, name: &str) -> String {
    element
        .try_get_attribute(name)
        .ok()
        .flatten()
        .map(|attribute| attribute.value.into_owned())
        .unwrap_or_default()
}

fn numbers<const N: usize>(title: &str, property: &str) -> Option<[f64; N]> {
    let values = title
        .split(';')
        .find_map(|entry| entry.trim().strip_prefix(property))?;
    values
        .split_whitespace()
        .map(|value| value.parse().ok())
        .collect::<Option<Vec<_>>>()?
        .try_into()
        .ok()
}

fn point(x: f64, y: f64, area: Rect<ImageSpace>) -> Point<ImageSpace> {
    Point::new(
        area.x + (x.round() as u32).min(area.width),
        area.y + (y.round() as u32).min(area.height),
    )
}

fn bounds([left, top, right, bottom]: [f64; 4], area: Rect<ImageSpace>) -> Rect<ImageSpace> {
    Rect::between(point(left, top, area), point(right, bottom, area))
        .clamped(Size::new(area.right(), area.bottom()))
}

/// hOCR gives a slope, and an offset from the bottom left corner of the line's box.
fn baseline(
    [left, _, right, bottom]: [f64; 4],
    [slope, offset]: [f64; 2],
    area: Rect<ImageSpace>,
) -> Vec<Point<ImageSpace>> {
    [left, right]
        .map(|x| point(x, bottom + offset + slope * (x - left), area))
        .into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_of_an_unspaced_script_gain_no_spaces() {
        let read = |words: &[&str]| {
            let words: String = words
                .iter()
                .map(|word| format!("<span class='ocrx_word' title='bbox 1 1 9 9'>{word}</span> "))
                .collect();
            let hocr = format!(
                "<div class='ocr_page'><p class='ocr_par' title='bbox 1 1 9 9'>\
                 <span class='ocr_line' title='bbox 1 1 9 9'>{words}</span></p></div>"
            );
            parse(hocr.as_bytes(), &[Rect::new(0, 0, 10, 10)]).unwrap()[0][0].lines[0]
                .text
                .clone()
        };

        assert_eq!(
            [read(&["東京", "都", "に"]), read(&["Dear", "Sir,"])],
            ["東京都に", "Dear Sir,"]
        );
    }
}
