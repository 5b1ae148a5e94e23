//! Reads a client's draft: checks what differs from the stored page, and settles every id.

use foldhash::{HashMap, HashSet, HashSetExt};

use super::{
    AnnotationKey, Canvas, Granularity, Page, PageError,
    annotation::{self, Edit, Header, Item},
    draft::{Draft, Entry},
    json::{Json, after},
    target,
};
use crate::geometry::Rect;

/// The draft as a page. Its words may not have lines yet, nor agree with them.
pub fn read(stored: &Page, Draft { envelope, entries }: Draft<'_>) -> Result<Page, PageError> {
    if entries.len() > stored.room() {
        return Err(PageError::TooManyAnnotations {
            limit: stored.room(),
        });
    }
    let mut intake = Intake {
        canvas: &stored.canvas,
        keys: HashSet::with_capacity(entries.len()),
        copies: HashMap::default(),
    };
    let (mut items, mut comments) = (Vec::with_capacity(entries.len()), Vec::new());
    let mut expected = 0;
    for entry in entries {
        let (text, index) = match entry {
            Entry::Repeated { index, .. } if intake.keys.insert(stored.items[index].key) => {
                items.push(Some(stored.items[index].clone()));
                expected = index + 1;
                continue;
            }
            Entry::Given { json, index } | Entry::Repeated { json, index } => (json, index),
            Entry::Kept(item) => {
                items.push(Some(item.clone()));
                continue;
            }
        };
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
            comments.push((items.len(), index, edit));
            items.push(None);
        }
    }
    // A comment may point at an annotation that comes after it, or at one that was kept.
    if !comments.is_empty() {
        (intake.keys).extend(items.iter().flatten().map(|item| item.key));
    }
    for (at, index, mut edit) in comments {
        intake
            .aim(&mut edit)
            .map_err(|problem| PageError::Annotation { index, problem })?;
        items[at] = Some(seal(stored, edit));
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
