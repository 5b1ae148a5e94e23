//! Items and images as the API shows them.

use scribe_document::presentation::SiteAddress;
use scribe_domain::{ImageId, ItemId, ItemRecord, MasterFile, PageState, TextOrigin};
use scribe_imaging::Preview;
use scribe_proto::v1 as pb;
use scribe_store::{
    batches, descriptions, fixes,
    images::{self, ImageState, Select, Source},
    items::Item,
    progress::{self, Progress},
    review::Review,
    withholdings::Withholding,
};

use super::pictures::picture_url;
use crate::rpc::{ApiError, Call, Reply, jobs::view::status, timestamp};

/// Relative for an upload.
pub fn image_url(source: &Source) -> String {
    match source {
        Source::Upload(name) => name.path(),
        Source::Remote(url) => url.clone(),
    }
}

impl Call {
    /// The item with the selected images. With none selected, it leaves out the progress too, which costs as much.
    pub async fn item_view(&self, item: Item, select: Option<Select>) -> Reply<pb::Item> {
        let (db, workspace) = (self.app.store.pool(), self.workspace());
        let (images, progress, retired_sha256) = match select {
            Some(select) => (
                images::states(db, workspace, &[item.id], select).await?,
                progress::of(&self.app.store, workspace, &[item.id])
                    .await?
                    .pop(),
                fixes::retired_digests(db, workspace, item.id).await?,
            ),
            None => (Vec::new(), None, Vec::new()),
        };
        let is_member = self.is_member();
        let open_batches = batches::open(db, workspace, &[item.id])
            .await?
            .remove(&item.id);
        Ok(pb::Item {
            open_batch_ids: open_batches.filter(|_| is_member).unwrap_or_default(),
            id: item.id.to_string(),
            user_id: item.user_id.into(),
            name: item.name,
            source_type: item.source_type.to_string(),
            source_url: item.source_url,
            metadata: item.metadata,
            images: images
                .into_iter()
                .map(|image| self.image_view(image))
                .collect(),
            created_at: timestamp(item.created_at),
            updated_at: timestamp(item.updated_at),
            external_reference_id: item.external_reference_id,
            document_type: item
                .document_type
                .map(|kind| kind.to_string())
                .unwrap_or_default(),
            manifest_url: progress
                .as_ref()
                .map(|progress| self.manifest_url(item.id, progress))
                .unwrap_or_default(),
            homepage_url: progress
                .as_ref()
                .filter(|progress| progress.published > 0)
                .map(|_| {
                    self.app
                        .actors
                        .presenter
                        .site_url(&SiteAddress::Item(item.id))
                })
                .unwrap_or_default(),
            progress: progress.as_ref().map(progress_view),
            collection: item.collection.to_string(),
            folder: item.folder,
            assignee_id: item.assignee_id.filter(|_| is_member).map_or(0, Into::into),
            assignee_name: item.assignee_name.filter(|_| is_member).unwrap_or_default(),
            withheld: item
                .withheld
                .filter(|_| is_member)
                .map(|it| withholding_view(it.0)),
            record: Some(record_view(descriptions::read_record(&item.record)?)),
            retired_sha256,
            description_version: item.description_version.unsigned_abs(),
        })
    }

    pub fn image_view(&self, state: ImageState) -> pb::ItemImage {
        let (image, is_member) = (state.image, self.is_member());
        let picture = |preview: Preview| picture_url(&image, preview, &self.app.public_url);
        pb::ItemImage {
            id: image.key.image.into(),
            item_id: image.key.item.to_string(),
            sequence: image.position.unsigned_abs(),
            image_url: image_url(&image.source),
            canvas_uri: self.app.actors.canvas(&image).uri().to_owned(),
            width: image.size.width,
            height: image.size.height,
            thumbnail_url: picture(Preview::Thumb),
            display_url: picture(Preview::Display),
            revision: state.revision.into(),
            published_revision: state.published.map_or(0, Into::into),
            job_id: state.latest_job.map_or(0, |(job, _)| job.into()),
            job_status: state.latest_job.map_or(0, |(_, job)| status(job).into()),
            corrected: state.corrected,
            label: image.label(),
            state: state_view(state.state).into(),
            text_origin: origin_view(state.origin).into(),
            ocr_sha256: state.ocr_sha256.unwrap_or_default(),
            review: state.review.filter(|_| is_member).map(review_view),
            withheld: state
                .withholding
                .filter(|_| is_member)
                .map(withholding_view),
            open_by: state.open_by.filter(|_| is_member).unwrap_or_default(),
            quarter_turns: image.turn.quarters().into(),
            sha256: if let Source::Upload(name) = &image.source {
                name.sha256().to_owned()
            } else {
                String::new()
            },
            master: image.master.map(
                |MasterFile {
                     filename,
                     sha256,
                     width,
                     height,
                 }| pb::MasterFile {
                    filename,
                    sha256,
                    width,
                    height,
                },
            ),
            filename: image.filename,
        }
    }

