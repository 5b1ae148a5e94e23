//! What actors and use cases work with.

use std::{any::Any, collections::HashMap};

use bytes::Bytes;
use scribe_document::{
    page::{Canvas, Site},
    presentation::Presenter,
};
use scribe_domain::{
    ContextId, ContextSnapshot, HandId, ImageKey, ItemId, ModelChoice, UserId, WorkspaceId,
};
use scribe_imaging::Imaging;
use scribe_remote::{
    fetch::Fetcher,
    providers::{Caller, Registry},
    triplet::Triplet,
};
use scribe_rules::{Image, JobOrder};
use scribe_store::{
    Store,
    blobs::Part,
    contexts,
    contexts::rules::About,
    facts::{self, Deployment, Detail, StoredPage},
    hands::{self, Hand},
    identity::{Keyring, secrets},
    items,
};
use tokio_util::{sync::CancellationToken, task::TaskTracker};
use url::Url;

use crate::{Error, Result, settings::Settings};

pub struct Services {
    pub store: Store,
    pub imaging: Imaging,
    pub registry: Registry,
    pub fetcher: Fetcher,
    pub triplet: Option<Triplet>,
    pub keyring: Keyring,
    pub public_url: Url,
    pub site: Site,
    pub presenter: Presenter,
    pub settings: Settings,
    pub shutdown: Shutdown,
}

#[derive(Default)]
pub struct Shutdown {
    draining: CancellationToken,
    /// Everything that a clean stop waits for.
    pub(crate) tasks: TaskTracker,
}

impl Services {
    /// Cancelled when the process begins to stop. Streams end on it.
    pub fn draining(&self) -> &CancellationToken {
        &self.shutdown.draining
    }

    pub fn canvas(&self, image: &Image) -> Canvas {
        image.canvas(&self.site)
    }

    pub(crate) fn deployment(&self) -> Deployment<'_> {
        Deployment {
            site: &self.site,
            in_house: self.registry.in_house(),
        }
    }

    pub(crate) async fn stored_page(&self, image: ImageKey, detail: Detail) -> Result<StoredPage> {
        facts::of_page(self.store.pool(), self.deployment(), image, detail)
            .await?
            .ok_or(Error::NotFound("image"))
    }

    /// The context for new work: the one asked for, or else the one that rules and defaults choose for `metadata`.
    pub async fn choose_context(
        &self,
        workspace: WorkspaceId,
        asked: Option<ContextId>,
        about: &About,
    ) -> Result<ContextSnapshot> {
        let context = contexts::resolve(
            &self.store,
            workspace,
            asked,
            about,
            self.registry.system_default(),
        )
        .await?;
        let context = context.ok_or(Error::NotFound("context"))?;
        self.registry
            .require_weights(&context.models)
            .map_err(|missing| Error::Precondition(missing.to_string()))?;
        Ok(context)
    }

    /// With the secrets that these models may need.
    pub(crate) async fn caller(
        &self,
        workspace: WorkspaceId,
        models: &ModelChoice,
        person: Option<UserId>,
    ) -> Result<Caller> {
        let mut found = HashMap::new();
        for provider in self.registry.secret_names(models) {
            let secret = secrets::for_provider(
                self.store.pool(),
                &self.keyring,
                workspace,
                person,
                provider,
            )
            .await?;
            found.extend(secret.map(|secret| (provider.to_owned(), secret)));
        }
        Ok(Caller::new(workspace, found))
    }

    pub async fn hand_file(&self, workspace: WorkspaceId, hand: HandId) -> Result<Bytes> {
        let hand = hands::get(self.store.pool(), workspace, hand).await?;
        let model = hand
            .as_ref()
            .and_then(Hand::model)
            .ok_or(Error::NotFound("hand"))?;
        Ok(self.store.blobs().read(model, Part::Source).await?)
    }

    /// For more work on an existing item, with its document type.
    pub async fn order_for(
        &self,
        workspace: WorkspaceId,
        item: ItemId,
        asked: Option<ContextId>,
    ) -> Result<JobOrder> {
        let item = items::get(self.store.pool(), workspace, item)
            .await?
            .ok_or(Error::NotFound("item"))?;
        let mut context = self
            .choose_context(workspace, asked, &About::item(&item)?)
            .await?;
        context.models.document_type = item.document_type.unwrap_or(context.models.document_type);
        Ok(self.order(context))
    }

    /// With the context that is `asked` for, or else the `earlier` one as it is now, or the default if that is gone.
    pub(crate) async fn order_again(
        &self,
        workspace: WorkspaceId,
        item: ItemId,
        asked: Option<ContextId>,
        earlier: Option<ContextId>,
    ) -> Result<JobOrder> {
        match self.order_for(workspace, item, asked.or(earlier)).await {
            Err(Error::NotFound("context")) if asked.is_none() => {
                self.order_for(workspace, item, None).await
            }
            order => order,
        }
    }

    pub(crate) fn order(&self, context: ContextSnapshot) -> JobOrder {
        let (in_house, max_attempts) = (
            self.registry.in_house().runs(&context.models),
            self.settings.jobs.max_attempts.get().into(),
        );
        JobOrder {
            context,
            in_house,
            max_attempts,
        }
    }
}

/// Runs CPU-heavy work off the async threads.
pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    // With both types erased, tokio's task is compiled once and not for each caller.
    let work: Box<dyn FnOnce() -> Box<dyn Any + Send> + Send> = Box::new(|| Box::new(work()));
    let done = tokio::task::spawn_blocking(work).await;
    let result = done.ok().and_then(|result| result.downcast().ok());
    result.map(|result| *result).ok_or(Error::Crashed)
}
