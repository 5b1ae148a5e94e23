use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering::SeqCst},
};

use scribe_proto::{Code, rpc, v1 as pb};
use serde_json::{Value, json};

use crate::harness::{
    StandIn, TestApp, annotations, code, corpus, eventually,
    fixtures::{hocr, scan},
    import_request,
};

fn link_ocr(manifest: &mut Value, canvas: usize, url: &str) {
    manifest["items"][canvas]["seeAlso"] =
        json!([{ "id": url, "type": "Dataset", "format": "text/vnd.hocr+html" }]);
}

async fn word_boxes(app: &TestApp, image: u64) -> Vec<[u32; 4]> {
    let bounds = |word: &Value| {
        let fragment = word["target"]["selector"]["value"]
            .as_str()
            .unwrap()
            .strip_prefix("xywh=")
            .unwrap();
        fragment
            .split(',')
            .map(|number| number.parse().unwrap())
            .collect::<Vec<_>>()
            .try_into()
            .unwrap()
    };
    annotations(&app.page(image).await.annotation_page_json, "word")
        .iter()
        .map(bounds)
        .collect()
}

#[tokio::test]
async fn each_manifest_that_the_corpus_accepts_imports_and_publishes() {
    let Some(corpus) = corpus().map(|corpus| corpus.join("manifests")) else {
        return;
    };
    let source = StandIn::start().await;
    let app = TestApp::reaching(&source, &[]).await;
    let expected = std::fs::read_to_string(corpus.join("EXPECTED.tsv")).unwrap();
    let rows = expected
        .lines()
        .skip(1)
        .map(|row| row.split('\t').collect::<Vec<_>>());
    let accepted: Vec<_> = rows.filter(|row| row[6] == "accept").collect();
    assert!(accepted.len() > 10);
    for row in accepted {
        // Every address, with or without escaped slashes, now leads to the stand-in.
        let text = std::fs::read_to_string(corpus.join(row[0]))
            .unwrap()
            .replace("\\/", "/");
        let text = text
            .replace("\"http", "\"\0")
            .replace("\"\0://iiif.io/api", "\"http://iiif.io/api");
        let text = text.replace("\"\0", &format!("\"{}/http", source.url));
        let imported = app
            .import(&source.serve(&format!("/{}", row[0]), text))
            .await;
        let item = imported
            .unwrap_or_else(|error| panic!("{}: {error}", row[0]))
            .item
            .unwrap();
        assert_eq!(item.images.len().to_string(), row[4], "{}", row[0]);
        assert!(
            item.images
                .iter()
                .all(|image| image.image_url.starts_with(&source.url) && image.job_id != 0)
        );

        let publish = pb::PublishItemRequest {
            item_id: item.id,
            ..Default::default()
        };
        let url = app
            .client
            .call(rpc::PublishItem, publish)
            .await
            .unwrap()
            .manifest_url;
        let public: Value = reqwest::get(url).await.unwrap().json().await.unwrap();
        assert_eq!(public["items"].as_array().unwrap().len(), item.images.len());
    }
    app.assert_consistent().await;
}

#[tokio::test]
async fn words_land_in_place_when_canvas_image_and_ocr_have_three_sizes() {
    let source = StandIn::start().await;
    let app = TestApp::with(&[("fetch.allow_origins", &source.url)]).await;
    let image = scan("Harbour notes");
    source.serve("/page.png", image.clone());
    let mut manifest = source.manifest(2);
    for canvas in manifest["items"].as_array_mut().unwrap() {
        (canvas["width"], canvas["height"]) = (2700.into(), 1200.into());
    }
    link_ocr(
        &mut manifest,
        0,
        &source.serve(
            "/1.hocr",
            hocr(&["one two"]).replace("0 0 900 400", "0 0 1350 600"),
        ),
    );

    let imported = app
        .import(&source.serve("/manifest", manifest.to_string()))
        .await
        .unwrap();

    let images = imported.item.unwrap().images;
    assert_eq!((imported.pages_with_ocr, images[0].job_id), (1, 0));
    assert_eq!(
        word_boxes(&app, images[0].id).await,
        [[80, 80, 200, 80], [300, 80, 200, 80]]
    );
    let upload = app.upload("1.png", &image).await;
    app.finished(upload.job).await;
    app.finished(images[1].job_id).await;
    let tripled: Vec<_> = word_boxes(&app, upload.image)
        .await
        .iter()
        .map(|bounds| bounds.map(|at| at * 3))
        .collect();
    assert_eq!(
        (tripled.len(), word_boxes(&app, images[1].id).await),
        (2, tripled)
    );
}

