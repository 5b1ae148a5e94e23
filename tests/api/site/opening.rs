use scribe_proto::{Code, rpc, v1 as pb};

use super::{assert_has, between, item_path};
use crate::harness::{NO_JOBS, TestApp, code, fixtures::annotated, header, stdout};

const NOINDEX: &str = r#"<meta name="robots" content="noindex">"#;

#[tokio::test]
async fn the_front_page_its_search_and_its_sitemap_exist_only_while_the_site_is_open() {
    let app = TestApp::with(NO_JOBS).await;
    let pages = app.letter("Papers/Box 1", &["first", "second"]).await;
    let loose = app.letter("Unsorted", &["loose"]).await.remove(0);
    stdout(&mut app.scribe(&["publish", "--collection", "Papers"])).await;
    app.publish(loose.image).await;
    app.unpublish(pages[1].image).await;
    let describe = pb::UpdateSiteRequest {
        introduction: Some("Letters of the port.\n\nSince 1801.".into()),
        contact: Some("Write to desk@example.org.".into()),
        logo: Some(annotated("png", "a designer's note")),
        ..Default::default()
    };
    let site = app.client.call(rpc::UpdateSite, describe).await.unwrap();
    let front = site.site.unwrap().url.replace(app.url(), "");
    let collection = front.replace("site", "c") + "/Papers";
    let (inner, page) = (
        format!("{collection}/Box%201"),
        format!("/p/{}", pages[0].image),
    );
    let always = [&collection, &inner, &item_path(&pages[0]), &page];
    let own = ["", "/search?q=first", "/sitemap.xml", "/logo"].map(|it| format!("{front}{it}"));
    let assert_closed = async || {
        for path in &own {
            assert_eq!(app.answer_to(path).await, 404, "{path}");
        }
        for path in always {
            let html = app.read(path).await;
            assert!(html.contains(NOINDEX), "{path}");
            assert!(!html.contains("desk@") && !html.contains(&front), "{html}");
        }
        assert!(!app.read("/robots.txt").await.contains("Sitemap"));
    };
    assert_closed().await;

    assert_eq!(app.open_site().await, front);

    let html = app.read(&front).await;
    let (listed, mail) = (item_path(&loose), r#"href="mailto:desk@example.org""#);
    assert_has(
        &html,
        &[
            "Harbour Archive",
            ">Since 1801.</p>",
            mail,
            &collection,
            &listed,
        ],
    );
    assert_has(&html, &["2 items, 2 pages"]);
    assert!(!html.contains("Unsorted") && !html.contains(always[2]));
    for path in always {
        assert!(!app.read(path).await.contains(NOINDEX), "{path}");
    }
    assert!(app.read(&own[1]).await.contains(NOINDEX));
    assert_has(
        &app.read(&inner).await,
        &[always[2], &format!("{collection}\"")],
    );
    let sitemap = app.read(&own[2]).await.replace(app.url(), "");
    let loose_page = format!("/p/{}", loose.image);
    let expected = [&[&front], &always[..], &[&listed, &loose_page]].concat();
    assert_eq!(between(&sitemap, "<loc>", "</loc>"), expected);
    let robots = app.read("/robots.txt").await;
    assert_has(&robots, &[&format!("\nSitemap: {}{}\n", app.url(), own[2])]);
    let logo = app.stranger().get(&own[3]).send().await.unwrap();
    assert_eq!(header(&logo, "content-type"), "image/png");
    assert!(!logo.text().await.unwrap().contains("designer"));

    stdout(&mut app.scribe(&["site", "close"])).await;

    assert_closed().await;
}

#[tokio::test]
async fn a_logo_that_could_hold_a_script_is_refused_and_changes_nothing() {
    let app = TestApp::with(NO_JOBS).await;
    let request = pb::UpdateSiteRequest {
        open: Some(true),
        logo: Some("<svg xmlns='http://www.w3.org/2000/svg'/>".into()),
        ..Default::default()
    };

    let refused = app.client.call(rpc::UpdateSite, request).await;

    assert_eq!(code(refused), Code::InvalidArgument);
    let site = app.client.call(rpc::GetSite, pb::GetSiteRequest {}).await;
    assert!(!site.unwrap().site.unwrap().open);
}

#[tokio::test]
async fn the_sitemap_of_a_large_site_is_an_index_of_parts_that_miss_no_page() {
    let app = TestApp::with(NO_JOBS).await;
    let page = app.page_with(&["one"]).await;
    app.publish(page.image).await;
    app.sql(
        "WITH copies AS (
             INSERT INTO item_images (workspace_id, item_id, position, label, width, height, remote_url, storage_bytes)
             SELECT workspace_id, item_id, n, '', 9, 9, 'https://example.org/', 0 FROM item_images, generate_series(2, 10001) n
             RETURNING id, workspace_id, item_id
         ), drafts AS (INSERT INTO pages (image_id, workspace_id, item_id, revision) SELECT *, 1 FROM copies)
         INSERT INTO publications (image_id, workspace_id, item_id, revision, lines) SELECT *, 1, '' FROM copies;
         ANALYZE",
    )
    .await;
    let front = app.open_site().await;

    let index = app.read(&format!("{front}/sitemap.xml")).await;

    let mut counts = Vec::new();
    for part in between(&index, "<sitemap><loc>", "</loc>") {
        let part = app.read(part).await;
        counts.push(["/i/", "/p/"].map(|kind| part.matches(kind).count()));
    }
    assert_eq!(counts, [[1, 10_000], [0, 1]]);
    let last = app.read(&format!("{}?page=84", item_path(&page))).await;
    assert_eq!(last.matches("class=\"thumbnail\"").count(), 41);
    assert_eq!(
        app.answer_to(&format!("{}?page=85", item_path(&page)))
            .await,
        404
    );
}
