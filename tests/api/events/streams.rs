use futures::future::join_all;
use scribe_domain::Role;
use scribe_proto::{rpc, v1 as pb};
use serde_json::json;

use crate::harness::{
    Frame, NO_JOBS, Stream, TestApp, Uploaded, eventually,
    fixtures::{blank, declaration, file, hocr, scan},
    status,
};

#[tokio::test]
async fn with_eight_writers_a_client_that_keeps_changing_replica_gets_every_event_once_and_in_order()
 {
    let app = TestApp::with(&[NO_JOBS, &[("database.max_connections", "12")]].concat()).await;
    let replica = app.replica(&[]).await;
    let clients = [app.client.clone(), app.client_of(&replica)];
    let pages = join_all((0..8).map(|_| app.page_with(&["draft 0"]))).await;
    let start = Stream::open(&app.client, "", None).await.1.id;

    // The first writer's first transaction begins early, and commits after the others have written five times.
    let mut late = app
        .pause_when(
            "BEFORE INSERT ON page_revisions",
            &format!("NEW.image_id = {}", pages[0].image),
        )
        .await;
    let release = async {
        late.reached().await;
        eventually("later commits", async || {
            (app.count("page_revisions").await >= 8 + 35).then_some(())
        })
        .await;
        late.resume().await;
    };
    let write = async |page: &Uploaded| {
        for number in 0..10 {
            let save = app
                .correction(
                    page.image,
                    &format!("draft {number}"),
                    &format!("draft {}", number + 1),
                )
                .await;
            clients[number % 2]
                .call(rpc::SaveAnnotationPage, save)
                .await
                .unwrap();
        }
    };
    let read = async {
        let mut frames = Vec::new();
        for client in clients.iter().cycle().take(40) {
            let after = frames.last().map_or(start, |frame: &Frame| frame.id);
            let (mut stream, _) = Stream::open(client, "", Some(after)).await;
            frames.extend([stream.next().await.unwrap(), stream.next().await.unwrap()]);
        }
        frames
    };
    let (frames, ..) = tokio::join!(read, join_all(pages.iter().map(write)), release);

    assert!(
        frames
            .iter()
            .map(|frame| frame.id)
            .eq(start + 1..=start + 80)
    );
    for page in &pages {
        let own = frames
            .iter()
            .map(|frame| &frame.data["data"])
            .filter(|data| data["itemImageId"] == page.image);
        assert!(
            own.map(|data| data["revision"].as_u64().unwrap())
                .eq(2..=11)
        );
    }
}

#[tokio::test]
async fn a_jobs_events_carry_its_items_facts_and_a_delete_takes_their_text() {
    let app = TestApp::start().await;
    let (mut stream, _) = Stream::open(&app.client, "", None).await;
    let image = scan("The harbour opens at dawn");
    let declaration = pb::StartUploadBatchRequest {
        metadata: "{\r\n\"box\": 12}".into(),
        external_reference_id: "ref".into(),
        ..declaration("b", &[("1.png", &image)])
    };
    app.client
        .call(rpc::StartUploadBatch, declaration)
        .await
        .unwrap();
    let page = app
        .client
        .call(rpc::UploadItemImage, file("b", 1, &image))
        .await
        .unwrap()
        .image
        .unwrap();
    assert_eq!(stream.next().await.unwrap().event, "items.created");
    let done = stream.next().await.unwrap();
    assert_eq!(
        (&done.data["type"], &done.data["subject"]),
        (
            &json!("dev.scribe.transcription.completed"),
            &json!(format!("item-images/{}", page.id))
        )
    );
    let expected = json!({
        "workspaceId": 1, "itemId": page.item_id, "itemImageId": page.id, "canvasUri": page.canvas_uri, "revision": 2,
        "externalReferenceId": "ref", "idempotencyKey": "b", "metadata": { "box": 12 },
        "jobId": page.job_id, "attemptNumber": 1, "totalSegments": 1, "completedSegments": 1, "failedSegments": 0,
    });
    assert_eq!(done.data["data"], expected);

    app.client
        .call(
            rpc::CreateTranscriptionJob,
            pb::CreateTranscriptionJobRequest {
                item_image_id: page.id,
                context_id: 0,
            },
        )
        .await
        .unwrap();
    assert_eq!(
        stream.next().await.unwrap().event,
        "transcription.task.started"
    );
    let task = stream.next().await.unwrap();
    let line: serde_json::Value = task.data["data"]["annotationJson"]
        .as_str()
        .unwrap()
        .parse()
        .unwrap();
    assert_eq!(
        (&line["id"], &line["body"][0]["value"]),
        (
            &task.data["data"]["annotationId"],
            &json!("The harbour opens at dawn")
        )
    );
    assert!(task.data["data"]["metadata"].is_null());

    app.delete(&page.item_id).await;
    while stream.next().await.unwrap().event != "items.deleted" {}
    let replayed = Stream::open(&app.client, "", Some(task.id - 1))
        .await
        .0
        .next()
        .await
        .unwrap();
    assert!(
        replayed.data["id"] == task.data["id"] && !replayed.data.to_string().contains("harbour")
    );
}

