//! The bookmarks: an imported table of contents, or else each page by its label.

use std::collections::HashMap;

use pdf_writer::{Ref, TextStr};

use super::file::File;
use crate::manifest::{Range, RangeItem};

const MAX_CHARS: usize = 1000;

/// What is remembered of a page that has been written.
pub struct Leaf {
    pub page: Ref,
    pub label: String,
    canvas: String,
}

impl Leaf {
    pub fn new(page: Ref, label: &str, canvas: &str) -> Self {
        Self {
            page,
            label: one_line(label),
            canvas: canvas.into(),
        }
    }
}

/// Without what XML forbids, and short enough for PDF/A.
pub fn one_line(text: &str) -> String {
    let is_gap =
        |it: char| it.is_control() || it.is_whitespace() || matches!(it, '\u{fffe}' | '\u{ffff}');
    let words: Vec<_> = text.split(is_gap).filter(|word| !word.is_empty()).collect();
    words.join(" ").chars().take(MAX_CHARS).collect()
}

struct Bookmark {
    title: String,
    page: Ref,
    children: Vec<Self>,
}

impl Bookmark {
    /// `None` for a range that has no page in the file, so that it tells nothing of pages that are withheld.
    fn of(range: &Range, leaves: &HashMap<&str, &Leaf>) -> Option<Self> {
        let (mut page, mut children) = (None, Vec::new());
        for item in &range.items {
            match item {
                RangeItem::Canvas { id } => {
                    let whole = id.rsplit_once('#').map_or(&**id, |(whole, _)| whole);
                    let leaf = leaves.get(&**id).or_else(|| leaves.get(whole));
                    page = page.or(leaf.map(|leaf| leaf.page));
                }
                RangeItem::Range(inner) => {
                    children.extend(Self::of(inner, leaves));
                    page = page.or(children.first().map(|child| child.page));
                }
            }
        }
        let title = one_line(&range.label.text().unwrap_or_else(|| "…".into()));
        Some(Self {
            title,
            page: page?,
            children,
        })
    }
}

pub fn write(file: &mut File, leaves: &[Leaf], contents: &[Range]) -> Option<Ref> {
    let by_canvas = leaves.iter().map(|leaf| (&*leaf.canvas, leaf)).collect();
    let mut bookmarks: Vec<_> = contents
        .iter()
        .filter_map(|it| Bookmark::of(it, &by_canvas))
        .collect();
    if bookmarks.is_empty() {
        let own = |leaf: &Leaf| Bookmark {
            title: leaf.label.clone(),
            page: leaf.page,
            children: Vec::new(),
        };
        bookmarks.extend(leaves.iter().map(own));
    }
    let root = (!bookmarks.is_empty()).then(|| file.reserve())?;
    let (first, last) = write_level(file, &bookmarks, root)?;
    file.set(root, |chunk, id| {
        _ = chunk
            .outline(id)
            .first(first)
            .last(last)
            .count(bookmarks.len() as i32)
    });
    Some(root)
}

/// Answers the first and the last.
fn write_level(file: &mut File, bookmarks: &[Bookmark], parent: Ref) -> Option<(Ref, Ref)> {
    let ids: Vec<_> = bookmarks.iter().map(|_| file.reserve()).collect();
    for (at, bookmark) in bookmarks.iter().enumerate() {
        let children = write_level(file, &bookmark.children, ids[at]);
        file.set(ids[at], |chunk, id| {
            let mut item = chunk.outline_item(id);
            item.title(TextStr(&bookmark.title)).parent(parent);
            item.dest().page(bookmark.page).fit();
            if let Some(&previous) = ids[..at].last() {
                item.prev(previous);
            }
            if let Some(&next) = ids.get(at + 1) {
                item.next(next);
            }
            if let Some((first, last)) = children {
                // Below zero, it starts closed.
                item.first(first)
                    .last(last)
                    .count(-(bookmark.children.len() as i32));
            }
        });
    }
    Some((*ids.first()?, *ids.last()?))
}
