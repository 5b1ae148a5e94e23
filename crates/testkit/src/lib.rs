//! Servers, stand-ins and scans that the API tests and the load tests share. All of it stays on loopback, and it
//! panics where a test should fail.

pub mod fixtures;
mod inputs;
mod s3;
mod server;
mod stand_in;
mod stream;
mod triplet;

use std::time::Duration;

pub use inputs::{corpus, skip};
pub use s3::S3;
pub use server::{Overrides, Server, command, stdout, variables};
pub use stand_in::{Asked, StandIn};
pub use stream::{Frame, Stream};
pub use triplet::Triplet;

/// Generous, because it only bounds how long a failing test takes.
pub const PATIENCE: Duration = Duration::from_secs(120);

/// Asks until `probe` answers.
pub async fn eventually<T>(what: &str, mut probe: impl AsyncFnMut() -> Option<T>) -> T {
    let deadline = tokio::time::Instant::now() + PATIENCE;
    loop {
        if let Some(found) = probe().await {
            return found;
        }
        assert!(
            tokio::time::Instant::now() < deadline,
            "gave up waiting for {what}"
        );
        tokio::time::sleep(Duration::from_millis(40)).await;
    }
}