#[tokio::test]
async fn filters_and_review_sessions_move_past_other_events_with_checkpoints() {
    let app = TestApp::with(NO_JOBS).await;
    let (page, other) = (app.page_with(&["one"]).await, app.page_with(&["two"]).await);
    let filtered = [
        (app.client.clone(), format!("item_image_id={}", page.image)),
        (
            app.client.clone(),
            "type=dev.scribe.items.deleted,dev.scribe.annotations.published&type=dev.scribe.items.created".into(),
        ),
        (app.reviewer(&page).await, String::new()),
    ];
    let streams = join_all(
        filtered
            .iter()
            .map(|(client, query)| Stream::open(client, query, None)),
    )
    .await;
    let mut streams: Vec<_> = streams.into_iter().map(|(stream, _)| stream).collect();
    app.correct(other.image, "two", "three").await;
    for stream in &mut streams {
        let frame = stream.next().await.unwrap();
        assert_eq!(
            (frame.id, &*frame.event, frame.data),
            (3, "stream.checkpoint", json!({ "cursor": "3" }))
        );
    }
    let path = app.publish(page.image).await;
    for stream in &mut streams {
        assert_eq!(
            stream.next().await.unwrap().data["data"]["publicUrl"],
            format!("{}{path}", app.url())
        );
    }
}

#[tokio::test]
async fn a_bad_cursor_is_refused_and_one_older_than_retention_resyncs() {
    let app = TestApp::with(&[NO_JOBS, &[("retention.interval", "100ms")]].concat()).await;
    let page = app.page_with(&["one"]).await;
    app.correct(page.image, "one", "two").await;
    for id in ["x", "-1", "3"] {
        assert_eq!(
            status(
                &app.client.clone().with_header("last-event-id", id),
                "/v1/events"
            )
            .await,
            400,
            "{id}"
        );
    }
    assert_eq!(status(&app.client, "/v1/events?type=saved").await, 400);

    app.sql("UPDATE events SET created_at = now() - interval '8 days' WHERE cursor = 1")
        .await;
    app.until_count("events", 1).await;
    assert_eq!(
        Stream::open(&app.client, "", Some(0)).await.1.data,
        json!({ "cursor": "2", "resync": true })
    );
    assert_eq!(
        Stream::open(&app.client, "", Some(1))
            .await
            .0
            .next()
            .await
            .unwrap()
            .id,
        2
    );
}

#[tokio::test]
async fn a_stream_ends_with_its_credential() {
    let app = TestApp::with(&[NO_JOBS, &[("events.keep_alive", "50ms")]].concat()).await;
    let (mut stream, _) = Stream::open(&app.key_with(Role::Read, &["*"]).await, "", None).await;
    assert!(
        stream.block().await.unwrap().starts_with(':'),
        "an idle stream is kept alive"
    );
    app.sql("DELETE FROM api_keys WHERE name = 'test'").await;
    assert!(stream.next().await.is_none());
}

