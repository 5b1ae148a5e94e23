//! Starting a batch: its immutable declaration, its item, and the quota for its files.

use scribe_domain::{ApiKeyId, BatchId, CollectionPath, DeclaredFile, ItemId, SourceType, limits};
use scribe_store::{
    Limit,
    batches::{self, Batch, NewBatch},
    items::{self, NewItem},
};

use crate::{
    Error, Result, Services,
    arrival::{Intake, take_places},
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
    /// For a new item, as is `folder`.
    pub collection: CollectionPath,
    pub folder: String,
    pub files: Vec<DeclaredFile>,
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
        collection,
        folder,
        ..
    } = declaration;
    let digest = fingerprint(&(intake.identity(), name, item, files, collection, folder));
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
    let existing = match declaration.item {
        Some(id) => Some(
            items::get(services.store.pool(), intake.workspace, id)
                .await?
                .ok_or(Error::NotFound("item"))?,
        ),
        None => None,
    };
    let metadata = existing
        .as_ref()
        .map_or(&intake.metadata, |item| &item.metadata);
    let mut context = services
        .choose_context(intake.workspace, intake.context, metadata)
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
            let (collection, folder) = (declaration.collection.clone(), declaration.folder.clone());
            items::create(
                &mut tx,
                &NewItem {
                    collection,
                    folder,
                    ..intake.item(SourceType::Upload, name.to_owned())
                },
            )
            .await?
        }
    };
    let position_offset = take_places(&mut tx, item, files.len()).await?;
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
    };
    if batches::create(&mut tx, batch).await? {
        tx.commit(Limit::Admission).await?;
    }
    Ok(())
}
