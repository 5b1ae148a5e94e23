//! Who is calling, once the RPC's policy has let them in.

use std::sync::Arc;

use axum::extract::FromRequestParts;
use http::request::Parts;
use scribe_actors::pages::{Edit, Outcome, PageCommand, Person};
use scribe_domain::{Author, ImageId, WorkspaceId};
use scribe_proto::{ConnectError, Policy};
use scribe_store::{
    images::{self, Image},
    items::{self, Item},
};

use crate::{
    app::App,
    auth::Principal,
    error::{ApiError, Reply},
    transport::Gate,
};

#[derive(Clone)]
pub struct Call {
    pub app: Arc<App>,
    pub principal: Principal,
}

/// The caller of an RPC that answers strangers too.
pub struct Visitor {
    pub app: Arc<App>,
    pub principal: Option<Principal>,
}

impl Gate<Visitor> for Arc<App> {
    async fn admit(&self, head: &Parts, policy: &'static Policy) -> Result<Visitor, ConnectError> {
        assert!(policy.anonymous, "only an anonymous RPC can have a visitor");
        Ok(Visitor {
            app: self.clone(),
            principal: self.authenticate(head).await?,
        })
    }
}

impl Gate<Call> for Arc<App> {
    async fn admit(&self, head: &Parts, policy: &'static Policy) -> Result<Call, ConnectError> {
        let call = Call::identify(self, head).await?;
        call.principal.permit(policy)?;
        Ok(call)
    }
}

/// For a plain HTTP route, which must then require its scope.
impl FromRequestParts<Arc<App>> for Call {
    type Rejection = ApiError;

    async fn from_request_parts(head: &mut Parts, app: &Arc<App>) -> Reply<Self> {
        Self::identify(app, head).await
    }
}

impl Call {
    async fn identify(app: &Arc<App>, head: &Parts) -> Reply<Self> {
        let principal = app.authenticate(head).await?;
        let principal = principal.ok_or(ApiError::unauthenticated(
            "sign in, or send an API key in X-Scribe-API-Key",
        ))?;
        Ok(Self {
            app: app.clone(),
            principal,
        })
    }

    /// The call in the workspace that its request names, if the caller's role there meets the RPC's policy.
    pub fn enter<R: scribe_proto::Rpc>(&self, _: R, workspace: u64) -> Reply<Self> {
        Ok(Self {
            app: self.app.clone(),
            principal: self.principal.enter(workspace.into(), &R::POLICY)?,
        })
    }

    /// See [`Principal::recheck`].
    pub async fn recheck(&self, seen: &mut Option<i64>) -> Reply<()> {
        self.principal
            .recheck(&self.app.authority, &self.app.store, seen)
            .await
    }

    pub fn workspace(&self) -> WorkspaceId {
        self.principal.workspace
    }

    pub fn author(&self) -> Author {
        self.principal.author.clone()
    }

    pub fn person(&self) -> Person {
        Person {
            author: self.author(),
            may_approve: self.principal.may_approve(),
        }
    }

    /// Sends a command to a page that the caller may see.
    pub async fn command(&self, image: u64, command: PageCommand) -> Reply<Outcome> {
        let id = ImageId::from(image);
        let known = self.app.image_keys.get(&id).await;
        // The actor finds out whether it is still there.
        let key = match known
            .filter(|key| key.workspace == self.workspace() && self.principal.sees(id))
        {
            Some(key) => key,
            None => {
                let key = self.image(image).await?.key;
                self.app.image_keys.insert(id, key).await;
                key
            }
        };
        Ok(self.app.actors.command(key, self.person(), command).await?)
    }

    pub async fn edit(&self, image: u64, expected_revision: u64) -> Reply<Edit> {
        Ok(Edit {
            image: self.image(image).await?.key,
            expected: expected_revision.into(),
            by: self.person(),
        })
    }

    /// An image that the caller may see.
    pub async fn image(&self, id: u64) -> Reply<Image> {
        let id = ImageId::from(id);
        let image = images::get(self.app.store.pool(), self.workspace(), id).await?;
        image
            .filter(|_| self.principal.sees(id))
            .ok_or(ApiError::missing("image"))
    }

    pub async fn item(&self, id: &str) -> Reply<Item> {
        let id = id.parse().map_err(|_| ApiError::missing("item"))?;
        items::get(self.app.store.pool(), self.workspace(), id)
            .await?
            .ok_or(ApiError::missing("item"))
    }
}