#[tokio::test]
async fn a_client_that_stops_reading_loses_its_place_and_can_resume() {
    let settings = [
        ("events.max_workspace_streams", "1"),
        ("events.stall_timeout", "500ms"),
    ];
    let app = TestApp::with(&[NO_JOBS, &settings].concat()).await;
    let (mut stalled, _) = Stream::open(&app.client, "", None).await;
    assert_eq!(status(&app.client, "/v1/events").await, 429);
    let metadata = json!({ "padding": "x".repeat(1_000_000) }).to_string();
    let large = pb::ProcessHocrRequest {
        hocr: hocr(&["one"]),
        image_data: blank(900, 400, "png"),
        metadata,
        ..Default::default()
    };
    let mut keys = 0..;

    eventually("the stream to be dropped", async || {
        let request = pb::ProcessHocrRequest {
            idempotency_key: format!("{:?}", keys.next()),
            ..large.clone()
        };
        app.client.call(rpc::ProcessHocr, request).await.unwrap();
        (status(&app.client, "/v1/events").await == 200).then_some(())
    })
    .await;

    let last = app.count("events").await;
    let resume = async || {
        app.client
            .get("/v1/events")
            .header("last-event-id", last - 1)
            .send()
            .await
            .unwrap()
            .error_for_status()
            .ok()
    };
    let mut resumed = eventually("a place", resume).await;
    assert!(
        resumed
            .chunk()
            .await
            .unwrap()
            .unwrap()
            .starts_with(format!("id: {}\n", last - 1).as_bytes())
    );
    assert_eq!(stalled.next().await.unwrap().id, 1);
}

#[tokio::test]
async fn a_pages_stream_tells_of_changes_to_its_item_except_to_a_review_session() {
    let app = TestApp::with(NO_JOBS).await;
    let (page, other) = (app.page_with(&["one"]).await, app.page_with(&["two"]).await);
    let query = format!("item_image_id={}", page.image);
    let (mut members, _) = Stream::open(&app.client, &query, None).await;
    let (mut reviewers, _) = Stream::open(&app.reviewer(&page).await, &query, None).await;
    for (item_image_id, expected) in [
        (other.image, "stream.checkpoint"),
        (page.image, "items.changed"),
    ] {
        let relabel = pb::RelabelPageRequest {
            item_image_id,
            label: "f. 1r".into(),
        };
        app.client.call(rpc::RelabelPage, relabel).await.unwrap();
        assert_eq!(members.next().await.unwrap().event, expected);
        assert_eq!(reviewers.next().await.unwrap().event, "stream.checkpoint");
    }
}

#[tokio::test]
async fn large_metadata_comes_once_and_not_with_each_event() {
    let app = TestApp::with(NO_JOBS).await;
    let (mut stream, _) = Stream::open(&app.client, "", None).await;
    let request = pb::ProcessHocrRequest {
        hocr: hocr(&["one"]),
        image_data: blank(900, 400, "png"),
        idempotency_key: "k".into(),
        metadata: json!({ "padding": "x".repeat(20_000) }).to_string(),
        ..Default::default()
    };
    let page = app.client.call(rpc::ProcessHocr, request).await.unwrap();

    app.publish(page.item_image_id).await;

    for (kind, has_metadata) in [("items.created", true), ("annotations.published", false)] {
        let event = stream.next().await.unwrap().data;
        assert_eq!(
            (&event["type"], event["data"]["metadata"].is_object()),
            (&json!(format!("dev.scribe.{kind}")), has_metadata)
        );
    }
}

#[tokio::test]
async fn the_streams_of_several_workspaces_hear_another_replica_also_after_a_lost_connection() {
    let app = TestApp::with(NO_JOBS).await;
    let replica = app.replica(&[]).await;
    let (stranger, mut listening) = (app.stranger(), Vec::new());
    for workspace in [1, app.new_workspace().await] {
        let create = [
            "admin",
            "key",
            "create",
            "listener",
            "--workspace",
            &workspace.to_string(),
        ];
        let key = crate::harness::stdout(&mut app.scribe(&create)).await;
        let afar = scribe_proto::Client::new(&replica.url, key.trim());
        let (stream, _) = Stream::open(&afar, "type=dev.scribe.items.created", None).await;
        listening.push((
            stranger.clone().with_header("x-scribe-api-key", key.trim()),
            stream,
        ));
    }
    for _ in 0..2 {
        for (writer, stream) in &mut listening {
            let files = [("1.png", &blank(30, 20, "png"), "")];
            let page = Uploaded::item(writer, 0, &files).await.unwrap().remove(0);
            let created = loop {
                let frame = stream.next().await.unwrap();
                if frame.event == "items.created" {
                    break frame;
                }
            };
            assert_eq!(created.data["data"]["itemId"], page.item);
        }
        let waiting =
            "pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'";
        eventually("the watcher", async || {
            let ended = format!("(SELECT pg_terminate_backend(pid) FROM {waiting} OFFSET 0) ended");
            (app.count(&ended).await > 0).then_some(())
        })
        .await;
    }
}
