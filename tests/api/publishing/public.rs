use std::{collections::BTreeSet, time::Duration};

use reqwest::Method;
use scribe_proto::{Client, Code, rpc, v1 as pb};
use serde_json::{Value, json};

use crate::harness::{
    NO_JOBS, StandIn, TestApp, Uploaded, code, fetch,
    fixtures::{blank, hocr, scan},
    header, status,
};

fn own_ids(value: &Value, base: &str, found: &mut BTreeSet<String>) {
    match value {
        Value::String(text) => found.extend(
            text.strip_prefix(base)
                .and_then(|path| path.split('#').next())
                .map(str::to_owned),
        ),
        Value::Array(items) => items.iter().for_each(|item| own_ids(item, base, found)),
        Value::Object(members) => members
            .values()
            .for_each(|member| own_ids(member, base, found)),
        _ => {}
    }
}

/// Follows every address of ours from `start`, and gives each with its body.
async fn crawl(app: &TestApp, start: &str) -> Vec<(String, bytes::Bytes)> {
    let (mut known, mut read) = (BTreeSet::from([start.to_owned()]), Vec::new());
    while let Some(path) = known
        .iter()
        .find(|path| !read.iter().any(|(done, _)| done == *path))
        .cloned()
    {
        let answer = app.stranger().get(&path).send().await.unwrap();
        assert_eq!(
            (
                answer.status().as_u16(),
                header(&answer, "access-control-allow-origin")
            ),
            (200, "*"),
            "{path}"
        );
        let body = answer.bytes().await.unwrap();
        if let Ok(json) = serde_json::from_slice::<Value>(&body) {
            assert!(
                json["id"]
                    .as_str()
                    .is_none_or(|id| id.trim_end_matches("?q=") == format!("{}{path}", app.url())),
                "{path}"
            );
            own_ids(&json, app.url(), &mut known);
            known.retain(|path| !path.contains('?'));
        }
        read.push((path, body));
    }
    read
}

#[tokio::test]
async fn every_id_resolves_and_no_later_draft_or_job_changes_a_public_byte() {
    let app = TestApp::start().await;
    let files = [
        ("1.png", &scan("What the model reads"), &*hocr(&["one two"])),
        ("2.png", &blank(900, 400, "png"), &*hocr(&["private"])),
    ];
    let page = Uploaded::item(&app.client, 0, &files)
        .await
        .unwrap()
        .remove(0);
    let manifest = format!("/presentation/v3/item-{}/manifest", page.item);
    assert_eq!(status(&app.client, &manifest).await, 404);
    let path = app.publish(page.image).await;
    let before = crawl(&app, &manifest).await;
    // Manifest, Canvas, painting page and annotation, page, lines, context, 4 annotations, 3 texts, 2 pictures, 4 services,
    // homepage.
    assert_eq!(before.len(), 21);
    assert!(
        before
            .iter()
            .all(|(_, body)| !String::from_utf8_lossy(body).contains("private"))
    );

    app.correct(page.image, "one two", "a later draft").await;
    let again = pb::ReprocessItemImageRequest {
        item_image_id: page.image,
        context_id: 0,
        expected_revision: 2,
    };
    app.finished(
        app.client
            .call(rpc::ReprocessItemImage, again)
            .await
            .unwrap()
            .transcription_job_id,
    )
    .await;
    let publish = async |expected_revision| {
        app.client
            .call(
                rpc::PublishItemImageEdits,
                pb::PublishItemImageEditsRequest {
                    item_image_id: page.image,
                    expected_revision,
                },
            )
            .await
    };
    assert_eq!(code(publish(2).await), Code::Aborted);
    assert_eq!(publish(1).await.unwrap().published_revision, 1);
    // This empties the cache, so what follows is read from the store.
    app.publish(app.page_with(&["another item"]).await.image)
        .await;

    assert_eq!(crawl(&app, &manifest).await, before);
    assert_eq!(
        app.count(&format!(
            "events WHERE kind LIKE '%.published' AND image_id = {}",
            page.image
        ))
        .await,
        1
    );
    app.publish(page.image).await;
    assert!(
        fetch(&app.stranger(), &path)
            .await
            .contains("What the model reads")
    );
    app.assert_consistent().await;
}