    /// The page as it is now.
    pub async fn page_view(&self, image: ImageId) -> Reply<Option<pb::ItemImage>> {
        let state = images::states_of(self.app.store.pool(), self.workspace(), &[image])
            .await?
            .remove(&image);
        Ok(Some(
            self.image_view(state.ok_or(ApiError::missing("image"))?),
        ))
    }

    /// Someone who came by a review link sees no notes, reasons or names.
    pub(super) fn is_member(&self) -> bool {
        self.principal.only_image.is_none()
    }

    pub(super) fn manifest_url(&self, item: ItemId, progress: &Progress) -> String {
        if progress.published > 0 {
            self.app.actors.site.item_manifest_id(item)
        } else {
            String::new()
        }
    }
}

pub fn progress_view(progress: &Progress) -> pb::ItemProgress {
    pb::ItemProgress {
        images: progress.images as u32,
        transcribing: progress.transcribing as u32,
        failed: progress.failed as u32,
        corrected: progress.corrected as u32,
        published: progress.published as u32,
        splitting: progress.splitting as u32,
        untranscribed: progress.untranscribed as u32,
        machine_draft: progress.machine_draft as u32,
        in_progress: progress.in_progress as u32,
        needs_review: progress.needs_review as u32,
        approved: progress.approved as u32,
        blank: progress.blank as u32,
        withheld: progress.withheld as u32,
        awaited_files: progress.awaited_files as u32,
    }
}

pub fn state_view(state: PageState) -> pb::PageState {
    match state {
        PageState::Untranscribed => pb::PageState::Untranscribed,
        PageState::MachineDraft => pb::PageState::MachineDraft,
        PageState::InProgress => pb::PageState::InProgress,
        PageState::NeedsReview => pb::PageState::NeedsReview,
        PageState::Approved => pb::PageState::Approved,
        PageState::Blank => pb::PageState::Blank,
    }
}

fn origin_view(origin: TextOrigin) -> pb::TextOrigin {
    match origin {
        TextOrigin::Scribe => pb::TextOrigin::Scribe,
        TextOrigin::ImportedDraft => pb::TextOrigin::ImportedDraft,
        TextOrigin::ImportedWork => pb::TextOrigin::ImportedWork,
        TextOrigin::ImportedUnknown => pb::TextOrigin::ImportedUnknown,
    }
}

fn review_view(review: Review) -> pb::PageReview {
    pb::PageReview {
        state: state_view(review.state).into(),
        revision: review.revision.into(),
        author_name: review.author.name,
        created_at: timestamp(review.created_at),
        note: review.note,
    }
}

pub(super) fn withholding_view(
    Withholding {
        reason,
        author,
        created_at,
    }: Withholding,
) -> pb::Withholding {
    pb::Withholding {
        reason,
        author_name: author.name,
        created_at: timestamp(created_at),
    }
}

fn record_view(
    ItemRecord {
        identifier,
        rights,
        language,
        fields,
    }: ItemRecord,
) -> pb::ItemRecord {
    let fields = fields.into_iter().map(|field| pb::RecordField {
        label: field.label,
        value: field.value,
    });
    pb::ItemRecord {
        identifier,
        rights,
        language,
        fields: fields.collect(),
    }
}
