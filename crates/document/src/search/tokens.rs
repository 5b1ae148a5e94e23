//! Cutting a line into words, and spelling each the one way that is compared.

use unicode_normalization::UnicodeNormalization;
use unicode_segmentation::UnicodeSegmentation;

use super::Span;
use crate::text::is_unspaced;

const HYPHENS: [char; 6] = ['-', '\u{ad}', '\u{2010}', '¬', '⸗', '='];
/// A longer word is compared by its start.
const WORD_BYTES: usize = 100;

/// A word, or one character of a script without spaces.
#[derive(Clone)]
pub struct Token {
    pub folded: String,
    /// More than one if it is broken over lines.
    pub spans: Vec<Span>,
}

/// Without case, accents, vowel points, ligatures, or the long s and round r.
pub fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let mut folded = String::new();
    for letter in text.nfkd().flat_map(char::to_lowercase) {
        match letter {
            // Other marks, such as the vowels of Indic scripts, make a different word.
            '\u{300}'..='\u{36f}'
            | '\u{1dc0}'..='\u{1dff}'
            | '\u{591}'..='\u{5c7}'
            | '\u{64b}'..='\u{65f}' => {}
            '\u{670}' | '\u{640}' | '\u{ad}' | '\u{200c}' | '\u{200d}' => {}
            'ß' => folded.push_str("ss"),
            'æ' => folded.push_str("ae"),
            'œ' => folded.push_str("oe"),
            'ø' => folded.push('o'),
            'ł' => folded.push('l'),
            'đ' => folded.push('d'),
            'ı' => folded.push('i'),
            'ꝛ' => folded.push('r'),
            'ς' => folded.push('σ'),
            letter => folded.push(letter),
        }
    }
    folded.nfc().collect()
}

pub fn of_line(line: usize, text: &str) -> Vec<Token> {
    let mut words: Vec<std::ops::Range<usize>> = Vec::new();
    let mut is_open = false;
    for (at, letter) in text.grapheme_indices(true) {
        let (is_letter, stands_alone) = (
            letter.starts_with(char::is_alphanumeric),
            letter.starts_with(is_unspaced),
        );
        let end = at + letter.len();
        match words.last_mut() {
            Some(_) if is_open && letter == "\u{ad}" => continue,
            Some(word) if is_open && is_letter && !stands_alone => word.end = end,
            _ if is_letter => words.push(at..end),
            _ => {}
        }
        is_open = is_letter && !stands_alone;
    }
    let token = |range: std::ops::Range<usize>| Token {
        folded: clipped(fold(&text[range.clone()])),
        spans: vec![Span { line, range }],
    };
    words
        .into_iter()
        .map(token)
        .filter(|token| !token.folded.is_empty())
        .collect()
}

/// `None` if no line ends in a broken word.
pub fn join_hyphenated(lines: &[&str], tokens: &[Token]) -> Option<Vec<Token>> {
    let mut joined: Vec<Token> = Vec::with_capacity(tokens.len());
    let is_broken = |last: &Span, next: &Span| {
        let after = || lines[last.line][last.range.end..].trim();
        last.line + 1 == next.line && after().strip_prefix(HYPHENS) == Some("")
    };
    for token in tokens {
        match joined.last_mut() {
            Some(last)
                if last
                    .spans
                    .last()
                    .is_some_and(|span| is_broken(span, &token.spans[0])) =>
            {
                last.folded = clipped(format!("{}{}", last.folded, token.folded));
                last.spans.extend_from_slice(&token.spans);
            }
            _ => joined.push(token.clone()),
        }
    }
    (joined.len() < tokens.len()).then_some(joined)
}

fn clipped(mut word: String) -> String {
    word.truncate(word.floor_char_boundary(WORD_BYTES));
    word
}
