//! The characters that a hand's classes stand for.

use serde::{Deserialize, Serialize};

/// Each costs a column of the head, in time and in the file.
pub(crate) const MAX_SIGNS: usize = 8000;

/// In the order of their code points. Class 0 is the blank, so the first sign is class 1.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(crate) struct Alphabet(Vec<char>);

impl Alphabet {
    /// `None` if they are too many.
    pub fn of(signs: impl IntoIterator<Item = char>) -> Option<Self> {
        let signs: std::collections::BTreeSet<_> = signs.into_iter().collect();
        (signs.len() <= MAX_SIGNS).then(|| Self(signs.into_iter().collect()))
    }

    pub fn signs(&self) -> &[char] {
        &self.0
    }

    pub fn classes(&self) -> usize {
        self.0.len() + 1
    }

    pub fn class_of(&self, sign: char) -> Option<u16> {
        Some(self.0.binary_search(&sign).ok()? as u16 + 1)
    }

    pub fn sign_of(&self, class: u16) -> char {
        self.0[usize::from(class) - 1]
    }
}

impl TryFrom<String> for Alphabet {
    type Error = &'static str;

    fn try_from(signs: String) -> Result<Self, Self::Error> {
        let is_proper = |it: &Self| it.0.iter().copied().eq(signs.chars());
        Self::of(signs.chars().filter(|sign| !sign.is_control()))
            .filter(is_proper)
            .ok_or("the alphabet is too large, out of order, or has control characters")
    }
}

impl From<Alphabet> for String {
    fn from(alphabet: Alphabet) -> Self {
        alphabet.0.into_iter().collect()
    }
}
