//! What every way in shares: a new page, its file and its first text.

mod clean_copy;
mod staging;

use bytes::Bytes;
pub(crate) use clean_copy::clean_copy;
use scribe_document::{
    formats::{self, OcrPage, Provenance, ReadError},
    frame::Frame,
};
use scribe_domain::{
    CollectionPath, ContextId, ImageId, ItemId, JobId, OperationKind, RunId, SourceType,
    WorkspaceId,
    limits::{DOCUMENT_BYTES, ITEM_IMAGES},
};
use scribe_rules::{FirstText, ImportedText, PageCommand, Person, Place, Requester};
use scribe_store::{
    Transaction,
    apply::{Decided, apply},
    contexts::rules::About,
    facts,
    images::NewImage,
    images::Source,
    items::{self, NewItem},
    ledger::Hold,
    trash,
};
use serde::Serialize;
use sha2::{Digest, Sha256};
pub(crate) use staging::{Digested, Payment};

use crate::{
    Error, Result, Services, blocking,
    keys::{Key, fingerprint},
};

/// What every ingest says of its item.
#[derive(Clone, Debug)]
pub struct Intake {
    pub workspace: WorkspaceId,
    pub by: Person,
    /// `None` lets rules and defaults choose.
    pub context: Option<ContextId>,
    /// A JSON object, or empty.
    pub metadata: String,
    pub external_reference_id: String,
    /// For a batch, its id.
    pub idempotency_key: String,
    /// Where a new item goes.
    pub collection: CollectionPath,
}

impl Intake {
    pub(crate) fn item(&self, source_type: SourceType, name: String) -> NewItem {
        NewItem {
            author: self.by.author.clone(),
            name,
            source_type,
            source_url: String::new(),
            metadata: self.metadata.clone(),
            external_reference_id: self.external_reference_id.clone(),
            idempotency_key: self.idempotency_key.clone(),
            description: None,
            source_manifest: None,
            collection: self.collection.clone(),
            folder: String::new(),
        }
    }

    pub(crate) fn about(&self) -> About {
        About {
            metadata: self.metadata.clone(),
            collection: self.collection.clone(),
            ..About::default()
        }
    }

    /// The part that a repeated request must repeat.
    pub(crate) fn identity(&self) -> (Option<ContextId>, &str, &str) {
        (self.context, &self.metadata, &self.external_reference_id)
    }

    pub(crate) fn key(&self, kind: OperationKind, request: &impl Serialize, hold: Hold) -> Key {
        let (workspace, key) = (self.workspace, self.idempotency_key.clone());
        Key {
            workspace,
            item: None,
            kind,
            key,
            request_sha256: match self.collection.as_str() {
                "" => fingerprint(request),
                collection => fingerprint(&(request, collection)),
            },
            hold,
        }
    }
}

/// An OCR file for one image, parsed.
pub(crate) struct Ocr {
    pub text: ImportedText,
    pub warnings: Vec<String>,
}

pub(crate) fn imported(
    page: OcrPage,
    format: &'static str,
    provenance: Provenance,
) -> ImportedText {
    ImportedText {
        page,
        image: None,
        provenance,
        format,
        sha256: None,
        run: RunId::generate(),
    }
}

/// Fits an OCR file to its image. Answers a warning if its boxes may not lie on the ink.
pub(crate) fn fit(text: &mut FirstText, image: Frame) -> Option<String> {
    match text {
        FirstText::Imported(text) => text.page.fit(image),
        FirstText::Job(_) => None,
    }
}

pub(crate) struct Added {
    pub image: ImageId,
    pub job: Option<JobId>,
}

pub(crate) fn check_document_size(bytes: u64) -> Result<()> {
    if bytes > DOCUMENT_BYTES {
        return Err(Error::TooLarge(
            "a document is at most 2 GiB; split it".into(),
        ));
    }
    Ok(())
}

/// Promises an item's next `count` positions to the caller, and answers the one before them. It locks the item.
pub(crate) async fn take_places(tx: &mut Transaction, item: ItemId, count: usize) -> Result<i32> {
    let places = items::take_places(tx, item, count as i32)
        .await?
        .ok_or(Error::NotFound("item"))?;
    if places.awaits_document {
        return Err(Error::Precondition(
            "the item's document is still being sent; finish or cancel that first".into(),
        ));
    }
    if places.taken > ITEM_IMAGES {
        return Err(Error::TooLarge(format!(
            "an item holds at most {ITEM_IMAGES} images; start another"
        )));
    }
    Ok(places.after)
}

impl Services {
    pub(crate) async fn read_ocr(&self, bytes: Bytes) -> Result<Result<Ocr, ReadError>> {
        let limit = self.settings.iiif.max_annotations;
        blocking(move || {
            let mut file = formats::read(&bytes, limit)?;
            let mut text = imported(file.single_page()?, file.format.name(), file.provenance);
            text.sha256 = Some(hex::encode(Sha256::digest(&bytes)));
            Ok(Ocr {
                text,
                warnings: file.warnings,
            })
        })
        .await
    }

    /// Nobody else can see the page before `tx` commits, so its first command needs no actor.
    pub(crate) async fn add_page(
        &self,
        tx: &mut Transaction,
        item: ItemId,
        image: NewImage,
        text: FirstText,
        place: Option<Place>,
        by: &Person,
    ) -> Result<Added> {
        // Otherwise the next ingest of its folder would undo a takedown.
        if let Source::Upload(upload) = &image.source
            && trash::holds_withheld(tx, upload).await?
        {
            return Err(Error::Precondition("this scan is in the trash, and withheld; restore it from there, or delete it for good first".into()));
        }
        let page = facts::of_new_page(tx, &self.site, item, image)
            .await?
            .ok_or(Error::LeaseLost)?;
        let (image, by) = (page.facts().image.key.image, Requester::Person(by.clone()));
        let mut decided =
            [
                blocking(move || Decided::new(page, &by, &PageCommand::Arrive { text, place }))
                    .await???,
            ];
        Error::unless_done(apply(tx, &self.site, item, &mut decided).await?)?;
        Ok(Added {
            image,
            job: decided[0].started_job(),
        })
    }
}
