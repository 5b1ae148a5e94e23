use std::collections::{BTreeMap, BTreeSet};

use http::StatusCode;
use scribe_proto::{Client, rpc, v1 as pb};
use serde_json::Value;

use crate::harness::{
    NO_JOBS, StandIn, TestApp, eventually, fetch, fixtures::blank, header, refusal, status,
};

async fn scrape(app: &TestApp) -> BTreeMap<String, f64> {
    let log = app.server.log();
    let url = log
        .split_once("metrics are at ")
        .unwrap()
        .1
        .split_once("/metrics")
        .unwrap()
        .0;
    let page = fetch(&Client::anonymous(url), "/metrics").await;
    let samples = page
        .lines()
        .filter(|line| !line.starts_with('#'))
        .map(|line| line.rsplit_once(' ').unwrap());
    samples
        .map(|(series, value)| (series.to_owned(), value.parse().unwrap()))
        .collect()
}

#[tokio::test]
async fn the_metrics_show_requests_queues_leases_mailboxes_restarts_and_parked_work() {
    let receiver = StandIn::start().await;
    let settings = [
        ("metrics.listen", "127.0.0.1:0"),
        ("outbox.max_attempts", "1"),
        ("FAILPOINTS", "claimer=1*panic"),
    ];
    let app = TestApp::reaching(&receiver, &settings).await;
    let silent = receiver.on("/silent", |_| std::future::pending::<()>());
    for (target_url, event) in [
        (receiver.serve("/broken", StatusCode::GONE), "items.created"),
        (silent, "annotations.saved"),
    ] {
        let (secret, event_types) = ("s".repeat(32), vec![format!("dev.scribe.{event}")]);
        let webhook = pb::CreateWebhookRequest {
            workspace_id: 1,
            target_url,
            secret,
            event_types,
        };
        app.client.call(rpc::CreateWebhook, webhook).await.unwrap();
    }
    app.upload("1.png", &blank(30, 20, "png")).await;
    app.sql("UPDATE jobs SET run_at = now() - interval '1h', created_at = now() - interval '2h'")
        .await;
    let page = app.page_with(&["one"]).await;
    app.until_count("intents WHERE parked_at IS NOT NULL", 2)
        .await;
    assert_eq!(status(&app.client, "/metrics").await, 404);
    app.correct(page.image, "one", "two").await;
    eventually("the delivery", async || receiver.asked("/silent").pop()).await;

    let mut pause = app.pause("BEFORE INSERT ON page_revisions").await;
    let during_a_save = async {
        pause.reached().await;
        let metrics = scrape(&app).await;
        pause.resume().await;
        metrics
    };
    let (_, metrics) = tokio::join!(app.correct(page.image, "two", "three"), during_a_save);

    for (series, value) in [
        (
            r#"requests_total{route="/scribe.v1.ItemService/UploadItemImage",status="200"}"#,
            2.0,
        ),
        (
            r#"request_duration_seconds_count{route="/scribe.v1.ItemService/UploadItemImage"}"#,
            2.0,
        ),
        (r#"requests_total{route="other",status="404"}"#, 1.0),
        ("requests_in_flight", 1.0),
        (r#"queue_waiting{queue="job"}"#, 1.0),
        (r#"queue_waiting{queue="mirror"}"#, 0.0),
        (r#"queue_parked{queue="webhook"}"#, 2.0),
        (r#"leases{queue="webhook"}"#, 1.0),
        (r#"mailbox_calls{kind="item"}"#, 1.0),
        (r#"restarts_total{part="jobs"}"#, 1.0),
        (r#"restarts_total{part="sweeper"}"#, 0.0),
        ("database_up", 1.0),
    ] {
        assert_eq!(
            metrics.get(&format!("scribe_{series}")),
            Some(&value),
            "{series} in {metrics:#?}"
        );
    }
    let hours = |name| {
        (metrics[&format!(r#"scribe_queue_{name}_seconds{{queue="job"}}"#)] / 3600.0).round()
    };
    assert_eq!([hours("oldest"), hours("lag")], [1.0, 2.0]);

    let names: BTreeSet<_> = metrics
        .keys()
        .map(|series| series.split('{').next().unwrap())
        .collect();
    for name in names
        .into_iter()
        .filter(|name| !name.starts_with("scribe_request_duration_seconds_"))
    {
        assert!(
            include_str!("../../../docs/administrator/operations.md")
                .contains(&format!("`{name}`")),
            "{name} is not documented"
        );
    }
}

#[tokio::test]
async fn every_line_of_a_json_log_parses_and_a_failure_carries_the_id_that_its_caller_got() {
    let settings = [
        ("SCRIBE_LOG_FORMAT", "json"),
        ("SCRIBE_LOG", "warn,scribe::requests=debug"),
    ];
    let app = TestApp::with(&[NO_JOBS, &settings].concat()).await;
    let id_after = async |sent: &str| {
        let answer = app
            .client
            .get("/v1/item-exports/planted?planted")
            .header("x-request-id", sent)
            .send()
            .await;
        header(&answer.unwrap(), "x-request-id").to_owned()
    };
    assert_eq!(id_after("proxy-17").await, "proxy-17");
    assert_eq!(
        [
            id_after("planted \"id\"").await.len(),
            id_after(&"x".repeat(65)).await.len()
        ],
        [16, 16]
    );

    app.sql("ALTER TABLE items RENAME TO mislaid").await;
    let list = app
        .client
        .request(reqwest::Method::POST, "/scribe.v1.ItemService/ListItems");
    let failure = list.json(&serde_json::json!({})).send().await.unwrap();

    let log = app.server.log();
    let lines: Vec<Value> = log
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    let of_failure = lines
        .iter()
        .filter(|line| line["spans"][0]["request_id"] == header(&failure, "x-request-id"));
    let told: Vec<_> = of_failure
        .map(|line| (line["message"].as_str().unwrap(), line["status"].as_u64()))
        .collect();
    assert_eq!(told, [("a call failed", None), ("answered", Some(500))]);
    assert!(
        log.contains("proxy-17") && !log.contains("planted"),
        "{log}"
    );

    let last_words = refusal(app.scribe(&["serve"]).env("SCRIBE_NO__SUCH", "1")).await;
    assert_eq!(
        serde_json::from_str::<Value>(&last_words).unwrap()["level"],
        "ERROR"
    );
}

#[tokio::test]
async fn a_save_joins_its_callers_trace_and_a_stop_sends_the_last_spans() {
    const TRACE: &str = "0123456789abcdef0123456789abcdef";
    let collector = StandIn::start().await;
    collector.serve("/v1/traces", "{}");
    let settings = [
        ("traces.url", &*collector.url),
        ("traces.authorization", "Basic abc"),
        ("traces.sample", "0"),
    ];
    let mut app = TestApp::with(&[NO_JOBS, &settings].concat()).await;
    let save = app
        .correction(app.page_with(&["one"]).await.image, "one", "two")
        .await;
    let caller = app
        .client
        .clone()
        .with_header("traceparent", format!("00-{TRACE}-00000000000000aa-01"));
    caller.call(rpc::SaveAnnotationPage, save).await.unwrap();
    for unfollowed in ["00000000000000aa-00", "0000000000000000-01", "aa"] {
        let request = app
            .client
            .get("/livez")
            .header("traceparent", format!("00-{TRACE}-{unfollowed}"));
        assert_eq!(request.send().await.unwrap().status(), 200);
    }

    app.server.stop().await;

    let exports = collector.asked("/v1/traces");
    assert!(
        exports
            .iter()
            .all(|it| it.header("authorization") == "Basic abc")
    );
    let spans = exports
        .iter()
        .map(|it| it.json()["resourceSpans"][0]["scopeSpans"][0]["spans"].take());
    let spans: Vec<_> = spans
        .flat_map(|batch| batch.as_array().unwrap().clone())
        .collect();
    let [write, request] = &spans[..] else {
        panic!("{spans:#?}")
    };
    assert_eq!(
        [&write["name"], &request["name"]],
        ["write", "/scribe.v1.AnnotationService/SaveAnnotationPage"]
    );
    assert_eq!(
        [
            &write["traceId"],
            &request["traceId"],
            &request["parentSpanId"]
        ],
        [TRACE, TRACE, "00000000000000aa"]
    );
    assert_eq!(write["parentSpanId"], request["spanId"]);
    assert!(request["startTimeUnixNano"].as_str() < request["endTimeUnixNano"].as_str());
    let attributes = request["attributes"].as_array().unwrap();
    let status = attributes
        .iter()
        .find(|it| it["key"] == "http.response.status_code");
    assert_eq!(status.unwrap()["value"]["intValue"], "200");
    assert_eq!(
        [&write["kind"], &request["kind"]],
        [1, 2],
        "internal, server"
    );
}

#[tokio::test]
async fn a_collector_that_refuses_fails_no_call_and_gets_no_line_of_the_log() {
    let collector = StandIn::start().await;
    let settings = [
        ("traces.url", &*collector.url),
        ("traces.authorization", "Basic planted"),
        ("SCRIBE_LOG", "warn,scribe::requests=debug"),
    ];
    let mut app = TestApp::with(&[NO_JOBS, &settings].concat()).await;
    app.page_with(&["planted"]).await;

    app.server.stop().await;

    let sent: String = collector
        .asked("/v1/traces")
        .iter()
        .map(|it| it.json().to_string())
        .collect();
    assert!(sent.contains("http.route"), "{sent}");
    assert!(
        !sent.contains("answered") && !sent.contains("planted"),
        "{sent}"
    );
    let log = app.server.log();
    assert!(
        log.contains("answered") && log.contains("status code: 404"),
        "{log}"
    );
    assert!(!log.contains("planted"), "{log}");
}
