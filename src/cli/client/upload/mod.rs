//! Sends files as one item. A batch's id is a digest of what it declares, so the same command again finds the same
//! batch and sends only what is missing. Nothing is remembered on the client.

mod batch;
mod declare;
pub mod documents;
mod send;

use scribe_domain::limits::BATCH_FILES;
use scribe_imaging::{Imaging, Scratch};
use scribe_proto::{
    Code,
    v1::{self, UploadBatchStatus as BatchStatus},
};
use send::Sent;
use sha2::{Digest, Sha256};

use super::{
    api::Api,
    console::Console,
    files::{Measured, PageFiles},
};

const NAME_CHARS: usize = 255;

/// The item that files go to: one that exists, or else a new one with this name and place.
#[derive(Clone, Default)]
pub struct Target {
    pub item_id: Option<String>,
    pub name: String,
    pub collection: String,
    pub folder: String,
}

pub struct Attached<'a> {
    pub files: &'a PageFiles,
    pub image_id: u64,
    /// 0 for a page that came with its text.
    pub job_id: u64,
    /// By an earlier run.
    pub was_there: bool,
}

#[derive(Default)]
pub struct Uploaded<'a> {
    /// `None` when every file was refused.
    pub item_id: Option<String>,
    /// In the order given.
    pub pages: Vec<Attached<'a>>,
}

pub struct Uploader<'a> {
    pub api: &'a Api,
    pub console: &'a Console,
    pub context_id: u64,
    /// Present when JPEG copies are sent in place of the files.
    pub copier: Option<Imaging>,
}

impl Uploader<'_> {
    /// A file that fails is reported, and the others go on. An error means that none could, as when a quota is full.
    pub async fn upload<'a>(
        &self,
        target: &Target,
        pages: &[Measured<'a>],
    ) -> anyhow::Result<Uploaded<'a>> {
        let mut uploaded = Uploaded {
            item_id: target.item_id.clone(),
            pages: Vec::new(),
        };
        let mut resumable = false;

        for part in pages.chunks(BATCH_FILES) {
            let copies = Scratch::new()?;
            let declared = self.declare(part, copies.path()).await;
            if declared.is_empty() {
                continue;
            }
            let target = Target {
                item_id: uploaded.item_id.clone(),
                ..target.clone()
            };
            let batch = self.start(self.request(&target, part), &declared).await?;
            // A folder that comes again brings back no page that a person removed. A file that is named does.
            let outcomes = self
                .send_all(&batch, &declared, target.folder.is_empty())
                .await?;

            let deferred = outcomes.iter().any(|sent| matches!(sent, Sent::Deferred));
            let refused = outcomes.iter().any(|sent| matches!(sent, Sent::Refused));
            if refused && !deferred && batch.status() == BatchStatus::InProgress {
                self.close(batch.id.clone()).await?;
            }
            resumable |= deferred;
            uploaded.item_id = Some(batch.item_id.clone());
            uploaded
                .pages
                .extend(outcomes.into_iter().filter_map(|sent| match sent {
                    Sent::Attached(page) => Some(page),
                    Sent::Refused | Sent::Deferred => None,
                }));
        }

        if uploaded.pages.is_empty()
            && let Some(item_id) = uploaded.item_id.take()
            && target.item_id.is_none()
            && !resumable
            && self
                .api
                .item(&item_id)
                .await
                .is_ok_and(|item| item.images.is_empty())
        {
            // A key that may only create cannot tidy up, and an empty item does no harm.
            let _ = self.api.delete_item(item_id).await;
        }
        Ok(uploaded)
    }

    /// Whether an earlier run began to send exactly these files, and was cut off.
    pub async fn is_unfinished(
        &self,
        target: &Target,
        pages: &[Measured<'_>],
    ) -> anyhow::Result<bool> {
        match self.batch(&self.request(target, pages).batch_id).await {
            Err(error) if error.code == Code::NotFound => Ok(false),
            found => Ok(found?.status() == BatchStatus::InProgress),
        }
    }

    /// Its id stands for the files as they are on disk, so it is known before any copy is made.
    fn request(&self, target: &Target, pages: &[Measured<'_>]) -> v1::StartUploadBatchRequest {
        let new = if target.item_id.is_none() {
            target.clone()
        } else {
            Target::default()
        };
        let request = v1::StartUploadBatchRequest {
            name: target.name.chars().take(NAME_CHARS).collect(),
            context_id: self.context_id,
            item_id: target.item_id.clone().unwrap_or_default(),
            collection: new.collection,
            folder: new.folder,
            files: pages.iter().map(|page| page.input.clone()).collect(),
            ..Default::default()
        };
        let ocr_digests: String = pages
            .iter()
            .map(|page| page.ocr_digest.clone() + ",")
            .collect();
        let batch_id = fingerprint(&request, &format!("{ocr_digests}{}", self.copier.is_some()));
        v1::StartUploadBatchRequest {
            batch_id,
            ..request
        }
    }
}

/// 64 hex digits that stand for a request, as a batch id or an idempotency key.
pub fn fingerprint(request: &impl prost::Message, more: &str) -> String {
    hex::encode(
        Sha256::new()
            .chain_update(request.encode_length_delimited_to_vec())
            .chain_update(more)
            .finalize(),
    )
}
