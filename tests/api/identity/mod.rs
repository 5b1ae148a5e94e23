//! Who gets in, and what they may do.

pub mod browser;
mod guard;
mod joining;
mod keys;
mod oidc;
mod passwords;
pub mod people;
mod provider;
mod secrets;
mod startup;
mod tokens;
mod workspaces;
