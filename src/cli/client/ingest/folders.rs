//! Sends the local files of a plan, and of a folder that was ingested before only those that are new.

use scribe_domain::limits::BATCH_FILES;
use scribe_proto::{rpc, v1};

use super::{
    Ingested, Run,
    earlier::{self, Earlier, Held},
    plan::Plan,
    texts,
};
use crate::cli::client::{
    console::counted,
    files::{self, Contents, Measured, PageFiles},
    upload::{Attached, Target, Uploaded, Uploader, fingerprint},
};

impl Run<'_> {
    pub(super) async fn files(&mut self, plan: Plan) -> anyhow::Result<()> {
        let mut uploader = Uploader {
            api: self.api,
            console: self.console,
            context_id: self.context_id,
            copier: self.options.copier(),
        };
        let mut earlier = Earlier::list(self.api, &plan).await?;
        for (target, pages) in &plan.items {
            uploader.context_id = self.context_within(&target.collection).await?;
            let measured = files::measure_all(pages, self.options.access_copy, self.console).await;
            let mut name = target.name.clone();
            let uploaded = match earlier
                .item(self.api, self.console, target, &measured)
                .await?
            {
                Some(item) => {
                    let held = earlier::compare(&item, &measured);
                    if earlier::differs_from_mets(&measured, &held) {
                        self.console.note(format_args!(
                            "warning: {}: its METS file has another order or other labels than its pages, which keep theirs; `scribe page` changes them",
                            item.name
                        ));
                    }
                    texts::update(self.options, self.api, self.console, &measured, &held).await?;
                    name.clone_from(&item.name);
                    let uploaded = add_new(&uploader, target, &item, &measured, &held).await?;
                    uploader.close_superseded(&item, &uploaded.pages).await?;
                    uploaded
                }
                None => uploader.upload(target, &measured).await?,
            };
            self.report(target, name, pages, uploaded)?;
        }
        for (target, path) in &plan.documents {
            uploader.context_id = self.context_within(&target.collection).await?;
            match uploader
                .document(path, target, self.options.ignore_existing_ocr)
                .await
            {
                Ok(item) => {
                    let with_ocr = item.images.iter().filter(|image| image.job_id == 0).count();
                    self.record(self.imported(item, with_ocr))?;
                }
                Err(error) => self.console.fail(path.display(), error),
            }
        }
        Ok(())
    }

    async fn context_within(&self, collection: &str) -> anyhow::Result<u64> {
        self.options
            .context
            .within(self.api, collection, self.context_id)
            .await
    }

    fn report(
        &mut self,
        target: &Target,
        name: String,
        pages: &[PageFiles],
        uploaded: Uploaded<'_>,
    ) -> anyhow::Result<()> {
        let (Some(id), Some(first)) = (uploaded.item_id, uploaded.pages.first()) else {
            return Ok(());
        };
        let earlier = uploaded.pages.iter().filter(|page| page.was_there).count();
        if earlier > 0 {
            self.console.note(format_args!(
                "{name}: an earlier run had sent {}",
                counted(earlier, "file")
            ));
        }
        if uploaded.pages.len() < pages.len() && target.folder.is_empty() {
            self.console.note(format_args!(
                "{name}: to add a file once it is mended, `scribe ingest FILE --item {id}`"
            ));
        }
        let with_job = uploaded.pages.iter().filter(|page| page.job_id != 0);
        self.record(Ingested {
            editor_url: self.api.editor_url(&id, first.image_id),
            id,
            name,
            pages: uploaded.pages.len(),
            pages_with_ocr: uploaded
                .pages
                .iter()
                .filter(|page| page.files.ocr.is_some())
                .count(),
            jobs: with_job
                .map(|page| (page.job_id, page.files.image.display().to_string()))
                .collect(),
        })
    }
}

/// A new file goes before the page of the next file that the item has.
async fn add_new<'a>(
    uploader: &Uploader<'_>,
    target: &Target,
    item: &v1::Item,
    pages: &[Measured<'a>],
    held: &[Held<'_>],
) -> anyhow::Result<Uploaded<'a>> {
    let existing = Target {
        item_id: Some(item.id.clone()),
        ..target.clone()
    };
    let (mut attached, mut next) = (Vec::new(), 0);
    for part in pages.chunks(BATCH_FILES) {
        let (as_before, end) = (
            if next == 0 { target } else { &existing },
            next + part.len(),
        );
        if uploader.is_unfinished(as_before, part).await? {
            attached.extend(uploader.upload(as_before, part).await?.pages);
            next = end;
        }
        while next < end {
            let (files, new) = (
                pages[next].files,
                held[next..end]
                    .iter()
                    .take_while(|held| matches!(held, Held::New))
                    .count(),
            );
            if let Held::Page(image) = held[next] {
                attached.push(Attached {
                    files,
                    image_id: image.id,
                    job_id: image.job_id,
                    was_there: true,
                });
            } else if let Some(cause) = held[next].refusal() {
                uploader.console.fail(files.image.display(), cause);
            }
            let (fresh, following) = (
                &pages[next..next + new],
                held[next..].iter().find_map(Held::image),
            );
            attached.extend(match following {
                Some(following) => insert(uploader, following, fresh).await?,
                None => uploader.upload(&existing, fresh).await?.pages,
            });
            next += new.max(1);
        }
    }
    Ok(Uploaded {
        item_id: existing.item_id,
        pages: attached,
    })
}

/// One at a time, so that a run which is cut off leaves them in order.
async fn insert<'a>(
    uploader: &Uploader<'_>,
    following: &v1::ItemImage,
    pages: &[Measured<'a>],
) -> anyhow::Result<Vec<Attached<'a>>> {
    let mut attached = Vec::new();
    for page in pages {
        let (files, before_image_id) = (page.files, following.id);
        let inserted = async {
            let Contents {
                filename,
                bytes: image_data,
                master,
            } = page.contents(uploader.copier.as_ref()).await?;

            let mut request = v1::InsertPageRequest {
                ocr: files.read_ocr().await?,
                item_id: following.item_id.clone(),
                before_image_id,
                context_id: uploader.context_id,
                filename,
                image_data,
                master,
                label: files.label.clone(),
                idempotency_key: String::new(),
            };
            request.idempotency_key = fingerprint(&request, "");
            let answer = uploader.api.import(rpc::InsertPage, request).await?;
            uploader
                .console
                .warn(files.image.display(), &answer.warnings);
            anyhow::Ok(answer.image.unwrap_or_default())
        };
        match inserted.await {
            Ok(image) => attached.push(Attached {
                files,
                image_id: image.id,
                job_id: image.job_id,
                was_there: false,
            }),
            Err(error) => uploader.console.fail(files.image.display(), error),
        }
    }
    Ok(attached)
}
