//! Reads one straightened line, and places its words.

use std::{fs, io::ErrorKind, path::Path};

use rten_simd::SimdOp;
use rten_vecmath::MaxNum;
use scribe_document::{
    geometry::ImageSpace,
    layout::{Line, Shape, Word},
};

use super::{alphabet, graph::Graph};
use crate::{Cores, EngineError, Picture, Result, Stop, hundredths, picture::Planes, strip::Strip};

const PLANES: Planes = Planes {
    bands: [2, 1, 0],
    mean: [0.5; 3],
    deviation: [0.5; 3],
};
const HEIGHT: usize = 48;
/// The network answers once for this many columns.
const STRIDE: usize = 8;
/// A longer line, of more than about 200 characters, is squeezed.
const MAX_WIDTH: usize = 3200;

pub(super) struct Recogniser {
    graph: Graph,
    /// By class. The first is the blank between characters, and the last a space.
    alphabet: Vec<String>,
}

/// A character, and the steps in which the network saw it.
struct Letter<'a> {
    text: &'a str,
    first: usize,
    last: usize,
    confidence: f32,
}

impl Recogniser {
    pub fn load(file: &Path, config: &Path, cores: &Cores) -> Result<Self> {
        let graph = Graph::load(file, cores)?;
        let letters = match fs::read_to_string(config) {
            Ok(yaml) => alphabet::from_yaml(&yaml),
            Err(error) if error.kind() != ErrorKind::NotFound => {
                return Err(EngineError::weights(config, error));
            }
            Err(_) => graph
                .metadata("character")
                .map(|list| list.lines().map(String::from).collect()),
        };
        let letters = letters
            .ok_or_else(|| EngineError::weights(file, "no inference.yml gives its alphabet"))?;
        let alphabet = [vec![String::new()], letters, vec![" ".to_owned()]].concat();
        let ([_, _, classes], _) = graph.run(&[0.0; 3 * HEIGHT * HEIGHT], HEIGHT, HEIGHT)?;
        if classes != alphabet.len() {
            let problem = format!(
                "it has {classes} classes, and its alphabet {}",
                alphabet.len()
            );
            return Err(EngineError::weights(file, problem));
        }
        Ok(Self { graph, alphabet })
    }

    pub fn read(
        &self,
        picture: Picture,
        strip: &Strip,
        shape: Shape<ImageSpace>,
        stop: &Stop,
    ) -> Result<Line<ImageSpace>> {
        stop.check()?;
        let width = (HEIGHT as f32 * strip.length / strip.height) as usize;
        let width = width.clamp(2 * STRIDE, MAX_WIDTH).next_multiple_of(STRIDE);
        let ([_, steps, _], odds) =
            self.graph
                .run(&picture.cut(strip, width, HEIGHT, &PLANES), width, HEIGHT)?;
        let letters = self.spell(&odds);

        // The network marks a character near its middle, so a word reaches half a character further each way.
        let pitch = steps as f32 / letters.len().max(1) as f32;
        let reach = (pitch / 2.0).min((HEIGHT / STRIDE) as f32 / 2.0);
        let word = |letters: &[Letter]| {
            let span = [
                letters.first()?.first as f32 - reach,
                letters.last()?.last as f32 + reach,
            ];
            let [from, to] = span.map(|step| ((step + 0.5) / steps as f32).clamp(0.0, 1.0));
            Some(Word {
                shape: strip
                    .part(from, to)
                    .shape(picture.size())
                    .bounds
                    .inside(shape.bounds)
                    .into(),
                text: letters.iter().map(|letter| letter.text).collect(),
                confidence: letters
                    .iter()
                    .map(|letter| hundredths(letter.confidence))
                    .reduce(f32::min),
            })
        };
        let words: Vec<_> = letters
            .split(|letter| letter.text.trim().is_empty())
            .filter_map(word)
            .collect();
        let text = words
            .iter()
            .map(|word| word.text.as_str())
            .collect::<Vec<_>>()
            .join(" ");
        let total: f32 = letters.iter().map(|letter| letter.confidence).sum();
        let confidence = (!words.is_empty()).then(|| hundredths(total / letters.len() as f32));
        Ok(Line {
            shape,
            baseline: Vec::new(),
            text,
            confidence,
            words,
        })
    }

    /// The likeliest class of each step, with repeats merged and blanks left out.
    fn spell(&self, odds: &[f32]) -> Vec<Letter<'_>> {
        let (mut letters, mut previous) = (Vec::<Letter>::new(), 0);
        for (step, odds) in odds.chunks_exact(self.alphabet.len()).enumerate() {
            let confidence = MaxNum::new(odds).dispatch();
            let class = odds.iter().position(|&odd| odd == confidence).unwrap_or(0);
            match letters.last_mut() {
                _ if class == 0 => {}
                Some(letter) if class == previous => {
                    (letter.last, letter.confidence) = (step, letter.confidence.max(confidence));
                }
                _ => letters.push(Letter {
                    text: &self.alphabet[class],
                    first: step,
                    last: step,
                    confidence,
                }),
            }
            previous = class;
        }
        letters
    }
}
