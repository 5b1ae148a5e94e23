//! Joins lines, or words, into one line that inherits whatever else they carried.

use std::{collections::HashSet, iter::once};

use super::{
    AnnotationKey, Granularity, Page, PageError, Writer, align,
    annotation::{self, Edit, Item},
    json::Json,
    marked,
    notes::NOTES,
    outline,
    reconcile::{respelled, texts},
    rewrite::Rewrite,
    tables::CELL_POINT,
    target,
};
use crate::{geometry::Rect, layout::Shape, text};

/// An object with more properties than this takes in no others, which keeps a join linear.
const MOST_PROPERTIES: usize = 256;

impl Page {
    /// One line, with the id and the place of the first in reading order.
    pub fn join_lines(&self, keys: &[AnnotationKey]) -> Result<Self, PageError> {
        let lines = self.selection(keys, Granularity::Line)?;
        let first = lines[0];
        let drawings: Vec<_> = lines
            .iter()
            .map(|line| line.drawing(&self.canvas))
            .collect();
        let mut shape = Shape::from(
            lines
                .iter()
                .map(|line| line.bounds)
                .fold(first.bounds, Rect::union),
        );
        if drawings.iter().any(|(shape, _)| !shape.outline.is_empty()) {
            let points = drawings.iter().flat_map(|(shape, _)| shape.polygon());
            shape.outline = outline::hull(points.collect());
        }
        let mut baselines: Vec<_> = drawings.into_iter().map(|(_, baseline)| baseline).collect();
        // The pieces of a right-to-left line are read in the opposite order to the one that they are drawn in.
        if baselines[0]
            .first()
            .zip(baselines[0].last())
            .is_some_and(|(start, end)| start.x < end.x)
            && first.direction() == text::Direction::RightToLeft
        {
            baselines.reverse();
        }
        let text = text::indentation(first.text()).to_owned()
            + &text::join(lines.iter().map(|line| line.text()));
        let edit = first
            .edit()
            .text(&text)
            .marks(&marked::of_joined(&lines, &text)?)
            .shape(&self.canvas, &shape, &baselines.concat())
            .confidence(None);
        let mut items = vec![inherit(edit, &lines[1..])];

        let has_words = |line: &Item| texts(self.words(line.key)).next().is_some();
        let any_words = lines.iter().any(|line| has_words(line));
        let mut rewrite = Rewrite::of(self);
        for line in &lines {
            let mut words = self.words(line.key).to_vec();
            if any_words && !has_words(line) {
                words = align::follow_text(&self.canvas, line, &words)?;
            }
            rewrite.replace_line(line.key, [])?;
            items.extend(
                words
                    .iter()
                    .map(|word| word.edit().parent(Some(first.key)).finish()),
            );
            if items.len() > self.room() {
                return Err(PageError::TooManyAnnotations { limit: self.room() });
            }
        }
        rewrite.replace(first.key, items)?;
        rewrite.finish()
    }

    /// The words leave their lines and become one line without word boxes.
    pub fn join_words_into_line(&self, keys: &[AnnotationKey]) -> Result<Self, PageError> {
        let mut words = self.selection(keys, Granularity::Word)?;
        words.sort_by_key(|word| self.position(word.parent.unwrap_or(word.key)));
        let chosen: HashSet<_> = keys.iter().collect();
        let mut sources: Vec<_> = words
            .iter()
            .filter_map(|word| self.line(word.parent?))
            .collect();
        sources.dedup_by_key(|line| line.key);

        let mut rewrite = Rewrite::of(self);
        words
            .iter()
            .try_for_each(|word| rewrite.replace(word.key, Vec::new()))?;
        let (mut emptied, mut first_remainder) = (Vec::new(), Vec::new());
        for (n, &line) in sources.iter().enumerate() {
            let all = self.words(line.key);
            let left: Vec<_> = all
                .iter()
                .filter(|word| !chosen.contains(&word.key))
                .cloned()
                .collect();
            let mut remainder = Vec::new();
            if left.is_empty() {
                emptied.push(line);
            } else {
                let edit = self.narrowed(line, left.iter().map(|word| word.bounds));
                let text = respelled(&left, line.text(), all);
                let marks = self.marks_of_words(&left, &text)?;
                remainder = once(edit.text(&text).marks(&marks).finish())
                    .chain(left)
                    .collect();
            }
            if n == 0 {
                first_remainder = remainder
            } else {
                rewrite.replace_line(line.key, remainder)?
            }
        }

        let pieces = words.chunk_by(|a, b| a.parent == b.parent).map(|run| {
            let (run, line): (Vec<Item>, _) =
                (run.iter().copied().cloned().collect(), run[0].parent);
            let line = line.and_then(|key| self.line(key));
            line.map_or_else(
                || text::join(texts(&run)),
                |line| respelled(&run, line.text(), self.words(line.key)),
            )
        });
        let text = text::join(pieces.collect::<Vec<_>>().iter().map(String::as_str));
        let bounds = words
            .iter()
            .map(|word| word.bounds)
            .fold(words[0].bounds, Rect::union);
        let edit = match emptied[..] {
            [line] if sources.len() == 1 && words.len() == self.words(line.key).len() => {
                line.edit()
            }
            [line, ..] => line
                .edit()
                .shape(&self.canvas, &bounds.into(), &[])
                .confidence(None),
            [] => Edit::new(&self.canvas, Granularity::Line, &bounds.into(), &[])
                .parent(sources.first().and_then(|line| line.parent))
                .written_by(Some(Writer::Person)),
        };
        let marks = self.marks_of_words(&Vec::from_iter(words.iter().copied().cloned()), &text)?;
        let line = inherit(
            edit.text(&text).marks(&marks),
            &[emptied.get(1..).unwrap_or_default(), &words].concat(),
        );

        match sources.first() {
            Some(source) => {
                let leads = chosen.contains(&self.words(source.key)[0].key);
                first_remainder.insert(if leads { 0 } else { first_remainder.len() }, line);
                rewrite.replace_line(source.key, first_remainder)?;
            }
            None => rewrite.replace(words[0].key, vec![line])?,
        }
        rewrite.finish()
    }

