//! From the order in which right-to-left writing stands on the page to that in which it is read.

use unicode_bidi::{BidiClass, BidiInfo, Level, ParagraphBidiInfo, bidi_class};
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

use super::listing::{Block, Piece, Run};
use crate::text::Direction;

const OPENING: &str = "([{";
const CLOSING: &str = ")]}";

/// Tesseract mirrors its right-to-left letters, and so Poppler cannot tell when they stand upside down. It then lists
/// them backwards, which shows in the letters that only end a word. Answers whether that was so.
pub fn mend_upside_down(blocks: &mut [Block]) -> bool {
    let runs = blocks.iter_mut().flat_map(|block| &mut block.runs);
    let mut mixed = Vec::from_iter(runs.filter(|run| run.pieces.iter().any(has_right_to_left)));
    let is_cut = |run: &Run| {
        run.pieces
            .iter()
            .filter(|it| has_right_to_left(it))
            .all(is_letter)
    };
    mixed.retain(|run| is_cut(run));
    let words = Vec::from_iter(mixed.iter().flat_map(|run| whole_words(run)));
    let is_backwards = leaning(words.iter(), |it| "ךםןףץةى".contains(it)) < 0;
    if is_backwards {
        mixed.iter_mut().for_each(|run| run.pieces.reverse());
    }
    is_backwards
}

fn is_letter(piece: &Piece) -> bool {
    piece.text.chars().nth(1).is_none()
}

/// Answers the direction of most of the page.
pub fn to_logical_order(blocks: &mut [Block]) -> Direction {
    let page = direction(blocks.iter().flat_map(Block::pieces), 1);
    let runs = blocks.iter_mut().flat_map(|block| &mut block.runs);
    let mut mixed = Vec::from_iter(runs.filter(|run| run.pieces.iter().any(has_right_to_left)));
    mixed
        .iter_mut()
        .for_each(|run| run.pieces = whole_words(run));
    // Some programs draw a letter and then its vowels, and others the reverse.
    let words = mixed.iter().flat_map(|run| &run.pieces);
    let marks_lead = leaning(words, is_combining_mark) > 0;
    for run in &mut mixed {
        let weight = if page == Direction::RightToLeft { 4 } else { 1 };
        run.direction =
            direction_of_ends(run).unwrap_or_else(|| direction(run.pieces.iter(), weight));
        run.pieces = reordered(run, marks_lead);
    }
    // Some name a bracket by its shape, and others by its meaning.
    mixed.retain(|run| run.direction == Direction::RightToLeft);
    let words = || mixed.iter().flat_map(|run| &run.pieces);
    let leading = |brackets: &str| leaning(words(), |it| brackets.contains(it));
    if leading(CLOSING) > leading(OPENING) {
        for piece in mixed.iter_mut().flat_map(|run| &mut run.pieces) {
            piece.text = piece.text.chars().map(mirrored).collect();
        }
    }
    page
}

fn is_right_to_left(letter: char) -> bool {
    !letter.is_ascii() && matches!(bidi_class(letter), BidiClass::R | BidiClass::AL)
}

fn has_right_to_left(piece: &Piece) -> bool {
    piece.text.contains(is_right_to_left)
}

/// If the first and the last letter agree.
fn direction_of_ends(run: &Run) -> Option<Direction> {
    let characters = run.pieces.iter().flat_map(|piece| piece.text.chars());
    let mut letters = characters.filter(|&it| it.is_alphabetic() && !is_combining_mark(it));
    match (
        letters.next().map(is_right_to_left)?,
        letters.next_back().map(is_right_to_left)?,
    ) {
        (true, true) => Some(Direction::RightToLeft),
        (false, false) => Some(Direction::LeftToRight),
        _ => None,
    }
}

/// That of most letters, where each one from the right counts `weight` times.
fn direction<'a>(pieces: impl Iterator<Item = &'a Piece>, weight: i64) -> Direction {
    let letters = pieces.flat_map(|piece| piece.text.chars());
    let vote = |letter: char| match is_right_to_left(letter) {
        true => weight,
        false => -i64::from(letter.is_alphabetic() && !is_combining_mark(letter)),
    };
    match letters.map(vote).sum::<i64>() {
        1.. => Direction::RightToLeft,
        _ => Direction::LeftToRight,
    }
}

