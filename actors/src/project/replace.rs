//! Replacing text on many pages, and taking that back. Each page has a transaction of its own.

use std::collections::HashSet;

use futures::{StreamExt, TryStreamExt, stream};
use scribe_document::page::Stretches;
use scribe_domain::{ImageId, ReplacementId, Revision, WorkspaceId};
pub use scribe_rules::Replacement;
use scribe_rules::{PageCommand, Person};
use scribe_store::{
    images,
    pages::history,
    replacements::{self, PageCount},
};

use crate::{Actors, Error, Result};

const PAGES_AT_ONCE: usize = 4;
/// So that a call ends within seconds.
const UNDONE_IN_A_CALL: usize = 1000;

pub struct ChosenPage {
    pub image: ImageId,
    pub lines: Vec<Stretches>,
    pub reopen: bool,
}

pub struct Undone {
    pub pages: Vec<PageCount>,
    pub has_more: bool,
}

impl Actors {
    /// Answers the counts of those of the pages that have had the replacement, now or before.
    pub async fn replace_text(
        &self,
        workspace: WorkspaceId,
        by: &Person,
        replacement: &Replacement,
        pages: Vec<ChosenPage>,
    ) -> Result<Vec<PageCount>> {
        let (db, id) = (self.store.pool(), replacement.id);
        let asked: HashSet<_> = pages.iter().map(|page| page.image).collect();
        let replace = |page: ChosenPage| async move {
            let image = images::get(db, workspace, page.image).await?;
            let key = image.ok_or(Error::NotFound("image"))?.key;
            if replacements::of_page(db, key, id).await?.is_none() {
                let command = PageCommand::ReplaceText {
                    replacement: replacement.clone(),
                    lines: page.lines,
                    reopen: page.reopen,
                };
                self.command(key, by.clone(), command).await?;
            }
            Ok(())
        };
        each(pages.into_iter().map(replace).collect()).await?;
        let mut counts = replacements::counts(db, workspace, id).await?;
        counts.retain(|page| asked.contains(&page.image));
        Ok(counts)
    }

    pub async fn undo_replacement(
        &self,
        workspace: WorkspaceId,
        by: &Person,
        id: ReplacementId,
    ) -> Result<Undone> {
        let db = self.store.pool();
        let all = replacements::counts(db, workspace, id).await?;
        if all.is_empty() {
            return Err(Error::NotFound("replacement"));
        }
        // A later replacement may have stood in the way of the first try, and have been undone since.
        let is_first_try = all.iter().any(|page| page.restored.is_none());
        let mut left = all
            .iter()
            .filter(|page| page.restored == (!is_first_try).then_some(0));
        let taken = left.by_ref().take(UNDONE_IN_A_CALL);
        let taken: HashSet<_> = taken.map(|page| page.image).collect();
        let has_more = left.next().is_some();
        let undo = |&image: &ImageId| async move {
            let gone = || Error::NotFound("image");
            let image = images::get(db, workspace, image).await?.ok_or_else(gone)?;
            let done = replacements::of_page(db, image.key, id).await?;
            let done = done.ok_or_else(gone)?;
            let before = history::page_at(db, &self.site, &image, Revision(done.revision.0 - 1));
            let before = before.await?.ok_or_else(gone)?;
            let after = history::page_at(db, &self.site, &image, done.revision).await?;
            let revisions = [before, after.ok_or_else(gone)?];
            let command = PageCommand::UndoReplacement { done, revisions };
            self.command(image.key, by.clone(), command).await.map(drop)
        };
        each(taken.iter().map(undo).collect()).await?;
        let mut pages = replacements::counts(db, workspace, id).await?;
        pages.retain(|page| taken.contains(&page.image));
        let has_moved_on =
            |page: &PageCount| page.restored.is_some_and(|count| is_first_try || count > 0);
        let has_more = has_more && pages.iter().any(has_moved_on);
        Ok(Undone { pages, has_more })
    }
}

/// A page that is gone, protected or over a limit is passed over. The counts show it.
async fn each(pages: Vec<impl Future<Output = Result<()>>>) -> Result<()> {
    let outcomes = stream::iter(pages).buffer_unordered(PAGES_AT_ONCE);
    let failures = outcomes.map(|outcome| match outcome {
        Err(Error::NotFound(_) | Error::Refused(_) | Error::Invalid(_)) => Ok(()),
        outcome => outcome,
    });
    failures.try_collect().await
}
