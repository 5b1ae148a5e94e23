//! Tells whether a page's transcription belongs to its ink. One that does not would teach the network nonsense.

use scribe_document::metrics::{Errors, character_errors};
use unicode_script::{Script, UnicodeScript};

use super::{matching, truth::Truth};
use crate::{EngineError, Result, ppocr::spelling::Spelling, strip::Strip};

/// How many lines are read.
const SAMPLE: usize = 8;
/// A reading with a lower error rate shows that the text is that of the ink. Unrelated lines have about 0.8.
const AGREES: f64 = 0.6;
/// A reading that is this sure and this far off shows that it is not, if the reader knows the script.
const SURE: f32 = 0.85;
const DISAGREES: f64 = 0.72;
/// Where reading decides nothing, writing must have been found along this share of the lines' length.
const INKED: f32 = 0.35;

/// `pieces` are what the detector found, and `read` is the starting model.
pub(super) fn check(
    truths: &[Truth],
    pieces: &[Strip],
    read: impl Fn(&Truth) -> Result<Spelling>,
) -> Result<()> {
    let sample: Vec<_> = truths
        .iter()
        .step_by(truths.len().div_ceil(SAMPLE))
        .collect();
    let (mut errors, mut confidences) = (Errors::default(), Vec::new());
    for truth in &sample {
        let spelling = read(truth)?;
        errors = errors + character_errors(&truth.text, &spelling.text());
        confidences.extend(spelling.letters.iter().map(|letter| letter.confidence));
    }
    if errors.rate() < AGREES {
        return Ok(());
    }
    if inked_share(truths, pieces) < INKED {
        return Err(EngineError::Unfit(
            "its lines do not lie on the writing; check that the transcription is of this image, and the page size that it declares".into(),
        ));
    }
    let signs = sample.iter().flat_map(|truth| truth.text.chars());
    let is_latin = 2 * signs.filter(|sign| sign.script() == Script::Latin).count() > errors.length;
    let is_sure = confidences.iter().sum::<f32>() > SURE * confidences.len() as f32;
    // A few words that are read out of many say little about the rest.
    let is_whole = 2 * confidences.len() > errors.length;
    if is_latin && is_sure && is_whole && errors.rate() > DISAGREES {
        return Err(EngineError::Unfit(
            "its text is not what its lines say; check that the transcription is of this image"
                .into(),
        ));
    }
    Ok(())
}

/// Only pieces that keep to one line and are of its size count: lines at a wrong scale cross writing too.
fn inked_share(truths: &[Truth], pieces: &[Strip]) -> f32 {
    let matches = pieces
        .iter()
        .filter_map(|piece| matching::find(piece, truths));
    let fitting = matches.filter(|found| {
        let ratio = found.strip.height / truths[found.truth].strip.height;
        found.overlap > 0.7 * found.strip.length && (0.3..2.2).contains(&ratio)
    });
    let inked: f32 = fitting.map(|found| found.overlap).sum();
    inked / truths.iter().map(|truth| truth.strip.length).sum::<f32>()
}
