use futures::FutureExt;
use scribe_proto::{rpc, v1 as pb};
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use super::{assert_has, between, item_path, lines};
use crate::harness::{NO_JOBS, StandIn, TestApp, fixtures::blank, header, stdout};

#[tokio::test]
async fn a_page_tells_programs_what_it_is_and_leads_only_to_published_pages() {
    let app = TestApp::with(NO_JOBS).await;
    let pages = app.letter("", &["Log", "unpublished", "third"]).await;
    let fields = [("dc:creator", "Ada </script>"), ("Date", "1851")];
    app.give_fields(&pages[0], &fields).await;
    app.publish(pages[0].image).await;
    app.publish(pages[2].image).await;
    app.open_site().await;
    let path = format!("/p/{}", pages[0].image);

    let html = app.read(&path).await;

    let cited = format!(
        r#"name="citation_public_url" content="{}{path}/r1""#,
        app.url()
    );
    let tags = [
        r#"property="og:title" content="Log, page 1""#,
        r#"property="og:site_name" content="Harbour Archive""#,
        r#"name="z:itemType" content="manuscript""#,
        r#"name="citation_author" content="Ada &lt;/script&gt;""#,
        &cited,
    ];
    assert_has(&html, &tags);
    let schema = between(&html, r#"<script type="application/ld+json">"#, "</script>")[0];
    let schema: Value = schema.parse().unwrap();
    assert_eq!(
        [&schema["creator"], &schema["temporal"]],
        ["Ada </script>", "1851"]
    );
    let image = between(&html, r#"property="og:image" content=""#, "\"")[0];
    assert_eq!(app.answer_to(image).await, 200);
    let next = between(&html, r#"rel="next" href="/p/"#, "\"");
    assert_eq!(next, [pages[2].image.to_string()]);

    let item = app.item(&pages[0].item).await;
    let manifest: Value = app.read(&item.manifest_url).await.parse().unwrap();
    assert_eq!(
        item.homepage_url,
        format!("{}{}", app.url(), item_path(&pages[0]))
    );
    assert_eq!(manifest["homepage"][0]["id"], item.homepage_url);
    let listed = app.read(&item.homepage_url).await;
    assert_has(&listed, &["2 pages", &item.manifest_url]);
    assert!(!listed.contains(&format!("/p/{}\"", pages[1].image)));

    let first = app.stranger().get(&path).send().await.unwrap();
    let again = app
        .stranger()
        .get(&path)
        .header("if-none-match", header(&first, "etag"));
    assert_eq!(again.send().await.unwrap().status(), 304);
}

#[tokio::test]
async fn an_imported_item_keeps_its_homepage_first_and_its_scans_at_their_source() {
    let source = StandIn::start().await;
    let scan = source.serve("/page.png", blank(900, 400, "png"));
    let (mut manifest, record) = (source.manifest(2), format!("{}/record", source.url));
    manifest["homepage"] =
        json!([{ "id": record, "type": "Text", "label": { "en": ["Catalogue"] } }]);
    manifest["requiredStatement"] =
        json!({ "label": { "en": ["Held by"] }, "value": { "en": ["<b>Port</b> library"] } });
    manifest["structures"] = json!([{ "id": format!("{}/range", source.url), "type": "Range", "label": { "en": ["Voyage"] },
        "items": [{ "id": manifest["items"][1]["id"], "type": "Canvas" }] }]);
    let manifest = source.serve("/manifest", manifest.to_string());
    let app = TestApp::reaching(&source, NO_JOBS).await;
    let item = app.import(&manifest).await.unwrap().item.unwrap();
    let request = pb::PublishItemRequest {
        item_id: item.id,
        ..Default::default()
    };

    let published = app.client.call(rpc::PublishItem, request).await.unwrap();

    let manifest: Value = app.read(&published.manifest_url).await.parse().unwrap();
    let homepages = [0, 1].map(|at| manifest["homepage"][at]["id"].as_str().unwrap());
    assert_eq!(homepages, [&record, &published.homepage_url]);
    let second = format!("/p/{}", item.images[1].id);
    let contents = format!(r#"<a href="{second}"><bdi>Voyage"#);
    assert_has(&app.read(homepages[1]).await, &[&record, &contents]);
    let page = app.read(&second).await;
    assert_has(
        &page,
        &[
            "Harbour notes, f. 2",
            &scan,
            ">Port library<",
            "Not transcribed",
        ],
    );
}

#[tokio::test]
async fn a_page_says_how_far_its_published_revision_was_checked() {
    let app = TestApp::with(NO_JOBS).await;
    let page = app.page_with(&["the ferry"]).await;
    let status = async |revision: &str| {
        let html = app.read(&format!("/p/{}{revision}", page.image)).await;
        between(&html, r#"class="status "#, "\"")[0].to_owned()
    };
    app.publish(page.image).await;
    assert_eq!(status("").await, "draft");

    app.correct(page.image, "the ferry", "The ferry").await;
    app.mark(&page, pb::PageState::Approved).await;
    assert_eq!(
        status("").await,
        "draft",
        "only the draft has been approved"
    );

    app.correct(page.image, "The ferry", "The Ferry").await;
    app.publish(page.image).await;
    assert_eq!(status("").await, "corrected");

    app.mark(&page, pb::PageState::Approved).await;
    assert_eq!(status("").await, "checked");

    app.correct(page.image, "The Ferry", "unsure").await;
    assert_eq!(
        [status("").await, status("/r1").await],
        ["checked", "draft"]
    );
}

#[tokio::test]
async fn downloads_hold_the_published_text_and_nothing_newer() {
    let app = TestApp::with(NO_JOBS).await;
    let pages = app.letter("", &["one", "unpublished", "three"]).await;
    app.publish(pages[0].image).await;
    app.publish(pages[2].image).await;
    app.correct(pages[2].image, "three", "Three").await;
    app.publish(pages[2].image).await;
    app.correct(pages[2].image, "Three", "unpublished").await;
    let (item, page) = (item_path(&pages[0]), format!("/p/{}", pages[2].image));

    assert_eq!(
        app.read(&format!("{item}/text.txt")).await,
        "one\n\u{c}Three\n"
    );
    assert_eq!(app.read(&format!("{page}/r1/text.txt")).await, "three\n");
    assert_eq!(app.answer_to(&format!("{page}/r3/text.txt")).await, 404);
    let tei = app.read(&format!("{item}/text.tei.xml")).await;
    assert_has(&tei, &[">Three<", r#"<pb n="3""#, "</TEI>"]);
    assert!(!tei.contains("unpublished"));
    let pdf = app
        .stranger()
        .get(&format!("{item}/text.pdf"))
        .send()
        .await
        .unwrap();
    assert_has(
        header(&pdf, "content-disposition"),
        &["filename=\"one.pdf\""],
    );
    let file = app.folder().join("public.pdf");
    std::fs::write(&file, pdf.bytes().await.unwrap()).unwrap();
    let text = stdout(tokio::process::Command::new("pdftotext").arg(file).arg("-")).await;
    assert_eq!(Vec::from_iter(text.split_whitespace()), ["one", "Three"]);
    assert_eq!(lines(&app.read(&page).await).len(), 1);
}

#[tokio::test]
async fn only_a_few_pdfs_are_made_at_once_and_one_ends_when_its_page_is_withdrawn() {
    let source = StandIn::start().await;
    source.serve("/page.png", blank(900, 400, "png"));
    let manifest = source.serve("/manifest", source.manifest(2).to_string());
    let app = TestApp::reaching(&source, NO_JOBS).await;
    let item = app.import(&manifest).await.unwrap().item.unwrap();
    for image in &item.images {
        app.publish(image.id).await;
    }
    let pdf = format!(
        "{}/text.pdf",
        app.item(&item.id).await.homepage_url.replace(app.url(), "")
    );
    let (release, scan) = (CancellationToken::new(), blank(900, 400, "png"));
    let released = release.clone();
    source.on("/page.png", move |_| {
        let scan = scan.clone();
        released.clone().cancelled_owned().map(|()| scan)
    });
    let mut under_way = Vec::new();
    for _ in 0..4 {
        under_way.push(app.stranger().get(&pdf).send().await.unwrap());
    }

    let refused = app.stranger().get(&pdf).send().await.unwrap();

    assert_eq!(
        (refused.status().as_u16(), header(&refused, "retry-after")),
        (429, "1")
    );
    assert_eq!(
        app.answer_to(&format!("/p/{}", item.images[0].id)).await,
        200
    );
    app.unpublish(item.images[1].id).await;
    release.cancel();
    for download in under_way {
        assert!(download.status().is_success() && download.bytes().await.is_err());
    }
    assert_has(&app.read(&pdf).await, &["%%EOF"]);
}