#[tokio::test]
async fn ocr_is_fetched_four_at_a_time_and_a_bad_file_costs_only_its_page() {
    let source = StandIn::start().await;
    let app = TestApp::reaching(&source, &[("fetch.per_host", "16")]).await;
    let (release, released) = tokio::sync::watch::channel(false);
    let (running, most) = (Arc::new(AtomicUsize::new(0)), Arc::new(AtomicUsize::new(0)));
    let seen = most.clone();
    let slow = source.on("/ocr", move |_| {
        let (running, mut released) = (running.clone(), released.clone());
        seen.fetch_max(running.fetch_add(1, SeqCst) + 1, SeqCst);
        async move {
            released.wait_for(|released| *released).await.unwrap();
            running.fetch_sub(1, SeqCst);
            hocr(&["one two"])
        }
    });
    let mut manifest = source.manifest(12);
    (0..9).for_each(|canvas| link_ocr(&mut manifest, canvas, &slow));
    link_ocr(
        &mut manifest,
        9,
        &source.serve("/broken", "<html><div class='ocr_page'>"),
    );
    link_ocr(&mut manifest, 10, &format!("{}/missing", source.url));
    let url = source.serve("/manifest", manifest.to_string());

    let (imported, ()) = tokio::join!(app.import(&url), async {
        eventually("four fetches", async || {
            (most.load(SeqCst) >= 4).then_some(())
        })
        .await;
        release.send_replace(true);
    });

    let imported = imported.unwrap();
    assert_eq!(
        (
            most.load(SeqCst),
            imported.pages_with_ocr,
            app.count("jobs").await
        ),
        (4, 9, 3)
    );
    assert!(
        matches!(&imported.warnings[..], [one, two] if one.contains("Canvas 10") && two.contains("Canvas 11")),
        "{:?}",
        imported.warnings
    );
    source.serve("/manifest", http::StatusCode::GONE);
    assert_eq!(app.import(&url).await.unwrap(), imported);

    let afresh = pb::ImportManifestRequest {
        ignore_existing_ocr: true,
        ..import_request(&source.serve("/again", manifest.to_string()))
    };
    assert_eq!(
        app.client
            .call(rpc::ImportManifest, afresh)
            .await
            .unwrap()
            .pages_with_ocr,
        0
    );
    assert_eq!(
        (
            source.asked("/ocr").len(),
            app.count("items WHERE source_manifest IS NOT NULL").await
        ),
        (9, 2)
    );
    app.assert_consistent().await;
}

#[tokio::test]
async fn a_manifest_past_a_limit_or_with_a_lost_leaf_is_refused_whole_and_names_the_remedy() {
    let source = StandIn::start().await;
    let limits = [
        ("iiif.max_manifest_canvases", "3"),
        ("iiif.max_manifest_import_bytes", "9000"),
        ("iiif.max_annotations", "8"),
        ("iiif.import_timeout", "5s"),
    ];
    let app = TestApp::reaching(&source, &limits).await;
    let with_ocr = |url: String| {
        let mut manifest = source.manifest(2);
        link_ocr(&mut manifest, 1, &url);
        manifest
    };
    let mut lost_leaf = source.manifest(3);
    lost_leaf["items"][1]["items"] = json!([]);
    let cases = [
        (
            source.manifest(4),
            Code::ResourceExhausted,
            "iiif.max_manifest_canvases",
        ),
        (
            with_ocr(source.serve("/large", " ".repeat(8500))),
            Code::ResourceExhausted,
            "iiif.max_manifest_import_bytes",
        ),
        (
            with_ocr(source.serve("/dense", hocr(&["a b c d", "e f g h"]))),
            Code::InvalidArgument,
            "iiif.max_annotations",
        ),
        (
            with_ocr(source.on("/slow", |_| std::future::pending::<()>())),
            Code::DeadlineExceeded,
            "iiif.import_timeout",
        ),
        (lost_leaf, Code::InvalidArgument, "f. 2"),
    ];
    for (manifest, expected, remedy) in cases {
        let refusal = app
            .import(&source.serve("/manifest", manifest.to_string()))
            .await;
        assert!(
            refusal.clone().unwrap_err().message.contains(remedy),
            "{refusal:?}"
        );
        assert_eq!(code(refusal), expected);
    }
    assert_eq!(app.usage().await.used.unwrap(), Default::default());

    let lenient = pb::ImportManifestRequest {
        skip_unusable_canvases: true,
        idempotency_key: "2".into(),
        ..import_request(&format!("{}/manifest", source.url))
    };
    let imported = app.client.call(rpc::ImportManifest, lenient).await.unwrap();
    let images = imported.item.unwrap().images;
    assert_eq!(
        images
            .iter()
            .map(|it| (it.sequence, &*it.label))
            .collect::<Vec<_>>(),
        [(1, "f. 1"), (2, "f. 3")]
    );
    assert!(imported.warnings[0].contains("f. 2"));
}

