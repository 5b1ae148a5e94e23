use std::sync::{Arc, Mutex};

use axum::{
    Router,
    http::{HeaderMap, Method, StatusCode},
    routing::any,
};
use scribe_remote::triplet::{Triplet, TripletError, Version, Write};

use crate::{serve, settings};

const PATH: &str = "item-image-7/manifest";

/// A store of one resource, whose ETag is its quoted body.
async fn triplet(token: &str) -> Triplet {
    let held = Arc::new(Mutex::new(None::<String>));
    let resource = async move |method: Method, headers: HeaderMap, body: String| {
        let mut held = held.lock().unwrap();
        let header = |name: &str| headers.get(name).map(|value| value.to_str().unwrap());
        let status = match (method.as_str(), header("if-match"), header("if-none-match")) {
            ("HEAD", ..) => held.as_ref().map_or(404, |_| 200),
            _ if header("authorization") != Some("Bearer right") => 401,
            ("PUT", ..) if header("content-type") != Some("application/ld+json") => 415,
            (_, None, None) | ("DELETE", None, _) => 428,
            (_, Some(_), Some(_)) => 400,
            (_, expected, _) if expected != held.as_deref() => 412,
            (method, ..) => {
                *held = (method == "PUT").then(|| format!("\"{body}\""));
                204
            }
        };
        (
            StatusCode::from_u16(status).unwrap(),
            held.clone().map(|tag| [("etag", tag)]),
            (),
        )
    };
    let url = serve(Router::new().route(&format!("/presentation/v3/{PATH}"), any(resource))).await;
    Triplet::new(&settings(&format!("url={url} token={token}"))).unwrap()
}

#[tokio::test]
async fn a_late_write_neither_replaces_a_newer_one_nor_brings_back_a_deleted_one() {
    let triplet = triplet("right").await;
    let absent = triplet.version(PATH).await.unwrap();
    assert_eq!(
        triplet.put(PATH, &absent, "1".into()).await,
        Ok(Write::Applied)
    );
    let first = triplet.version(PATH).await.unwrap();
    assert_eq!(
        triplet.put(PATH, &first, "2".into()).await,
        Ok(Write::Applied)
    );

    assert_eq!(
        triplet.put(PATH, &absent, "1".into()).await,
        Ok(Write::Stale)
    );
    assert_eq!(triplet.delete(PATH, &first).await, Ok(Write::Stale));

    let second = triplet.version(PATH).await.unwrap();
    assert_eq!(triplet.delete(PATH, &second).await, Ok(Write::Applied));
    assert_eq!(triplet.delete(PATH, &second).await, Ok(Write::Applied));
    assert_eq!(
        triplet.put(PATH, &second, "3".into()).await,
        Ok(Write::Stale)
    );
    assert_eq!(triplet.version(PATH).await, Ok(Version::Absent));
}

#[tokio::test]
async fn a_wrong_token_is_named() {
    assert_eq!(
        triplet("wrong")
            .await
            .put(PATH, &Version::Absent, "1".into())
            .await,
        Err(TripletError::Authentication)
    );
}
