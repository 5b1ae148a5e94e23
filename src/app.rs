use scribe_actors::Actors;
use scribe_store::Store;
use url::Url;

use crate::{
    auth::{self, Authority, Keyring, Principal},
    error::Reply,
    settings::Settings,
};

/// What every handler can reach. A read goes to `store`, a write to `actors`.
pub struct App {
    pub settings: Settings,
    pub store: Store,
    pub actors: Actors,
    pub keyring: Keyring,
    pub authority: Authority,
    /// Every id is expanded from this, never from a `Host` header.
    pub public_url: Url,
}

impl App {
    /// `None` for a stranger.
    pub async fn authenticate(&self, request: &http::request::Parts) -> Reply<Option<Principal>> {
        auth::authenticate(&self.authority, &self.store, &self.public_url, request).await
    }
}
