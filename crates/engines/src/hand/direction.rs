//! Between the order in which a line is read and the order in which it stands on the page, from left to right.

use unicode_bidi::{BidiClass, Level, ParagraphBidiInfo, bidi_class};

/// Goes by most of the letters, which are the same in either order.
pub(crate) fn is_right_to_left(signs: impl Iterator<Item = char>) -> bool {
    let votes = signs.map(|sign| match bidi_class_of(sign) {
        BidiClass::R | BidiClass::AL => 1_i64,
        BidiClass::L => -1,
        _ => 0,
    });
    votes.sum::<i64>() > 0
}

/// Indices of the signs, in the other of the two orders.
pub(crate) fn other_order(signs: &[char]) -> Vec<usize> {
    let runs_leftwards = |&sign: &char| matches!(bidi_class_of(sign), BidiClass::R | BidiClass::AL);
    if !signs.iter().any(runs_leftwards) {
        return (0..signs.len()).collect();
    }
    let level = match is_right_to_left(signs.iter().copied()) {
        true => Level::rtl(),
        false => Level::ltr(),
    };
    let text: String = signs.iter().collect();
    let levels =
        ParagraphBidiInfo::new(&text, Some(level)).reordered_levels_per_char(0..text.len());
    ParagraphBidiInfo::reorder_visual(&levels)
}

/// A line's signs from left to right.
pub(crate) fn as_written(text: &str) -> Vec<char> {
    let signs: Vec<_> = text.chars().collect();
    other_order(&signs)
        .into_iter()
        .map(|at| signs[at])
        .collect()
}

fn bidi_class_of(sign: char) -> BidiClass {
    match sign {
        'a'..='z' => BidiClass::L,
        _ => bidi_class(sign),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_comes_back_from_the_order_on_the_page_with_its_numbers_and_marks() {
        let written = |text: &str| as_written(text).into_iter().collect::<String>();

        assert_eq!(written("אב 1905 גד."), ".דג 1905 בא");
        for line in [
            "אב 1905 גד.",
            "שָׁלוֹם עולם",
            "سنة 1320 هجرية",
            "he wrote אבג twice",
            "plain",
        ] {
            assert_eq!(written(&written(line)), line);
        }
    }
}
