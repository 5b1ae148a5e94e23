mod alto;
mod blackening;
mod fitting;
mod hocr;
mod limits;
mod marked;
mod page_xml;
mod provenance;
mod round_trip;
mod spacing;
mod tables;
mod tags;

pub use marked::marked_page;
use scribe_domain::limits::DEFAULT_ANNOTATIONS;

use super::{OcrFile, Source, read};
use crate::{
    geometry::FileSpace,
    layout::{Layout, Line},
};

const SOURCE: Source<'_> = Source {
    image: "a \"b\" & c.tif",
    modified: "2020-02-02T10:00:00Z",
};

fn accepted(file: &str) -> OcrFile {
    read(file.as_bytes(), DEFAULT_ANNOTATIONS).unwrap()
}

fn refusal(file: &str) -> String {
    read(file.as_bytes(), DEFAULT_ANNOTATIONS)
        .unwrap_err()
        .to_string()
}

fn layout(file: &str) -> Layout<FileSpace> {
    accepted(file).single_page().unwrap().layout
}

fn lines(file: &str) -> Vec<Line<FileSpace>> {
    layout(file).lines().cloned().collect()
}

fn texts(file: &str) -> Vec<String> {
    lines(file).into_iter().map(|line| line.text).collect()
}

fn kinds(file: &str) -> Vec<String> {
    layout(file)
        .regions
        .into_iter()
        .map(|region| region.kind)
        .collect()
}

fn words(line: &Line<FileSpace>) -> Vec<&str> {
    line.words.iter().map(|word| word.text.as_str()).collect()
}
