use scribe_actors::Actors;
use scribe_store::Store;
use url::Url;

use crate::{
    auth::{Authority, Keyring},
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
