//! The table of contents. Version 2 lists ranges flat and links them by id, in either direction; version 3 nests them.

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{LanguageMap, json};

const MAX_DEPTH: usize = 32;
const MAX_RANGES: usize = 20_000;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type")]
pub struct Range {
    pub id: String,
    #[serde(default, skip_serializing_if = "LanguageMap::is_empty")]
    pub label: LanguageMap,
    pub items: Vec<RangeItem>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type")]
pub enum RangeItem {
    /// The id may end in a fragment that picks a part of the Canvas.
    Canvas { id: String },
    #[serde(untagged)]
    Range(Range),
}

/// A range without a usable id gets a fragment of `base`.
pub(super) fn read(structures: &Value, base: &str, warnings: &mut Vec<String>) -> Vec<Range> {
    let listed = json::list(structures);
    let mut tree = Tree {
        listed,
        base,
        taken: vec![false; listed.len()],
        ..Tree::default()
    };
    for (index, range) in listed.iter().enumerate() {
        if let Some(id) = json::id(range) {
            tree.by_id.entry(id).or_insert(index);
        }
    }
    let mut inner: HashSet<usize> = listed
        .iter()
        .flat_map(members)
        .filter_map(|member| tree.find(member))
        .collect();
    for (index, range) in listed.iter().enumerate() {
        if let Some(parent) = tree.find(json::first(&range["within"])) {
            tree.within.entry(parent).or_default().push(index);
            inner.insert(index);
        }
    }
    // The second round finds ranges that hold each other, and so have no top.
    let order = (0..listed.len())
        .filter(|index| !inner.contains(index))
        .chain(0..listed.len());
    let ranges = order.filter_map(|index| tree.take(index, 1)).collect();
    if tree.cut {
        warnings.push(format!(
            "the table of contents was cut at {MAX_DEPTH} levels or {MAX_RANGES} ranges"
        ));
    }
    ranges
}

fn members(range: &Value) -> impl Iterator<Item = &Value> {
    let ordered = json::list(json::either(range, "items", "members"));
    let unordered = ["canvases", "ranges"]
        .into_iter()
        .filter(|_| ordered.is_empty());
    ordered
        .iter()
        .chain(unordered.flat_map(|name| json::list(&range[name])))
}

#[derive(Default)]
struct Tree<'a> {
    listed: &'a [Value],
    base: &'a str,
    by_id: HashMap<&'a str, usize>,
    /// The ranges that name each one as their parent.
    within: HashMap<usize, Vec<usize>>,
    /// Each range is placed once, so that neither a cycle nor a shared child can multiply the tree.
    taken: Vec<bool>,
    count: usize,
    cut: bool,
}

impl Tree<'_> {
    fn find(&self, reference: &Value) -> Option<usize> {
        self.by_id.get(json::id(reference)?).copied()
    }

    fn take(&mut self, index: usize, depth: usize) -> Option<Range> {
        if std::mem::replace(&mut self.taken[index], true) {
            return None;
        }
        let mut range = self.range(&self.listed[index], depth)?;
        for child in self.within.remove(&index).unwrap_or_default() {
            range
                .items
                .extend(self.take(child, depth + 1).map(RangeItem::Range));
        }
        Some(range)
    }

    fn range(&mut self, range: &Value, depth: usize) -> Option<Range> {
        if depth > MAX_DEPTH || self.count == MAX_RANGES {
            self.cut = true;
            return None;
        }
        self.count += 1;
        let base = self.base.split('#').next().unwrap_or_default();
        let id = json::web_url(range).unwrap_or_else(|| format!("{base}#range-{}", self.count));
        let items = members(range)
            .filter_map(|member| self.item(member, depth + 1))
            .collect();
        Some(Range {
            id,
            label: LanguageMap::read(&range["label"]),
            items,
        })
    }

    fn item(&mut self, member: &Value, depth: usize) -> Option<RangeItem> {
        let kind = json::kind(member);
        if kind.as_deref() != Some("canvas") && members(member).next().is_some() {
            return self.range(member, depth).map(RangeItem::Range);
        }
        match self
            .find(member)
            .filter(|_| kind.as_deref() != Some("canvas"))
        {
            Some(index) => self.take(index, depth).map(RangeItem::Range),
            None => {
                let canvas = if member["source"].is_null() {
                    member
                } else {
                    &member["source"]
                };
                Some(RangeItem::Canvas {
                    id: json::id(canvas)?.to_owned(),
                })
            }
        }
    }
}

/// Whether anything is left in the range.
pub(super) fn retain_canvases(range: &mut Range, keep: &impl Fn(&str) -> bool) -> bool {
    range.items.retain_mut(|item| match item {
        RangeItem::Canvas { id } => {
            keep(id)
                || id
                    .rsplit_once("#xywh=")
                    .is_some_and(|(canvas, _)| keep(canvas))
        }
        RangeItem::Range(inner) => retain_canvases(inner, keep),
    });
    !range.items.is_empty()
}
