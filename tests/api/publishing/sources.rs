use reqwest::Method;
use scribe_domain::Role;
use serde_json::Value;

use crate::harness::{NO_JOBS, TestApp, fetch, fixtures::blank, header, status};

#[tokio::test]
async fn a_source_is_whole_and_says_who_may_keep_it() {
    let app = TestApp::with(NO_JOBS).await;
    let tiff = blank(900, 400, "tif");
    let page = app.upload("1.tif", &tiff).await;
    let policy = |answer: &reqwest::Response| {
        assert_eq!(
            header(answer, "vary"),
            "Authorization, Cookie, X-Scribe-API-Key, X-Scribe-Workspace-ID"
        );
        [
            "cache-control",
            "cross-origin-resource-policy",
            "access-control-allow-origin",
        ]
        .map(|name| header(answer, name).to_owned())
    };
    let ranged = app
        .client
        .get(&page.image_url)
        .header("range", "bytes=0-0")
        .send()
        .await
        .unwrap();
    assert_eq!(policy(&ranged), ["private, no-store", "same-origin", ""]);
    assert_eq!(
        (
            ranged.status().as_u16(),
            header(&ranged, "accept-ranges"),
            header(&ranged, "content-type")
        ),
        (200, "none", "image/tiff")
    );
    assert_eq!(ranged.bytes().await.unwrap(), tiff);
    assert_eq!(
        policy(&app.stranger().get(&page.image_url).send().await.unwrap())[0],
        "private, no-store"
    );
    assert_eq!(
        status(&app.client, &format!("{}?a", page.image_url)).await,
        404
    );

    app.publish(page.image).await;
    let head = app
        .stranger()
        .request(Method::HEAD, &page.image_url)
        .send()
        .await
        .unwrap();
    assert_eq!(policy(&head), ["public, max-age=60", "cross-origin", "*"]);
    assert_eq!(header(&head, "content-length"), tiff.len().to_string());
    assert!(header(&head, "last-modified").ends_with(" GMT"));
    let again = app
        .stranger()
        .get(&page.image_url)
        .header("if-none-match", header(&head, "etag"))
        .send()
        .await
        .unwrap();
    assert_eq!(again.status(), 304);
    assert_eq!(
        app.client
            .request(Method::POST, &page.image_url)
            .send()
            .await
            .unwrap()
            .status(),
        405
    );
    let display = app.item(&page.item).await.images.remove(0).display_url;
    assert!(
        app.stranger()
            .get(&display)
            .send()
            .await
            .unwrap()
            .bytes()
            .await
            .unwrap()
            .starts_with(&[0xff, 0xd8])
    );
}

#[tokio::test]
async fn a_person_reads_sources_in_all_their_workspaces_and_a_key_or_reviewer_only_its_own() {
    let app = TestApp::with(NO_JOBS).await;
    let (page, other) = (app.page_with(&["one"]).await, app.page_with(&["two"]).await);
    let elsewhere = app.new_workspace().await;
    let person = app.member_of(elsewhere, Role::Admin).await;
    assert_eq!(status(&person.client, &page.image_url).await, 404);
    app.sql(&format!(
        "INSERT INTO memberships VALUES (1, {}, 'read')",
        person.id
    ))
    .await;
    assert_eq!(status(&person.client, &page.image_url).await, 200);

    let key = app
        .key_in(elsewhere, Role::Admin, &["*"])
        .await
        .with_header("x-scribe-workspace-id", "1");
    app.sql(&format!(
        "UPDATE api_keys SET user_id = {} WHERE workspace_id = {elsewhere}",
        person.id
    ))
    .await;
    assert_eq!(status(&key, &page.image_url).await, 404);
    let reviewer = app.reviewer(&page).await;
    assert_eq!(
        [
            status(&reviewer, &page.image_url).await,
            status(&reviewer, &other.image_url).await
        ],
        [200, 404]
    );
}

#[tokio::test]
async fn a_reduced_display_copy_is_the_one_tile_of_a_service_as_large_as_the_canvas() {
    let app = TestApp::with(NO_JOBS).await;
    let page = app.upload("1.png", &blank(8000, 400, "png")).await;
    let painting = app
        .publish(page.image)
        .await
        .replace("annotations", "painting/items/image");
    let stranger = app.stranger();
    let read = async |path: &str| -> Value {
        serde_json::from_str(&fetch(&stranger, path).await).unwrap()
    };
    let bytes = async |path: &str| {
        let answer = stranger.get(path).send().await.unwrap();
        answer.error_for_status().unwrap().bytes().await.unwrap()
    };
    let path_of = |id: &Value| id.as_str().unwrap().replace(app.url(), "");
    let body = read(&painting).await["body"].take();
    let service = path_of(&body["service"][0]["@id"]);
    let (info_path, tile) = (
        format!("{service}/info.json"),
        format!("{service}/full/full/0/default.jpg"),
    );

    let info = read(&info_path).await;

    assert_eq!(info["@id"], body["service"][0]["@id"]);
    let limits = &info["profile"][1];
    assert_eq!([&info["width"], &info["height"]], [8000, 400]);
    assert_eq!([&limits["maxWidth"], &limits["maxHeight"]], [6000, 300]);
    assert_eq!(bytes(&tile).await, bytes(&path_of(&body["id"])).await);
    app.unpublish(page.image).await;
    for path in [&info_path, &tile] {
        assert_eq!(status(&stranger, path).await, 404, "{path}");
    }
}