#[tokio::test]
async fn only_version_3_is_kept_as_it_came_and_is_charged_once() {
    let source = StandIn::start().await;
    let app = TestApp::reaching(&source, &[]).await;
    let used = async || app.usage().await.used.unwrap().database_bytes;
    // About 16 kB when it is compressed, in a property that the import does not read.
    let noise: String = (0..1000)
        .map(|_| uuid::Uuid::new_v4().simple().to_string())
        .collect();
    let mut three = source.manifest(3);
    three["x-note"] = noise.clone().into();
    let images = [json!({ "resource": { "@id": format!("{}/page.png", source.url) } })];
    let canvas = json!({ "@id": format!("{}/canvas", source.url), "width": 900, "height": 400, "images": images });
    let two =
        json!({ "@type": "sc:Manifest", "x-note": noise, "sequences": [{ "canvases": [canvas] }] });

    let url = source.serve("/3", three.to_string());
    let first = app.import(&url).await.unwrap();
    let charged = used().await;
    assert!((16_000..32_000).contains(&charged), "{charged}");
    assert_eq!(
        (app.import(&url).await.unwrap(), used().await),
        (first, charged)
    );
    for (key, expected) in [(&*url, Code::AlreadyExists), ("", Code::InvalidArgument)] {
        let other = pb::ImportManifestRequest {
            name: "Other".into(),
            idempotency_key: key.into(),
            ..import_request(&url)
        };
        assert_eq!(
            code(app.client.call(rpc::ImportManifest, other).await),
            expected
        );
    }

    app.import(&source.serve("/2", two.to_string()))
        .await
        .unwrap();
    assert!(used().await - charged < 4000);
    assert_eq!(
        app.count("items WHERE source_manifest IS NULL AND source_url LIKE '%/2'")
            .await,
        1
    );
    app.assert_consistent().await;
}

#[tokio::test]
async fn a_job_waits_for_the_image_service_and_never_reads_the_thumbnail_in_its_place() {
    let source = StandIn::start().await;
    let app = TestApp::with(&[("fetch.allow_origins", &source.url)]).await;
    source.serve("/page.png", scan("Only a thumbnail"));
    source.serve("/iiif/1/info.json", http::StatusCode::SERVICE_UNAVAILABLE);
    source.serve("/iiif/1/full/max/0/default.jpg", scan("The whole page"));
    let mut manifest = source.manifest(1);
    manifest["items"][0]["items"][0]["items"][0]["body"]["service"] = json!([{ "id": format!("{}/iiif/1", source.url), "type": "ImageService3", "profile": "level1" }]);

    let image = app
        .import(&source.serve("/manifest", manifest.to_string()))
        .await
        .unwrap()
        .item
        .unwrap()
        .images
        .remove(0);
    eventually("the job to wait", async || {
        app.job(image.job_id)
            .await
            .waiting_for
            .starts_with("host ")
            .then_some(())
    })
    .await;
    source.serve(
        "/iiif/1/info.json",
        json!({ "type": "ImageService3", "width": 900, "height": 400 }).to_string(),
    );
    app.finished(image.job_id).await;

    assert_eq!(app.text(image.id).await, "The whole page");
    assert!(source.asked("/page.png").is_empty());
}
