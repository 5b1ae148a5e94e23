//! Splits a document into the pages of its item, one transaction for each. After a crash it goes on at the next page.

use futures::{StreamExt, TryStreamExt};
use scribe_domain::{IntentKind, ItemId, UploadName, WorkspaceId};
use scribe_imaging::{Document, ImageError, Ingested, PageText, Spool};
use scribe_rules::{FirstText, Person};
use scribe_store::{
    Limit, Transaction,
    blobs::Part,
    documents,
    images::{NewImage, Source},
    intents::Intent,
    items, jobs,
};

use super::{
    document::{copy, disk},
    label::label,
};
use crate::{
    Actors, Error, Result,
    arrival::{Digested, imported},
    outbox::{Outbox, Undelivered},
};

const SLOW_TRIES: i32 = 5;

pub(crate) struct Splitter;

impl Outbox for Splitter {
    const KIND: IntentKind = IntentKind::SplitDocument;
    /// A workspace gets two of them.
    const LANES: usize = 4;

    async fn deliver(actors: &Actors, intent: &Intent) -> Result<(), Undelivered> {
        let item: ItemId = intent
            .subject
            .parse()
            .map_err(|_| scribe_store::Error::Corrupt("document intent"))?;
        let Some(record) = documents::get(actors.store.pool(), intent.workspace, item).await?
        else {
            return Ok(());
        };
        let Some(name) = &record.upload_name else {
            return Ok(());
        };
        let document = open(actors, name).await?;
        if document.pages() != record.pages as usize {
            return Err(Error::Precondition(
                "the file no longer has the pages that it had when it was received".into(),
            )
            .into());
        }
        let split = Split {
            actors,
            workspace: intent.workspace,
            record,
            document,
            is_last_try: intent.attempts > SLOW_TRIES,
        };
        for page in split.record.pages_done..split.record.pages {
            split.page(page).await?;
        }
        Ok(())
    }
}

async fn open(actors: &Actors, name: &UploadName) -> Result<Document> {
    let blob = actors
        .store
        .blobs()
        .stream(name, Part::Source, false)
        .await?
        .ok_or(Error::NotFound("document"))?;
    let spool = Spool::new().map_err(disk)?;
    copy(
        blob.body.err_into().boxed(),
        tokio::fs::File::create(spool.path()).await.map_err(disk)?,
    )
    .await?;
    Ok(actors.imaging.open_document(spool).await?)
}

struct Split<'a> {
    actors: &'a Actors,
    workspace: WorkspaceId,
    record: documents::Document,
    document: Document,
    /// Until then, a page that takes too long is put down to a busy machine.
    is_last_try: bool,
}

impl Split<'_> {
    /// A page that cannot be read leaves a gap in the sequence and a warning, and does not stop the others.
    async fn page(&self, page: i32) -> Result<()> {
        let Self { actors, record, .. } = self;
        let name = self.document.name(page as usize).and_then(label);
        let warning = |cause: &dyn std::fmt::Display| {
            format!(
                "{}: {cause}",
                name.clone().unwrap_or_else(|| format!("page {}", page + 1))
            )
        };
        let (source, image, text) = match self.extract(page).await {
            Ok(extracted) => extracted,
            Err(error)
                if error.is_bad_input()
                    || matches!(error, ImageError::TooSlow(_)) && self.is_last_try =>
            {
                return Ok(self
                    .begin(page, true, &[warning(&error)])
                    .await?
                    .commit(Limit::None)
                    .await?);
            }
            Err(error) => return Err(error.into()),
        };
        let mut about_ocr = Vec::new();
        let text = match text {
            Some(PageText::File(bytes)) => Some(actors.read_ocr(bytes).await?.map(|mut ocr| {
                ocr.warnings.extend(ocr.text.page.fit(image.frame));
                about_ocr.extend(ocr.warnings.iter().map(|cause| warning(cause)));
                ocr.text
            })),
            Some(PageText::Layer(layer, provenance)) => {
                let doubt = layer.as_ref().ok().and_then(|layer| layer.warning);
                about_ocr.extend(doubt.map(|cause| warning(&cause)));
                Some(layer.map(|layer| imported(layer.page, "pdf", provenance)))
            }
            None => None,
        };
        let (limit, job) = (
            actors.settings.iiif.max_annotations,
            FirstText::Job(actors.order(record.context.0.clone())),
        );
        let (text, warnings) = match text {
            Some(Ok(text)) if text.page.layout.annotation_count() <= limit => {
                (FirstText::Imported(text), about_ocr)
            }
            Some(Ok(_)) => (
                job,
                vec![warning(
                    &"its text passes iiif.max_annotations, so a job reads it",
                )],
            ),
            Some(Err(cause)) => (
                job,
                vec![warning(&format_args!(
                    "its text is not used, so a job reads it: {cause}"
                ))],
            ),
            None => (job, Vec::new()),
        };
        let by = Person {
            author: record.author.0.clone(),
            may_approve: record.may_approve,
        };
        let (size, label) = (
            image.size.cast(),
            name.as_deref()
                .and_then(|name| name.rsplit('/').next())
                .unwrap_or_default()
                .to_owned(),
        );
        let attach = |upload| async {
            let mut tx = self.begin(page, false, &warnings).await?;
            let image = NewImage {
                given_label: self.document.label(page as usize).map(str::to_owned),
                ..NewImage::new(page + 1, label, size, Source::Upload(upload))
            };
            let added = actors
                .add_page(&mut tx, record.item_id, image, text, None, &by)
                .await?;
            if documents::jobs_are_canceled(&mut tx, record.item_id).await? {
                jobs::cancel(&mut tx, added.job.as_slice()).await?;
            }
            Ok(tx.commit(Limit::Admission).await?)
        };
        actors
            .with_upload(
                self.workspace,
                record.reservation_id,
                Digested::of(source).await?,
                image,
                attach,
            )
            .await
    }

    async fn extract(
        &self,
        page: i32,
    ) -> Result<(bytes::Bytes, Ingested, Option<PageText>), ImageError> {
        let page = self
            .document
            .page(page as usize, self.record.keep_text)
            .await?;
        Ok((
            page.image.clone(),
            self.actors.imaging.ingest(page.image).await?,
            page.text,
        ))
    }

    /// Begins a page's transaction, behind the document's fence.
    async fn begin(&self, page: i32, failed: bool, warnings: &[String]) -> Result<Transaction> {
        let mut tx = self.actors.store.transaction(self.workspace).await?;
        let held = items::lock_as_changed(&mut tx, self.record.item_id).await?
            && documents::advance(&mut tx, &self.record, page, failed, warnings).await?;
        if held { Ok(tx) } else { Err(Error::LeaseLost) }
    }
}
