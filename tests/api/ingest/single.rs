use axum::{body::Body, response::Redirect};
use bytes::Bytes;
use futures::stream;
use http::StatusCode;
use scribe_proto::{Code, ConnectError, rpc, v1 as pb};

use crate::harness::{
    StandIn, TestApp, code, eventually,
    fixtures::{blank, hocr, scan},
    import_request,
};

async fn process(
    app: &TestApp,
    key: &str,
    url: &str,
) -> Result<pb::ProcessImageUrlResponse, ConnectError> {
    let request = pb::ProcessImageUrlRequest {
        image_url: url.into(),
        idempotency_key: key.into(),
        ..Default::default()
    };
    app.client.call(rpc::ProcessImageUrl, request).await
}

#[tokio::test]
async fn an_image_that_browsers_show_stays_where_it_is_and_its_answer_replays_with_the_source_gone()
{
    let source = StandIn::start().await;
    let app = TestApp::with(&[("fetch.allow_origins", &source.url)]).await;
    let url = source.serve("/Br%C3%A9v%201.png", scan("The harbour opens at dawn"));
    let first = process(&app, "k", &url).await.unwrap();
    assert_eq!((&first.image_url, &*first.plain_text), (&url, ""));
    app.finished(first.transcription_job_id).await;
    assert_eq!(
        app.text(first.item_image_id).await,
        "The harbour opens at dawn"
    );
    let run = app
        .client
        .call(
            rpc::GetOcrRun,
            pb::GetOcrRunRequest {
                item_image_id: first.item_image_id,
            },
        )
        .await
        .unwrap();
    assert_eq!(
        (run.session_id, app.item(&first.item_id).await.name),
        (first.session_id.clone(), "Brév 1.png".into())
    );
    assert!(source.asked("/").iter().all(|it| {
        ["authorization", "cookie", "x-scribe-api-key"].map(|name| it.header(name)) == [""; 3]
    }));

    source.serve("/Br%C3%A9v%201.png", StatusCode::GONE);
    assert_eq!(process(&app, "k", &url).await.unwrap(), first);
    assert_eq!(
        code(process(&app, "k", &format!("{url}?2")).await),
        Code::AlreadyExists
    );
    assert_eq!(code(process(&app, "", &url).await), Code::InvalidArgument);
    assert_eq!(app.usage().await.used.unwrap().upload_bytes, 0);
    app.assert_consistent().await;
}

#[tokio::test]
async fn a_tiff_or_plain_http_under_https_is_copied_at_its_exact_size() {
    let source = StandIn::start().await;
    let mut app = TestApp::reaching(&source, &[]).await;
    let (tiff, png) = (blank(30, 20, "tif"), blank(30, 20, "png"));
    assert!(
        process(&app, "1", &source.serve("/1", tiff.clone()))
            .await
            .unwrap()
            .image_url
            .starts_with("/static/uploads/")
    );
    app.restart(&[("SCRIBE_PUBLIC_URL", "https://scribe.example.org")])
        .await;
    assert!(
        process(&app, "2", &source.serve("/2", png.clone()))
            .await
            .unwrap()
            .image_url
            .starts_with("/static/uploads/")
    );
    let usage = app.usage().await;
    assert_eq!(
        (usage.used.unwrap().upload_bytes, usage.reserved.unwrap()),
        ((tiff.len() + png.len()) as u64, Default::default())
    );
    for change in [
        "storage_bytes = 0",
        "upload_name = NULL, remote_url = 'https://example.org/1.png'",
    ] {
        let update = sqlx::raw_sql(sqlx::AssertSqlSafe(format!(
            "UPDATE item_images SET {change}"
        )));
        assert!(
            update
                .execute(&app.db)
                .await
                .unwrap_err()
                .to_string()
                .contains("only_owned_bytes_count"),
            "{change}"
        );
    }
}

