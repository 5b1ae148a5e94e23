use hmac::{Hmac, KeyInit, Mac};
use http::StatusCode;
use scribe_proto::{Code, ConnectError, rpc, v1 as pb};

use crate::harness::{StandIn, TestApp, code, eventually};

const SECRET: &str = "thirty-two characters, or even more";

async fn subscribe(app: &TestApp, target_url: String, types: &[&str]) -> Result<u64, ConnectError> {
    let event_types = types
        .iter()
        .map(|name| format!("dev.scribe.{name}"))
        .collect();
    let request = pb::CreateWebhookRequest {
        workspace_id: 1,
        target_url,
        secret: SECRET.into(),
        event_types,
    };
    Ok(app
        .client
        .call(rpc::CreateWebhook, request)
        .await?
        .webhook
        .unwrap()
        .id)
}

#[tokio::test]
async fn the_same_events_go_to_one_address_only_once() {
    let receiver = StandIn::start().await;
    let (app, url) = (TestApp::reaching(&receiver, &[]).await, || {
        receiver.url.clone()
    });
    subscribe(&app, url(), &["items.created", "items.deleted"])
        .await
        .unwrap();
    let again = subscribe(&app, url(), &["items.deleted", "items.created"]).await;
    assert_eq!(code(again), Code::AlreadyExists);
    subscribe(&app, url(), &["items.deleted"]).await.unwrap();
}

