//! The Connect protocol on axum: JSON and binary, gzip, and streams from the server.
//!
//! A call passes the [`Gate`], gets room for its body, is read, checked against its fields' rules, and only then
//! reaches its handler. The handler has a task of its own, so a caller that hangs up cannot stop it half way.

mod answer;
mod body;
mod limits;
mod negotiate;
mod routes;
mod server;
#[cfg(test)]
mod tests;

pub use answer::error_response;
pub use limits::Limits;
pub use negotiate::{accepts_gzip, is_cached};
pub use routes::Routes;
pub use server::Gate;