#[tokio::test]
async fn each_kind_of_bad_source_is_refused_with_its_code_and_leaves_its_key_free() {
    let (source, unlisted) = (StandIn::start().await, StandIn::start().await);
    let app = TestApp::reaching(&source, &[("fetch.timeout", "5s")]).await;
    let private = unlisted.serve("/private", blank(30, 20, "png"));
    let endless = |_| async {
        Body::from_stream(stream::repeat(Ok::<_, std::convert::Infallible>(
            Bytes::from(vec![b' '; 1 << 20]),
        )))
    };
    let cases = [
        (
            source.on("/slow", |_| std::future::pending::<()>()),
            Code::DeadlineExceeded,
        ),
        (source.on("/endless", endless), Code::ResourceExhausted),
        (
            source.serve("/redirect", Redirect::temporary(&private)),
            Code::FailedPrecondition,
        ),
        (
            source.serve("/down", StatusCode::BAD_GATEWAY),
            Code::Unavailable,
        ),
        (
            source.serve("/forbidden", StatusCode::FORBIDDEN),
            Code::FailedPrecondition,
        ),
        (
            source.serve("/login", "<html>Sign in</html>"),
            Code::InvalidArgument,
        ),
        (private, Code::InvalidArgument),
        ("/static/uploads/a.png".to_owned(), Code::InvalidArgument),
    ];
    for (url, expected) in &cases {
        let (image, manifest) = tokio::join!(process(&app, url, url), app.import(url));
        assert_eq!(
            (code(image), code(manifest)),
            (*expected, *expected),
            "{url}"
        );
    }
    assert!(unlisted.asked("/").is_empty());
    assert_eq!(
        (app.count("items").await, app.count("reservations").await),
        (0, 0)
    );

    let mended = source.serve("/down", blank(30, 20, "png"));
    process(&app, &mended, &mended).await.unwrap();
    app.assert_consistent().await;
}

#[tokio::test]
async fn a_key_is_held_from_before_the_fetch() {
    let source = StandIn::start().await;
    let app = TestApp::reaching(&source, &[]).await;
    let url = source.on("/slow", |_| std::future::pending::<()>());
    tokio::select! {
        _ = process(&app, "k", &url) => panic!("the source answered"),
        _ = eventually("the fetch", async || source.asked("/").pop()) => {}
    }
    assert_eq!(code(process(&app, "k", &url).await), Code::AlreadyExists);
    assert_eq!(
        (
            source.asked("/").len(),
            app.usage().await.reserved.unwrap().upload_bytes
        ),
        (1, 100 << 20)
    );
}

#[tokio::test]
async fn existing_ocr_is_kept_as_it_was_sent_and_starts_no_job() {
    let source = StandIn::start().await;
    let app = TestApp::reaching(&source, &[]).await;
    let image = blank(900, 400, "png");
    let hocr = format!(
        "<?xml version='1.0' encoding='ISO-8859-1'?>{}",
        hocr(&["Brev fra øya"])
    );
    let sent = pb::ProcessHocrRequest {
        hocr,
        image_data: image.clone(),
        idempotency_key: "1".into(),
        ..Default::default()
    };
    let linked = pb::ProcessHocrRequest {
        image_url: source.serve("/1.png", image),
        idempotency_key: "2".into(),
        ..sent.clone()
    };
    assert_eq!(
        code(app.client.call(rpc::ProcessHocr, linked.clone()).await),
        Code::InvalidArgument
    );
    let broken = pb::ProcessHocrRequest {
        hocr: sent.hocr.replace("</div>", ""),
        idempotency_key: "3".into(),
        ..sent.clone()
    };
    assert!(
        app.client
            .call(rpc::ProcessHocr, broken)
            .await
            .unwrap_err()
            .message
            .contains("line 1")
    );

    for request in [
        sent,
        pb::ProcessHocrRequest {
            image_data: Bytes::new(),
            ..linked
        },
    ] {
        let answer = app
            .client
            .call(rpc::ProcessHocr, request.clone())
            .await
            .unwrap();
        assert_eq!(
            (answer.plain_text.trim(), answer.transcription_job_id),
            ("Brev fra øya", 0)
        );
        assert_eq!(
            app.client
                .call(rpc::ProcessHocr, request.clone())
                .await
                .unwrap(),
            answer
        );
        for (key, expected) in [
            (&*request.idempotency_key, Code::AlreadyExists),
            ("", Code::InvalidArgument),
        ] {
            let other = pb::ProcessHocrRequest {
                hocr: request.hocr.replace("fra", "til"),
                idempotency_key: key.into(),
                ..request.clone()
            };
            assert_eq!(
                code(app.client.call(rpc::ProcessHocr, other).await),
                expected
            );
        }
    }
    assert_eq!(
        [
            app.count("items").await,
            app.count("uploads").await,
            app.count("jobs").await
        ],
        [2, 1, 0]
    );
    app.assert_consistent().await;
}

