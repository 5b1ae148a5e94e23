//! A client's draft, whole or as changes, laid out as the annotations of a page. None of them is checked yet.

use std::sync::Arc;

use foldhash::HashMap;
use scribe_domain::limits::PAGE_BYTES;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::{
    AnnotationKey, Canvas, Changes, Envelope, Page, PageError,
    annotation::Item,
    json::{Json, after},
};

const GRANULARITY_CONTEXT: &str = "http://iiif.io/api/extension/text-granularity/context.json";
const PRESENTATION_CONTEXT: &str = "http://iiif.io/api/presentation/3/context.json";

pub struct Draft<'a> {
    pub envelope: Arc<Envelope>,
    pub entries: Vec<Entry<'a>>,
}

#[derive(Clone, Copy)]
pub enum Entry<'a> {
    /// One of the stored page's, whose key no other entry has.
    Kept(&'a Item),
    /// JSON whose syntax is sound, and where in the request it stands.
    Given { json: &'a str, index: usize },
    /// The same, and spelled as the stored annotation in that place is.
    Repeated { json: &'a str, index: usize },
}

impl<'a> Draft<'a> {
    pub fn whole(stored: &Page, json: &'a str) -> Result<Self, PageError> {
        let (texts, repeated) = match annotations_like(stored, json) {
            Some(known) => known,
            None => (annotations(json)?, Vec::new()),
        };
        let entry = |(index, &json)| match repeated.get(index) {
            Some(true) => Entry::Repeated { json, index },
            _ => Entry::Given { json, index },
        };
        Ok(Self {
            envelope: read_envelope(&stored.canvas, json, &texts)?.into(),
            entries: texts.iter().enumerate().map(entry).collect(),
        })
    }

    pub fn changed(stored: &'a Page, changes: &'a Changes) -> Result<Self, PageError> {
        if changes
            .annotations
            .iter()
            .map(|it| it.json.len())
            .sum::<usize>()
            > PAGE_BYTES
        {
            return Err(PageError::TooLarge);
        }
        let envelope = match &changes.page_json {
            None => stored.envelope.clone(),
            Some(json) if annotations(json)?.is_empty() => {
                read_envelope(&stored.canvas, json, &[])?.into()
            }
            Some(_) => {
                return Err(PageError::Malformed(
                    "the items of changes.page_json must be empty".into(),
                ));
            }
        };
        Ok(Self {
            envelope,
            entries: in_order(stored, changes)?,
        })
    }
}

fn in_order<'a>(stored: &'a Page, changes: &'a Changes) -> Result<Vec<Entry<'a>>, PageError> {
    // What stands where the annotation with this key stood, if anything; and what follows each one, or the page's start.
    let mut in_place = HashMap::<AnnotationKey, Option<Entry>>::default();
    let mut followers = HashMap::<Option<AnnotationKey>, Vec<(AnnotationKey, Entry)>>::default();
    let mut last = Vec::new();
    for (index, id) in changes.removed_ids.iter().enumerate() {
        let key = AnnotationKey::of(id);
        if stored.get(key).is_none() || in_place.insert(key, None).is_some() {
            return Err(PageError::NotRemovable(index));
        }
    }
    for (index, change) in changes.annotations.iter().enumerate() {
        let refusal = |problem: String| PageError::Annotation { index, problem };
        let json = serde_json::from_str::<&RawValue>(&change.json)
            .map_err(|error| refusal(error.to_string()))?
            .get();
        let tree = Json::parse(json).map_err(|problem| refusal(problem.into()))?;
        let key = tree
            .text("id")
            .map_or_else(AnnotationKey::generate, AnnotationKey::of);
        let is_text = stored.get(key).is_some_and(|it| it.granularity.is_some());
        if is_text && tree.text("textGranularity").is_none() {
            return Err(refusal(
                "it lacks its textGranularity; send each changed annotation whole".into(),
            ));
        }
        let entry = Entry::Given { json, index };
        if in_place
            .insert(key, change.after_id.is_none().then_some(entry))
            .is_some()
        {
            return Err(refusal(
                "another of the changes, or removed_ids, has its id".into(),
            ));
        }
        match change.after_id.as_deref() {
            None => last.extend(stored.get(key).is_none().then_some((key, entry))),
            Some("") => followers.entry(None).or_default().push((key, entry)),
            Some(id) => followers
                .entry(Some(AnnotationKey::of(id)))
                .or_default()
                .push((key, entry)),
        }
    }

    let standing = stored.items.iter().filter_map(|item| {
        let entry = in_place.get(&item.key).copied();
        Some((item.key, entry.unwrap_or(Some(Entry::Kept(item)))?))
    });
    let first = followers.remove(&None).unwrap_or_default();
    let (mut entries, mut waiting) = (
        Vec::with_capacity(stored.items.len() + changes.annotations.len()),
        Vec::new(),
    );
    for next in first.into_iter().chain(standing).chain(last) {
        waiting.push(next);
        while let Some((key, entry)) = waiting.pop() {
            entries.push(entry);
            if !followers.is_empty()
                && let Some(own) = followers.remove(&Some(key))
            {
                waiting.extend(own.into_iter().rev());
            }
        }
    }
    let unplaced = followers
        .into_values()
        .flatten()
        .filter_map(|(_, entry)| match entry {
            Entry::Given { index, .. } => Some(index),
            _ => None,
        });
    match unplaced.min() {
        Some(index) => Err(PageError::Annotation {
            index,
            problem: "its after_id leads to no annotation that stays on the page".into(),
        }),
        None => Ok(entries),
    }
}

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
/// is several times quicker. Also answers which those are. `None` for any other draft, sound or not.
fn annotations_like<'a>(stored: &Page, json: &'a str) -> Option<(Vec<&'a str>, Vec<bool>)> {
    let base = stored.canvas.site().base();
    let mut rest = after(json, &stored.envelope.head, base).filter(|_| json.len() <= PAGE_BYTES)?;
    let (mut texts, mut repeated) = (Vec::with_capacity(stored.items.len()), Vec::new());
    loop {
        let parse = || {
            let text =
                <&RawValue>::deserialize(&mut serde_json::Deserializer::from_str(rest)).ok()?;
            rest.strip_prefix(text.get())
        };
        let known = (stored.items.get(texts.len())).and_then(|item| after(rest, &item.json, base));
        let next = known.or_else(parse)?;
        repeated.push(known.is_some());
        texts.push(&rest[..rest.len() - next.len()]);
        match next.strip_prefix(',') {
            Some(more) => rest = more,
            None => {
                return after(next, &stored.envelope.tail, base)?
                    .is_empty()
                    .then_some((texts, repeated));
            }
        }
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
