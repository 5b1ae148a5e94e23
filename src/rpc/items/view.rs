//! Items and images as the API shows them.

use scribe_document::presentation::CanvasDescription;
use scribe_domain::ItemId;
use scribe_imaging::Preview;
use scribe_proto::v1 as pb;
use scribe_store::{
    images::{self, Image, ImageState, Select, Source},
    items::{self, Item, Progress},
};

use crate::rpc::{Call, Reply, jobs::view::status, timestamp};

/// Relative for an upload.
pub fn image_url(source: &Source) -> String {
    match source {
        Source::Upload(name) => name.path(),
        Source::Remote(url) => url.clone(),
    }
}

/// A small picture of an imported Canvas, if its image service can make one.
fn thumbnail(image: &Image) -> Option<String> {
    let canvas: CanvasDescription = serde_json::from_str(image.description.as_deref()?).ok()?;
    canvas.image.scaled_url(Preview::Thumb.size(image.size.cast()).width)
}

impl Call {
    /// The item with the selected images. With none selected, it leaves out the progress too, which costs as much.
    pub async fn item_view(&self, item: Item, select: Option<Select>) -> Reply<pb::Item> {
        let (db, workspace) = (self.app.store.pool(), self.workspace());
        let (images, progress) = match select {
            Some(select) => (
                images::states(db, workspace, &[item.id], select).await?,
                items::progress(db, workspace, &[item.id]).await?.pop(),
            ),
            None => (Vec::new(), None),
        };
        Ok(pb::Item {
            id: item.id.to_string(),
            user_id: item.user_id.into(),
            name: item.name,
            source_type: item.source_type.to_string(),
            source_url: item.source_url,
            metadata: item.metadata,
            images: images.into_iter().map(|image| self.image_view(image)).collect(),
            created_at: timestamp(item.created_at),
            updated_at: timestamp(item.updated_at),
            external_reference_id: item.external_reference_id,
            document_type: item.document_type.map(|kind| kind.to_string()).unwrap_or_default(),
            manifest_url: progress.as_ref().map(|progress| self.manifest_url(item.id, progress)).unwrap_or_default(),
            progress: progress.as_ref().map(progress_view),
        })
    }

    pub fn image_view(&self, state: ImageState) -> pb::ItemImage {
        let image = state.image;
        let picture = |preview: Preview| match &image.source {
            Source::Upload(name) => name.preview_path(preview.file_name()),
            Source::Remote(url) => {
                thumbnail(&image).filter(|_| matches!(preview, Preview::Thumb)).unwrap_or_else(|| url.clone())
            }
        };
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
            label: image.label,
        }
    }

    pub(super) fn manifest_url(&self, item: ItemId, progress: &Progress) -> String {
        if progress.published > 0 { self.app.actors.site.item_manifest_id(item) } else { String::new() }
    }
}

pub(super) fn progress_view(progress: &Progress) -> pb::ItemProgress {
    pb::ItemProgress {
        images: progress.images as u32,
        transcribing: progress.transcribing as u32,
        failed: progress.failed as u32,
        corrected: progress.corrected as u32,
        published: progress.published as u32,
        splitting: progress.splitting as u32,
    }
}
