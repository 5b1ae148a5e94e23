//! Starting a batch: its immutable declaration, its item, and the quota for its files.

use scribe_domain::{ApiKeyId, BatchId, DeclaredFile, ItemId, SourceType, limits};
use scribe_store::{
    Limit,
    batches::{self, Batch, NewBatch},
    contexts::rules::About,
    items::{self, NewItem},
};

use crate::{
    Error, Result, Services,
    arrival::{Intake, check_document_size, take_places},
    keys::fingerprint,
};

pub struct Declaration {
    pub intake: Intake,
    /// The key that starts the batch, if one does.
    pub api_key: Option<ApiKeyId>,
    /// Empty for the first file's name.
    pub name: String,
    /// An item to append to, instead of a new one.
    pub item: Option<ItemId>,
    /// For a new item.
    pub folder: String,
    pub files: Vec<DeclaredFile>,
    pub document: Option<AsDocument>,
}

/// Makes a batch's files the parts of one document.
#[derive(Clone, Copy)]
pub struct AsDocument {
    /// Whether a PDF's text layer, or an OCR file in a ZIP, takes the place of a job.
    pub keep_text: bool,
}

impl Declaration {
    pub(crate) fn id(&self) -> BatchId {
        BatchId(self.intake.idempotency_key.clone())
    }
}

pub(super) async fn declare(services: &Services, declaration: &Declaration) -> Result<Batch> {
    let Declaration {
        intake,
        name,
        item,
        files,
        folder,
        document,
        ..
    } = declaration;
    let declared = (
        intake.identity(),
        name,
        item,
        files,
        &intake.collection,
        folder,
    );
    let digest = match document {
        None => fingerprint(&declared),
        Some(document) => fingerprint(&(declared, document.keep_text)),
    };
    let id = declaration.id();
    let existing = || batches::get(services.store.pool(), intake.workspace, &id);
    let batch = match existing().await? {
        Some(batch) => batch,
        None => {
            // Another replica may declare it first, and then may even have taken the last of the quota.
            let created = create(services, declaration, &digest).await;
            existing()
                .await?
                .ok_or_else(|| created.err().unwrap_or(Error::NotFound("batch")))?
        }
    };
    if batch.declaration_sha256 != digest {
        return Err(Error::Taken(
            "this batch id was used for another declaration; choose a new id".into(),
        ));
    }
    Ok(batch)
}

async fn create(services: &Services, declaration: &Declaration, digest: &[u8]) -> Result<()> {
    let Declaration { intake, files, .. } = declaration;
    if let Some(file) = files
        .iter()
        .find(|file| file.size > limits::IMAGE_BYTES as i64)
    {
        let limit = limits::IMAGE_BYTES / limits::MIB;
        return Err(Error::Invalid(format!(
            "{:?} is larger than {limit} MiB, the limit for one image",
            file.filename
        )));
    }
    if declaration.document.is_some() {
        if declaration.item.is_some() {
            return Err(Error::Invalid("a document makes an item of its own".into()));
        }
        check_document_size(files.iter().map(|file| file.size.unsigned_abs()).sum())?;
    }
    let existing = match declaration.item {
        Some(id) => Some(
            items::get(services.store.pool(), intake.workspace, id)
                .await?
                .ok_or(Error::NotFound("item"))?,
        ),
        None => None,
    };
    let about = existing
        .as_ref()
        .map_or_else(|| Ok(intake.about()), About::item)?;
    let mut context = services
        .choose_context(intake.workspace, intake.context, &about)
        .await?;

    let mut tx = services.store.transaction(intake.workspace).await?;
    let item = match existing {
        Some(item) => {
            context.models.document_type =
                item.document_type.unwrap_or(context.models.document_type);
            item.id
        }
        None => {
            let names =
                std::iter::once(&declaration.name).chain(files.iter().map(|file| &file.filename));
            let name = names
                .map(|name| name.trim())
                .find(|name| !name.is_empty())
                .unwrap_or("Untitled");

            items::create(
                &mut tx,
                &NewItem {
                    folder: declaration.folder.clone(),
                    ..intake.item(SourceType::Upload, name.to_owned())
                },
            )
            .await?
        }
    };
    let pages = if declaration.document.is_some() {
        0
    } else {
        files.len()
    };
    let position_offset = take_places(&mut tx, item, pages).await?;
    let batch = NewBatch {
        id: &declaration.id(),
        item,
        user: intake.by.author.user_id,
        key: declaration.api_key,
        declaration_sha256: digest,
        context: &context,
        position_offset,
        max_attempts: services.settings.ingest.max_attempts.get().into(),
        files,
        document_keeps_text: declaration.document.map(|document| document.keep_text),
    };
    if batches::create(&mut tx, batch).await? {
        tx.commit(Limit::Admission).await?;
    }
    Ok(())
}
