use moka::future::Cache;
use scribe_actors::Actors;
use scribe_domain::{ImageId, ImageKey, UserId};
use scribe_store::Store;
use url::Url;

use crate::{
    auth::{self, Authority, Keyring, Principal},
    error::{ApiError, Reply},
    settings::Settings,
};

/// What every handler can reach. A read goes to `store`, a write to `actors`.
pub struct App {
    pub settings: Settings,
    pub store: Store,
    pub actors: Actors,
    pub keyring: Keyring,
    pub authority: Authority,
    pub operator: UserId,
    /// Every id is expanded from this, never from a `Host` header.
    pub public_url: Url,
    /// Whose the images are that had commands lately. That never changes, and it saves each save a query.
    pub image_keys: Cache<ImageId, ImageKey>,
}

impl App {
    /// `None` for a stranger.
    pub async fn authenticate(&self, request: &http::request::Parts) -> Reply<Option<Principal>> {
        let caller =
            auth::authenticate(&self.authority, &self.store, &self.public_url, request).await?;
        let is_operators_key =
            |it: &Principal| it.key.is_some() && it.author.user_id == self.operator;
        if caller.as_ref().is_some_and(|it| !is_operators_key(it)) {
            self.require_open().await?;
        }
        Ok(caller)
    }

    /// After a restore, only the operator's keys are let in.
    pub async fn require_open(&self) -> Reply<()> {
        if self.store.is_paused().await? {
            return Err(ApiError::unavailable(
                "Scribe has been restored from a backup, and is paused until its operator reopens it",
            ));
        }
        Ok(())
    }
}
