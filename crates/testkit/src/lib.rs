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

/// Fails the test if `work` outlasts [`PATIENCE`].
pub async fn patiently<T>(what: &str, work: impl Future<Output = T>) -> T {
    let outcome = tokio::time::timeout(PATIENCE, work).await;
    outcome.unwrap_or_else(|_| panic!("gave up waiting for {what}"))
}

/// Asks until `probe` answers.
pub async fn eventually<T>(what: &str, mut probe: impl AsyncFnMut() -> Option<T>) -> T {
    patiently(what, async {
        loop {
            if let Some(found) = probe().await {
                return found;
            }
            tokio::time::sleep(Duration::from_millis(40)).await;
        }
    })
    .await
}
