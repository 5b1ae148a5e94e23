//! What a start needs before it can check a credential, and the first credentials themselves.

use std::time::Duration;

use anyhow::ensure;
use scribe_domain::Role;
use scribe_store::{
    Store,
    identity::{
        Digest, Keyring,
        installation::{self, Installation},
        keys::{self, NewKey},
        links::Link,
        users, workspaces,
    },
};
use url::Url;

use super::{Settings, issue};

/// The service user behind keys that are made on the command line.
const OPERATOR: &str = "operator";
const LOCAL_KEY: &str = "client.json";
const FIRST_LINK_LIFETIME: Duration = Duration::from_secs(24 * 3600);

/// Makes the first workspace and the service users if they are missing, and refuses another database's secret key.
pub async fn bootstrap(
    store: &Store,
    keyring: &Keyring,
    settings: &Settings,
) -> anyhow::Result<Installation> {
    let mut tx = store.begin().await?;
    installation::lock(&mut tx).await?;
    let installation = match installation::get(&mut *tx).await? {
        Some(installation) => installation,
        None => {
            let operator = users::ensure_service(&mut *tx, OPERATOR).await?;
            let workspace = workspaces::create(&mut tx, "Library", operator).await?.id;
            let installation = Installation {
                key_id: keyring.id(),
                workspace,
                operator,
            };
            installation::record(&mut tx, &installation).await?;
            installation
        }
    };
    ensure!(
        installation.key_id == keyring.id(),
        "the secret key is not the one that this database was set up with; \
         restore secret.key in the data folder, or set auth.secret_key as on the other replicas. \
         If it is lost, see `scribe admin lost-key`"
    );
    for (name, jwt) in &settings.jwt {
        // Otherwise the issuer would gain whichever workspace is given that id later.
        let exists = workspaces::get(&mut *tx, jwt.workspace).await?.is_some();
        ensure!(
            exists,
            "auth.jwt.{name}.workspace is {}, but there is no such workspace",
            jwt.workspace
        );
        users::ensure_service(&mut *tx, &jwt.service_user).await?;
    }
    tx.commit().await?;
    Ok(installation)
}

/// A link for the first administrator, while there is none.
pub async fn first_link(store: &Store, public_url: &Url) -> anyhow::Result<Option<Url>> {
    if users::any_admin(store.pool()).await? {
        return Ok(None);
    }
    Ok(Some(
        issue::link(store, public_url, &Link::FirstAdmin, FIRST_LINK_LIFETIME)
            .await?
            .0,
    ))
}

/// The admin key for `client.json`: the one `kept` there if it still works, or a new one that replaces it.
pub async fn local_key(
    store: &Store,
    installation: &Installation,
    kept: Option<&str>,
) -> anyhow::Result<String> {
    let &Installation {
        workspace,
        operator,
        ..
    } = installation;
    if let Some(kept) = kept
        && keys::live(store.pool(), &Digest::of(kept)).await?.is_some()
    {
        return Ok(kept.to_owned());
    }
    let mut tx = store.begin().await?;
    for lost in keys::list(&mut *tx, workspace).await? {
        if lost.user_id == operator && lost.name == LOCAL_KEY {
            keys::delete(&mut *tx, workspace, lost.id).await?;
        }
    }
    let (name, scopes) = (LOCAL_KEY.to_owned(), vec!["*".to_owned()]);
    let new = NewKey {
        workspace,
        creator: operator,
        name,
        role: Role::Admin,
        scopes,
        expires_at: None,
    };
    // The limit on keys is not applied: a full workspace must not keep the service from starting.
    let key = issue::key_text();
    keys::insert(&mut tx, &new, &key).await?;
    tx.commit().await?;
    Ok(key)
}
