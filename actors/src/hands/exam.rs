//! Has a new hand and the context in use read the lines that were kept back.

use bytes::Bytes;
use futures::StreamExt;
use scribe_document::metrics::character_errors;
use scribe_domain::{
    ContextSnapshot, WorkspaceId,
    hand::{Exam, ExampleLine},
};
use scribe_imaging::Scan;
use scribe_store::hands::{learning::Outcome, lessons};

use super::lesson::{Lesson, is_of_page};
use crate::{
    Result, Services,
    reading::{Reader, stops_the_page},
};

/// Spread over all that were learnt. The context in use may be paid for each line.
const PAGES: usize = 40;
const EXAMPLES: usize = 6;

pub(super) struct Candidates {
    pub in_use: ContextSnapshot,
    pub new: ContextSnapshot,
    pub model: Bytes,
}

pub(super) async fn examine(
    services: &Services,
    workspace: WorkspaceId,
    pages: &[&lessons::Lesson],
    candidates: &Candidates,
    outcome: &mut Outcome,
) -> Result<()> {
    let mut exam = Exam {
        errors_before: Some(0),
        context_before: candidates.in_use.name.clone(),
        ..Exam::default()
    };
    for page in pages.iter().step_by(pages.len().div_ceil(PAGES).max(1)) {
        let lesson = match Lesson::load(services, workspace, page).await {
            Err(error) if is_of_page(&error) => continue,
            lesson => lesson?,
        };
        let Candidates { in_use, new, model } = candidates;
        let new = Reader::with_hand(
            services,
            &lesson.image,
            new,
            None,
            None,
            Some(model.clone()),
        )
        .await?;
        let after = read(&new, &lesson).await?;
        let before = async {
            let reader = Reader::new(services, &lesson.image, in_use, None, None).await?;
            let texts = read(&reader, &lesson).await;
            reader.record_audits().await;
            texts
        };
        let before = match before.await {
            Err(error) if is_of_page(&error) => {
                exam.errors_before = None;
                vec![String::new(); after.len()]
            }
            before => before?,
        };
        let lines =
            lesson
                .kept_back
                .iter()
                .zip(before)
                .zip(after)
                .map(|((line, before), after)| {
                    let bounds = line.shape.bounds;
                    let bounds =
                        [bounds.x, bounds.y, bounds.width, bounds.height].map(|it| it as i32);
                    ExampleLine {
                        bounds,
                        truth: line.text.clone(),
                        before,
                        after,
                    }
                });
        let lines = Vec::from_iter(lines);
        for line in &lines {
            let [before, after] =
                [&line.before, &line.after].map(|read| character_errors(&line.truth, read));
            exam.lines += 1;
            exam.characters += after.length as u32;
            exam.errors_after += after.distance as u32;
            exam.errors_before = exam.errors_before.map(|sum| sum + before.distance as u32);
        }
        // The longest and not the best, so that the examples do not flatter.
        let example = lines
            .into_iter()
            .max_by_key(|line| line.truth.len())
            .filter(|_| outcome.examples.len() < EXAMPLES);
        outcome
            .examples
            .extend(example.map(|line| (page.image_id, line)));
    }
    outcome.exam = exam;
    Ok(())
}

/// A line that cannot be read is blank.
async fn read(reader: &Reader<'_>, lesson: &Lesson) -> Result<Vec<String>> {
    let scan = Scan::Decoded(lesson.raster.clone());
    let shapes = reader.shapes(&scan, &lesson.kept_back);
    let (mut texts, mut outcomes) = (
        vec![String::new(); shapes.len()],
        reader.transcribe(&scan, &shapes),
    );
    while let Some((at, outcome)) = outcomes.next().await {
        match outcome {
            Err(error) if stops_the_page(error) || error.failure.is_transient() => {
                return Err(error.into());
            }
            outcome => texts[at] = outcome.map(|reading| reading.text).unwrap_or_default(),
        }
    }
    Ok(texts)
}
