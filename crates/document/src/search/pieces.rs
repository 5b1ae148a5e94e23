//! Cutting a line at everything that is no letter, and telling which of the pieces may be one word.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

use super::{
    mufi,
    spelling::{Spelling, is_unseen},
};
use crate::text::is_unspaced;

/// A run of letters and digits, or one character of a script without spaces.
pub struct Piece {
    pub range: Range<usize>,
    pub spelling: Spelling,
    /// To the piece before it.
    pub tie: Tie,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tie {
    None,
    /// By a hyphen or an apostrophe, which may as well part two words.
    Sign,
    /// By an editor's brackets, or as a raised number.
    Close,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Letter,
    Raised,
    Unspaced,
}

pub fn is_hyphen(sign: char) -> bool {
    "-\u{ad}\u{2010}\u{2011}\u{2043}\u{2212}¬⸗⸚⹀=\u{58a}\u{5be}\u{1806}﹣－".contains(sign)
}

pub fn is_bracket(sign: char) -> bool {
    "[](){}<>⟨⟩〈〉‹›⟦⟧⸢⸣⸤⸥⌈⌉".contains(sign)
}

/// With the signs that transliterations have for ayin, hamza and the okina, and that Hebrew has in abbreviations.
fn is_apostrophe(sign: char) -> bool {
    "'’‘`´′ʹʺʻʼʽʾʿˈꞌ·\u{5f3}\u{5f4}".contains(sign)
}

fn kind(character: char) -> Option<Kind> {
    match character {
        _ if character.is_ascii() => character.is_ascii_alphanumeric().then_some(Kind::Letter),
        '¹' | '²' | '³' | '⁰' | '⁴'..='⁹' | '₀'..='₉' | '¼'..='¾' => {
            Some(Kind::Raised)
        }
        _ if is_apostrophe(character) => None,
        _ if !character.is_alphanumeric() => mufi::letters(character).map(|_| Kind::Letter),
        _ if is_unspaced(character) => Some(Kind::Unspaced),
        _ => Some(Kind::Letter),
    }
}

pub fn cut(line: &str) -> Vec<Piece> {
    let mut runs: Vec<(Range<usize>, Kind)> = Vec::new();
    let mut open = None;
    for (at, letter) in line.grapheme_indices(true) {
        if letter.starts_with(is_unseen) {
            continue;
        }
        let (kind, end) = (letter.chars().next().and_then(kind), at + letter.len());
        match (runs.last_mut(), kind) {
            (Some((run, _)), Some(_)) if open == kind => run.end = end,
            (_, Some(kind)) => runs.push((at..end, kind)),
            (_, None) => {}
        }
        // Persian is typed with a non-joiner, a space or nothing at the same place.
        open = kind.filter(|&kind| kind != Kind::Unspaced && !letter.ends_with('\u{200c}'));
    }
    let mut pieces: Vec<Piece> = Vec::with_capacity(runs.len());
    let mut last_kind = Kind::Unspaced;
    for (range, kind) in runs {
        let spelling = Spelling::of(&line[range.clone()]);
        if spelling.plain.is_empty() {
            continue;
        }
        let tie = match pieces.last() {
            Some(last) if ![last_kind, kind].contains(&Kind::Unspaced) => tie(
                &last.spelling,
                &line[last.range.end..range.start],
                &spelling,
            ),
            _ => Tie::None,
        };
        last_kind = kind;
        pieces.push(Piece {
            range,
            spelling,
            tie,
        });
    }
    pieces
}

fn tie(before: &Spelling, gap: &str, after: &Spelling) -> Tie {
    let (before, after) = (&before.plain, &after.plain);
    let is_sign = |sign| {
        is_hyphen(sign)
            || is_apostrophe(sign)
            || sign == '"' && after.starts_with(|it| ('א'..='ת').contains(&it))
    };
    let mut signs = gap.chars().filter(|&it| !is_bracket(it) && !is_unseen(it));
    // 3-4 is not 34.
    let are_letters = !before.ends_with(char::is_numeric) && !after.starts_with(char::is_numeric);
    match (signs.next(), signs.next()) {
        (None, _) => Tie::Close,
        (Some(sign), None) if is_sign(sign) && are_letters => Tie::Sign,
        _ => Tie::None,
    }
}
