//! Who is calling, and what they may do.
//!
//! [`authenticate`] turns a request's headers into a [`Principal`], which then answers for an RPC's policy or a
//! route's scope. Nothing is cached, so a revocation holds on every replica from the next request on.

mod authenticate;
mod authority;
mod bootstrap;
pub mod cookies;
mod hasher;
pub mod issue;
pub mod membership;
pub mod origin;
pub mod password;
mod principal;
pub mod profile;
mod secret_key;
mod settings;

pub use authenticate::authenticate;
pub use authority::Authority;
pub use bootstrap::{bootstrap, first_link, local_key};
pub use principal::{AuthType, Principal, REVIEW_EXTRAS};
pub use scribe_store::identity::{Keyring, installation::Installation};
pub use secret_key::{keep_secret_key, secret_key};
pub use settings::{OidcSettings, Settings, SignUp};
