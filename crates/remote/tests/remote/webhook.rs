use axum::{Router, http::HeaderMap, response::Redirect, routing::post};
use hmac::{Hmac, KeyInit, Mac};
use scribe_domain::network::UrlRefusal;
use scribe_remote::{
    fetch::Fetcher,
    webhook::{DeliveryError, WebhookSender},
};

use crate::{serve, settings};

#[tokio::test]
async fn a_delivery_is_signed_and_goes_only_to_an_allowed_target() {
    let receive = async |headers: HeaderMap, body: String| {
        let signed = format!("{}.{body}", headers["x-scribe-timestamp"].to_str().unwrap());
        let signature = hex::decode(
            headers["x-scribe-signature"]
                .as_bytes()
                .strip_prefix(b"v1=")
                .unwrap(),
        )
        .unwrap();
        Hmac::<sha2::Sha256>::new_from_slice(b"shared")
            .unwrap()
            .chain_update(signed)
            .verify_slice(&signature)
            .unwrap();
        assert!(headers["content-type"] == "application/cloudevents+json" && body == "{}");
    };
    let moved = async || Redirect::temporary("/hook");
    let url = serve(
        Router::new()
            .route("/hook", post(receive))
            .route("/moved", post(moved)),
    )
    .await;
    let sender = |more: &str| WebhookSender::new(&Fetcher::new(&settings(more)).unwrap());
    let (allowed, strict) = (sender(&format!("allow_origins={url}")), sender(""));
    let deliver = async |sender: &WebhookSender, path| {
        sender
            .deliver(&format!("{url}/{path}"), &"shared".into(), "{}".into())
            .await
    };

    assert_eq!(deliver(&allowed, "hook").await, Ok(()));
    assert_eq!(
        deliver(&allowed, "moved").await,
        Err(DeliveryError::Status {
            status: 307,
            retry_after: None
        })
    );
    assert_eq!(
        deliver(&strict, "hook").await,
        Err(DeliveryError::Target(UrlRefusal::Private))
    );
    assert_eq!(
        strict.check_target("http://example.org/hook"),
        Err(DeliveryError::NotHttps)
    );
}