    /// At least two annotations, in page order.
    fn selection(
        &self,
        keys: &[AnnotationKey],
        granularity: Granularity,
    ) -> Result<Vec<&Item>, PageError> {
        let mut items = keys
            .iter()
            .map(|&key| self.selected(key, granularity))
            .collect::<Result<Vec<_>, _>>()?;
        items.sort_by_key(|item| self.position(item.key));
        items.dedup_by_key(|item| item.key);
        if items.len() < 2 {
            Err(PageError::Impossible(
                "select at least two annotations to join",
            ))
        } else {
            Ok(items)
        }
    }
}

/// Moves what Scribe does not understand from `others` to the heir. Values that clash with its own go under `joined`.
fn inherit<'a>(mut heir: Edit<'a>, others: &[&'a Item]) -> Item {
    let mut joined = heir
        .tree
        .remove("joined")
        .map(Json::into_list)
        .unwrap_or_default();
    let (mut extra_bodies, mut extra_selectors, mut notes) = (Vec::new(), Vec::new(), Vec::new());
    for other in others {
        let mut tree = other.edit().marks(&[]).tree;
        notes.extend(tree.remove(NOTES).into_iter().flat_map(Json::into_list));
        joined.extend(tree.remove("joined").into_iter().flat_map(Json::into_list));
        let mut clashes = Vec::new();

        let mut bodies = tree.remove("body").map(Json::into_list).unwrap_or_default();
        let text_body = bodies
            .iter()
            .position(annotation::is_transcription)
            .map(|at| bodies.remove(at));
        extra_bodies.extend(bodies);
        let mut own_bodies = heir
            .tree
            .get_mut("body")
            .into_iter()
            .flat_map(Json::list_mut);
        clashes.push((
            "body",
            absorb(
                own_bodies.find(|body| annotation::is_transcription(body)),
                text_body,
                &["value", "textDirection"],
            ),
        ));

        let mut own_target = heir
            .tree
            .get_mut("target")
            .and_then(|targets| targets.list_mut().first_mut());
        let mut other_target = tree
            .remove("target")
            .and_then(|targets| targets.into_list().into_iter().next());
        for selector in other_target.iter_mut().flat_map(target::take_selectors) {
            let Some(is_kind) = [target::is_box, target::is_drawing]
                .into_iter()
                .find(|is_kind| is_kind(&selector))
            else {
                extra_selectors.push(selector);
                continue;
            };
            let own = own_target.as_mut().and_then(|own| own.get_mut("selector"));
            let own = own.and_then(|own| own.list_mut().iter_mut().find(|own| is_kind(own)));
            clashes.push(("selector", absorb(own, Some(selector), &["type", "value"])));
        }
        clashes.push((
            "target",
            absorb(
                own_target,
                other_target,
                &["id", "type", "source", "selector"],
            ),
        ));

        let understood = [
            "id",
            "textGranularity",
            "bodyValue",
            "parent",
            "confidence",
            "writtenBy",
            CELL_POINT,
        ];
        let mut leftover = absorb(Some(&mut heir.tree), Some(tree), &understood);
        for (name, clash) in clashes
            .into_iter()
            .filter_map(|(name, clash)| Some((name, clash?)))
        {
            if let Json::Object(members) = leftover.get_or_insert(Json::Object(Vec::new())) {
                members.push((name.into(), clash));
            }
        }
        joined.extend(leftover);
    }
    if let Some(own_target) = heir
        .tree
        .get_mut("target")
        .and_then(|targets| targets.list_mut().first_mut())
    {
        own_target.append("selector", extra_selectors);
    }
    heir.tree.append("body", extra_bodies);
    heir.tree.append(NOTES, notes);
    heir.tree.append("joined", joined);
    heir.finish()
}

/// Adds the members of `other` that `own` lacks, and returns those that it has with another value.
fn absorb<'a>(
    mut own: Option<&mut Json<'a>>,
    other: Option<Json<'a>>,
    understood: &[&str],
) -> Option<Json<'a>> {
    let Some(Json::Object(members)) = other else {
        return None;
    };
    let mut clashes = Vec::new();
    for (name, value) in members
        .into_iter()
        .filter(|(name, _)| !understood.contains(&name.as_ref()))
    {
        match &mut own {
            Some(Json::Object(own)) if own.len() < MOST_PROPERTIES => {
                match own.iter().find(|(key, _)| *key == name) {
                    None => own.push((name, value)),
                    Some((_, same)) if *same == value => {}
                    Some(_) => clashes.push((name, value)),
                }
            }
            _ => clashes.push((name, value)),
        }
    }
    (!clashes.is_empty()).then_some(Json::Object(clashes))
}
