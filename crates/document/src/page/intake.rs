//! Reads a client's AnnotationPage: checks what differs from the stored page, and settles every id.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use scribe_domain::limits::PAGE_BYTES;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::{
    AnnotationKey, Canvas, Envelope, Granularity, Page, PageError,
    annotation::{self, Edit, Header, Item},
    json::{Json, after},
    target,
};
use crate::geometry::Rect;

const GRANULARITY_CONTEXT: &str = "http://iiif.io/api/extension/text-granularity/context.json";
const PRESENTATION_CONTEXT: &str = "http://iiif.io/api/presentation/3/context.json";

#[derive(Deserialize)]
#[serde(expecting = "an object with items")]
struct Items<'a> {
    #[serde(borrow)]
    items: Vec<&'a RawValue>,
}

/// The text of each annotation, after checking the syntax of the whole page.
pub fn annotations(json: &str) -> Result<Vec<&str>, PageError> {
    if json.len() > PAGE_BYTES {
        return Err(PageError::TooLarge);
    }
    let Items { items } =
        serde_json::from_str(json).map_err(|error| PageError::Malformed(error.to_string()))?;
    Ok(items.into_iter().map(RawValue::get).collect())
}

/// The same, for a compact draft in the stored page's envelope. What is spelled as stored needs no check, and comparing
/// is several times quicker. `None` for any other draft, sound or not.
fn annotations_like<'a>(stored: &Page, json: &'a str) -> Option<Vec<&'a str>> {
    let base = stored.canvas.site().base();
    let mut rest = after(json, &stored.envelope.head, base).filter(|_| json.len() <= PAGE_BYTES)?;
    let mut texts = Vec::with_capacity(stored.items.len());
    loop {
        let parse = || {
            let text =
                <&RawValue>::deserialize(&mut serde_json::Deserializer::from_str(rest)).ok()?;
            rest.strip_prefix(text.get())
        };
        let next = stored
            .items
            .get(texts.len())
            .and_then(|item| after(rest, &item.json, base))
            .or_else(parse)?;
        texts.push(&rest[..rest.len() - next.len()]);
        match next.strip_prefix(',') {
            Some(more) => rest = more,
            None => {
                return after(next, &stored.envelope.tail, base)?
                    .is_empty()
                    .then_some(texts);
            }
        }
    }
}

/// The draft as a page. Its words may not have lines yet, nor agree with them.
pub fn read(stored: &Page, json: &str) -> Result<Page, PageError> {
    let texts = annotations_like(stored, json).map_or_else(|| annotations(json), Ok)?;
    if texts.len() > stored.room() {
        return Err(PageError::TooManyAnnotations {
            limit: stored.room(),
        });
    }
    let envelope = Arc::new(read_envelope(&stored.canvas, json, &texts)?);
    let mut intake = Intake {
        canvas: &stored.canvas,
        keys: HashSet::with_capacity(texts.len()),
        copies: HashMap::new(),
    };
    let (mut items, mut comments) = (Vec::with_capacity(texts.len()), Vec::new());
    let mut expected = 0;
    for (index, text) in texts.into_iter().enumerate() {
        let same = stored
            .items
            .get(expected)
            .filter(|item| after(text, &item.json, stored.canvas.site().base()) == Some(""));
        if let Some(item) = same.filter(|item| intake.keys.insert(item.key)) {
            items.push(Some(item.clone()));
            expected += 1;
            continue;
        }
        let edit = intake
            .read(text)
            .and_then(|edit| checked(stored, edit))
            .map_err(|problem| PageError::Annotation { index, problem })?;
        expected = stored
            .position(edit.header.key)
            .map_or(expected, |at| at + 1);
        if edit.header.granularity.is_some() {
            items.push(Some(seal(stored, edit)));
        } else {
            items.push(None);
            comments.push((index, edit));
        }
    }
    // A comment may point at an annotation that comes after it.
    for (index, mut edit) in comments {
        intake
            .aim(&mut edit)
            .map_err(|problem| PageError::Annotation { index, problem })?;
        items[index] = Some(seal(stored, edit));
    }
    Ok(Page {
        envelope,
        ..stored.with_items(items.into_iter().flatten())
    })
}

/// Checks marks, notes and grids.
fn checked<'a>(stored: &Page, edit: Edit<'a>) -> Result<Edit<'a>, String> {
    match edit.header.granularity {
        Some(Granularity::Block) => edit.check_table(stored.canvas.size()).map(|()| edit),
        Some(Granularity::Line) => {
            edit.check_notes(stored.line(edit.header.key))?;
            edit.check_cell_point()?;
            edit.with_checked_marks()
        }
        _ => Ok(edit),
    }
}

fn seal(stored: &Page, mut edit: Edit<'_>) -> Item {
    stored.canvas.abbreviate(&mut edit.tree, false);
    let item = edit.finish();
    stored
        .get(item.key)
        .filter(|old| old.json == item.json)
        .cloned()
        .unwrap_or(item)
}

struct Intake<'a> {
    canvas: &'a Canvas,
    keys: HashSet<AnnotationKey>,
    /// The new key of the latest repeat of each id, so that a copied line keeps its copied words.
    copies: HashMap<AnnotationKey, AnnotationKey>,
}

