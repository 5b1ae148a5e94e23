//! Connect on axum.
