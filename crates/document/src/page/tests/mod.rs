pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    }
}

mod changes;
mod editions;
mod edits;
mod jobs;
mod journeys;
mod properties;
mod replacing;
mod saving;
mod storage;
mod vectors;

use scribe_domain::ImageId;
use serde_json::{Value, json};

use super::*;
use crate::{
    geometry::Size,
    layout::{Layout, Line, Region, Word},
    text,
};

fn canvas_at(public_url: &str) -> Canvas {
    Site::new(public_url).canvas(ImageId(7), None, Size::new(2000, 3000))
}

fn canvas() -> Canvas {
    canvas_at("https://scribe.test")
}

/// Lines are 50 px apart and 40 high; words are 100 px apart and 90 wide. A line that starts with `!` has no words.
fn layout(lines: &[&str]) -> Layout<CanvasSpace> {
    let line = |(row, given): (u32, &&str)| {
        let word = |(column, word): (u32, &str)| Word {
            shape: Rect::new(column * 100, row * 50, 90, 40).into(),
            text: word.into(),
            confidence: Some(0.5),
        };
        let (text, words) = match given.strip_prefix('!') {
            Some(text) => (text.to_owned(), Vec::new()),
            None => (
                text::join(given.split(' ')),
                (0..).zip(given.split_whitespace()).map(word).collect(),
            ),
        };
        Line {
            confidence: Some(0.75),
            words,
            ..Line::new(Rect::new(0, row * 50, 1000, 40).into(), text)
        }
    };
    let lines = (0..).zip(lines).map(line).collect();
    let region = Region::new("text", Rect::new(0, 0, 1000, 3000).into(), lines);
    Layout {
        size: canvas().size(),
        regions: vec![region],
    }
}

fn page(lines: &[&str]) -> Page {
    Page::from_engine(&canvas(), layout(lines)).unwrap()
}

fn try_saving(page: &Page, change: impl FnOnce(&mut Vec<Value>)) -> Result<Page, PageError> {
    let mut draft: Value = serde_json::from_str(&page.to_json()).unwrap();
    change(draft["items"].as_array_mut().unwrap());
    // Through storage, as the service does it.
    Page::from_stored(page.canvas(), &page.revise(&draft.to_string())?.to_stored())
}

fn saved(page: &Page, change: impl FnOnce(&mut Vec<Value>)) -> Page {
    try_saving(page, change).unwrap()
}

/// The first annotation with this text.
fn saying<'a>(items: &'a mut [Value], text: &str) -> &'a mut Value {
    items
        .iter_mut()
        .find(|item| item["body"][0]["value"] == text)
        .unwrap()
}

fn retyped(page: &Page, from: &str, to: &str) -> Page {
    saved(page, |items| {
        saying(items, from)["body"][0]["value"] = to.into()
    })
}

fn without(page: &Page, text: &str) -> Page {
    saved(page, |items| {
        items.retain(|item| item["body"][0]["value"] != text)
    })
}

fn drawn(granularity: &str, text: &str, xywh: &str) -> Value {
    let target = format!("{}#xywh={xywh}", canvas().uri());
    json!({"textGranularity": granularity, "body": [{"type": "TextualBody", "value": text}], "target": target})
}

fn key(page: &Page, text: &str) -> AnnotationKey {
    page.items
        .iter()
        .find(|item| item.text() == text)
        .unwrap()
        .key
}

/// The text, left edge and width of each word of a line.
fn words(page: &Page, line: usize) -> Vec<(&str, u32, u32)> {
    page.words(page.lines()[line].key)
        .iter()
        .map(|word| (word.text(), word.bounds.x, word.bounds.width))
        .collect()
}

fn writers(page: &Page) -> Vec<Option<Writer>> {
    page.lines().iter().map(|line| line.written_by).collect()
}
