//! `scribe admin key`

use anyhow::ensure;
use chrono::{DateTime, Utc};
use scribe_domain::{ApiKeyId, Role, WorkspaceId};
use scribe_store::{
    Store,
    identity::keys::{self, NewKey},
};

use crate::{
    auth::{Installation, issue},
    cli::client::printable,
};

#[derive(clap::Args)]
pub struct Args {
    /// The workspace's id [default: the first workspace]
    #[arg(long, global = true, value_name = "ID")]
    workspace: Option<i64>,
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Make a key and print it. It is never shown again.
    Create {
        /// What the key is for
        name: String,
        /// admin, write, create, reviewer, transcriber or read
        #[arg(long, default_value = "admin")]
        role: Role,
        /// A scope such as items:read or items:*; repeat it for more
        #[arg(
            long = "scope",
            value_name = "SCOPE",
            default_value = "*",
            value_delimiter = ','
        )]
        scopes: Vec<String>,
        /// When the key stops working, such as 2030-01-31T00:00:00Z
        #[arg(long, value_name = "TIME")]
        expires: Option<DateTime<Utc>>,
    },
    /// List the keys: id, prefix, role, scopes, expiry and name
    List,
    /// Revoke a key
    Delete { id: i64 },
}

impl Args {
    pub async fn run(self, store: &Store, installation: &Installation) -> anyhow::Result<()> {
        let workspace = self.workspace.map_or(installation.workspace, WorkspaceId);
        match self.action {
            Action::Create {
                name,
                role,
                scopes,
                expires,
            } => {
                let new = NewKey {
                    workspace,
                    creator: installation.operator,
                    name,
                    role,
                    scopes,
                    expires_at: expires,
                };
                let mut tx = store.begin().await?;
                let (_, key) = issue::key(&mut tx, &new).await?;
                tx.commit().await?;
                println!("{key}");
            }
            Action::List => {
                for key in keys::list(store.pool(), workspace).await? {
                    let expiry = key
                        .expires_at
                        .map_or("never".to_owned(), crate::rpc::timestamp);
                    let (scopes, name) = (key.scopes.join(","), printable(&key.name));
                    println!(
                        "{}\t{}\t{}\t{scopes}\t{expiry}\t{name}",
                        key.id, key.prefix, key.role
                    );
                }
            }
            Action::Delete { id } => {
                let deleted = keys::delete(store.pool(), workspace, ApiKeyId(id)).await?;
                ensure!(
                    deleted,
                    "workspace {workspace} has no key {id}; `scribe admin key list` shows the ids"
                );
            }
        }
        Ok(())
    }
}
