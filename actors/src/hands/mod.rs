//! Hands: models that a workspace learns from its corrected pages, or uploads.

mod exam;
mod learner;
mod lesson;
mod start;

use bytes::Bytes;
pub(crate) use learner::Learner;
use scribe_domain::{
    Failure, HandId, HandStatus, ModelChoice, Selection, UploadName, UserId, WorkspaceId,
};
use scribe_store::{
    Limit, Transaction,
    blobs::Part,
    contexts::rules::About,
    hands::{self, Hand, MAX_HANDS, defaults, learning},
    items,
};
pub use start::DEFAULT_MINUTES;

use crate::{
    Actors, Error, Result,
    arrival::{Digested, Payment},
};

impl Actors {
    /// The caller has checked that the file is a model.
    pub async fn upload_hand(
        &self,
        workspace: WorkspaceId,
        user: UserId,
        name: &str,
        file: Bytes,
    ) -> Result<HandId> {
        let models = self.reading_with(None)?;
        let caller = self
            .caller(workspace, &models, None)
            .await?
            .with_hand(Some(file.clone()));
        match self.registry.try_hand(&caller, &models).await {
            Err(error) if error.failure == Failure::UnknownModel => return Err(Error::Invalid(
                "this hand was learnt on other weights of PP-OCR than those that the worker has"
                    .into(),
            )),
            tried => tried?,
        }
        self.with_hand_file(workspace, file, async |file| {
            let mut tx = self.store.transaction(workspace).await?;
            let hand = create(&mut tx, user, name, None).await?;
            set_file(&mut tx, hand, &file).await?;
            hands::make_ready(&mut tx, hand, &self.reading_with(Some(hand))?).await?;
            tx.commit(Limit::None).await?;
            Ok(hand)
        })
        .await
    }

    pub async fn use_hand(
        &self,
        workspace: WorkspaceId,
        selection: &Selection,
        hand: Option<HandId>,
    ) -> Result<()> {
        let mut tx = self.store.transaction(workspace).await?;
        if let Some(hand) = hand
            && lock(&mut tx, hand).await?.status != HandStatus::Ready
        {
            return Err(Error::Precondition("this hand has not been learnt".into()));
        }
        defaults::set_hand(&mut tx, selection, hand).await?;
        Ok(tx.commit(Limit::None).await?)
    }

    pub async fn cancel_hand(&self, workspace: WorkspaceId, hand: HandId) -> Result<()> {
        let mut tx = self.store.transaction(workspace).await?;
        match lock(&mut tx, hand).await?.status {
            HandStatus::Learning => {
                learning::give_up(&mut tx, hand, HandStatus::Canceled, "").await?
            }
            HandStatus::Ready => {
                return Err(Error::Precondition(
                    "this hand has been learnt already; delete it instead".into(),
                ));
            }
            HandStatus::Failed | HandStatus::Canceled => {}
        }
        Ok(tx.commit(Limit::None).await?)
    }

    pub async fn delete_hand(&self, workspace: WorkspaceId, hand: HandId) -> Result<()> {
        let mut tx = self.store.transaction(workspace).await?;
        lock(&mut tx, hand).await?;
        hands::delete(&mut tx, hand).await?;
        Ok(tx.commit(Limit::None).await?)
    }

    /// What chooses the context of a selection as a whole.
    pub async fn about(&self, workspace: WorkspaceId, selection: &Selection) -> Result<About> {
        Ok(match selection {
            Selection::Item(item) => About::item(
                &items::get(self.store.pool(), workspace, *item)
                    .await?
                    .ok_or(Error::NotFound("item"))?,
            )?,
            Selection::Collection(path) => About {
                collection: path.clone(),
                ..About::default()
            },
        })
    }

    /// Refused where no worker could.
    pub fn reading_with(&self, hand: Option<HandId>) -> Result<ModelChoice> {
        let models = self.registry.reading_with(hand).ok_or_else(|| {
            Error::Precondition("a hand needs a worker of Scribe's with the model ppocr".into())
        })?;
        self.registry
            .require_weights(&models)
            .map_err(|missing| Error::Precondition(missing.to_string()))?;
        Ok(models)
    }

    /// Stores a model or a checkpoint, and has `commit` attach it.
    async fn with_hand_file<T, F: Future<Output = Result<T>>>(
        &self,
        workspace: WorkspaceId,
        file: Bytes,
        commit: impl FnOnce(UploadName) -> F,
    ) -> Result<T> {
        let Digested { bytes, sha256 } = Digested::of(file).await?;
        let (name, size) = (UploadName::generate(&sha256, "hand"), bytes.len() as i64);
        let write = async {
            self.store.blobs().put(&name, Part::Source, bytes).await?;
            commit(name.clone()).await
        };
        self.staged(workspace, Payment::Unreserved, &name, size, write)
            .await
    }
}

async fn create(
    tx: &mut Transaction,
    user: UserId,
    name: &str,
    selection: Option<&Selection>,
) -> Result<HandId> {
    let full = || {
        Error::TooLarge(format!(
            "a workspace has at most {MAX_HANDS} hands; delete one"
        ))
    };
    hands::create(tx, user, name, selection)
        .await?
        .ok_or_else(full)
}

async fn lock(tx: &mut Transaction, hand: HandId) -> Result<Hand> {
    hands::lock(tx, hand).await?.ok_or(Error::NotFound("hand"))
}

async fn set_file(tx: &mut Transaction, hand: HandId, file: &UploadName) -> Result<()> {
    hands::set_file(tx, hand, Some(file))
        .await?
        .then_some(())
        .ok_or(Error::LeaseLost)
}
