//! People's commands for pages.

use bytes::Bytes;
use scribe_document::{formats::OcrPage, geometry::Rotation};
use scribe_domain::{ContextId, ImageKey, ItemId, Revision, WorkspaceId};
pub use scribe_rules::{Draft, Mandate, PageCommand, Person, Place, Refusal};
use scribe_rules::{Requester, Source};
use scribe_store::{
    blobs::Part,
    facts::Detail,
    publications::{self, Checked},
};

pub use crate::item::{Description, Outcome, Receipt, Tally};
use crate::{
    Actors, Result,
    item::{ForAllPages, ForOnePage, Write},
};

/// A person's change to the revision that they last saw.
#[derive(Clone)]
pub struct Edit {
    pub image: ImageKey,
    pub expected: Revision,
    pub by: Person,
}

/// How long a publisher waits for the index.
const FILING_TIME: std::time::Duration = std::time::Duration::from_secs(20);

impl Actors {
    pub async fn command(
        &self,
        image: ImageKey,
        by: Person,
        command: PageCommand,
    ) -> Result<Outcome> {
        self.send(ForOnePage::new(image, Requester::Person(by), command))
            .await
    }

    /// For each page of an item, all together or not at all.
    pub async fn command_all(
        &self,
        workspace: WorkspaceId,
        item: ItemId,
        by: Person,
        command: PageCommand,
    ) -> Result<Tally> {
        let mut write = ForAllPages::new(Requester::Person(by), command);
        let PageCommand::PublishWithItem { approved_only, .. } = write.command else {
            return self
                .write(workspace, item, |reply| Write::AllPages(write, reply))
                .await;
        };
        write.checked =
            Checked::ahead(&self.store, &self.site, workspace, item, approved_only).await?;
        let tally = self
            .write(workspace, item, |reply| Write::AllPages(write, reply))
            .await?;
        // The pages are public, and found, whatever comes of this. The indexer files what it leaves.
        let file = async {
            while let Ok(true) =
                publications::file_some(&self.store, &self.site, Some((workspace, item))).await
            {
            }
        };
        let _ = tokio::time::timeout(FILING_TIME, file).await;
        Ok(tally)
    }

    pub(crate) async fn send(&self, write: ForOnePage) -> Result<Outcome> {
        self.write(write.image.workspace, write.image.item, |reply| {
            Write::OnePage(write, reply)
        })
        .await
    }

    /// With `read_again`, a job replaces the text. It runs in `context`, or else in that of the page's latest job.
    pub async fn turn_page(
        &self,
        edit: Edit,
        by: Rotation,
        read_again: bool,
        context: Option<ContextId>,
    ) -> Result<Outcome> {
        let (
            Edit {
                image, expected, ..
            },
            mut order,
        ) = (&edit, None);
        if read_again {
            let page = self.stored_page(*image, Detail::WithoutText).await?;
            let earlier = page.facts().job.as_ref().map(|job| job.order.context.id);
            order = Some(
                self.order_again(image.workspace, image.item, context, earlier)
                    .await?,
            );
        }
        self.command(
            *image,
            edit.by.clone(),
            PageCommand::Turn {
                expected: *expected,
                by,
                read_again: order,
            },
        )
        .await
    }

    /// Gives the page the text of an OCR file. Also answers what was repaired in that.
    pub async fn update_text(
        &self,
        edit: Edit,
        ocr: Bytes,
        replace_edits: bool,
        dry_run: bool,
    ) -> Result<(Outcome, Vec<String>)> {
        let _admission = self.admit(edit.image.workspace).await?;
        let mut ocr = self.read_ocr(ocr).await??;
        let misfit = self.fit_to_stored(&mut ocr.text.page, edit.image).await?;
        ocr.warnings.extend(misfit);
        let command = PageCommand::UpdateText {
            expected: edit.expected,
            text: ocr.text,
            replace_edits,
        };
        let write = ForOnePage::new(edit.image, Requester::Person(edit.by), command);
        Ok((
            self.send(ForOnePage { dry_run, ..write }).await?,
            ocr.warnings,
        ))
    }

    async fn fit_to_stored(&self, file: &mut OcrPage, image: ImageKey) -> Result<Option<String>> {
        let page = self.stored_page(image, Detail::WithoutText).await?;
        let image = &page.facts().image;
        // It may have been exported after the turn, which the rules tell from the lines.
        if image.turn != Rotation::NONE && file.suits(image.size) {
            return Ok(None);
        }
        let frame = match &image.source {
            Source::Upload(name) => {
                let bytes = self.store.blobs().read(name, Part::Source).await?;
                self.imaging.frame(bytes).await?
            }
            Source::Remote(_) => image.turn.size(image.size).cast().into(),
        };
        Ok(file.fit(frame))
    }
}
