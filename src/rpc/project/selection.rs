//! The items that a request is about.

use scribe_domain::{ItemId, Selection};
use scribe_proto::v1 as pb;
use scribe_store::selections;

use crate::rpc::{ApiError, Call, Reply, collection};

/// One call of bulk work takes items until it has so many pages, so that it ends within seconds.
const PAGES_OF_A_CALL: i32 = 500;

impl Call {
    pub(in crate::rpc) async fn selection(&self, asked: Option<pb::Selection>) -> Reply<Selection> {
        let asked = asked.unwrap_or_default();
        let path = collection(&asked.collection)?;
        match (&*asked.item_id, path.is_top(), asked.all) {
            ("", true, true) | ("", false, false) => Ok(Selection::Collection(path)),
            (item, true, false) if !item.is_empty() => {
                Ok(Selection::Item(self.item(item).await?.id))
            }
            _ => Err(ApiError::invalid_argument(
                "a selection has exactly one of item_id, collection and all",
            )),
        }
    }

    /// Oldest first. A collection without items is most likely misspelt, and is not found.
    pub(in crate::rpc) async fn members(
        &self,
        selection: &Selection,
    ) -> Reply<Vec<selections::Selected>> {
        let items = selections::items(self.app.store.pool(), self.workspace(), selection).await?;
        if items.is_empty() && *selection != Selection::ALL {
            Err(ApiError::missing("collection"))
        } else {
            Ok(items)
        }
    }

    /// One that has items, unless it is the whole workspace.
    pub(in crate::rpc) async fn existing(&self, asked: Option<pb::Selection>) -> Reply<Selection> {
        let selection = self.selection(asked).await?;
        self.members(&selection).await.map(|_| selection)
    }

    pub(in crate::rpc) async fn selected(
        &self,
        asked: Option<pb::Selection>,
    ) -> Reply<Vec<ItemId>> {
        Ok(self
            .members(&self.selection(asked).await?)
            .await?
            .into_iter()
            .map(|item| item.id)
            .collect())
    }

    /// The items for one call of `work`, and the token of the next call.
    pub(super) async fn portion(
        &self,
        work: &str,
        asked: Option<pb::Selection>,
        token: &str,
    ) -> Reply<(Vec<ItemId>, String)> {
        let selection = self.selection(asked).await?;
        let paging = self.paging::<ItemId>(&format!("{work}:{selection:?}"), 0, token)?;
        let mut left = self
            .members(&selection)
            .await?
            .into_iter()
            .filter(|item| Some(item.id) > paging.after)
            .peekable();
        let (mut items, mut pages) = (Vec::new(), 0);
        while let Some(item) = left.next_if(|_| pages < PAGES_OF_A_CALL) {
            pages += item.last_position.max(1);
            items.push(item.id);
        }
        let token = left
            .peek()
            .and(items.last())
            .map(|last| paging.token(last))
            .unwrap_or_default();
        Ok((items, token))
    }
}

/// An item that was deleted in the middle of bulk work counts for nothing.
pub(super) fn unless_deleted<T: Default>(outcome: scribe_actors::Result<T>) -> Reply<T> {
    match outcome {
        Err(scribe_actors::Error::NotFound("item")) => Ok(T::default()),
        outcome => Ok(outcome?),
    }
}
