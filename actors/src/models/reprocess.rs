//! Finds a page's lines again, in place of all its OCR annotations, and starts a job to read them.

use scribe_domain::{
    Author, ContextId, ContextSnapshot, EventType, JobId, OperationKind, Revision, RevisionCause,
    RunId,
};
use scribe_store::{Event, images::Image, jobs::Task, ledger::Hold, pages};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{
    Actors, Error, Result, blocking,
    reading::{Plan, Reader, record_run, scan},
    workspace::{Key, Reservation},
};

#[derive(Clone)]
pub struct Reprocess {
    pub image: Image,
    pub context: Option<ContextId>,
    pub expected: Revision,
    pub author: Author,
}

/// Stored, for a repeat of the request.
#[derive(Serialize, Deserialize)]
pub struct Reprocessed {
    pub run: RunId,
    pub context: ContextId,
    pub job: JobId,
    pub revision: Revision,
}

impl Actors {
    /// The image and the expected revision are the idempotency key: a repeat gets the same answer, and calls no model.
    pub async fn reprocess(&self, request: Reprocess) -> Result<Reprocessed> {
        let image = request.image.key;
        let key = format!("{}@{}", image.image, request.expected);
        let key = Key::new(
            OperationKind::Reprocess,
            key,
            &request.context,
            Hold::default(),
        );
        self.once(image.workspace, key, |reservation| async move {
            let run = RunId::generate();
            let (context, plan) = reservation
                .guard(self, self.segment_again(&request, run))
                .await?;
            self.on_image(image, |actors| {
                commit(actors, reservation, request, context, plan, run)
            })
            .await
        })
        .await
    }

    async fn segment_again(
        &self,
        request: &Reprocess,
        run: RunId,
    ) -> Result<(ContextSnapshot, Plan)> {
        let image = &request.image;
        let context = self
            .context_for(image.key.workspace, image.key.item, request.context)
            .await?;
        let _admission = self.admit(image.key.workspace).await?;
        request.check(pages::get(self.store.pool(), &self.site, image).await?)?;

        let reader = Reader::new(self, image, &context, None, Some(run)).await?;
        let found = reader.segment(&scan::load(self, image).await?).await;
        reader.record_audits().await;
        let plan = reader.plan(found?).await?;
        Ok((context, plan))
    }
}

impl Reprocess {
    fn check(&self, page: Option<pages::Current>) -> Result<pages::Current> {
        let page = page.ok_or(Error::NotFound("image"))?;
        crate::pages::expect(page.revision, self.expected).map(|()| page)
    }
}

async fn commit(
    actors: Actors,
    reservation: Reservation,
    request: Reprocess,
    context: ContextSnapshot,
    plan: Plan,
    run: RunId,
) -> Result<Reprocessed> {
    let image = &request.image;
    let mut tx = reservation.begin(&actors).await?;
    let current = request.check(pages::lock(&mut tx, &actors.site, image).await?)?;
    let fresh = plan.page.clone();
    let replaced = blocking(move || -> Result<_> {
        let page = current.page.with_ocr_of(&fresh)?;
        Ok((current.prepare(&page)?, page.annotation_count()))
    });
    let (next, annotations) = replaced.await??;

    let written = pages::commit(
        &mut tx,
        next,
        RevisionCause::Reprocess,
        Some(&request.author),
    )
    .await?;
    let revision = written.ok_or(Error::NotFound("image"))?.revision;
    record_run(&actors, &mut tx, image, run, &plan.page, &context).await?;
    let job = actors
        .queue_job(&mut tx, image, &context, revision, Task::Read)
        .await?;
    if plan.text_is_read {
        plan.save(&mut tx, image.key, job).await?;
    }
    let data = json!({ "annotationCount": annotations, "canonicalRevision": revision });
    tx.emit(Event::image(
        EventType::Reprocessed,
        image.key,
        revision,
        data,
    ));

    let done = Reprocessed {
        run,
        context: context.id,
        job,
        revision,
    };
    reservation.commit(tx, image.key.item, &done).await?;
    Ok(done)
}
