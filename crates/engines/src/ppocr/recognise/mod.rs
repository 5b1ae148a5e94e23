//! Reads one straightened line.

use std::{fs, io::ErrorKind, path::Path, sync::Arc};

use scribe_document::{
    geometry::ImageSpace,
    layout::{Line, Shape},
};

use super::{
    alphabet, blanks,
    frame::Frame,
    graph::Graph,
    input::{HEIGHT, PLANES, STRIDE, width_of},
    low_quotes,
    page::Reader,
    small::Small,
    spacing,
    spelling::{Letter, Spelling},
};
use crate::{Cores, EngineError, Picture, Result, layout::Found, strip::Strip, track::Track};

pub(crate) struct Recogniser {
    weights: Weights,
    /// By class. The first is the blank between characters, and the last a space.
    alphabet: Vec<String>,
}

enum Weights {
    Small(Arc<Small>),
    /// Any other recogniser of the family, which `models add` may have installed.
    Other(Box<Graph>),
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
        let weights = match Small::load(file, &graph, cores)? {
            Some(small) => Weights::Small(small.into()),
            None => Weights::Other(graph.into()),
        };
        Ok(Self { weights, alphabet })
    }

    pub fn small(&self) -> Option<Arc<Small>> {
        match &self.weights {
            Weights::Small(small) => Some(small.clone()),
            Weights::Other(_) => None,
        }
    }

    pub fn alphabet(&self) -> &[String] {
        &self.alphabet
    }

    /// Of a straightened line in three planes.
    pub fn spell(&self, planes: &[f32]) -> Result<Spelling> {
        Ok(self.merged(&self.frames(planes)?))
    }

    fn frames(&self, planes: &[f32]) -> Result<Vec<Frame>> {
        match &self.weights {
            Weights::Small(small) => Ok(small.frames(planes)),
            Weights::Other(graph) => {
                let ([_, _, classes], odds) =
                    graph.run(planes, planes.len() / 3 / HEIGHT, HEIGHT)?;
                Ok(odds.chunks_exact(classes).map(Frame::of_odds).collect())
            }
        }
    }

    /// The likeliest class of each step, with repeats merged and blanks left out.
    fn merged(&self, frames: &[Frame]) -> Spelling {
        let (mut letters, mut previous) = (Vec::<Letter>::new(), 0);
        for (step, frame) in frames.iter().enumerate() {
            let (class, confidence) = (frame.class, frame.confidence);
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
            steps: frames.len(),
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
        let frames = self.frames(&picture.cut(strip, width_of(strip), HEIGHT, &PLANES))?;
        let track = Track::follow(picture, strip);
        let mut spelling = self.merged(&frames);
        let ink = Found {
            strip: *strip,
            ..blanks::find(picture, strip)
        };
        spacing::mend(&mut spelling, &ink, |step| frames[step].space);
        low_quotes::mend(&mut spelling, picture, strip);
        Ok(spelling.line(&track, shape, picture.size()))
    }
}

#[cfg(test)]
mod tests;
