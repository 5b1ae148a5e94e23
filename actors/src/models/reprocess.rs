//! Finds a page's lines again, in place of all its OCR annotations, and starts a job to read them.

use scribe_domain::{ContextId, OperationKind, RunId};
use scribe_rules::{FoundLines, PageCommand, Requester};
use scribe_store::{facts::Detail, ledger::Hold};

use crate::{
    Actors, Result,
    item::{ForOnePage, Receipt},
    keys::{Key, fingerprint},
    pages::Edit,
    reading::Reader,
};

impl Actors {
    /// The image and the expected revision are the idempotency key: a repeat gets the same answer, and calls no model.
    pub async fn reprocess(&self, edit: Edit, context: Option<ContextId>) -> Result<Receipt> {
        let key = Key {
            workspace: edit.image.workspace,
            item: Some(edit.image.item),
            kind: OperationKind::Reprocess,
            key: format!("{}@{}", edit.image.image, edit.expected),
            request_sha256: fingerprint(&context),
            hold: Hold::default(),
        };
        self.once(key, |key| async move {
            let command = key.lease.guard(self.segment_again(&edit, context)).await?;
            let write = ForOnePage::new(edit.image, Requester::Person(edit.by), command);
            Ok(self
                .send(ForOnePage {
                    key: Some(key),
                    ..write
                })
                .await?
                .receipt)
        })
        .await
    }

    async fn segment_again(
        &self,
        &Edit {
            image, expected, ..
        }: &Edit,
        context: Option<ContextId>,
    ) -> Result<PageCommand> {
        let order = self.order_for(image.workspace, image.item, context).await?;
        let page = self.stored_page(image, Detail::WithoutText).await?;
        let (facts, run) = (page.facts(), RunId::generate());
        facts.require_revision(expected)?;
        let _admission = self.admit(image.workspace).await?;
        let reader = Reader::new(self, &facts.image, &order.context, None, Some(run)).await?;
        let found = reader.segment(&reader.scan().await?).await;
        reader.record_audits().await;
        let plan = reader.plan(found?).await?;
        let checkpoint = plan.text_is_read.then(|| plan.to_checkpoint());
        let lines = FoundLines {
            baseline: reader.baseline(run, plan.page),
            checkpoint,
            state_seen: facts.standing.state,
        };
        Ok(PageCommand::Reprocess {
            expected,
            lines,
            order,
        })
    }
}
