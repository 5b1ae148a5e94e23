//! Reads METS as a stream, since most of a real one is technical description that says nothing of the pages.

use std::{collections::HashMap, sync::Arc};

use quick_xml::{
    Reader,
    escape::unescape,
    events::{BytesStart, Event},
};
use scribe_domain::limits::{METS_BYTES, MIB};

use super::{File, Mets, Page};
use crate::{
    file_names,
    formats::{Position, xml},
};

const MAX_DEPTH: usize = 128;
const LABEL_CHARS: usize = 255;
/// What Goobi and Kitodo write for a page that has no number.
const NO_LABEL: [&str; 3] = ["", "-", "uncounted"];

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum MetsError {
    #[error("it is larger than {} MiB", METS_BYTES / MIB)]
    TooLarge,
    #[error("it is not in the encoding that it declares; save it as UTF-8")]
    Encoding,
    #[error("{0}: not well-formed XML")]
    Malformed(Position),
    #[error("{0}: more than {MAX_DEPTH} levels of elements")]
    TooDeep(Position),
}

pub fn read(bytes: &[u8]) -> Result<Mets, MetsError> {
    if bytes.len() > METS_BYTES {
        return Err(MetsError::TooLarge);
    }
    let text = xml::decode(bytes).map_err(|_| MetsError::Encoding)?;
    let (mut reader, mut reading, mut depth) = (Reader::from_str(&text), Reading::default(), 0);
    reader.config_mut().expand_empty_elements = true;
    loop {
        let offset = reader.buffer_position() as usize;
        let at = || Position::of(&text, offset);
        match reader.read_event() {
            Ok(Event::Start(_)) if depth == MAX_DEPTH => return Err(MetsError::TooDeep(at())),
            Ok(Event::Start(tag)) => {
                depth += 1;
                reading
                    .open(&tag)
                    .ok_or_else(|| MetsError::Malformed(at()))?;
            }
            Ok(Event::End(tag)) => {
                depth -= 1;
                reading.close(unprefixed(tag.name().0));
            }
            Ok(Event::Eof) if depth == 0 => return Ok(reading.finish()),
            Ok(Event::Eof) | Err(_) => return Err(MetsError::Malformed(at())),
            Ok(_) => {}
        }
    }
}

#[derive(Default)]
struct Reading {
    files: Vec<File>,
    by_id: HashMap<String, usize>,
    groups: usize,
    open_groups: Vec<(usize, Arc<str>)>,
    /// A structure map, and the divisions that are open in it.
    open_divisions: Vec<Division>,
    /// The physical map, or else the one with most pages.
    best: ((bool, usize), Vec<Vec<Page>>),
    /// Inside `xmlData`, where another vocabulary may use the same names.
    foreign: usize,
}

#[derive(Default)]
struct Division {
    kind: String,
    order: Option<i64>,
    label: Option<String>,
    files: Vec<usize>,
    parts: Vec<Part>,
}

/// A division that has ended.
struct Part {
    order: Option<i64>,
    is_item: bool,
    works: Vec<Vec<Page>>,
}

impl Reading {
    /// `None` if an attribute is not well-formed.
    fn open(&mut self, tag: &BytesStart<'_>) -> Option<()> {
        let name = unprefixed(tag.name().0);
        if name == "xmlData" || self.foreign > 0 {
            self.foreign += 1;
            return Some(());
        }
        let mut attributes = HashMap::new();
        for attribute in tag.attributes().with_checks(false) {
            let attribute = attribute.ok()?;
            let value = unescape(&attribute.value).ok()?.trim().to_owned();
            attributes.insert(unprefixed(attribute.key.0), value);
        }
        let mut take = |name: &str| attributes.remove(name);
        match name {
            "fileGrp" => {
                self.groups += 1;
                let purpose = take("USE").or(take("ID")).unwrap_or_default();
                self.open_groups.push((self.groups, purpose.into()));
            }
            "file" => {
                let (group, purpose) = self.open_groups.last().cloned().unwrap_or_default();
                self.by_id
                    .extend(take("ID").map(|id| (id, self.files.len())));
                self.files.push(File {
                    locations: Vec::new(),
                    group,
                    purpose,
                });
            }
            "FLocat" => {
                if let Some(file) = self.files.last_mut() {
                    file.locations.extend(take("href").or(take("LOCREF")));
                }
            }
            "structMap" | "div" => {
                let labels = [take("ORDERLABEL"), take("LABEL")];
                self.open_divisions.push(Division {
                    kind: take("TYPE").unwrap_or_default().to_lowercase(),
                    order: take("ORDER").and_then(|order| order.parse().ok()),
                    label: labels.into_iter().flatten().find_map(label),
                    ..Division::default()
                });
            }
            "fptr" | "area" => {
                if let Some(division) = self.open_divisions.last_mut() {
                    division
                        .files
                        .extend(take("FILEID").and_then(|id| self.by_id.get(&id)));
                }
            }
            _ => {}
        }
        Some(())
    }

    fn close(&mut self, name: &str) {
        match name {
            _ if self.foreign > 0 => self.foreign -= 1,
            "fileGrp" => drop(self.open_groups.pop()),
            "structMap" | "div" => {
                let division = self.open_divisions.pop().unwrap_or_default();
                let is_physical = division.kind == "physical";
                let part = division.end();
                let pages: usize = part.works.iter().map(Vec::len).sum();
                let merit = (is_physical && pages > 0, pages);
                match self.open_divisions.last_mut() {
                    Some(parent) => parent.parts.push(part),
                    None if merit > self.best.0 => self.best = (merit, part.works),
                    None => {}
                }
            }
            _ => {}
        }
    }

    fn finish(self) -> Mets {
        Mets {
            files: self.files,
            works: self.best.1,
        }
    }
}

impl Division {
    fn end(self) -> Part {
        let Self {
            kind,
            order,
            label,
            files,
            mut parts,
        } = self;
        parts.retain(|part| !part.works.is_empty());
        if parts.iter().all(|part| part.order.is_some()) {
            parts.sort_by_key(|part| part.order);
        }
        // A newspaper's page has its articles' areas as parts, and a whole book may point at its PDF.
        let is_page = !files.is_empty() && (parts.is_empty() || kind.ends_with("page"));
        let stay_apart =
            parts.len() == 1 || kind == "collection" && parts.iter().all(|part| part.is_item);
        let of_parts = parts.into_iter().flat_map(|part| part.works);
        let mut works: Vec<Vec<Page>> = match (is_page, stay_apart) {
            (true, _) => vec![vec![Page { label, files }]],
            (false, true) => of_parts.collect(),
            (false, false) => vec![of_parts.flatten().collect()],
        };
        works.retain(|pages| !pages.is_empty());
        Part {
            order,
            is_item: kind == "item",
            works,
        }
    }
}

/// A label is public, so a file's name is none.
fn label(text: String) -> Option<String> {
    let text = text.replace(char::is_control, " ");
    let is_label = !NO_LABEL.contains(&text.trim()) && !file_names::is_image(&text);
    is_label.then(|| text.chars().take(LABEL_CHARS).collect())
}

fn unprefixed(name: &str) -> &str {
    name.rsplit(':').next().unwrap_or(name)
}
