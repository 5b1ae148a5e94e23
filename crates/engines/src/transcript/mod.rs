//! Puts a typed transcript, which has no boxes, on the lines that an engine has found and roughly read.
//!
//! A typed line is matched with one found line, or with a run of them if it is a paragraph or was found in parts.

mod cuts;
mod likeness;
mod pairing;
#[cfg(test)]
mod tests;

use scribe_document::{geometry::Space, layout::Layout, text};

use crate::{EngineError, Result};

/// Of one page. The work grows with the square of a paragraph's length.
const MAX_CHARACTERS: usize = 30_000;
const MAX_LINES: usize = 1000;
/// With less of the text placed, the transcript is taken to be of another page, and what was placed to be chance.
const LEAST_SHARE: f32 = 0.25;

#[derive(Clone, Debug, PartialEq)]
pub struct Aligned<S> {
    /// The lines that were found, each with its part of the transcript, or else without text. None has words or a
    /// confidence, since those were the engine's.
    pub layout: Layout<S>,
    pub unplaced: Vec<Unplaced>,
}

/// A line of the transcript for which no line on the page is like enough.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unplaced {
    /// In the transcript, from 1, with empty lines counted.
    pub number: usize,
    pub text: String,
}

/// `read` is the page as any engine read it. Each line of the transcript is either in the result or in its `unplaced`.
///
/// Fails with [`EngineError::Unfit`] if the transcript is empty, has more than 30,000 characters or 1,000 lines, or if
/// less than a quarter of it can be placed.
pub fn align<S: Space>(mut read: Layout<S>, transcript: &str) -> Result<Aligned<S>> {
    check_size(transcript)?;
    let lines = (1..).zip(transcript.trim_start_matches('\u{feff}').lines());
    let typed = lines.map(|(number, line)| Unplaced {
        number,
        text: text::normalize(line),
    });
    let typed: Vec<_> = typed.filter(|line| !line.text.is_empty()).collect();
    let folded: Vec<_> = typed
        .iter()
        .map(|line| likeness::fold(&line.text))
        .collect();
    let readings: Vec<_> = read
        .lines()
        .map(|line| likeness::fold(&line.text))
        .collect();

    let (mut texts, mut unplaced, mut placed) =
        (vec![String::new(); readings.len()], Vec::new(), 0);
    let runs = pairing::pair(&folded, &readings);
    for ((line, folded), run) in typed.into_iter().zip(&folded).zip(runs) {
        let Some(run) = run else {
            unplaced.push(line);
            continue;
        };
        placed += folded.len();
        let parts = cuts::part(&line.text, folded, &readings[run.clone()]);
        texts.splice(run, parts);
    }
    let total: usize = folded.iter().map(Vec::len).sum();
    if placed as f32 <= LEAST_SHARE * total as f32 {
        return Err(EngineError::Unfit(match total {
            0 => "its transcript is empty".into(),
            _ => "its transcript is too unlike what can be read on it; check that it is of this image, or start from a model that knows the hand".into(),
        }));
    }
    for (line, text) in read.lines_mut().zip(texts) {
        (line.text, line.words, line.confidence) = (text, Vec::new(), None);
    }
    Ok(Aligned {
        layout: read,
        unplaced,
    })
}

pub(crate) fn check_size(transcript: &str) -> Result<()> {
    let lines = transcript.lines().filter(|line| !line.trim().is_empty());
    if transcript.chars().count() > MAX_CHARACTERS || lines.count() > MAX_LINES {
        return Err(EngineError::Unfit(format!(
            "its transcript has more than {MAX_CHARACTERS} characters or {MAX_LINES} lines; give each image the text of its own page"
        )));
    }
    Ok(())
}