#[tokio::test]
async fn no_ingest_takes_an_image_by_credentials_another_scheme_a_private_address_or_an_uploads_own()
 {
    let (source, unlisted) = (StandIn::start().await, StandIn::start().await);
    // The source stands at Scribe's public address, as a proxy before it would.
    let app = TestApp::reaching(&source, &[("SCRIBE_PUBLIC_URL", &source.url)]).await;
    let upload = app.page_with(&["one"]).await.image_url;
    let cases = [
        (source.serve(&upload, blank(900, 400, "png")), "own uploads"),
        (upload, "not an absolute"),
        (source.url.replace("http://", "ftp://"), "not an absolute"),
        (
            source.url.replace("http://", "http://me:secret@"),
            "password",
        ),
        (unlisted.url.clone(), "private network"),
    ];

    for (image_url, cause) in cases {
        let mut manifest = source.manifest(1);
        manifest["items"][0]["items"][0]["items"][0]["body"]["id"] = image_url.clone().into();
        let imported = app
            .import(&source.serve("/manifest", manifest.to_string()))
            .await
            .unwrap_err();
        let by_address = process(&app, &image_url, &image_url).await.unwrap_err();
        let request = pb::ProcessHocrRequest {
            hocr: hocr(&["one"]),
            idempotency_key: image_url.clone(),
            image_url,
            ..Default::default()
        };
        let with_ocr = app
            .client
            .call(rpc::ProcessHocr, request)
            .await
            .unwrap_err();

        for refusal in [imported, by_address, with_ocr] {
            assert!(
                refusal.code == Code::InvalidArgument && refusal.message.contains(cause),
                "{cause}: {refusal}"
            );
        }
    }
    assert!(
        unlisted.asked("/").is_empty()
            && source
                .asked("/")
                .iter()
                .all(|asked| asked.path == "/manifest")
    );
    assert_eq!(app.count("items").await, 1);
}

#[tokio::test]
async fn an_image_past_its_limit_or_ocr_that_is_refused_costs_no_fetch_and_no_storage() {
    let source = StandIn::start().await;
    let app = TestApp::reaching(&source, &[]).await;
    let nested = hocr(&["one"]).replace(
        ">one<",
        "><span class='ocrx_word' title='bbox 1 1 9 9'>one</span><",
    );
    let cases = [
        (
            hocr(&["one"]),
            String::new(),
            vec![0; (100 << 20) + 1],
            "image_data",
        ),
        (
            nested,
            source.serve("/1.png", blank(900, 400, "png")),
            Vec::new(),
            "a word holds another word",
        ),
    ];

    for (hocr, image_url, image, cause) in cases {
        let request = pb::ProcessHocrRequest {
            hocr,
            image_url,
            image_data: image.into(),
            idempotency_key: cause.into(),
            ..Default::default()
        };
        let refusal = app
            .client
            .call(rpc::ProcessHocr, request)
            .await
            .unwrap_err();
        assert!(
            refusal.code == Code::InvalidArgument && refusal.message.contains(cause),
            "{refusal}"
        );
    }
    assert_eq!(
        (
            source.asked("/").len(),
            app.count("uploads").await,
            app.count("items").await
        ),
        (0, 0, 0)
    );
}

#[tokio::test]
async fn a_context_of_another_workspace_is_refused_before_the_source_is_asked() {
    let source = StandIn::start().await;
    let app = TestApp::reaching(&source, &[]).await;
    let theirs = "INSERT INTO contexts (workspace_id, user_id, name, description, is_default, models)
                  SELECT $1, 1, 'Theirs', '', false, models FROM contexts WHERE name = 'tesseract' RETURNING id";
    let theirs = sqlx::query_scalar::<_, i64>(theirs).bind(app.new_workspace().await as i64);
    let context_id = theirs.fetch_one(&app.db).await.unwrap() as u64;

    let image = pb::ProcessImageUrlRequest {
        image_url: source.url.clone(),
        idempotency_key: "k".into(),
        context_id,
        ..Default::default()
    };
    let manifest = pb::ImportManifestRequest {
        context_id,
        ..import_request(&source.url)
    };

    assert_eq!(
        code(app.client.call(rpc::ProcessImageUrl, image).await),
        Code::NotFound
    );
    assert_eq!(
        code(app.client.call(rpc::ImportManifest, manifest).await),
        Code::NotFound
    );
    assert!(source.asked("/").is_empty());
}
