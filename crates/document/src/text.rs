//! How words make a line, in any script.

use std::ops::Range;

use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};
use unicode_script::{Script, UnicodeScript};
use unicode_segmentation::UnicodeSegmentation;

/// Whether the character belongs to writing that puts no spaces between words. Korean has spaces.
pub fn is_unspaced(character: char) -> bool {
    use Script::*;
    match character {
        ..'\u{e00}' => false,
        // Punctuation, length marks and full-width forms, which Unicode gives to no one script.
        '\u{3001}'..='\u{30ff}' | '\u{ff01}'..='\u{ff9f}' => true,
        _ => matches!(
            character.script(),
            Han | Hiragana | Katakana | Thai | Lao | Khmer | Myanmar | Tibetan | Yi
        ),
    }
}

/// Goes by the first letter that has a direction.
pub fn is_right_to_left(text: &str) -> bool {
    unicode_bidi::get_base_direction(text) == unicode_bidi::Direction::Rtl
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
pub enum Direction {
    #[strum(serialize = "ltr")]
    LeftToRight,
    #[strum(serialize = "rtl")]
    RightToLeft,
}

impl Direction {
    pub fn of(text: &str) -> Self {
        if is_right_to_left(text) {
            Self::RightToLeft
        } else {
            Self::LeftToRight
        }
    }

    /// The invisible character that gives plain text this direction.
    pub fn mark(self) -> char {
        match self {
            Self::LeftToRight => '\u{200e}',
            Self::RightToLeft => '\u{200f}',
        }
    }

    /// The text, after the mark if its first letter would mislead.
    pub fn imposed_on(self, text: &str) -> String {
        let mark = (Self::of(text) != self).then(|| self.mark());
        mark.into_iter().chain(text.chars()).collect()
    }
}

/// The spaces and tabs before a line's first word.
pub fn indentation(text: &str) -> &str {
    let is_indent = |character: char| {
        character == '\t'
            || character.is_whitespace()
                && !character.is_control()
                && !matches!(character, '\u{2028}' | '\u{2029}')
    };
    let rest = text.trim_start_matches(is_indent);
    match rest.starts_with(|character: char| !character.is_whitespace()) {
        true => &text[..text.len() - rest.len()],
        false => "",
    }
}

/// A word's characters from left to right, as they stand on the page. Applied to that order, it gives the word back.
pub fn visual_order(word: &str) -> String {
    if word.is_ascii() {
        return word.to_owned();
    }
    unicode_bidi::ParagraphBidiInfo::new(word, None)
        .reorder_line(0..word.len())
        .into_owned()
}

/// What stands between two words: a space, or nothing next to an unspaced script.
pub fn separator(before: &str, after: &str) -> &'static str {
    match (before.chars().next_back(), after.chars().next()) {
        (Some(last), Some(first)) if !is_unspaced(last) && !is_unspaced(first) => " ",
        _ => "",
    }
}

/// The line that these words make. Blank words are left out.
pub fn join<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    words
        .into_iter()
        .map(str::trim)
        .fold(String::new(), |mut line, word| {
            line.push_str(separator(&line, word));
            line + word
        })
}

/// The words of a line. Unspaced writing is cut where Unicode allows, which is mostly between characters.
pub fn words(line: &str) -> Vec<&str> {
    word_spans(line).map(|span| &line[span]).collect()
}

/// Where [`words`] stand in the line.
pub fn word_spans(line: &str) -> impl Iterator<Item = Range<usize>> {
    line.split_whitespace().flat_map(move |run| {
        let offset = run.as_ptr().addr() - line.as_ptr().addr();
        let mut cuts = run.split_word_bound_indices().filter(move |&(at, piece)| {
            piece.starts_with(char::is_alphanumeric)
                && at > 0
                && separator(&run[..at], piece).is_empty()
        });
        let unspaced = run.contains(is_unspaced);
        let mut start = 0;
        std::iter::from_fn(move || {
            let cut = if unspaced { cuts.next() } else { None };
            let end = cut.map_or(run.len(), |(at, _)| at);
            let span = offset + std::mem::replace(&mut start, end)..offset + end;
            (!span.is_empty()).then_some(span)
        })
    })
}

/// Whether the words are the line's text, white space aside.
pub fn spells<'a>(words: impl IntoIterator<Item = &'a str>, line: &str) -> bool {
    let inked = |character: &char| !character.is_whitespace();
    words
        .into_iter()
        .flat_map(str::chars)
        .filter(inked)
        .eq(line.chars().filter(inked))
}

/// Where each word stands in the line, if the words spell it. No word may be blank.
pub fn locate<'a>(
    words: impl IntoIterator<Item = &'a str>,
    line: &str,
) -> Option<Vec<Range<usize>>> {
    let mut rest = line
        .char_indices()
        .filter(|(_, character)| !character.is_whitespace());
    let mut spans = Vec::new();
    for word in words {
        let mut span: Option<Range<usize>> = None;
        for character in word.chars().filter(|character| !character.is_whitespace()) {
            let (at, _) = rest.next().filter(|&(_, found)| found == character)?;
            span = Some(span.map_or(at, |span| span.start)..at + character.len_utf8());
        }
        spans.push(span?);
    }
    rest.next().is_none().then_some(spans)
}

/// The form in which texts are compared: NFC, with each run of white space as one space, and none at the ends.
pub fn normalize(text: &str) -> String {
    let collapsed = text.split_whitespace().collect::<Vec<_>>().join(" ");
    if is_nfc_quick(collapsed.chars()) == IsNormalized::Yes {
        collapsed
    } else {
        collapsed.nfc().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spaces_go_only_between_words_of_spaced_scripts() {
        assert_eq!(join(["Dear", "", "Sir,"]), "Dear Sir,");
        assert_eq!(join(["東京", "へ", "3", "回", "。"]), "東京へ3回。");
        assert_eq!(join(["안녕", "하세요"]), "안녕 하세요");
        assert_eq!(join(["مرحبا", "بكم"]), "مرحبا بكم");
    }

    #[test]
    fn unspaced_text_is_cut_between_characters_and_keeps_its_punctuation() {
        assert_eq!(
            words(" well-known, isn't\tit "),
            ["well-known,", "isn't", "it"]
        );
        assert_eq!(
            words("東京タワー。PDF版"),
            ["東", "京", "タワー。", "PDF", "版"]
        );
    }

    #[test]
    fn words_are_located_only_when_they_spell_the_line() {
        assert_eq!(
            locate(["New York", ","], "New  York,"),
            Some(vec![0..9, 9..10])
        );
        assert_eq!(locate(["New"], "New York"), None);
    }
}
