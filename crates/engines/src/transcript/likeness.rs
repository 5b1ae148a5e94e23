//! Compares typed text with a rough reading.

use rapidfuzz::distance::levenshtein;
use unicode_normalization::UnicodeNormalization;

/// Each character in lower case and without its accents, which a rough reading seldom has right.
pub(super) fn fold(text: &str) -> Vec<char> {
    let plain = |sign: char| {
        sign.nfkd()
            .flat_map(char::to_lowercase)
            .next()
            .unwrap_or(sign)
    };
    text.chars().map(plain).collect()
}

pub(super) fn distance(a: &[char], b: &[char]) -> usize {
    levenshtein::distance(a.iter().copied(), b.iter().copied())
}

/// By how much two texts are more alike than chance makes lines of one language, as a share of the longer. A short
/// text is easily matched by chance, so it has to be closer.
pub(super) fn beyond_chance(typed: &[char], read: &[char]) -> f32 {
    let longer = typed.len().max(read.len()) as f32;
    let chance = (0.25 + 0.75 / longer.sqrt()).min(0.9);
    1.0 - distance(typed, read) as f32 / longer - chance
}
