//! The transcribed lines that a hand is learnt from, gathered page by page.

use rayon::prelude::*;
use scribe_document::{geometry::ImageSpace, layout::Line};
use sha2::{Digest, Sha256};

use super::{
    crops::{Crop, Crops, Stored},
    fit, matching,
    truth::{Truth, holds},
    tuning::{Trial, Tuning},
    variation::Variation,
};
use crate::{
    Base, EngineError, Hand, HandModel, Picture, Result, Stop,
    hand::{direction, finding::Finding},
    ppocr::{
        blobs::MARKED,
        input::{HEIGHT, PLANES, width_of},
        spelling::Spelling,
        strokes,
    },
    strip::Strip,
    track::Track,
    transcript::{self, Unplaced},
};

const MAX_LINES: usize = 50_000;
/// Each line that is found is compared with each that is transcribed.
const MAX_PAGE_LINES: usize = 2000;

pub(super) struct Lesson {
    pub text: String,
    /// As the detector frames the line, if it found it, and then as the transcriber did.
    pub crops: Vec<Stored>,
}

/// It keeps no page. The lines' pictures go to a nameless temporary file, about 50 kB each.
pub struct Lessons {
    pub(super) base: Base,
    pub(super) all: Vec<Lesson>,
    pub(super) crops: Crops,
    pub(super) characters: usize,
    earlier: Option<(HandModel, Hand)>,
    tuning: Tuning,
    fingerprint: Sha256,
}

impl Lessons {
    /// Learning starts from `earlier`, or else from the engine for print. Fails with [`EngineError::Unusable`] if
    /// `earlier` was learnt on another base.
    pub fn new(base: &Base, earlier: Option<&HandModel>) -> Result<Self> {
        let with_hand = |model: &HandModel| Ok((model.clone(), Hand::new(base, model)?));
        let start = earlier.map(HandModel::to_bytes).unwrap_or_default();
        Ok(Self {
            base: base.clone(),
            all: Vec::new(),
            crops: Crops::new()?,
            characters: 0,
            earlier: earlier.map(with_hand).transpose()?,
            tuning: Tuning::new(
                earlier
                    .map(|model| model.description.finding)
                    .unwrap_or_default(),
            ),
            fingerprint: Sha256::new()
                .chain_update(base.digest())
                .chain_update(start),
        })
    }

    /// How many have been added.
    pub fn lines(&self) -> usize {
        self.all.len()
    }

    /// Adds a page's lines, given in reading order and in the picture's pixels. Lines without text are passed over.
    /// Answers the indices of those that are left out because their text is too long for their shape.
    /// It takes a second or two, and several for each of the first pages, on which the finding of lines is tuned.
    ///
    /// [`EngineError::Unfit`] says why a page's text does not fit its ink. After any error the lessons are as before.
    pub fn add_page(
        &mut self,
        picture: Picture,
        lines: &[Line<ImageSpace>],
        stop: &Stop,
    ) -> Result<Vec<usize>> {
        self.add(picture, lines, true, stop)
    }

    /// Adds the lines of a typed transcript without boxes that [`align`](crate::align) can place on the page, as the
    /// starting model reads it, and answers the others. Errors are those of [`Self::add_page`].
    pub fn add_transcript(
        &mut self,
        picture: Picture,
        transcript: &str,
        stop: &Stop,
    ) -> Result<Vec<Unplaced>> {
        transcript::check_size(transcript)?;
        let read = match &self.earlier {
            Some((_, hand)) => hand.page(picture, stop)?,
            None => self.base.print().page(picture, stop)?,
        };
        let aligned = transcript::align(read, transcript)?;
        let lines: Vec<_> = aligned.layout.lines().cloned().collect();
        self.add(picture, &lines, false, stop)?;
        Ok(aligned.unplaced)
    }

