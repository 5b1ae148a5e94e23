//! WebhookService.

use scribe_domain::{EventType, WebhookId, WorkspaceId};
use scribe_proto::{
    rpc,
    v1::{self as pb, WebhookDeliveryStatus as Status},
};
use scribe_store::webhooks::{self, Delivery, NewWebhook, Resend, Webhook};

use super::{ApiError, Call, Reply, event_type, timestamp, transport::Routes};

pub fn routes() -> Routes<Call> {
    Routes::new()
        .unary(rpc::CreateWebhook, create)
        .unary(rpc::ListWebhooks, list)
        .unary(rpc::DeleteWebhook, delete)
        .unary(rpc::ListWebhookDeliveries, deliveries)
        .unary(rpc::ResendWebhookDelivery, resend)
}

async fn create(call: Call, request: pb::CreateWebhookRequest) -> Reply<pb::CreateWebhookResponse> {
    let call = call.enter(rpc::CreateWebhook, request.workspace_id)?;
    let event_types = request
        .event_types
        .iter()
        .map(|name| event_type(name))
        .collect::<Reply<Vec<_>>>()?;
    let new = NewWebhook {
        target_url: request.target_url.trim(),
        secret: &request.secret,
        event_types: &event_types,
    };
    let webhook = call
        .app
        .actors
        .create_webhook(call.workspace(), new)
        .await?;
    Ok(pb::CreateWebhookResponse {
        webhook: Some(webhook_view(call.workspace(), webhook)),
    })
}

async fn list(call: Call, request: pb::ListWebhooksRequest) -> Reply<pb::ListWebhooksResponse> {
    let call = call.enter(rpc::ListWebhooks, request.workspace_id)?;
    let found = webhooks::list(call.app.store.pool(), call.workspace()).await?;
    Ok(pb::ListWebhooksResponse {
        webhooks: found
            .into_iter()
            .map(|it| webhook_view(call.workspace(), it))
            .collect(),
    })
}

async fn delete(call: Call, request: pb::DeleteWebhookRequest) -> Reply<pb::DeleteWebhookResponse> {
    let call = call.enter(rpc::DeleteWebhook, request.workspace_id)?;
    call.app
        .actors
        .delete_webhook(call.workspace(), request.webhook_id.into())
        .await?;
    Ok(pb::DeleteWebhookResponse {})
}

async fn deliveries(
    call: Call,
    request: pb::ListWebhookDeliveriesRequest,
) -> Reply<pb::ListWebhookDeliveriesResponse> {
    let call = call.enter(rpc::ListWebhookDeliveries, request.workspace_id)?;
    let webhook = call.webhook(request.webhook_id).await?;
    let failed =
        (request.status() != Status::Unspecified).then(|| request.status() == Status::Failed);
    let paging = call.paging(
        &format!("deliveries:{webhook}:{failed:?}"),
        request.page_size,
        &request.page_token,
    )?;
    let db = call.app.store.pool();
    let mut found = webhooks::deliveries(
        db,
        call.workspace(),
        webhook,
        failed,
        paging.after,
        paging.limit(),
    )
    .await?;
    let next_page_token = paging.finish(&mut found, |delivery| delivery.id);
    let deliveries = found
        .into_iter()
        .map(|delivery| delivery_view(webhook, delivery))
        .collect();
    Ok(pb::ListWebhookDeliveriesResponse {
        deliveries,
        next_page_token,
    })
}

async fn resend(
    call: Call,
    request: pb::ResendWebhookDeliveryRequest,
) -> Reply<pb::ResendWebhookDeliveryResponse> {
    let call = call.enter(rpc::ResendWebhookDelivery, request.workspace_id)?;
    let which = match request.delivery_id {
        0 => Resend::AllOf(call.webhook(request.webhook_id).await?),
        id => Resend::Delivery(id.try_into().unwrap_or(i64::MAX)),
    };
    match (
        which,
        call.app.actors.resend(call.workspace(), which).await?,
    ) {
        (Resend::Delivery(_), 0) => Err(ApiError::missing("delivery")),
        (_, resent) => Ok(pb::ResendWebhookDeliveryResponse {
            resent: resent as u32,
        }),
    }
}

impl Call {
    async fn webhook(&self, id: u64) -> Reply<WebhookId> {
        let exists = webhooks::exists(self.app.store.pool(), self.workspace(), id.into()).await?;
        exists
            .then_some(id.into())
            .ok_or(ApiError::missing("webhook"))
    }
}

fn webhook_view(workspace: WorkspaceId, webhook: Webhook) -> pb::WebhookSubscription {
    let by_default = EventType::ALL
        .iter()
        .filter(|kind| !kind.is_frequent())
        .map(EventType::to_string);
    pb::WebhookSubscription {
        id: webhook.id.into(),
        workspace_id: workspace.into(),
        target_url: webhook.target_url,
        created_at: timestamp(webhook.created_at),
        updated_at: timestamp(webhook.created_at),
        event_types: if webhook.event_types.is_empty() {
            by_default.collect()
        } else {
            webhook.event_types
        },
        pending_deliveries: webhook.pending as u32,
        failed_deliveries: webhook.failed as u32,
        expired_deliveries: webhook.expired as u64,
        last_expired_at: webhook.last_expired_at.map(timestamp).unwrap_or_default(),
        last_delivered_at: webhook.last_delivered_at.map(timestamp).unwrap_or_default(),
    }
}

fn delivery_view(webhook: WebhookId, delivery: Delivery) -> pb::WebhookDelivery {
    pb::WebhookDelivery {
        id: delivery.id.unsigned_abs(),
        webhook_id: webhook.into(),
        event_id: delivery.event_id.to_string(),
        event_type: delivery.event_type,
        status: delivery
            .next_attempt_at
            .map_or(Status::Failed, |_| Status::Pending)
            .into(),
        attempt_count: delivery.attempts.unsigned_abs(),
        error_message: delivery.last_error.unwrap_or_default(),
        created_at: timestamp(delivery.created_at),
        next_attempt_at: delivery.next_attempt_at.map(timestamp).unwrap_or_default(),
    }
}