#[tokio::test]
async fn deliveries_are_signed_and_chosen_by_type_and_a_slow_receiver_delays_no_other() {
    let receiver = StandIn::start().await;
    let app = TestApp::reaching(&receiver, &[]).await;
    subscribe(
        &app,
        receiver.on("/slow", |_| std::future::pending::<()>()),
        &[],
    )
    .await
    .unwrap();
    subscribe(
        &app,
        receiver.serve("/default", StatusCode::NO_CONTENT),
        &[],
    )
    .await
    .unwrap();
    subscribe(
        &app,
        receiver.serve("/saves", StatusCode::OK),
        &["annotations.saved"],
    )
    .await
    .unwrap();
    let page = app.page_with(&["one"]).await;
    app.correct(page.image, "one", "two").await;
    app.publish(page.image).await;

    app.until_count("intents WHERE kind = 'webhook' AND lane <> '1'", 0)
        .await;
    let types = |path| {
        receiver
            .asked(path)
            .iter()
            .map(|it| it.json()["type"].as_str().unwrap()[11..].to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(
        (types("/default"), types("/saves")),
        (
            vec!["items.created".into(), "annotations.published".into()],
            vec!["annotations.saved".into()]
        )
    );
    let delivery = &receiver.asked("/saves")[0];
    let mac = Hmac::<sha2::Sha256>::new_from_slice(SECRET.as_bytes()).unwrap();
    let mac = mac
        .chain_update(delivery.header("x-scribe-timestamp"))
        .chain_update(".")
        .chain_update(&delivery.body);
    assert_eq!(
        delivery.header("x-scribe-signature"),
        format!("v1={}", hex::encode(mac.finalize().into_bytes()))
    );
    assert_eq!(
        delivery.header("content-type"),
        "application/cloudevents+json"
    );
}

#[tokio::test]
async fn a_delivery_that_keeps_failing_is_kept_and_can_be_resent() {
    let (receiver, unlisted) = (StandIn::start().await, StandIn::start().await);
    let app = TestApp::reaching(
        &receiver,
        &[
            ("outbox.max_attempts", "3"),
            ("retention.events", "0s"),
            ("retention.interval", "100ms"),
        ],
    )
    .await;
    assert_eq!(
        code(subscribe(&app, unlisted.url.clone(), &[]).await),
        Code::InvalidArgument
    );
    let webhook_id = subscribe(
        &app,
        receiver.serve("/hook", axum::response::Redirect::temporary("/moved")),
        &[],
    )
    .await
    .unwrap();
    app.page_with(&["one"]).await;

    let failed = pb::ListWebhookDeliveriesRequest {
        workspace_id: 1,
        webhook_id,
        status: pb::WebhookDeliveryStatus::Failed.into(),
        ..Default::default()
    };
    let list = async || {
        app.client
            .call(rpc::ListWebhookDeliveries, failed.clone())
            .await
            .unwrap()
            .deliveries
            .pop()
    };
    let delivery = eventually("a failed delivery", list).await;
    assert_eq!(
        (delivery.attempt_count, &*delivery.error_message),
        (3, "the receiver answered HTTP 307")
    );
    app.until_count("ledgers WHERE pruned_cursor = 1", 1).await;

    receiver.serve("/hook", StatusCode::OK);
    let resend = pb::ResendWebhookDeliveryRequest {
        workspace_id: 1,
        delivery_id: delivery.id,
        webhook_id: 0,
    };
    app.client
        .call(rpc::ResendWebhookDelivery, resend)
        .await
        .unwrap();
    app.until_count("intents", 0).await;
    let ids: Vec<_> = receiver
        .asked("/")
        .iter()
        .map(|it| it.json()["id"].clone())
        .collect();
    assert_eq!(ids, [&*delivery.event_id; 4]);
}

#[tokio::test]
async fn deliveries_that_a_dead_receiver_never_takes_expire_visibly_and_free_their_events() {
    let receiver = StandIn::start().await;
    let settings = [
        ("outbox.max_attempts", "1"),
        ("retention.events", "0s"),
        ("retention.interval", "100ms"),
    ];
    let app = TestApp::reaching(&receiver, &settings).await;
    let dead = receiver.serve("/dead", StatusCode::GONE);
    subscribe(&app, dead.clone(), &["items.created"])
        .await
        .unwrap();
    subscribe(&app, dead, &["annotations.saved"]).await.unwrap();
    let page = app.page_with(&["one"]).await;
    app.page_with(&["two"]).await;
    app.correct(page.image, "one", "three").await;
    app.until_count("intents WHERE parked_at IS NOT NULL", 3)
        .await;

    // The first webhook has one failed delivery and one that still waits. The second's is not yet old enough.
    app.sql(
        "UPDATE intents SET parked_at = NULL, run_at = now() + interval '1 hour' WHERE subject = '1:1';
         UPDATE intents SET created_at = now() - interval '1 day' * CASE lane WHEN '1' THEN 31 ELSE 29 END",
    )
    .await;

    app.until_count("events", 1).await;
    let request = pb::ListWebhooksRequest { workspace_id: 1 };
    let listed = app.client.call(rpc::ListWebhooks, request).await.unwrap();
    let states = listed.webhooks.iter().map(|webhook| {
        (
            webhook.pending_deliveries + webhook.failed_deliveries,
            webhook.expired_deliveries,
            webhook.last_expired_at.is_empty(),
        )
    });
    assert_eq!(states.collect::<Vec<_>>(), [(0, 2, false), (1, 0, true)]);
    app.assert_consistent().await;
}

#[tokio::test]
async fn a_receiver_that_asks_for_a_pause_gets_it() {
    let receiver = StandIn::start().await;
    let app = TestApp::reaching(&receiver, &[]).await;
    subscribe(
        &app,
        receiver.serve(
            "/hook",
            (StatusCode::TOO_MANY_REQUESTS, [("retry-after", "900")]),
        ),
        &[],
    )
    .await
    .unwrap();

    app.page_with(&["one"]).await;

    app.until_count(
        "intents WHERE kind = 'webhook' AND run_at > now() + interval '10 minutes'",
        1,
    )
    .await;
    assert_eq!(receiver.asked("/").len(), 1);
}

#[tokio::test]
async fn work_that_is_promised_again_while_it_runs_is_not_ended_by_that_run() {
    let receiver = StandIn::start().await;
    let app = TestApp::reaching(&receiver, &[]).await;
    let (release, released) = tokio::sync::watch::channel(false);
    let slow = receiver.on("/hook", move |_| {
        let mut released = released.clone();
        async move { drop(released.wait_for(|released| *released).await) }
    });
    let webhook_id = subscribe(&app, slow, &[]).await.unwrap();
    app.page_with(&["one"]).await;
    eventually("the delivery", async || receiver.asked("/").pop()).await;

    let resend = pb::ResendWebhookDeliveryRequest {
        workspace_id: 1,
        delivery_id: 0,
        webhook_id,
    };
    app.client
        .call(rpc::ResendWebhookDelivery, resend)
        .await
        .unwrap();
    release.send_replace(true);

    app.until_count("intents WHERE kind = 'webhook'", 0).await;
    assert_eq!(receiver.asked("/").len(), 2);
}