impl Intake<'_> {
    fn read<'j>(&mut self, text: &'j str) -> Result<Edit<'j>, String> {
        let mut tree = Json::parse(text)?;
        if !matches!(tree, Json::Object(_))
            || tree.text("type").is_some_and(|kind| kind != "Annotation")
        {
            return Err("it must be an object of type Annotation".into());
        }
        if tree.get("type").is_none() {
            tree.set("type", "Annotation".into());
        }
        let granularity = match tree.get("textGranularity") {
            None | Some(Json::Literal(_)) => None,
            Some(given) => Some((given.as_str().and_then(|name| name.parse().ok())).ok_or(
                "its textGranularity must be page, block, paragraph, line, word or glyph",
            )?),
        };
        let targets = tree.get("target").map(Json::list).unwrap_or_default();
        let first = targets.first().ok_or("it has no target")?;
        let size = self.canvas.size();
        let mut bounds = Rect::new(0, 0, size.width, size.height);
        if let Some(granularity) = granularity {
            if !targets
                .iter()
                .all(|each| target::resource(each).is_some_and(|id| target::is_on(id, self.canvas)))
            {
                return Err(self.off_canvas());
            }
            annotation::text_of(&tree).ok_or("it needs a TextualBody whose value is a string")?;
            let whole = (granularity == Granularity::Page).then_some(bounds);
            bounds = target::bounds(first, size)?
                .or(whole)
                .ok_or("it needs a FragmentSelector with xywh=x,y,w,h")?;
        }

        let given = tree
            .text("id")
            .map_or_else(AnnotationKey::generate, AnnotationKey::of);
        let repeated = !self.keys.insert(given);
        let key = if repeated {
            AnnotationKey::generate()
        } else {
            given
        };
        if repeated {
            self.copies.insert(given, key);
        }
        let has_parent = matches!(granularity, Some(Granularity::Line | Granularity::Word));
        let parent = tree
            .text("parent")
            .filter(|_| has_parent)
            .map(AnnotationKey::of);
        let parent = parent.map(|parent| {
            self.copies
                .get(&parent)
                .copied()
                .filter(|_| repeated)
                .unwrap_or(parent)
        });
        let edit = Edit {
            header: Header {
                key,
                granularity,
                parent,
                bounds,
            },
            tree,
        }
        .key(self.canvas, key);
        Ok(if parent.is_some() {
            edit.parent(parent)
        } else {
            edit
        })
    }

    /// Checks a comment's targets, and follows those that got new ids.
    fn aim(&self, comment: &mut Edit<'_>) -> Result<(), String> {
        for each in comment
            .tree
            .get_mut("target")
            .into_iter()
            .flat_map(Json::list_mut)
        {
            let resource = target::resource_mut(each).ok_or_else(|| self.off_canvas())?;
            let id = resource.as_str().unwrap_or_default();
            if !target::is_on(id, self.canvas) && !id.starts_with(&self.canvas.page_id()) {
                let key = self
                    .keys
                    .get(&AnnotationKey::of(id))
                    .ok_or_else(|| self.off_canvas())?;
                *resource = self.canvas.annotation_id(*key).into();
            }
        }
        Ok(())
    }

    fn off_canvas(&self) -> String {
        format!(
            "its target must be on this image's Canvas, {}",
            self.canvas.uri()
        )
    }
}

fn read_envelope(canvas: &Canvas, json: &str, items: &[&str]) -> Result<Envelope, PageError> {
    let start = |item: &str| item.as_ptr().addr() - json.as_ptr().addr();
    let without_items = match (items.first(), items.last()) {
        (Some(first), Some(last)) => {
            [&json[..start(first)], &json[start(last) + last.len()..]].concat()
        }
        _ => json.to_owned(),
    };
    let tree =
        Json::parse(&without_items).map_err(|problem| PageError::Malformed(problem.into()))?;
    if !matches!(tree, Json::Object(_))
        || tree
            .text("type")
            .is_some_and(|kind| kind != "AnnotationPage")
    {
        return Err(PageError::Malformed(
            "it must be an object of type AnnotationPage".into(),
        ));
    }
    Ok(Envelope::of(canvas, tree))
}

impl Envelope {
    /// Gives a page's own properties our id and contexts.
    pub(super) fn of(canvas: &Canvas, mut tree: Json<'_>) -> Self {
        let mut contexts = tree
            .get("@context")
            .cloned()
            .map(Json::into_list)
            .unwrap_or_default();
        contexts.retain(|context| context.as_str() != Some(PRESENTATION_CONTEXT));
        for ours in [
            GRANULARITY_CONTEXT.into(),
            canvas.site().context_id().into(),
            PRESENTATION_CONTEXT.into(),
        ] {
            if !contexts.contains(&ours) {
                contexts.push(ours);
            }
        }
        // A second mark, which no client can send either, shows where the annotations go.
        let slot = Json::Array(vec![Json::Literal("\u{2}".into())]);
        tree.set("@context", Json::Array(contexts));
        tree.set("id", canvas.page_id().into());
        tree.set("type", "AnnotationPage".into());
        tree.set("items", slot);
        canvas.abbreviate(&mut tree, false);
        let text = tree.to_text();
        let (head, tail) = text.split_once('\u{2}').unwrap_or_default();
        Self {
            head: head.into(),
            tail: tail.into(),
        }
    }
}