    /// Lines that no person has drawn are the detector's own, so they have nothing to tell it.
    fn add(
        &mut self,
        picture: Picture,
        lines: &[Line<ImageSpace>],
        is_drawn: bool,
        stop: &Stop,
    ) -> Result<Vec<usize>> {
        let written = lines.iter().enumerate();
        let written: Vec<_> = written
            .filter(|(_, line)| !line.text.trim().is_empty())
            .collect();
        if written.len() > MAX_PAGE_LINES {
            return Err(EngineError::Unfit(format!(
                "it has more than {MAX_PAGE_LINES} lines; split it"
            )));
        }
        if self.lines() + written.len() > MAX_LINES {
            return Err(EngineError::TooManyLessons(MAX_LINES));
        }
        let cores = self.base.cores();
        let truths: Vec<_> = cores.run(|| {
            written
                .par_iter()
                .map(|(_, line)| Truth::of(picture, line))
                .collect()
        });
        let unusable = written
            .iter()
            .zip(&truths)
            .filter(|(_, truth)| truth.is_none());
        let too_long: Vec<_> = unusable.map(|((index, _), _)| *index).collect();
        let truths: Vec<_> = truths.into_iter().flatten().collect();
        if truths.len() <= too_long.len() {
            return Err(EngineError::Unfit(match written.len() {
                0 => "it has no transcribed lines".into(),
                _ => "the text of most lines is too long for their boxes".into(),
            }));
        }

        let (mut tuning, mut frames) = (self.tuning.clone(), vec![None; truths.len()]);
        if is_drawn {
            for line in self.find_lines(picture, &truths, &mut tuning, stop)? {
                if let Some(found) = matching::find(&line, &truths) {
                    frames[found.truth] = found.frame(&truths[found.truth]).or(frames[found.truth]);
                }
            }
        }
        let cut = |(truth, frame): (&Truth, &Option<Strip>)| {
            stop.check()?;
            let found = frame.map(|frame| Track::follow(picture, &frame));
            let tracks = found
                .iter()
                .filter(|track| holds(track, &truth.text))
                .chain([&truth.track]);
            tracks.map(|track| Crop::cut(picture, track)).collect()
        };
        let crops: Vec<Vec<_>> = cores.run(|| {
            truths
                .par_iter()
                .zip(&frames)
                .map(cut)
                .collect::<Result<_>>()
        })?;
        self.keep(truths, &crops)?;
        self.tuning = tuning;
        Ok(too_long)
    }

    /// The page's lines as the detector frames them, if the transcription fits.
    fn find_lines(
        &self,
        picture: Picture,
        truths: &[Truth],
        tuning: &mut Tuning,
        stop: &Stop,
    ) -> Result<Vec<Strip>> {
        let survey = self.base.print().detector.survey(picture, stop)?;
        let read = |truth: &Truth| {
            stop.check()?;
            let size = [width_of(&truth.track.straightened()), HEIGHT];
            self.spell_as_before(&truth.track.cut(picture, size, 0, &PLANES))
        };
        let pieces = survey.pieces(MARKED)?;
        self.base
            .cores()
            .run(|| fit::check(truths, &pieces, read))?;
        tuning.find(&Trial {
            base: &self.base,
            picture,
            survey: &survey,
            strokes: &strokes::find(picture, &pieces),
            truths,
            right_to_left: direction::is_right_to_left(
                truths.iter().flat_map(|truth| truth.text.chars()),
            ),
            stop,
        })
    }

    fn keep(&mut self, truths: Vec<Truth>, crops: &[Vec<Crop>]) -> Result<()> {
        let store = |crops: &Vec<Crop>| crops.iter().map(|crop| self.crops.store(crop)).collect();
        let stored: Vec<Vec<_>> = crops.iter().map(store).collect::<Result<_>>()?;
        for ((Truth { text, .. }, stored), crops) in truths.into_iter().zip(stored).zip(crops) {
            self.fingerprint.update(&text);
            self.fingerprint.update(crops[crops.len() - 1].bytes());
            self.characters += text.chars().count();
            self.all.push(Lesson {
                text,
                crops: stored,
            });
        }
        Ok(())
    }

    pub(super) fn earlier(&self) -> Option<&HandModel> {
        self.earlier.as_ref().map(|(model, _)| model)
    }

    pub(super) fn learnt_before(&self) -> &[String] {
        self.earlier().map_or(&[], |model| &model.description.texts)
    }

    /// The same for the same pages and starting model.
    pub(super) fn fingerprint(&self) -> String {
        hex::encode(self.fingerprint.clone().finalize())
    }

    pub(super) fn finding(&self) -> Finding {
        let mut finding = self.tuning.best();
        let signs = self.all.iter().flat_map(|lesson| lesson.text.chars());
        finding.joining.right_to_left = direction::is_right_to_left(signs);
        finding
    }

    pub(super) fn widest(&self) -> usize {
        let crops = self.all.iter().flat_map(|lesson| &lesson.crops);
        crops.map(|crop| crop.width).max().unwrap_or(0)
    }

    /// A line's planes without variation.
    pub(super) fn plain(&self, line: usize) -> Result<Vec<f32>> {
        let crop = self.all[line].crops[0];
        Ok(Variation::none(crop.width).apply(&self.crops.load(crop)?))
    }

    pub(super) fn spell_as_before(&self, planes: &[f32]) -> Result<Spelling> {
        let print = &self.base.print().recogniser;
        match &self.earlier {
            Some((_, hand)) => hand.spell(planes),
            None => print.spell(planes),
        }
    }
}
