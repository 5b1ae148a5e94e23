use std::{
    convert::Infallible,
    io::Write,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::SeqCst},
    },
    time::{Duration, Instant},
};

use axum::{
    Router,
    body::Body,
    extract::Path,
    http::{HeaderMap, StatusCode},
    response::{IntoResponse, Redirect},
    routing::get,
};
use futures::{future, stream};
use scribe_domain::network::UrlRefusal;
use scribe_remote::fetch::{ByteBudget, Download, FetchError, FetchFault, Fetcher};
use tokio::sync::Barrier;

use crate::{serve, settings};

const SMALL: Download = Download {
    limit: 1000,
    accept: "*/*",
    budget: None,
};

async fn source(routes: Router, more: &str) -> (String, Fetcher) {
    let url = serve(routes).await;
    (
        url.clone(),
        Fetcher::new(&settings(&format!("allow_origins={url} {more}"))).unwrap(),
    )
}

#[tokio::test]
async fn redirects_are_followed_without_credentials_up_to_the_limit() {
    let hop = async |Path(left): Path<u8>, headers: HeaderMap| {
        assert!(
            ["cookie", "authorization", "referer"]
                .iter()
                .all(|name| !headers.contains_key(*name))
        );
        match left {
            0 => "scan".into_response(),
            _ => (
                [("set-cookie", "a=b")],
                Redirect::to(&(left - 1).to_string()),
            )
                .into_response(),
        }
    };
    let (url, fetcher) = source(Router::new().route("/{left}", get(hop)), "").await;

    let fetched = fetcher.get(&format!("{url}/5"), SMALL).await.unwrap();
    assert_eq!(
        (fetched.url.path(), &fetched.bytes[..]),
        ("/0", &b"scan"[..])
    );
    assert_eq!(
        fetcher.get(&format!("{url}/6"), SMALL).await.unwrap_err(),
        FetchError::TooManyRedirects(5)
    );
}

#[tokio::test]
async fn a_private_server_that_is_not_listed_gets_no_request_directly_or_by_redirect() {
    let hits = Arc::new(AtomicUsize::new(0));
    let count = hits.clone();
    let private =
        serve(Router::new().fallback(async move || count.fetch_add(1, SeqCst).to_string())).await;
    let target = private.clone();
    let (url, fetcher) = source(
        Router::new().fallback(async move || Redirect::temporary(&target)),
        "",
    )
    .await;

    assert_eq!(
        fetcher.get(&private, SMALL).await.unwrap_err(),
        FetchError::Address(UrlRefusal::Private)
    );
    assert_eq!(
        fetcher.get(&url, SMALL).await.unwrap_err(),
        FetchError::Redirect(UrlRefusal::Private)
    );
    assert_eq!(hits.load(SeqCst), 0);
}

#[tokio::test]
async fn each_kind_of_bad_source_has_its_own_fault() {
    let mut bomb = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::best());
    bomb.write_all(&[0; 200_000]).unwrap();
    let bomb = bomb.finish().unwrap();
    assert!(bomb.len() < SMALL.limit);
    let routes = Router::new()
        .route(
            "/endless",
            get(async || {
                Body::from_stream(stream::repeat(Ok::<_, Infallible>("scan".repeat(16_000))))
            }),
        )
        .route(
            "/bomb",
            get(async move || ([("content-encoding", "gzip")], bomb)),
        )
        .route(
            "/stalled",
            get(async || Body::from_stream(stream::pending::<Result<String, Infallible>>())),
        )
        .route("/forbidden", get(async || StatusCode::FORBIDDEN))
        .route(
            "/partial",
            get(async || (StatusCode::PARTIAL_CONTENT, "sc")),
        )
        .route("/down", get(async || StatusCode::BAD_GATEWAY));
    let (url, fetcher) = source(routes, "timeout=2s").await;

    for (path, fault) in [
        ("endless", FetchFault::TooLarge),
        ("bomb", FetchFault::TooLarge),
        ("stalled", FetchFault::TooSlow),
        ("forbidden", FetchFault::Refused),
        ("partial", FetchFault::Refused),
        ("down", FetchFault::Unavailable),
    ] {
        assert_eq!(
            fetcher
                .get(&format!("{url}/{path}"), SMALL)
                .await
                .unwrap_err()
                .kind(),
            fault,
            "{path}"
        );
    }
}

#[tokio::test]
async fn downloads_share_a_budget() {
    let (url, fetcher) = source(Router::new().fallback(async || "scan"), "").await;
    let download = Download {
        budget: Some(&ByteBudget::new(7)),
        ..SMALL
    };

    assert!(fetcher.get(&url, download).await.is_ok());
    assert_eq!(
        fetcher.get(&url, download).await.unwrap_err(),
        FetchError::OverBudget
    );
}

#[tokio::test]
async fn a_short_retry_after_is_waited_out_and_a_long_one_keeps_everyone_from_the_host() {
    let hits = Arc::new(AtomicUsize::new(0));
    let count = hits.clone();
    let routes = Router::new().fallback(async move || match count.fetch_add(1, SeqCst) {
        0 => (StatusCode::TOO_MANY_REQUESTS, [("retry-after", "1")]).into_response(),
        1 => "scan".into_response(),
        _ => (StatusCode::SERVICE_UNAVAILABLE, [("retry-after", "600")]).into_response(),
    });
    let (url, fetcher) = source(routes, "").await;

    let started = Instant::now();
    assert!(fetcher.get(&url, SMALL).await.is_ok() && started.elapsed() >= Duration::from_secs(1));
    for path in ["a", "b"] {
        let error = fetcher
            .get(&format!("{url}/{path}"), SMALL)
            .await
            .unwrap_err();
        assert!(error.retry_after().unwrap() > Duration::from_secs(500));
    }
    assert_eq!(hits.load(SeqCst), 3);
}

#[tokio::test]
async fn a_host_gets_only_a_few_requests_at_a_time() {
    let state = Arc::new((Barrier::new(2), AtomicUsize::new(0)));
    let routes = Router::new().fallback(async move || {
        let running = state.1.fetch_add(1, SeqCst) + 1;
        state.0.wait().await;
        state.1.fetch_sub(1, SeqCst);
        running.to_string()
    });
    let (url, fetcher) = source(routes, "per_host=2").await;

    let fetched = future::try_join_all((0..12).map(|_| fetcher.get(&url, SMALL)))
        .await
        .unwrap();
    assert_eq!(
        fetched
            .into_iter()
            .map(|fetched| fetched.bytes)
            .max()
            .unwrap(),
        "2"
    );
}
