use std::{io::Write, sync::Arc, time::Duration};

use bytes::Bytes;
use flate2::{Compression, write::GzEncoder};
use futures::{Stream, StreamExt, stream};
use http::{Method, request::Parts};
use scribe_proto::{Client, Code, ConnectError, Policy, Rpc, rpc, v1};
use tokio::{net::TcpListener, sync::Notify};

use super::*;

const STREAMS: usize = 8;

#[derive(Default)]
struct Signals {
    started: Notify,
    proceed: Notify,
    finished: Notify,
}

type Call = Arc<Signals>;
type Reply<T> = Result<T, ConnectError>;

impl Gate<Call> for Call {
    async fn admit(&self, head: &Parts, _: &'static Policy) -> Reply<Call> {
        let known = head.headers.contains_key("x-scribe-api-key");
        known
            .then(|| self.clone())
            .ok_or(ConnectError::new(Code::Unauthenticated, "who?"))
    }
}

async fn get_item(_: Call, request: v1::GetItemRequest) -> Reply<v1::GetItemResponse> {
    assert_ne!(request.item_id, "panic");
    Ok(v1::GetItemResponse {
        item: Some(v1::Item {
            id: request.item_id,
            ..Default::default()
        }),
        ..Default::default()
    })
}

async fn upload(call: Call, _: v1::UploadItemImageRequest) -> Reply<v1::UploadItemImageResponse> {
    call.started.notify_one();
    call.proceed.notified().await;
    call.finished.notify_one();
    Ok(Default::default())
}

async fn watch(
    _: Call,
    request: v1::StreamTranscriptionJobRequest,
) -> Reply<impl Stream<Item = Reply<v1::StreamTranscriptionJobResponse>>> {
    // The first job never ends.
    let rest = stream::pending().take(usize::from(request.job_id == 1));
    Ok(stream::iter(1..=request.job_id).chain(rest).map(|id| {
        assert!(id < 3);
        Ok(v1::StreamTranscriptionJobResponse {
            job: Some(v1::TranscriptionJob {
                id,
                ..Default::default()
            }),
        })
    }))
}

async fn start() -> (Client, Call) {
    let signals = Call::default();
    let routes = Routes::new()
        .unary(rpc::GetItem, get_item)
        .unary(rpc::UploadItemImage, upload);
    let routes = routes.merge(Routes::new().stream(rpc::StreamTranscriptionJob, watch));
    let limits = Limits {
        streams: STREAMS,
        body_budget: 1 << 20,
        budget_wait: Duration::ZERO,
        body_timeout: Duration::from_secs(2),
        ..Limits::default()
    };
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let client = Client::new(format!("http://{}", listener.local_addr().unwrap()), "key");
    tokio::spawn(
        axum::serve(listener, routes.into_router_with(signals.clone(), limits)).into_future(),
    );
    (client, signals)
}

fn item(id: &str) -> v1::GetItemRequest {
    v1::GetItemRequest { item_id: id.into() }
}

fn image(bytes: usize) -> v1::UploadItemImageRequest {
    v1::UploadItemImageRequest {
        batch_id: "b".into(),
        sequence: 1,
        image_data: vec![0; bytes].into(),
        ..Default::default()
    }
}

fn post_json(client: &Client) -> reqwest::RequestBuilder {
    client
        .request(Method::POST, rpc::GetItem::PATH)
        .header("content-type", "application/json; charset=utf-8")
}

async fn code_of(request: reqwest::RequestBuilder) -> Code {
    request
        .send()
        .await
        .unwrap()
        .json::<ConnectError>()
        .await
        .unwrap()
        .code
}

#[tokio::test]
async fn json_and_binary_carry_answers_and_errors_alike() {
    let (client, _) = start().await;
    for client in [client.clone(), client.json()] {
        for id in ["é".to_owned(), "long".repeat(50_000)] {
            assert_eq!(
                client
                    .call(rpc::GetItem, item(&id))
                    .await
                    .unwrap()
                    .item
                    .unwrap()
                    .id,
                id
            );
        }
        let refusal = client.call(rpc::GetItem, item("")).await.unwrap_err();
        assert_eq!(
            refusal.to_string(),
            "item_id is required (invalid_argument)"
        );
        assert_eq!(
            client.call(rpc::GetItem, item("panic")).await.unwrap_err(),
            ConnectError::internal()
        );
        assert_eq!(
            client
                .call(rpc::ListItems, Default::default())
                .await
                .unwrap_err()
                .code,
            Code::Unimplemented
        );
    }
}

