//! From tokens to text. A token is a run of bytes, each written as a printable character.

use std::{collections::HashMap, fs, path::Path};

use crate::{EngineError, Result};

const MARKERS: [&str; 5] = ["<s>", "</s>", "<pad>", "<unk>", "<mask>"];

pub(super) struct Vocabulary(HashMap<usize, Vec<u8>>);

impl Vocabulary {
    pub fn read(file: &Path) -> Result<Self> {
        let json = fs::read(file).map_err(|error| EngineError::weights(file, error))?;
        serde_json::from_slice(&json)
            .map(Self::new)
            .map_err(|error| EngineError::weights(file, error))
    }

    fn new(tokens: HashMap<String, usize>) -> Self {
        // The bytes that do not print are written as the characters from U+0100 on, in their order.
        let unprintable: Vec<u8> = (0..=32).chain(127..=160).chain([173]).collect();
        let byte = |c: char| {
            u8::try_from(c)
                .ok()
                .or_else(|| unprintable.get(c as usize - 256).copied())
        };
        let words = tokens
            .into_iter()
            .filter(|(token, _)| !MARKERS.contains(&token.as_str()));
        Self(
            words
                .map(|(token, id)| (id, token.chars().filter_map(byte).collect()))
                .collect(),
        )
    }

    pub fn spell(&self, tokens: &[usize]) -> String {
        let bytes: Vec<u8> = tokens
            .iter()
            .filter_map(|token| self.0.get(token))
            .flatten()
            .copied()
            .collect();
        let mut text = String::new();
        // The model learnt from transcriptions that set every mark apart, as writers do not.
        for word in String::from_utf8_lossy(&bytes).split_whitespace() {
            let clings =
                word.chars().all(|c| ".,;:!?)".contains(c)) || matches!(word, "'s" | "n't");
            if !(text.is_empty() || clings || text.ends_with('(')) {
                text.push(' ');
            }
            text.push_str(word);
        }
        text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tokens_spell_bytes_and_marks_cling_to_their_words() {
        let tokens = ["<s>", "caf", "Ã", "©", "Ġ(", "Ġopen", "Ġ)", "Ġ.", "</s>"];
        let vocabulary = Vocabulary::new(tokens.map(String::from).into_iter().zip(0..).collect());

        assert_eq!(
            vocabulary.spell(&[0, 1, 2, 3, 4, 5, 6, 7, 8, 99]),
            "café (open)."
        );
    }
}
