//! Sends the local files of a plan, and of a folder that was ingested before only those that are new.

use scribe_domain::limits::BATCH_FILES;
use scribe_proto::{rpc, v1};

use super::{
    Ingested, Run,
    earlier::{self, Earlier, Held},
    plan::Plan,
};
use crate::cli::client::{
    console::counted,
    files::{self, Measured, PageFiles},
    upload::{Attached, Target, Uploaded, Uploader},
};

impl Run<'_> {
    pub(super) async fn files(&mut self, plan: Plan) -> anyhow::Result<()> {
        let uploader = Uploader {
            api: self.api,
            console: self.console,
            context_id: self.context_id,
            copier: self.options.copier(),
        };
        let earlier = if plan.items.is_empty() { Earlier::default() } else { Earlier::list(self.api).await? };
        for (target, pages) in &plan.items {
            let measured = files::measure_all(pages, self.options.access_copy, self.console).await;
            let uploaded = match earlier.item(self.api, target, &measured).await? {
                Some(item) => add_new(&uploader, target, &item, &measured).await?,
                None => uploader.upload(target, &measured).await?,
            };
            self.report(target, pages, uploaded)?;
        }
        for (target, path) in &plan.documents {
            match uploader.document(path, &target.name, self.options.ignore_existing_ocr).await {
                Ok(item) => {
                    self.file_under(&item.id, &target.collection).await;
                    let with_ocr = item.images.iter().filter(|image| image.job_id == 0).count();
                    self.record(self.imported(item, with_ocr))?;
                }
                Err(error) => self.console.fail(path.display(), error),
            }
        }
        Ok(())
    }

    fn report(&mut self, target: &Target, pages: &[PageFiles], uploaded: Uploaded<'_>) -> anyhow::Result<()> {
        let (Some(id), Some(first)) = (uploaded.item_id, uploaded.pages.first()) else { return Ok(()) };
        let name = target.name.clone();
        let earlier = uploaded.pages.iter().filter(|page| page.was_there).count();
        if earlier > 0 {
            self.console.note(format_args!("{name}: an earlier run had sent {}", counted(earlier, "file")));
        }
        if uploaded.pages.len() < pages.len() && target.folder.is_empty() {
            self.console
                .note(format_args!("{name}: to add a file once it is mended, `scribe ingest FILE --item {id}`"));
        }
        let with_job = uploaded.pages.iter().filter(|page| page.job_id != 0);
        self.record(Ingested {
            editor_url: self.api.editor_url(&id, first.image_id),
            id,
            name,
            pages: uploaded.pages.len(),
            pages_with_ocr: uploaded.pages.iter().filter(|page| page.files.ocr.is_some()).count(),
            jobs: with_job.map(|page| (page.job_id, page.files.image.display().to_string())).collect(),
        })
    }
}

/// A new file goes before the page of the next file that the item has.
async fn add_new<'a>(
    uploader: &Uploader<'_>,
    target: &Target,
    item: &v1::Item,
    pages: &[Measured<'a>],
) -> anyhow::Result<Uploaded<'a>> {
    let existing = Target { item_id: Some(item.id.clone()), ..target.clone() };
    let (held, mut attached, mut next) = (earlier::compare(item, pages), Vec::new(), 0);
    for part in pages.chunks(BATCH_FILES) {
        let (as_before, end) = (if next == 0 { target } else { &existing }, next + part.len());
        if uploader.is_unfinished(as_before, part).await? {
            attached.extend(uploader.upload(as_before, part).await?.pages);
            next = end;
        }
        while next < end {
            let (files, new) =
                (pages[next].files, held[next..end].iter().take_while(|held| matches!(held, Held::New)).count());
            if let Held::Page(image) = held[next] {
                attached.push(Attached { files, image_id: image.id, job_id: image.job_id, was_there: true });
            } else if let Some(cause) = held[next].refusal() {
                uploader.console.fail(files.image.display(), cause);
            }
            for page in uploader.upload(&existing, &pages[next..next + new]).await?.pages {
                if let Some(following) = held[next..].iter().find_map(Held::image) {
                    let request = v1::MovePageRequest { item_image_id: page.image_id, before_image_id: following.id };
                    uploader.api.call(rpc::MovePage, request).await?;
                }
                attached.push(page);
            }
            next += new.max(1);
        }
    }
    Ok(Uploaded { item_id: existing.item_id, pages: attached })
}