#[tokio::test]
async fn a_withdrawn_or_deleted_page_and_its_image_are_gone_from_every_replica_within_two_seconds()
{
    let app = TestApp::with(NO_JOBS).await;
    let replica = app.replica(&[]).await;
    let page = app.page_with(&["one two"]).await;
    for delete in [false, true] {
        let path = app.publish(page.image).await;
        let (manifest, thumb) = (
            format!("/presentation/v3/item-{}/manifest", page.item),
            page.image_url.replace("uploads", "previews") + "/thumb.jpg",
        );
        let statuses = async |url: &str| {
            let stranger = Client::anonymous(url);
            futures::future::join_all(
                [&path, &manifest, &page.image_url, &thumb].map(|path| status(&stranger, path)),
            )
            .await
        };
        crate::harness::eventually("the replica", async || {
            (statuses(&replica.url).await == [200; 4]).then_some(())
        })
        .await;
        assert_eq!(statuses(app.url()).await, [200; 4]);

        if delete {
            app.delete(&page.item).await
        } else {
            app.unpublish(page.image).await
        }

        assert_eq!(statuses(app.url()).await, [404; 4]);
        // The promise is about time, and a slow machine only makes it easier to keep.
        tokio::time::sleep(Duration::from_secs(2)).await;
        assert_eq!(statuses(&replica.url).await, [404; 4]);
    }
}

#[tokio::test]
async fn rows_that_disagree_about_their_owner_show_nothing() {
    let app = TestApp::with(NO_JOBS).await;
    let elsewhere = app.outsider().await;
    for (table, key) in [
        ("items", "id = '{item}'"),
        ("item_images", "id = {image}"),
        ("pages", "image_id = {image}"),
        ("publications", "image_id = {image}"),
    ] {
        let page = app.page_with(&["one two"]).await;
        let path = app.publish(page.image).await;
        let key = key
            .replace("{item}", &page.item["item_".len()..])
            .replace("{image}", &page.image.to_string());
        app.sql(&format!("UPDATE {table} SET workspace_id = 2 WHERE {key}"))
            .await;
        for client in [&app.stranger(), &elsewhere] {
            for path in [
                &path,
                &page.image_url,
                &format!("/presentation/v3/item-{}/manifest", page.item),
            ] {
                assert_eq!(status(client, path).await, 404, "{table} {path}");
            }
        }
    }
}

#[tokio::test]
async fn an_imported_manifest_keeps_its_description_for_its_published_canvases() {
    let source = StandIn::start().await;
    let app = TestApp::reaching(&source, &[]).await;
    let mut manifest = source.manifest(3);
    let canvases: Vec<_> = (0..3)
        .map(|at| json!({ "id": manifest["items"][at]["id"], "type": "Canvas" }))
        .collect();
    manifest["rights"] = "http://creativecommons.org/licenses/by/4.0/".into();
    manifest["metadata"] = json!([{ "label": { "en": ["Date"] }, "value": { "none": ["1815"] } }]);
    manifest["structures"] = json!([{ "id": format!("{}/range", source.url), "type": "Range", "label": { "en": ["All"] }, "items": canvases }]);
    let item = app
        .import(&source.serve("/manifest", manifest.to_string()))
        .await
        .unwrap()
        .item
        .unwrap();
    let publish = async |revision| {
        let expected_revisions = [0, 2]
            .map(|at| pb::ItemImageRevision {
                item_image_id: item.images[at].id,
                revision,
            })
            .into();
        app.client
            .call(
                rpc::PublishItem,
                pb::PublishItemRequest {
                    item_id: item.id.clone(),
                    expected_revisions,
                    approved_only: false,
                },
            )
            .await
    };
    assert_eq!(code(publish(2).await), Code::Aborted);

    let public = crawl(
        &app,
        publish(1)
            .await
            .unwrap()
            .manifest_url
            .strip_prefix(app.url())
            .unwrap(),
    )
    .await;

    let public: Value = serde_json::from_slice(&public[0].1).unwrap();
    for kept in ["label", "rights", "metadata"] {
        assert_eq!(public[kept], manifest[kept]);
    }
    assert_eq!(
        public["structures"][0]["items"],
        json!([canvases[0], canvases[2]])
    );
    assert_eq!(
        (&public["items"][1]["id"], &public["items"][1]["label"]),
        (&canvases[2]["id"], &json!({ "none": ["f. 3"] }))
    );
    let editor = app
        .client
        .call(
            rpc::GetEditorManifest,
            pb::GetEditorManifestRequest {
                item_image_id: item.images[1].id,
            },
        )
        .await
        .unwrap();
    assert!(
        editor.manifest_json.contains(&editor.selected_canvas_id)
            && editor.selected_canvas_id == canvases[1]["id"]
    );
}

