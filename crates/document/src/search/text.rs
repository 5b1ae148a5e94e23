//! A page, as it is compared.

use std::collections::HashSet;

use super::{
    Hints,
    breaks::{Break, Opening, REACH},
    spelling::Spelling,
    words::{LineWords, Place, Places, Word},
};

#[derive(Default)]
pub struct Text {
    /// In the order of the places where they start.
    words: Vec<Word>,
    /// Words that end on the next page, each after what this page has of it.
    carried: Vec<(Spelling, Word)>,
    /// Halves that have not met their other on this page.
    breaks: Vec<Break>,
    /// Of the first lines.
    openings: Vec<Opening>,
    pub(super) has_mark_values: bool,
}

impl Text {
    pub fn of<'a>(lines: impl IntoIterator<Item = (&'a str, &'a Hints)>) -> Self {
        let numbered = lines.into_iter().enumerate();
        let (asides, body): (Vec<_>, Vec<_>) = numbered.partition(|(_, (_, hints))| hints.is_aside);
        let (mut text, mut places) = (Self::default(), Places::new());
        text.has_mark_values = body
            .iter()
            .chain(&asides)
            .any(|(_, (_, hints))| hints.has_mark_values);
        (text.openings, text.breaks) = text.read(&body, &mut places);
        text.read(&asides, &mut places);
        text.words.sort_by_key(|word| word.from);
        text
    }

    /// Adds lines that follow each other. Answers how they open, and the breaks that they leave.
    fn read(
        &mut self,
        lines: &[(usize, (&str, &Hints))],
        places: &mut Places,
    ) -> (Vec<Opening>, Vec<Break>) {
        let mut lines = lines
            .iter()
            .map(|&(number, (text, hints))| {
                (
                    text,
                    hints,
                    LineWords::read(number, text, &hints.aliases, places),
                )
            })
            .filter(|(.., line)| !line.words.is_empty())
            .peekable();
        let (mut openings, mut breaks) = (Vec::new(), Vec::new());
        while let Some((text, hints, mut line)) = lines.next() {
            let opening = Opening::of(text, &line);
            for slot in &mut breaks {
                line.words.extend(
                    Break::meet(slot, &opening)
                        .into_iter()
                        .map(|(_, word)| word),
                );
            }
            let next = lines
                .peek()
                .map_or("", |(text, _, next)| &text[..next.letters.start]);
            breaks.push(Break::of(text, hints, &line, next));
            breaks.retain(Option::is_some);
            openings.extend((openings.len() < REACH).then_some(opening));
            self.words.append(&mut line.words);
        }
        (
            openings,
            breaks
                .into_iter()
                .flatten()
                .map(Break::carried_over)
                .collect(),
        )
    }

    /// Whether it has running text. A broken word goes on on the next page that has.
    pub fn has_body(&self) -> bool {
        !self.openings.is_empty()
    }

    /// Completes the words that are broken at its end. They are found on this page, where they start.
    pub fn continue_on(&mut self, next: &Self) {
        for open in std::mem::take(&mut self.breaks) {
            let mut slot = Some(open);
            for opening in &next.openings {
                let carry = |(half, whole): (Word, Word)| {
                    (
                        half.spelling,
                        Word {
                            to: Places::NOWHERE,
                            spans: half.spans,
                            ..whole
                        },
                    )
                };
                self.carried
                    .extend(Break::meet(&mut slot, opening).into_iter().map(carry));
            }
        }
    }

    /// The words to offer to someone who is typing, with repeats. Halves are not among them.
    pub fn suggestions(&self) -> impl Iterator<Item = &str> {
        let suggested = || {
            self.all()
                .map(|(word, _)| word)
                .filter(|word| word.is_suggested)
        };
        let broken = || suggested().filter(|word| word.parts > 1);
        let starts: HashSet<_> = broken().map(|word| word.from).collect();
        let ends: HashSet<_> = broken().map(|word| word.to).collect();
        suggested()
            .filter(move |it| it.parts > 1 || !starts.contains(&it.from) && !ends.contains(&it.to))
            .map(|word| &*word.spelling.plain)
    }

    /// Each word and, if it ends on the next page, what this page has of it.
    pub(super) fn all(&self) -> impl Iterator<Item = (&Word, Option<&Spelling>)> {
        let carried = self.carried.iter().map(|(half, word)| (word, Some(half)));
        self.words.iter().map(|word| (word, None)).chain(carried)
    }

    /// The same, of those that start at a place.
    pub(super) fn at(&self, place: Place) -> impl Iterator<Item = (&Word, Option<&Spelling>)> {
        let own = self.words[self.words.partition_point(|word| word.from < place)..].iter();
        let carried = self
            .carried
            .iter()
            .filter(move |(_, word)| word.from == place);
        own.take_while(move |word| word.from == place)
            .map(|word| (word, None))
            .chain(carried.map(|(half, word)| (word, Some(half))))
    }

    pub(super) fn halves(&self) -> impl Iterator<Item = &Word> {
        self.breaks.iter().flat_map(Break::readings)
    }
}
