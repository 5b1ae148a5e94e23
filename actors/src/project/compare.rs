//! Scores contexts against ground truth. Nothing is stored but the audits of the calls.

use std::time::{Duration, Instant};

use scribe_document::metrics::{Errors, character_errors, word_errors};
use scribe_domain::{ContextId, ContextSnapshot, ItemId, WorkspaceId};
use scribe_imaging::Scan;
use scribe_store::pages::ground_truth::{self, Marked};

use crate::{
    Actors, Error, Result, blocking,
    reading::{Reader, scan},
};

/// The sample is drawn from the first so many pages of ground truth.
const CANDIDATES: i64 = 50_000;

#[derive(Clone, Copy, Default)]
pub struct Score {
    pub characters: Errors,
    pub words: Errors,
    pub time: Duration,
}

pub struct Comparison {
    /// Each with its sums over the pages that all have read.
    pub contexts: Vec<(ContextSnapshot, Score)>,
    pub done: usize,
    pub warnings: Vec<String>,
    sample: Vec<Marked>,
}

impl Comparison {
    pub async fn new(
        actors: &Actors,
        workspace: WorkspaceId,
        items: &[ItemId],
        asked: &[ContextId],
        size: usize,
    ) -> Result<Self> {
        let mut contexts = Vec::new();
        for &context in asked {
            contexts.push((
                actors
                    .choose_context(workspace, Some(context), &Default::default())
                    .await?,
                Score::default(),
            ));
        }
        let all = ground_truth::list(
            actors.store.pool(),
            workspace,
            None,
            Some(items),
            CANDIDATES,
        )
        .await?;
        if all.is_empty() {
            return Err(Error::Precondition(
                "no page here is marked as ground truth; correct and mark a few first".into(),
            ));
        }
        let count = all.len();
        let evenly = all
            .into_iter()
            .enumerate()
            .filter(|(at, _)| at * size % count < size)
            .map(|(_, page)| page);
        Ok(Self {
            contexts,
            done: 0,
            warnings: Vec::new(),
            sample: evenly.collect(),
        })
    }

    pub fn pages(&self) -> usize {
        self.sample.len()
    }

    /// Has every context read one more page. `false` means that none was left.
    pub async fn advance(&mut self, actors: &Actors) -> Result<bool> {
        let Some(page) = self.sample.get(self.done) else {
            return Ok(false);
        };
        let _admission = actors.admit(page.image.key.workspace).await?;
        match actors
            .draining()
            .run_until_cancelled(self.score(actors, page))
            .await
            .ok_or(Error::Draining)?
        {
            Ok(scores) => {
                for (
                    (_, sum),
                    Score {
                        characters,
                        words,
                        time,
                    },
                ) in self.contexts.iter_mut().zip(scores)
                {
                    *sum = Score {
                        characters: sum.characters + characters,
                        words: sum.words + words,
                        time: sum.time + time,
                    };
                }
            }
            Err(error @ (Error::Store(_) | Error::Crashed)) => return Err(error),
            Err(error) => self
                .warnings
                .push(format!("{}: {error}", page.image.label())),
        }
        self.done += 1;
        Ok(true)
    }

    async fn score(
        &self,
        actors: &Actors,
        Marked {
            image,
            document_type,
            ..
        }: &Marked,
    ) -> Result<Vec<Score>> {
        let truth = ground_truth::page(actors.store.pool(), &actors.site, image).await?;
        let (truth, scan) = (
            truth.ok_or(Error::NotFound("ground truth"))?.text(),
            Scan::Decoded(scan::load(actors, image).await?),
        );
        let mut scores = Vec::new();
        for (context, _) in &self.contexts {
            let (mut context, started) = (context.clone(), Instant::now());
            context.models.document_type = document_type.unwrap_or(context.models.document_type);
            let reader = Reader::new(actors, image, &context, None, None).await?;
            let page = reader.read(&scan).await;
            reader.record_audits().await;
            let text = match page {
                Err(error @ Error::Store(_)) => return Err(error),
                Err(error) => {
                    return Err(Error::Precondition(format!(
                        "{} could not read it: {error}",
                        context.name
                    )));
                }
                Ok(page) => page.text(),
            };
            let (truth, time) = (truth.clone(), started.elapsed());
            let score = move || Score {
                characters: character_errors(&truth, &text),
                words: word_errors(&truth, &text),
                time,
            };
            scores.push(blocking(score).await?);
        }
        Ok(scores)
    }
}
