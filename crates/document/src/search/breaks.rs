//! Words that are broken at the end of a line or a page. Nothing tells `manu-script` from `well-known`, so the halves stay.

use super::{
    Hints,
    pieces::{is_bracket, is_hyphen},
    spelling::is_unseen,
    words::{LineWords, MAX_PARTS, Word},
};
use crate::text::is_unspaced;

/// A page number, a running title or a note may stand between the halves, without being marked as such.
pub const REACH: usize = 3;
/// The readings of a half that are joined. Only a heap of aliases makes more.
const READINGS: usize = 8;

/// What old hands and OCR have for a hyphen, and which is more often punctuation.
fn may_be_hyphen(sign: char) -> bool {
    is_hyphen(sign) || ":„‚‒–—―~_".contains(sign)
}

/// The first half of a word.
pub struct Break {
    readings: Vec<Word>,
    is_sure: bool,
    is_lowercase: bool,
    lines_passed: usize,
}

/// The first word of a line.
#[derive(Clone)]
pub struct Opening {
    readings: Vec<Word>,
    /// `None` if it is no letter.
    is_capital: Option<bool>,
}

impl Opening {
    pub fn of(text: &str, line: &LineWords) -> Self {
        let first = text[line.letters.clone()].chars().next();
        let readings = line.words.iter().filter(|it| it.from == line.places.start);
        Self {
            readings: readings.take(READINGS).cloned().collect(),
            is_capital: first.filter(|&it| is_letter(it)).map(char::is_uppercase),
        }
    }
}

fn is_letter(character: char) -> bool {
    !character.is_numeric() && !is_unspaced(character)
}

impl Break {
    /// `next` is the text before the first letter of the following line, where some hands put the hyphen.
    pub fn of(text: &str, hints: &Hints, line: &LineWords, next: &str) -> Option<Self> {
        let last = text[line.letters.clone()]
            .chars()
            .next_back()
            .filter(|&it| is_letter(it))?;
        let counts = |&it: &char| {
            !it.is_whitespace() && !is_bracket(it) && (it == '\u{ad}' || !is_unseen(it))
        };
        let signs: Vec<_> = text[line.letters.end..].chars().filter(counts).collect();
        let is_sure = match signs[..] {
            [] if hints.ends_in_half => true,
            [] if next.ends_with(may_be_hyphen) => false,
            [sign] if may_be_hyphen(sign) => is_hyphen(sign),
            [one, other] if one == other && (may_be_hyphen(one) || one == ',') => false,
            _ => return None,
        };
        let readings = line.words.iter().filter(|it| it.to == line.places.end);
        Some(Self {
            readings: readings.take(READINGS).cloned().collect(),
            is_sure,
            is_lowercase: !last.is_uppercase(),
            lines_passed: 0,
        })
    }

    /// The words that it makes with a following line, each after its first half. `None` is left of a break that has found
    /// its line, or is out of reach of it.
    pub fn meet(slot: &mut Option<Self>, opening: &Opening) -> Vec<(Word, Word)> {
        let Some(this) = slot else {
            return Vec::new();
        };
        let goes_on = opening
            .is_capital
            .is_some_and(|it| !(it && this.is_lowercase));
        // As in Nord-Amerika.
        let may_go_on = this.is_sure && this.lines_passed == 0 && opening.is_capital.is_some();
        let mut joined = Vec::new();
        for first in this.readings.iter().filter(|_| goes_on || may_go_on) {
            let seconds = opening.readings.iter();
            for second in seconds.filter(|it| first.parts + it.parts <= MAX_PARTS) {
                let is_suggested =
                    goes_on && this.is_sure && first.is_suggested && second.is_suggested;
                joined.push((
                    first.clone(),
                    Word {
                        is_suggested,
                        ..first.followed_by(second)
                    },
                ));
            }
        }
        this.lines_passed += 1;
        if goes_on || this.lines_passed == REACH {
            *slot = None;
        }
        joined
    }

    /// What stood at the foot of its page does not count against the head of the next.
    pub fn carried_over(self) -> Self {
        Self {
            lines_passed: 0,
            ..self
        }
    }

    pub fn readings(&self) -> &[Word] {
        &self.readings
    }
}