#[tokio::test]
async fn a_stream_ends_cleanly_or_with_its_error() {
    let (client, _) = start().await;
    for client in [client.clone(), client.json()] {
        let watch = async |job_id| {
            let jobs = client
                .stream(
                    rpc::StreamTranscriptionJob,
                    v1::StreamTranscriptionJobRequest { job_id },
                )
                .await;
            jobs.unwrap()
                .map(|job| {
                    job.map(|job| job.job.unwrap().id)
                        .map_err(|error| error.code)
                })
                .collect::<Vec<_>>()
                .await
        };
        assert_eq!(watch(2).await, [Ok(1), Ok(2)]);
        assert_eq!(watch(3).await, [Ok(1), Ok(2), Err(Code::Internal)]);
        assert_eq!(watch(0).await, [Err(Code::InvalidArgument)]);
    }
}

#[tokio::test]
async fn a_stream_past_the_limit_is_told_to_come_back() {
    let (client, _) = start().await;
    let open = async || {
        let request = v1::StreamTranscriptionJobRequest { job_id: 1 };
        let mut jobs = Box::pin(client.stream(rpc::StreamTranscriptionJob, request).await?);
        jobs.next().await.unwrap().map(|_| jobs)
    };
    let held = futures::future::try_join_all((0..STREAMS).map(|_| open()))
        .await
        .unwrap();

    assert_eq!(
        open().await.err().map(|error| error.code),
        Some(Code::ResourceExhausted)
    );
    client.call(rpc::GetItem, item("a")).await.unwrap();

    drop(held);
    scribe_testkit::eventually("a place", async || open().await.ok().map(drop)).await;
}

#[tokio::test]
async fn the_gate_answers_before_the_body_arrives_and_a_stalled_body_times_out() {
    let (client, _) = start().await;
    let stalled = || {
        let start = stream::iter([Ok::<_, std::io::Error>(Bytes::from("{"))]);
        reqwest::Body::wrap_stream(start.chain(stream::pending()))
    };
    assert_eq!(
        code_of(post_json(&Client::anonymous(client.url())).body(stalled())).await,
        Code::Unauthenticated
    );
    assert_eq!(
        code_of(post_json(&client).body(stalled())).await,
        Code::DeadlineExceeded
    );
}

#[tokio::test]
async fn an_empty_body_is_not_decompressed() {
    let (client, _) = start().await;
    let answer = async |encoding| {
        let request = post_json(&client).header("content-encoding", encoding);
        let answer = request.send().await.unwrap();
        (answer.status(), answer.text().await.unwrap())
    };
    assert_eq!(answer("gzip").await, answer("identity").await);
}

#[tokio::test]
async fn the_size_limit_counts_after_decompression_and_reaches_a_caller_who_is_still_sending() {
    let (client, _) = start().await;
    let gzipped = |id_bytes| {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
        write!(encoder, r#"{{"itemId": "{}"}}"#, "a".repeat(id_bytes)).unwrap();
        post_json(&client)
            .header("content-encoding", "gzip")
            .body(encoder.finish().unwrap())
    };
    assert_eq!(
        gzipped(2).send().await.unwrap().text().await.unwrap(),
        r#"{"item":{"id":"aa"}}"#
    );
    assert_eq!(code_of(gzipped(5 << 20)).await, Code::ResourceExhausted);
    let refusal = client
        .call(rpc::GetItem, item(&"a".repeat(30 << 20)))
        .await
        .unwrap_err();
    assert_eq!(
        refusal.message,
        "the request is larger than this RPC's limit of 4 MiB"
    );
}

#[tokio::test]
async fn a_form_post_is_refused_by_its_media_type() {
    let (client, _) = start().await;
    let post = client
        .request(Method::POST, rpc::GetItem::PATH)
        .header("content-type", "text/plain")
        .body("{}");
    assert_eq!(post.send().await.unwrap().status(), 415);
}

#[tokio::test]
async fn an_abandoned_upload_keeps_its_room_until_its_handler_ends_and_holds_up_only_uploads() {
    let (client, signals) = start().await;
    tokio::select! {
        _ = client.call(rpc::UploadItemImage, image(900_000)) => panic!("the handler did not wait"),
        () = signals.started.notified() => {}
    }

    let busy = client
        .call(rpc::UploadItemImage, image(900_000))
        .await
        .unwrap_err();
    assert_eq!(
        (busy.code, busy.retry_after),
        (Code::ResourceExhausted, Some(Duration::from_secs(2)))
    );
    client
        .call(rpc::GetItem, item(&"a".repeat(200_000)))
        .await
        .unwrap();

    signals.proceed.notify_one();
    signals.finished.notified().await;
    signals.proceed.notify_one();
    client
        .call(rpc::UploadItemImage, image(900_000))
        .await
        .unwrap();
}
