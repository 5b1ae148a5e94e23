//! What was learnt, as one file of data.

use std::{fs::File, io::Read, path::Path, sync::Arc};

use serde::{Deserialize, Serialize};

use super::{
    alphabet::Alphabet, base::Base, container::Container, decoder::Decoding, finding::Finding,
    scores::Scores,
};
use crate::{Result, network::Layer};

/// Of the texts together. It bounds the n-gram's memory at about 100 MB.
pub(crate) const MAX_TEXT_CHARACTERS: usize = 400_000;

const FILE: Container = Container {
    kind: "model",
    name: "scribe-hand",
    version: 1,
    max_bytes: HandModel::MAX_BYTES,
};

/// About 12 MB, which clones share. **It holds the text of the lines that it learnt from**, and of those that its
/// earlier models learnt from.
#[derive(Clone)]
pub struct HandModel {
    pub(crate) description: Arc<Description>,
    numbers: Arc<Vec<f32>>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Description {
    /// The [`Base::digest`] of the weights that it needs.
    pub base: String,
    pub alphabet: Alphabet,
    pub scores: Scores,
    pub decoding: Decoding,
    pub finding: Finding,
    /// The learnt lines: for the n-gram, and so that a later model holds out others.
    pub texts: Vec<String>,
}

impl HandModel {
    pub const MAX_BYTES: usize = 32 << 20;

    /// Needs no weights. Fails with [`EngineError::Unusable`](crate::EngineError::Unusable).
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let (description, numbers): (Description, _) = FILE.read(bytes)?;
        let characters = description
            .texts
            .iter()
            .map(|text| text.chars().count() + 1);
        let Decoding {
            ngram_weight,
            doubt,
        } = description.decoding;
        let is_sound = characters.sum::<usize>() <= MAX_TEXT_CHARACTERS
            && (0.0..=2.0).contains(&ngram_weight)
            && (0.1..=100.0).contains(&doubt)
            && description.finding.is_sound();
        if !is_sound {
            return Err(FILE.damaged());
        }
        Ok(Self {
            description: description.into(),
            numbers: numbers.into(),
        })
    }

    /// Reads no more of the file than a model may have.
    pub fn open(path: &Path) -> Result<Self> {
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| {
                file.take(Self::MAX_BYTES as u64 + 1)
                    .read_to_end(&mut bytes)
            })
            .map_err(|error| FILE.unusable(error.to_string()))?;
        Self::from_bytes(&bytes)
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        FILE.write(&*self.description, [&self.numbers[..]].into_iter())
    }

    /// The characters that it can write.
    pub(crate) fn alphabet(&self) -> &[char] {
        self.description.alphabet.signs()
    }

    pub fn scores(&self) -> &Scores {
        &self.description.scores
    }

    /// Whether it reads with the character n-gram, which it does if that helped on the held-out lines.
    pub fn uses_ngram(&self) -> bool {
        self.description.decoding.ngram_weight > 0.0
    }

    pub(crate) fn new(description: Description, layers: &[Layer]) -> Self {
        let numbers = layers.iter().flat_map(|layer| &layer.values);
        Self {
            description: description.into(),
            numbers: Arc::new(numbers.copied().collect()),
        }
    }

    /// Those that learnt, the head last.
    pub(crate) fn layers(&self, base: &Base) -> Result<Vec<Layer>> {
        if self.description.base != base.digest() {
            return Err(FILE.unusable(
                "it was learnt on other print weights than those installed; install those, or learn it again",
            ));
        }
        let ((body, head), outputs) = (base.layers(), self.description.alphabet.classes());
        let mut layers = body.to_vec();
        layers.push(Layer {
            outputs,
            is_depthwise: false,
            values: vec![0.0; (head.inputs() + 1) * outputs],
        });
        FILE.fill(layers.iter_mut(), &self.numbers)?;
        Ok(layers)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn description() -> Description {
        Description {
            base: "digest".into(),
            alphabet: Alphabet::of("ab⁊".chars()).unwrap(),
            scores: Scores {
                learnt_lines: 18,
                held_out_lines: 5,
                characters: 200,
                errors_before: 60,
                errors_after: 10,
                examples: Vec::new(),
                lines_seen: 400,
            },
            decoding: Decoding::PLAIN,
            finding: Finding::default(),
            texts: vec!["a ⁊ b".into()],
        }
    }

    fn written(file: &Container, description: &Description, number: f32) -> Vec<u8> {
        file.write(description, [&[number, 2.0][..]].into_iter())
    }

    fn refusal(bytes: &[u8]) -> String {
        HandModel::from_bytes(bytes)
            .err()
            .expect("it was accepted")
            .to_string()
    }

    #[test]
    fn a_model_is_read_back_whole_and_refused_if_any_byte_is_changed_or_missing() {
        let bytes = written(&FILE, &description(), 1.0);

        let model = HandModel::from_bytes(&bytes).unwrap();

        assert_eq!(
            (model.alphabet(), model.scores().after()),
            (&['a', 'b', '⁊'][..], 0.05)
        );
        assert_eq!(model.to_bytes(), bytes);
        for at in 0..bytes.len() {
            let mut changed = bytes.clone();
            changed[at] ^= 0x40;
            assert!(refusal(&changed).starts_with("the model cannot be used"));
            assert!(refusal(&bytes[..at]).starts_with("the model cannot be used"));
        }
    }

    #[test]
    fn a_refusal_says_what_is_wrong_with_the_file() {
        let mut unsound = description();
        unsound.finding.height = Some(1e6);
        let later = Container { version: 2, ..FILE };

        assert!(refusal(b"a letter, and no model").contains("not a model of Scribe's"));
        assert!(refusal(&vec![0; HandModel::MAX_BYTES + 1]).contains("limit of 32 MiB"));
        assert!(refusal(&written(&later, &description(), 1.0)).contains("has format 2"));
        assert!(refusal(&written(&FILE, &description(), f32::NAN)).contains("damaged"));
        assert!(refusal(&written(&FILE, &unsound, 1.0)).contains("damaged"));
    }
}
