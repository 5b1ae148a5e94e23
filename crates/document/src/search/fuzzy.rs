//! What OCR may have made of a word. The spellings are listed, so the index needs no dictionary.

use std::{collections::BTreeSet, ops::RangeInclusive};

/// In letters. A shorter word has too many real neighbours, and a longer one too many spellings.
const LENGTHS: RangeInclusive<usize> = 4..=24;
const ALPHABETS: [RangeInclusive<char>; 6] = [
    'a'..='z',
    'α'..='ω',
    'а'..='я',
    'א'..='ת',
    'ء'..='ي',
    '0'..='9',
];
/// Shapes that are read as each other, and are more than one edit apart.
const LOOKALIKES: [(&str, &str); 9] = [
    ("m", "rn"),
    ("m", "in"),
    ("m", "ni"),
    ("d", "cl"),
    ("h", "li"),
    ("w", "vv"),
    ("u", "ii"),
    ("n", "ii"),
    ("ss", "ff"),
];

/// The word, and each that differs by one letter, by two swapped letters, or by one lookalike.
pub fn spellings(word: &str) -> BTreeSet<String> {
    let mut spellings = BTreeSet::from([word.to_owned()]);
    if !LENGTHS.contains(&word.chars().count()) {
        return spellings;
    }
    let alphabets = ALPHABETS
        .into_iter()
        .filter(|alphabet| word.contains(|letter| alphabet.contains(&letter)));
    let letters: BTreeSet<_> = alphabets
        .flatten()
        .chain(word.chars())
        .chain(['0', '1', '5'])
        .collect();
    for at in word.char_indices().map(|(at, _)| at).chain([word.len()]) {
        let (head, tail) = word.split_at(at);
        let mut rest = tail.chars();
        let (first, after_first, second) = (rest.next(), rest.as_str(), rest.next());
        spellings.insert(format!("{head}{after_first}"));
        spellings.extend(letters.iter().flat_map(|new| {
            [
                format!("{head}{new}{tail}"),
                format!("{head}{new}{after_first}"),
            ]
        }));
        spellings.extend(
            first
                .zip(second)
                .map(|(first, second)| format!("{head}{second}{first}{}", rest.as_str())),
        );
        for (from, to) in LOOKALIKES
            .into_iter()
            .flat_map(|(one, other)| [(one, other), (other, one)])
        {
            spellings.extend(
                tail.strip_prefix(from)
                    .map(|rest| format!("{head}{to}{rest}")),
            );
        }
    }
    spellings
}