/// How many more words start with such a character than end with one.
fn leaning<'a>(words: impl Iterator<Item = &'a Piece>, is_such: impl Fn(char) -> bool) -> i64 {
    let vote = |word: &Piece| {
        i64::from(word.text.starts_with(&is_such)) - i64::from(word.text.ends_with(&is_such))
    };
    words.map(vote).sum()
}

/// Poppler cuts a word after each letter that is drawn leftwards, and beside some vowel marks.
fn whole_words(run: &Run) -> Vec<Piece> {
    let thickness = run.bounds.width.min(run.bounds.height);
    let has_mark = |piece: &Piece| piece.text.contains(is_combining_mark);
    let are_one = |one: &Piece, next: &Piece| {
        let (a, b, both) = (one.bounds, next.bounds, one.bounds.union(next.bounds));
        let gap = u32::max(
            both.width.saturating_sub(a.width.saturating_add(b.width)),
            both.height
                .saturating_sub(a.height.saturating_add(b.height)),
        );
        (gap <= 1 + thickness / 50 && is_letter(one) && is_letter(next))
            || (gap <= thickness / 12 && (has_mark(one) || has_mark(next)))
    };
    let whole = |parts: &[Piece]| Piece {
        bounds: parts
            .iter()
            .fold(parts[0].bounds, |all, part| all.union(part.bounds)),
        text: parts.iter().map(|part| part.text.as_str()).collect(),
    };
    run.pieces.chunk_by(are_one).map(whole).collect()
}

/// A letter with its marks, and the piece that it is from. A space is from none.
struct Cluster<'a> {
    letter: char,
    text: &'a str,
    piece: Option<&'a Piece>,
}

/// Unicode's algorithm, applied to what it would show, gives the text back.
fn reordered(run: &Run, marks_lead: bool) -> Vec<Piece> {
    let mut clusters: Vec<Cluster<'_>> = Vec::new();
    for piece in &run.pieces {
        let mut rest = piece.text.as_str();
        while let Some(letter) = rest.chars().next() {
            let after = &rest[letter.len_utf8()..];
            let after = after.trim_start_matches(|it| !marks_lead && is_combining_mark(it));
            clusters.push(Cluster {
                // A mark that leads goes the way of right-to-left letters, and not of the space before it.
                letter: if is_combining_mark(letter) {
                    'א'
                } else {
                    letter
                },
                text: &rest[..rest.len() - after.len()],
                piece: Some(piece),
            });
            rest = after;
        }
        clusters.push(Cluster {
            letter: ' ',
            text: " ",
            piece: None,
        });
    }
    let shown = String::from_iter(clusters.iter().map(|cluster| cluster.letter));
    let base = match run.direction {
        Direction::LeftToRight => Level::ltr(),
        Direction::RightToLeft => Level::rtl(),
    };
    let levels =
        ParagraphBidiInfo::new(&shown, Some(base)).reordered_levels_per_char(0..shown.len());
    let read = Vec::from_iter(
        BidiInfo::reorder_visual(&levels)
            .into_iter()
            .map(|at| &clusters[at]),
    );
    let word = |word: &[&Cluster<'_>]| {
        // Punctuation may have stood beside another word.
        let main = word.iter().find(|it| it.letter.is_alphanumeric());
        Some(Piece {
            bounds: main.or(word.first())?.piece?.bounds,
            text: word
                .iter()
                .flat_map(|it| it.text.chars())
                .flat_map(plain_letters)
                .collect(),
        })
    };
    read.split(|it| it.piece.is_none())
        .filter_map(word)
        .collect()
}

/// Fonts name their glyphs for a letter's place in a word, where text has only the letter.
fn plain_letters(glyph: char) -> Vec<char> {
    match glyph {
        '\u{fb1d}'..='\u{fdef}' | '\u{fe70}'..='\u{fefc}' => {
            let mut letters = Vec::from_iter(glyph.nfkc());
            letters.retain(|&letter| letter != ' ');
            letters
        }
        _ => vec![glyph],
    }
}

fn mirrored(character: char) -> char {
    let pairs = OPENING.chars().zip(CLOSING.chars());
    let mut both_ways = pairs.flat_map(|(open, close)| [(open, close), (close, open)]);
    both_ways
        .find(|&(from, _)| from == character)
        .map_or(character, |(_, to)| to)
}
