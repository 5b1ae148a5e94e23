//! Tells language from what a font makes of it when it gives each glyph the number of another.
//!
//! Languages that share a script mostly agree on which letters are common. So a text's rarity, the mean rank of its
//! letters from 0 to 1, is about 0.3 in any of them, and about 0.5 once its letters are exchanged.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    sync::LazyLock,
};

use encoding_rs::{BIG5, EUC_JP, EUC_KR, Encoding, GBK};
use unicode_normalization::UnicodeNormalization;
use unicode_script::{Script, UnicodeScript};

/// From the commonest letter to the rarest.
const ALPHABETS: [&str; 11] = [
    "eaintorsludmckgphbvyzfjwxq",
    "аоеинтрсвлкдмупізягыбьчјйхжшцюъщфэ",
    "αοιετνσηρπυκμλςωδγχθφβξζψ",
    "יוהלאמתרבשנעםדקחכפסןגצטזךףץ",
    "اليیمونرتدبهىەةعسفکكقأحجشئطصزخإضگذثغءظآؤ",
    "անորեիւկտմյսվլհդցքգպբթծղշըխչզջռփժօձճէֆ",
    "აიესრმოლდნბვუთგტხშცკქყზწფპჩღძჯჭჰჟ",
    "ा्रकेिनसतहंमीयलोवपदुजबगैशटएचअूडथधभखइआफषउणईछौ",
    "া্রেিনকযতবমলসুপ়দটহীগশোজএচধথভষছআখংঅূণইফডও",
    "்ுகதிபமடராலனவளறயைசநெேணோஅொழஇஎூீஉஙஆஒ",
    "านรอก่เงม้ัยีวลดิทตสะบปไคหืแขใุจพชูำ็โึ์ผถ",
];
/// Chance explains anything about a text with fewer letters, or with fewer kinds of them.
const FEWEST_LETTERS: usize = 30;
const FEWEST_KINDS: usize = 13;
/// The most that language has, and the least that exchanged letters have, in a long text.
const LANGUAGE: f64 = 0.36;
const NO_LANGUAGE: f64 = 0.46;
/// What chance adds to the rarity of one letter, in all but one of some hundred thousand texts.
const CHANCE: f64 = 1.2;

static RANKS: LazyLock<HashMap<char, f64>> = LazyLock::new(|| {
    let ranks = |alphabet: &'static str| {
        let length = alphabet.chars().count() as f64;
        alphabet
            .chars()
            .zip(0..)
            .map(move |(letter, rank)| (letter, f64::from(rank) / length))
    };
    ALPHABETS.into_iter().flat_map(ranks).collect()
});

pub fn are_scrambled<'a>(words: impl Iterator<Item = &'a str>) -> bool {
    // A table's repeated entries say no more than one does.
    let words = BTreeSet::from_iter(words);
    let mut counts = BTreeMap::new();
    for character in words.iter().flat_map(|word| word.chars()) {
        *counts.entry(character).or_insert(0) += 1;
    }
    has_rare_ideographs(&counts) || has_rare_letters(&counts)
}

fn has_rare_letters(all: &BTreeMap<char, usize>) -> bool {
    let mut counts = Vec::from_iter(all.iter().map(|(&it, &count)| (it, count)));
    counts.retain(|&(character, _)| is_judged(character));
    let total: usize = counts.iter().map(|(_, count)| count).sum();
    if total < FEWEST_LETTERS || counts.len() < FEWEST_KINDS || 2 * total < all.values().sum() {
        return false;
    }
    let rarity = |shift: i64| {
        let shifted = |it: char| char::from_u32(u32::try_from(it as i64 + shift).ok()?);
        let each = counts
            .iter()
            .map(|&(it, count)| shifted(it).map_or(1.0, rank) * count as f64);
        each.sum::<f64>() / total as f64
    };
    let (own, chance) = (rarity(0), CHANCE / (total as f64).sqrt());
    if own > NO_LANGUAGE + chance {
        return true;
    }
    // The shifts that would make one of its commonest characters one of an alphabet's.
    let mut commonest = counts.clone();
    commonest.sort_by_key(|&(_, count)| usize::MAX - count);
    let targets = ALPHABETS
        .iter()
        .flat_map(|alphabet| alphabet.chars().take(5));
    let mut shifts = targets.flat_map(|to| {
        commonest[..3]
            .iter()
            .map(move |&(from, _)| to as i64 - from as i64)
    });
    let wanted = f64::min(LANGUAGE, own - chance.max(0.1));
    own > LANGUAGE && shifts.any(|shift| rarity(shift) < wanted)
}

/// Not figures and their punctuation, nor the letters of a script that is not listed.
fn is_judged(character: char) -> bool {
    use Script::*;
    match character.script() {
        Common => character.is_ascii_punctuation() && !".,-:;/()".contains(character),
        Latin | Cyrillic | Greek | Hebrew | Arabic | Armenian | Georgian | Devanagari | Bengali
        | Gurmukhi | Gujarati | Oriya | Tamil | Telugu | Kannada | Malayalam | Thai => {
            !character.is_numeric() && !is_vowel_point(character)
        }
        Unknown => true,
        _ => false,
    }
}

fn is_vowel_point(character: char) -> bool {
    ('\u{591}'..='\u{5c7}').contains(&character)
}

fn rank(character: char) -> f64 {
    let letter = character.to_lowercase().next().unwrap_or(character);
    // Only in Greek are accents the rule.
    let bare = || {
        letter
            .nfd()
            .next()
            .filter(|it| it.script() == Script::Greek)
    };
    // The scripts of India are numbered alike.
    let devanagari = || match letter {
        '\u{a00}'..='\u{d7f}' if letter.script() != Script::Unknown => {
            char::from_u32(0x900 | (letter as u32 & 0x7f))
        }
        _ => None,
    };
    let listed = |letter: Option<char>| RANKS.get(&letter?).copied();
    let rank = listed(Some(letter)).or_else(|| listed(devanagari()));
    match rank.or_else(|| listed(bare()).map(|rank| rank + 0.2)) {
        Some(rank) => rank,
        // Some language needs it.
        None if letter.is_alphabetic() => 0.55,
        None => 1.0,
    }
}

/// Real Chinese, Japanese and Korean keep to the few thousand characters that their national codes put first.
fn has_rare_ideographs(counts: &BTreeMap<char, usize>) -> bool {
    let is_among = |character: char, code: &'static Encoding, first: [u8; 2], last: [u8; 2]| {
        let text = character.to_string();
        let bytes = code.encode(&text).0;
        // The Windows forms of two codes fill the lower half of each row with the rare ones.
        matches!(*bytes, [row, cell] if (first..=last).contains(&[row, cell]) && (cell > 0xA0 || code == BIG5))
    };
    let is_common = |character: char| {
        is_among(character, GBK, [0xB0, 0xA1], [0xD7, 0xF9])
            || is_among(character, BIG5, [0xA4, 0x40], [0xC6, 0x7E])
            || is_among(character, EUC_JP, [0xB0, 0xA1], [0xCF, 0xD3])
            || is_among(character, EUC_KR, [0xB0, 0xA1], [0xC8, 0xFE])
    };
    // The share of common ones that a text of each script has at the least, in percent.
    [(Script::Han, 70), (Script::Hangul, 85)]
        .into_iter()
        .any(|(script, least)| {
            let (mut all, mut common) = (0, 0);
            for (&character, count) in counts.iter().filter(|(it, _)| it.script() == script) {
                all += count;
                common += count * usize::from(is_common(character));
            }
            all >= FEWEST_LETTERS && 100 * common < least * all
        })
}
