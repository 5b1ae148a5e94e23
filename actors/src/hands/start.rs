//! When a hand is learnt: because someone asks, or because a selection keeps learning and has enough new pages.

use scribe_domain::{HandId, HandStatus, Selection, UserId, WorkspaceId, hand::LEAST_LINES};
use scribe_store::{
    Limit,
    hands::{
        self,
        defaults::{self, Learner},
        learning, lessons,
    },
};

use super::create;
use crate::{Actors, Error, Result};

pub const DEFAULT_MINUTES: f64 = 10.0;
/// So that a name with its version fits a context's.
const NAME_CHARS: usize = 200;

impl Actors {
    /// While the selection is being learnt, it answers that hand.
    pub async fn learn_hand(
        &self,
        workspace: WorkspaceId,
        selection: &Selection,
        user: UserId,
        minutes: f64,
    ) -> Result<HandId> {
        let (db, about) = (self.store.pool(), self.about(workspace, selection).await?);
        self.reading_with(None)?;
        let lines = lessons::stock(db, workspace, selection, None).await?.lines;
        if lines < LEAST_LINES.into() {
            return Err(Error::Precondition(format!(
                "the pages that are approved or marked as ground truth have {lines} lines, and learning needs {LEAST_LINES}; correct and approve a few more"
            )));
        }
        // Never from an earlier hand of our own, so that what has been withheld or removed since drops out.
        let start = match defaults::nearest(db, workspace, about.item, &about.collection).await? {
            Some(hand) => hands::get(db, workspace, hand).await?,
            None => None,
        };
        let start =
            start.and_then(|hand| hand.selection().map_or(Some(hand.id), |_| hand.start_id));
        let subject = [&*about.title, about.collection.name(), "Library"]
            .into_iter()
            .find(|name| !name.is_empty());
        let subject: String = subject
            .unwrap_or_default()
            .chars()
            .take(NAME_CHARS)
            .collect();

        let mut tx = self.store.transaction(workspace).await?;
        let earlier = hands::lock_all(&mut tx, selection).await?;
        if let Some(running) = earlier.iter().find(|it| it.status == HandStatus::Learning) {
            return Ok(running.id);
        }
        let version_of = |name: &str| name.rsplit(' ').next()?.parse::<u32>().ok();
        let version = earlier
            .iter()
            .find_map(|it| version_of(&it.name))
            .unwrap_or(0)
            + 1;
        let hand = create(
            &mut tx,
            user,
            &format!("{subject}, version {version}"),
            Some(selection),
        )
        .await?;
        lessons::choose(&mut tx, hand, selection).await?;
        learning::promise(&mut tx, hand, start, minutes).await?;
        tx.commit(Limit::None).await?;
        Ok(hand)
    }

    pub async fn keep_learning(
        &self,
        workspace: WorkspaceId,
        selection: &Selection,
        user: Option<UserId>,
    ) -> Result<()> {
        let mut tx = self.store.transaction(workspace).await?;
        defaults::keep_learning(&mut tx, selection, user).await?;
        Ok(tx.commit(Limit::None).await?)
    }

    /// A selection is due when a fifth of its pages are new since its last try, whatever became of that.
    pub(crate) async fn learn_where_due(&self) -> scribe_store::Result<()> {
        let db = self.store.pool();
        for Learner {
            workspace,
            selection,
            user,
        } in defaults::learners(db, None).await?
        {
            let last = hands::list(db, workspace, Some(&selection))
                .await?
                .into_iter()
                .next();
            let stock =
                lessons::stock(db, workspace, &selection, last.as_ref().map(|it| it.id)).await?;
            if stock.lines >= LEAST_LINES.into() && 5 * stock.new_pages >= stock.pages {
                let minutes = last.map_or(DEFAULT_MINUTES, |last| last.minutes);
                if let Err(error) = self.learn_hand(workspace, &selection, user, minutes).await {
                    tracing::warn!(%error, %workspace, "a hand that is due was not started");
                }
            }
        }
        Ok(())
    }
}
