//! Everything that dials out.

pub mod body;
pub mod oidc;
