//! Who is calling, once the RPC's policy has let them in.

use std::sync::Arc;

use axum::extract::FromRequestParts;
use http::request::Parts;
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
