//! Learns a hand on a worker, examines it, and puts it to use if it is better. After a crash it goes on from a checkpoint.

use bytes::Bytes;
use futures::{SinkExt, TryStreamExt, channel::mpsc};
use scribe_document::{
    geometry::Scale,
    htr::{
        self,
        learning::{Given, Told},
    },
    page::PageLine,
};
use scribe_domain::{
    ContextId, ContextSnapshot, Failure, HandId, HandStatus, ImageId, IntentKind, Selection,
    WorkspaceId,
};
use scribe_remote::providers::CallError;
use scribe_rules::Mandate;
use scribe_store::{
    Limit, Transaction,
    blobs::Part,
    hands::{
        self, Hand, defaults,
        learning::{self, Outcome},
        lessons,
    },
    intents::Intent,
    selections,
};

use super::{
    exam::{self, Candidates},
    lesson::{Lesson, is_of_page},
    set_file,
};
use crate::{
    Actors, Error, Result,
    outbox::{Outbox, Undelivered},
    project::Reprocess,
    reading::scaled,
};

/// Shares of the progress. The rest is the exam.
const SENDING: f32 = 0.1;
const LEARNING: f32 = 0.85;

pub(crate) struct Learner;

impl Outbox for Learner {
    const KIND: IntentKind = IntentKind::LearnHand;
    /// One learning takes every core that is free.
    const LANES: usize = 1;

    async fn deliver(actors: &Actors, intent: &Intent) -> Result<(), Undelivered> {
        let id = intent
            .subject
            .parse()
            .map_err(|_| scribe_store::Error::Corrupt("hand intent"))?;
        let (db, workspace) = (actors.store.pool(), intent.workspace);
        loop {
            let Some(hand) = hands::get(db, workspace, HandId(id)).await? else {
                return Ok(());
            };
            let Some(selection) = hand.selection() else {
                return Ok(());
            };
            let pages = lessons::of(db, workspace, hand.id).await?;
            let run = Run {
                actors,
                workspace,
                hand,
                selection,
                pages,
            };
            match run.hand.status {
                HandStatus::Learning if run.pages.len() != run.hand.pages as usize => {
                    run.start_over().await?
                }
                HandStatus::Learning => match run.learn().await {
                    Err(
                        error @ (Error::Invalid(_)
                        | Error::NotFound("item")
                        | Error::Store(scribe_store::Error::Quota { .. })),
                    ) => run.fail(&error.to_string(), None).await?,
                    learnt => learnt?,
                },
                HandStatus::Ready => return Ok(run.read_drafts_again().await?),
                HandStatus::Failed | HandStatus::Canceled => return Ok(()),
            }
        }
    }
}

struct Run<'a> {
    actors: &'a Actors,
    workspace: WorkspaceId,
    hand: Hand,
    selection: Selection,
    pages: Vec<lessons::Lesson>,
}

/// What the worker was sent, in order, each with its count of lines; and what could not be.
#[derive(Default)]
struct Sent {
    pages: Vec<(ImageId, usize)>,
    left_out: Vec<(ImageId, String)>,
}

