//! The stored form of a job's work so far: its [`Plan`], then groups of finished lines.

use scribe_document::{
    geometry::Rect,
    layout::Word,
    page::{AnnotationKey, Page, Reading},
};
use scribe_domain::Failure;
use scribe_rules::Claim;
use scribe_store::{Transaction, contexts::checkpoints};
use serde::{Deserialize, Serialize};

use crate::{Result, Services, blocking};

/// The lines that a job reads. Their ids are fixed from here on, so task events name the lines that are committed.
pub(crate) struct Plan {
    pub page: Page,
    /// The text on the page came from the job's own model, so only blank lines are left.
    pub text_is_read: bool,
}

/// A line that will not be asked for again.
pub(super) type Finished = (AnnotationKey, Result<Reading, Failure>);

#[derive(Serialize, Deserialize)]
struct StoredLine {
    text: String,
    confidence: Option<f32>,
    words: Vec<(String, Option<f32>, [u32; 4])>,
}

impl Plan {
    /// The first of a job's checkpoints.
    pub fn to_checkpoint(&self) -> Vec<u8> {
        [&[u8::from(self.text_is_read)], &self.page.to_stored()[..]].concat()
    }
}

pub(super) async fn save_lines(
    tx: &mut Transaction,
    claim: &Claim,
    lines: &[&Finished],
) -> Result<()> {
    let store = |reading: &Reading| {
        let word = |word: &Word<_>| {
            let Rect {
                x,
                y,
                width,
                height,
                ..
            } = word.shape.bounds;
            (word.text.clone(), word.confidence, [x, y, width, height])
        };
        let words = reading.words.iter().map(word).collect();
        StoredLine {
            text: reading.text.clone(),
            confidence: reading.confidence,
            words,
        }
    };
    let lines: Vec<_> = lines
        .iter()
        .map(|(key, outcome)| (key, outcome.as_ref().map(store)))
        .collect();
    let content = serde_json::to_vec(&lines).expect("a list of plain values");
    Ok(checkpoints::add(tx, claim.image, claim.job, &content).await?)
}

/// `None` when there is nothing, or nothing that this version can read: the job then starts over.
pub(super) async fn load(
    services: &Services,
    claim: &Claim,
    input: &Page,
) -> Result<Option<(Plan, Vec<Finished>)>> {
    let parts = checkpoints::load(services.store.pool(), claim.image, claim.job).await?;
    let canvas = input.canvas().clone();
    blocking(move || {
        let (plan, groups) = parts.split_first()?;
        let (&text_is_read, page) = plan.split_first()?;
        let plan = Plan {
            page: Page::from_stored(&canvas, page).ok()?,
            text_is_read: text_is_read == 1,
        };
        let mut finished = Vec::new();
        for group in groups {
            let lines: Vec<(AnnotationKey, Result<StoredLine, Failure>)> =
                serde_json::from_slice(group).ok()?;
            finished.extend(
                lines
                    .into_iter()
                    .map(|(key, outcome)| (key, outcome.map(restore))),
            );
        }
        Some((plan, finished))
    })
    .await
}

fn restore(
    StoredLine {
        text,
        confidence,
        words,
    }: StoredLine,
) -> Reading {
    let word = |(text, confidence, [x, y, width, height]): (_, _, [u32; 4])| Word {
        shape: Rect::new(x, y, width, height).into(),
        text,
        confidence,
    };
    Reading {
        text,
        confidence,
        words: words.into_iter().map(word).collect(),
    }
}
