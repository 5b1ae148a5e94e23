//! Private notes on lines. They stay in the workspace: a [`Layout`](crate::layout::Layout) cannot hold them, and
//! what strangers get is taken from [`Page::for_the_public`].

use std::collections::{HashMap, HashSet};

use serde::Deserialize;

use super::{
    Granularity, Page,
    annotation::{Annotation, Edit, Item},
    json::Json,
};

pub const NOTES: &str = "privateNotes";
const MAX_NOTES: usize = 50;
const MAX_TEXT_CHARACTERS: usize = 4000;
const MAX_ID_CHARACTERS: usize = 64;
const MAX_DETAIL_CHARACTERS: usize = 200;

#[derive(Deserialize)]
struct Note {
    id: String,
    text: String,
    #[serde(default)]
    author: String,
    #[serde(default)]
    created: String,
}

impl Note {
    fn is_sound(&self) -> bool {
        let length = |text: &str| text.chars().count();
        length(&self.id) <= MAX_ID_CHARACTERS
            && (1..=MAX_TEXT_CHARACTERS).contains(&length(&self.text))
            && length(&self.author).max(length(&self.created)) <= MAX_DETAIL_CHARACTERS
    }
}

impl Annotation {
    pub(super) fn notes(&self) -> Vec<Json<'_>> {
        let notes = self.json.contains(NOTES).then(|| self.tree().remove(NOTES));
        notes.flatten().map(Json::into_list).unwrap_or_default()
    }
}

impl Edit<'_> {
    /// A line that has taken in the notes of others may keep as many as it has `stored`.
    pub fn check_notes(&self, stored: Option<&Item>) -> Result<(), String> {
        let Some(notes) = self.tree.get(NOTES) else {
            return Ok(());
        };
        let notes: Vec<Note> = notes.decode(NOTES)?;
        let room = MAX_NOTES.max(stored.map_or(0, |line| line.notes().len()));
        if notes.len() <= room && notes.iter().all(Note::is_sound) {
            return Ok(());
        }
        Err(format!(
            "a line has at most {MAX_NOTES} notes, each with a text of 1 to {MAX_TEXT_CHARACTERS} characters, an id of \
             up to {MAX_ID_CHARACTERS}, and an author and a time of up to {MAX_DETAIL_CHARACTERS}"
        ))
    }

    /// At any depth, since a client that does not know of notes may have put some under `joined`.
    pub fn without_notes(mut self) -> Self {
        fn strip(tree: &mut Json<'_>) {
            tree.remove(NOTES);
            match tree {
                Json::Object(members) => members.iter_mut().for_each(|(_, value)| strip(value)),
                Json::Array(values) => values.iter_mut().for_each(strip),
                _ => {}
            }
        }
        strip(&mut self.tree);
        self
    }
}

impl Page {
    pub fn without_notes(&self) -> Self {
        let stripped = |item: &Item| match item.json.contains(NOTES) {
            true => item.edit().without_notes().finish(),
            false => item.clone(),
        };
        self.with_items(self.items.iter().map(stripped))
    }

    /// Also without the comments that came as Transkribus's tags, which were written for colleagues too.
    pub fn for_the_public(&self) -> Self {
        let stripped = |item: &Item| {
            let mut marks = item.marks();
            match marks
                .extract_if(.., |it| it.kind.as_ref() == "comment")
                .count()
            {
                0 => item.clone(),
                _ => item.edit().marks(&marks).finish(),
            }
        };
        self.with_items(self.items.iter().map(stripped))
            .without_notes()
    }

    /// Gives the notes of each line of `old` to the line that has its id, or else lies most like it, or nearest. A note that
    /// this page has already is not doubled.
    pub fn with_notes_of(self, old: &Self) -> Self {
        let id = |note: &Json<'_>| note.text("id").map(str::to_owned);
        let own = self.all(Granularity::Line).flat_map(|line| line.notes());
        let own: HashSet<_> = own.map(|note| id(&note)).collect();
        let mut carried = HashMap::<_, Vec<_>>::new();
        for line in old.all(Granularity::Line) {
            let (mut notes, from) = (line.notes(), line.bounds);
            notes.retain(|note| !own.contains(&id(note)));
            let distance = |other: &Item| {
                let to = other.bounds;
                let across =
                    to.x.max(from.x)
                        .saturating_sub(to.right().min(from.right()));
                let down =
                    to.y.midpoint(to.bottom())
                        .abs_diff(from.y.midpoint(from.bottom()));
                (-to.iou(from), f64::from(across) + f64::from(down))
            };
            let nearest = || {
                let lines = self.all(Granularity::Line).map(|it| (distance(it), it));
                let nearer = |a: &((f64, f64), _), b: &((f64, f64), _)| {
                    a.0.partial_cmp(&b.0).unwrap_or(std::cmp::Ordering::Equal)
                };
                lines.min_by(nearer).map(|(_, line)| line)
            };
            if !notes.is_empty()
                && let Some(heir) = self.line(line.key).or_else(nearest)
            {
                carried.entry(heir.key).or_default().extend(notes);
            }
        }
        let with_notes = |item: &Item| match carried.get(&item.key) {
            Some(notes) => {
                let mut edit = item.edit();
                edit.tree.append(NOTES, notes.clone());
                edit.finish()
            }
            None => item.clone(),
        };
        self.with_items(self.items.iter().map(with_notes))
    }
}
