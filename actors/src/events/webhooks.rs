//! Subscribing to events, and delivering them.

use scribe_domain::{IntentKind, WebhookId, WorkspaceId, limits::WORKSPACE_RECORDS};
use scribe_remote::webhook::WebhookSender;
use scribe_store::{
    Limit, events,
    intents::Intent,
    webhooks::{self, NewWebhook, Resend, Webhook},
};

use super::Frame;
use crate::{
    Actors, Error, Result,
    outbox::{Outbox, Undelivered},
};

pub(crate) struct Webhooks;

impl Outbox for Webhooks {
    const KIND: IntentKind = IntentKind::Webhook;
    /// A lane is one subscription, and a slow receiver holds only its own. This is more than a workspace can have.
    const LANES: usize = 256;

    async fn deliver(actors: &Actors, intent: &Intent) -> Result<(), Undelivered> {
        let db = actors.store.pool();
        let Some(parcel) = webhooks::parcel(db, &actors.keyring, intent).await? else {
            return Ok(());
        };
        let event = events::get(db, intent.workspace, parcel.cursor)
            .await?
            .ok_or(Error::NotFound("event"))?;
        let body = Frame::new(&actors.site, event).json.into();
        let delivered = WebhookSender::new(&actors.fetcher)
            .deliver(&parcel.target_url, &parcel.secret, body)
            .await;
        delivered.map_err(|error| Undelivered {
            reason: error.to_string(),
            retry_after: error.retry_after(),
        })?;
        Ok(webhooks::note_delivered(db, intent.workspace, parcel.webhook).await?)
    }
}

/// Each of these is one short transaction that touches no item, so none needs an actor's turn.
impl Actors {
    pub async fn create_webhook(
        &self,
        workspace: WorkspaceId,
        webhook: NewWebhook<'_>,
    ) -> Result<Webhook> {
        let target = WebhookSender::new(&self.fetcher).check_target(webhook.target_url);
        target.map_err(|error| Error::Invalid(error.to_string()))?;
        let mut change = self.store.change(workspace).await?;
        let created = webhooks::create(&mut change, &self.keyring, webhook).await?;
        change.commit(Limit::None).await?;
        created.ok_or_else(|| {
            Error::TooLarge(format!(
                "a workspace has at most {WORKSPACE_RECORDS} webhooks; delete one"
            ))
        })
    }

    pub async fn delete_webhook(&self, workspace: WorkspaceId, webhook: WebhookId) -> Result<()> {
        let mut change = self.store.change(workspace).await?;
        let deleted = webhooks::delete(&mut change, webhook).await?;
        change.commit(Limit::None).await?;
        deleted.then_some(()).ok_or(Error::NotFound("webhook"))
    }

    /// Answers how many deliveries are due again.
    pub async fn resend(&self, workspace: WorkspaceId, which: Resend) -> Result<u64> {
        let mut change = self.store.change(workspace).await?;
        let resent = webhooks::resend(&mut change, which).await?;
        change.commit(Limit::None).await?;
        Ok(resent)
    }
}
