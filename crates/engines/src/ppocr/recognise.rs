//! Reads one straightened line.

use std::{fs, io::ErrorKind, path::Path};

use rten_simd::SimdOp;
use rten_vecmath::MaxNum;
use scribe_document::{
    geometry::ImageSpace,
    layout::{Line, Shape},
};

use super::{
    alphabet, blanks,
    graph::Graph,
    input::{HEIGHT, PLANES, STRIDE, width_of},
    low_quotes,
    page::Reader,
    spacing,
    spelling::{Letter, Spelling},
};
use crate::{Cores, EngineError, Picture, Result, layout::Found, strip::Strip, track::Track};

pub(crate) struct Recogniser {
    graph: Graph,
    /// By class. The first is the blank between characters, and the last a space.
    alphabet: Vec<String>,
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

    /// For each step of a straightened line, each class's probability.
    pub fn odds(&self, planes: &[f32]) -> Result<Vec<f32>> {
        let ([_, _, _], odds) = self.graph.run(planes, planes.len() / 3 / HEIGHT, HEIGHT)?;
        Ok(odds)
    }

    pub fn alphabet(&self) -> &[String] {
        &self.alphabet
    }

    /// The likeliest class of each step, with repeats merged and blanks left out.
    pub fn spell(&self, odds: &[f32]) -> Spelling {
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
                    text: self.alphabet[class].clone(),
                    first: step,
                    last: step,
                    confidence,
                }),
            }
            previous = class;
        }
        Spelling {
            letters,
            steps: odds.len() / self.alphabet.len(),
            stride: STRIDE,
        }
    }
}

impl Reader for Recogniser {
    fn read(
        &self,
        picture: Picture,
        strip: &Strip,
        shape: Shape<ImageSpace>,
    ) -> Result<Line<ImageSpace>> {
        let odds = self.odds(&picture.cut(strip, width_of(strip), HEIGHT, &PLANES))?;
        let track = Track::follow(picture, strip);
        let (mut spelling, classes) = (self.spell(&odds), self.alphabet.len());
        let ink = Found {
            strip: *strip,
            ..blanks::find(picture, strip)
        };
        spacing::mend(&mut spelling, &ink, |step| odds[(step + 1) * classes - 1]);
        low_quotes::mend(&mut spelling, picture, strip);
        Ok(spelling.line(&track, shape, picture.size()))
    }
}
