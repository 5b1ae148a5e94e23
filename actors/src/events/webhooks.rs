//! Subscribing to events, and delivering them.

use scribe_domain::{IntentKind, WebhookId, WorkspaceId, limits::WORKSPACE_RECORDS};
use scribe_remote::webhook::WebhookSender;
use scribe_store::{
    Limit, events,
    intents::Intent,
    webhooks::{self, NewWebhook, Resend, Webhook},
};

use crate::{
    Actors, Error, Result,
    outbox::{Outbox, Undelivered},
    tail::Frame,
};

pub(crate) struct Webhooks;

impl Outbox for Webhooks {
    const KIND: IntentKind = IntentKind::Webhook;
    /// A lane is one subscription, and a slow receiver holds only its own. This is more than a workspace can have.
    const LANES: usize = 256;

    async fn deliver(actors: &Actors, intent: &Intent) -> Result<(), Undelivered> {
        let db = actors.store.pool();
        let Some(delivery) = webhooks::claimed_delivery(db, &actors.keyring, intent).await? else {
            return Ok(());
        };
        let event = events::get(db, intent.workspace, delivery.cursor)
            .await?
            .ok_or(Error::NotFound("event"))?;
        let body = Frame::new(&actors.site, event).json.into();
        let delivered = WebhookSender::new(&actors.fetcher)
            .deliver(&delivery.target_url, &delivery.secret, body)
            .await;
        delivered.map_err(|error| Undelivered {
            reason: error.to_string(),
            retry_after: error.retry_after(),
        })?;
        Ok(webhooks::note_delivered(db, intent.workspace, delivery.webhook).await?)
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
        let mut tx = self.store.transaction(workspace).await?;
        let created = webhooks::create(&mut tx, &self.keyring, webhook).await?;
        tx.commit(Limit::None).await?;
        created.map_err(|refusal| match refusal {
            webhooks::Refusal::Duplicate => {
                Error::Taken("a webhook sends these events to this address already".into())
            }
            webhooks::Refusal::Full => Error::TooLarge(format!(
                "a workspace has at most {WORKSPACE_RECORDS} webhooks; delete one"
            )),
        })
    }

    pub async fn delete_webhook(&self, workspace: WorkspaceId, webhook: WebhookId) -> Result<()> {
        let mut tx = self.store.transaction(workspace).await?;
        let deleted = webhooks::delete(&mut tx, webhook).await?;
        tx.commit(Limit::None).await?;
        deleted.then_some(()).ok_or(Error::NotFound("webhook"))
    }

    /// Answers how many deliveries are due again.
    pub async fn resend(&self, workspace: WorkspaceId, which: Resend) -> Result<u64> {
        let mut tx = self.store.transaction(workspace).await?;
        let resent = webhooks::resend(&mut tx, which).await?;
        tx.commit(Limit::None).await?;
        Ok(resent)
    }
}