impl Run<'_> {
    async fn learn(&self) -> Result<()> {
        let Self {
            actors, workspace, ..
        } = *self;
        let (to_worker, given) = mpsc::channel(0);
        let caller = actors
            .caller(workspace, &actors.reading_with(None)?, None)
            .await?;
        let asked = async {
            Ok(actors
                .registry
                .learn(&caller, self.pages.len(), given)
                .await?)
        };
        let (
            Sent {
                pages,
                mut left_out,
            },
            mut told,
        ) = tokio::try_join!(self.send(to_worker), asked)?;
        let learnt = loop {
            match told
                .try_next()
                .await?
                .ok_or(CallError::from(Failure::Unavailable))?
            {
                (Told::LeftOut { page, reason }, _) => {
                    left_out.extend(pages.get(page).map(|page| (page.0, reason)))
                }
                (Told::Progress { done }, _) => {
                    self.report(SENDING + LEARNING * done.clamp(0.0, 1.0))
                        .await?
                }
                (Told::Checkpoint, file) => self.keep_checkpoint(file).await?,
                (Told::Learnt, model) => break Ok(model),
                (Told::Refused { reason }, _) => break Err(reason),
            }
        };
        let is_used = |image: ImageId| left_out.iter().all(|page| page.0 != image);
        let lines: usize = pages
            .iter()
            .filter(|page| is_used(page.0))
            .map(|page| page.1)
            .sum();
        let used = Vec::from_iter(self.pages.iter().filter(|page| is_used(page.image_id)));
        let mut outcome = Outcome {
            pages: used.len() as i32,
            lines: lines as i32,
            left_out,
            ..Outcome::default()
        };
        let model = match learnt {
            Ok(model) => model,
            Err(reason) => return self.fail(&reason, Some(&outcome)).await,
        };
        let about = actors.about(workspace, &self.selection).await?;
        let candidates = Candidates {
            in_use: actors.choose_context(workspace, None, &about).await?,
            new: ContextSnapshot {
                id: ContextId(0),
                name: self.hand.name.clone(),
                models: actors.reading_with(Some(self.hand.id))?,
            },
            model,
        };
        exam::examine(actors, workspace, &used, &candidates, &mut outcome).await?;
        self.finish(candidates, &outcome).await
    }

    /// If the worker hangs up, its answer says why.
    async fn send(&self, mut worker: mpsc::Sender<(Given, Bytes)>) -> Result<Sent> {
        let (
            Self {
                actors,
                workspace,
                hand,
                ..
            },
            mut sent,
        ) = (self, Sent::default());
        if let Some(start) = hand.start_id {
            let _ = worker
                .send((Given::Start, actors.hand_file(*workspace, start).await?))
                .await;
        }
        for page in &self.pages {
            let lesson = match Lesson::load(actors, *workspace, page).await {
                Err(error) if is_of_page(&error) => {
                    sent.left_out.push((page.image_id, error.to_string()));
                    continue;
                }
                lesson => lesson?,
            };
            let scale = Scale {
                from: lesson.image.size,
                to: lesson.raster.size(),
            };
            let on_image = |line: &PageLine| htr::Line {
                text: line.text.clone(),
                baseline: scale
                    .points(&line.baseline)
                    .iter()
                    .map(Into::into)
                    .collect(),
                ..htr::Line::at(&scaled(&line.shape, scale))
            };
            let lines = Given::Page {
                lines: lesson.shown.iter().map(on_image).collect(),
            };
            if worker
                .send((lines, lesson.raster.encode().await.bytes))
                .await
                .is_err()
            {
                return Ok(sent);
            }
            self.report(SENDING * sent.pages.len() as f32 / self.pages.len() as f32)
                .await?;
            sent.pages
                .push((page.image_id, lesson.shown.len() + lesson.kept_back.len()));
        }
        let checkpoint = match &hand.upload_name {
            Some(name) => actors.store.blobs().read(name, Part::Source).await?,
            None => Bytes::new(),
        };
        let _ = worker
            .send((
                Given::Learn {
                    minutes: hand.minutes,
                    seed: 0,
                },
                checkpoint,
            ))
            .await;
        Ok(sent)
    }

    async fn report(&self, progress: f32) -> Result<()> {
        Ok(learning::report(
            self.actors.store.pool(),
            self.workspace,
            self.hand.id,
            progress,
        )
        .await?)
    }

    /// Learning goes on without one for which the quota has no room.
    async fn keep_checkpoint(&self, file: Bytes) -> Result<()> {
        let kept = self
            .actors
            .with_hand_file(self.workspace, file, async |file| {
                let mut tx = self.begin().await?;
                set_file(&mut tx, self.hand.id, &file).await?;
                Ok(tx.commit(Limit::None).await?)
            });
        match kept.await {
            Err(Error::Store(scribe_store::Error::Quota { .. })) => Ok(()),
            kept => kept,
        }
    }

    async fn finish(&self, candidates: Candidates, outcome: &Outcome) -> Result<()> {
        let (Candidates { new, model, .. }, id) = (candidates, self.hand.id);
        let commit = async |file| {
            let mut tx = self.begin().await?;
            set_file(&mut tx, id, &file).await?;
            if lessons::of(&mut *tx, self.workspace, id).await?.len() != self.pages.len() {
                // A page has been withheld or removed meanwhile. The next round starts over without it.
                hands::set_file(&mut tx, id, None).await?;
                return Ok(tx.commit(Limit::None).await?);
            }
            learning::record(&mut tx, id, outcome).await?;
            hands::make_ready(&mut tx, id, &new.models).await?;
            if outcome.exam.is_passed() {
                defaults::set_hand(&mut tx, &self.selection, Some(id)).await?;
            }
            Ok(tx.commit(Limit::None).await?)
        };
        self.actors
            .with_hand_file(self.workspace, model, commit)
            .await
    }

    /// The checkpoint holds something of a page that must not go into the hand.
    async fn start_over(&self) -> Result<()> {
        let mut tx = self.begin().await?;
        hands::set_file(&mut tx, self.hand.id, None).await?;
        lessons::choose(&mut tx, self.hand.id, &self.selection).await?;
        Ok(tx.commit(Limit::None).await?)
    }

    async fn fail(&self, reason: &str, outcome: Option<&Outcome>) -> Result<()> {
        let mut tx = self.begin().await?;
        if let Some(outcome) = outcome {
            learning::record(&mut tx, self.hand.id, outcome).await?;
        }
        learning::give_up(&mut tx, self.hand.id, HandStatus::Failed, reason).await?;
        Ok(tx.commit(Limit::None).await?)
    }

    /// Where the selection keeps learning, in the items that now read with this hand.
    async fn read_drafts_again(&self) -> Result<()> {
        let (
            Self {
                actors,
                workspace,
                hand,
                selection,
                ..
            },
            db,
        ) = (self, self.actors.store.pool());
        let learners = defaults::learners(db, Some(*workspace)).await?;
        if !learners.iter().any(|it| it.selection == *selection) {
            return Ok(());
        }
        let request = Reprocess {
            context: hand.context_id,
            mandate: Mandate::Drafts,
            dry_run: false,
            idempotency_key: Some(format!("hand {}", hand.id)),
        };
        for item in selections::ids(db, *workspace, selection).await? {
            let again = async {
                if Some(actors.order_for(*workspace, item, None).await?.context.id)
                    == hand.context_id
                {
                    actors.reprocess_item(*workspace, item, &request).await?;
                }
                Ok(())
            };
            match again.await {
                Err(Error::NotFound(_)) => {}
                again => again?,
            }
        }
        Ok(())
    }

    /// Behind the hand's fence.
    async fn begin(&self) -> Result<Transaction> {
        let mut tx = self.actors.store.transaction(self.workspace).await?;
        let hand = hands::lock(&mut tx, self.hand.id).await?;
        hand.filter(|hand| hand.status == HandStatus::Learning)
            .map(|_| tx)
            .ok_or(Error::LeaseLost)
    }
}