#[tokio::test]
async fn a_public_page_has_a_strong_tag_for_each_encoding_and_answers_preflights() {
    let app = TestApp::with(NO_JOBS).await;
    let path = app.publish(app.page_with(&["one two"]).await.image).await;
    let http = reqwest::Client::builder()
        .no_proxy()
        .no_gzip()
        .build()
        .unwrap();
    let ask = async |method, encoding, tag: &str| {
        let request = http.request(method, format!("{}{path}", app.url()));
        request
            .header("accept-encoding", encoding)
            .header("if-none-match", tag)
            .send()
            .await
            .unwrap()
    };
    let (plain, packed) = (
        ask(Method::GET, "gzip;q=0", "").await,
        ask(Method::GET, "br, gzip", "").await,
    );
    assert_eq!(
        [
            header(&plain, "content-encoding"),
            header(&packed, "content-encoding")
        ],
        ["", "gzip"]
    );
    let tag = header(&packed, "etag").to_owned();
    assert!(tag.starts_with('"') && tag != header(&plain, "etag"));
    assert_eq!(
        [
            ask(Method::GET, "gzip", &tag).await.status(),
            ask(Method::HEAD, "", &tag).await.status()
        ],
        [304, 200]
    );
    let unpacked = std::io::read_to_string(flate2::read::GzDecoder::new(
        &*packed.bytes().await.unwrap(),
    ))
    .unwrap();
    assert_eq!(unpacked, plain.text().await.unwrap());
    let preflight = ask(Method::OPTIONS, "", "").await;
    assert_eq!(
        (
            preflight.status().as_u16(),
            header(&preflight, "access-control-allow-origin")
        ),
        (204, "*")
    );
}

#[tokio::test]
async fn a_page_that_is_read_again_and_again_keeps_its_headers_its_own_ids_and_the_rate_limit() {
    let app = TestApp::with(&[NO_JOBS, &[("http.requests_per_second", "1")]].concat()).await;
    let page = app.page_with(&["one two"]).await;
    let paths = [app.publish(page.image).await, format!("/p/{}", page.image)];
    for path in &paths {
        let (mut ids, mut others) = (BTreeSet::new(), BTreeSet::new());
        for _ in 0..5 {
            let answer = app.stranger().get(path).send().await.unwrap();
            ids.insert(header(&answer, "x-request-id").to_owned());
            let lasting = (answer.headers().iter())
                .filter(|(name, _)| !["date", "x-request-id"].contains(&name.as_str()));
            let lasting = BTreeSet::from_iter(lasting.map(|it| format!("{it:?}")));
            others.insert((lasting, answer.text().await.unwrap()));
        }
        assert_eq!((ids.len(), others.len()), (5, 1), "{others:?}");
    }

    let afar = app.stranger().with_header("x-forwarded-for", "192.0.2.1");
    let burst = futures::future::join_all((0..80).map(|_| status(&afar, &paths[0]))).await;
    assert_eq!(BTreeSet::from_iter(burst), [200, 429].into());

    app.unpublish(page.image).await;
    for path in &paths {
        assert_eq!(status(&app.stranger(), path).await, 404);
    }
}
