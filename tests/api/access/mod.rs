//! Every RPC and every route, tried by callers who must not get in. One that has no case here fails its test.

mod cases;
pub mod routes;
mod rpcs;

use scribe_domain::{Role, Scope};
use scribe_proto::Client;
use strum::VariantArray;

use crate::harness::TestApp;

impl TestApp {
    /// An admin key with every scope but these.
    async fn key_without(&self, lacking: &[&str]) -> Client {
        let scopes: Vec<&str> = Scope::VARIANTS
            .iter()
            .map(Into::into)
            .filter(|scope| !lacking.contains(scope))
            .collect();
        self.key_with(Role::Admin, &scopes).await
    }
}
