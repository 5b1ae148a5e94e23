//! npm's `oidc-provider` on loopback. tests/oidc/provider.js sets it up.

use std::process::Stdio;

use scribe_proto::Client;
use serde_json::Value;
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::{Child, Command},
};

use crate::harness::patiently;

pub struct Provider {
    pub issuer: String,
    process: Child,
}

impl Provider {
    pub async fn start() -> Self {
        let mut node = Command::new("node");
        node.arg(concat!(
            env!("CARGO_MANIFEST_DIR"),
            "/tests/oidc/provider.js"
        ))
        .kill_on_drop(true);
        let mut process = node
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let mut lines = BufReader::new(process.stdout.as_mut().unwrap()).lines();
        let issuer = patiently("the provider", lines.next_line()).await.unwrap();
        Self {
            issuer: issuer.expect("the provider did not start; run `npm ci --prefix tests/oidc`"),
            process,
        }
    }

    pub async fn sign(&self, claims: Value) -> String {
        self.post("/repository/sign")
            .json(&claims)
            .send()
            .await
            .unwrap()
            .text()
            .await
            .unwrap()
    }

    /// Replaces the key at `/repository/keys`.
    pub async fn rotate(&self) {
        self.post("/repository/rotate").send().await.unwrap();
    }

    pub async fn stop(&mut self) {
        self.process.kill().await.unwrap();
    }

    fn post(&self, path: &str) -> reqwest::RequestBuilder {
        Client::anonymous(&self.issuer).request(reqwest::Method::POST, path)
    }
}
