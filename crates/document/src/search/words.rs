//! Every way to read the words of one line.

use std::ops::Range;

use super::{
    Alias, Span,
    pieces::{self, Piece, Tie},
    spelling::Spelling,
};

/// How many parts hyphens, apostrophes and line breaks may make of one word.
pub const MAX_PARTS: u8 = 4;

/// A point between two words.
pub type Place = u32;

/// One reading of what stands between two places. `well-known` has three: `well`, `known` and `wellknown`.
#[derive(Clone)]
pub struct Word {
    pub from: Place,
    pub to: Place,
    pub spelling: Spelling,
    /// More than one if it is broken over lines.
    pub spans: Vec<Span>,
    pub parts: u8,
    /// Whether it is sure enough to be offered to someone who is typing.
    pub is_suggested: bool,
}

impl Word {
    pub fn followed_by(&self, next: &Self) -> Self {
        let mut spans = self.spans.clone();
        extend(&mut spans, &next.spans);
        Self {
            from: self.from,
            to: next.to,
            spelling: self.spelling.followed_by(&next.spelling),
            spans,
            parts: self.parts.saturating_add(next.parts),
            is_suggested: false,
        }
    }
}

/// Keeps to one span for each line.
pub fn extend(spans: &mut Vec<Span>, more: &[Span]) {
    for span in more {
        match spans.last_mut() {
            Some(last) if last.line == span.line => {
                last.range.end = last.range.end.max(span.range.end)
            }
            _ => spans.push(span.clone()),
        }
    }
}

/// Gives out the places of a page: upwards along its text, and downwards for those inside an alias of several words.
pub struct Places {
    next: Place,
    last_spare: Place,
}

impl Places {
    /// No word starts here.
    pub const NOWHERE: Place = Place::MAX;

    pub fn new() -> Self {
        Self {
            next: 0,
            last_spare: Self::NOWHERE,
        }
    }
}

pub struct LineWords {
    pub words: Vec<Word>,
    /// Before its first piece and after its last.
    pub places: Range<Place>,
    /// From its first letter to its last, in bytes.
    pub letters: Range<usize>,
}

impl LineWords {
    pub fn read(line: usize, text: &str, aliases: &[Alias], places: &mut Places) -> Self {
        let (pieces, first) = (pieces::cut(text), places.next);
        places.next += pieces.len() as Place;
        let (mut words, mut tied) = (Vec::with_capacity(pieces.len()), Vec::<Word>::new());
        let mut next = first;
        for close in pieces.chunk_by(|_, next| next.tie == Tie::Close) {
            let start = words.len();
            for piece in close {
                words.push(Word {
                    from: next,
                    to: next + 1,
                    spelling: piece.spelling.clone(),
                    spans: vec![Span {
                        line,
                        range: piece.range.clone(),
                    }],
                    parts: 1,
                    is_suggested: close.len() == 1,
                });
                next += 1;
            }
            if close.len() > 1 {
                let rest = words[start + 1..].iter();
                let whole = rest.fold(words[start].clone(), |it, next| it.followed_by(next));
                let is_suggested = !whole.spelling.plain.ends_with(char::is_numeric);
                words.push(Word {
                    parts: 1,
                    is_suggested,
                    ..whole
                });
            }
            let whole = words[words.len() - 1].clone();
            tied.retain(|word| close[0].tie == Tie::Sign && word.parts < MAX_PARTS);
            tied.iter_mut()
                .for_each(|word| *word = word.followed_by(&whole));
            words.extend_from_slice(&tied);
            tied.push(whole);
        }
        for alias in aliases
            .iter()
            .filter(|it| text.get(it.range.clone()).is_some())
        {
            let (covered, range, reading) = widened(alias, text, &pieces);
            let mut from = first + covered.start as Place;
            let mut rest = pieces::cut(&reading).into_iter().peekable();
            while let Some(Piece { mut spelling, .. }) = rest.next() {
                while let Some(next) = rest.next_if(|it| it.tie == Tie::Close) {
                    spelling = spelling.followed_by(&next.spelling);
                }
                places.last_spare -= 1;
                let to = rest
                    .peek()
                    .map_or(first + covered.end as Place, |_| places.last_spare);
                let spans = vec![Span {
                    line,
                    range: range.clone(),
                }];
                words.push(Word {
                    from,
                    to,
                    spelling,
                    spans,
                    parts: 1,
                    is_suggested: true,
                });
                from = to;
            }
        }
        let ends = pieces.first().zip(pieces.last());
        Self {
            words,
            places: first..next,
            letters: ends.map_or(0..0, |(first, last)| first.range.start..last.range.end),
        }
    }
}

/// The pieces that an alias touches, their bytes, and how they read with it.
fn widened(alias: &Alias, text: &str, pieces: &[Piece]) -> (Range<usize>, Range<usize>, String) {
    let Range { start, end } = alias.range;
    let covered = pieces.partition_point(|it| it.range.end <= start)
        ..pieces.partition_point(|it| it.range.start < end);
    let touched = &pieces[covered.clone()];
    let from = touched
        .first()
        .map_or(start, |it| it.range.start.min(start));
    let to = touched.last().map_or(end, |it| it.range.end.max(end));
    let reading = [&text[from..start], &alias.text, &text[end..to]].concat();
    (covered, from..to, reading)
}
