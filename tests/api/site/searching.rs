use scribe_imaging::Imaging;
use scribe_proto::{rpc, v1 as pb};
use serde_json::json;

use super::{assert_has, between};
use crate::harness::{NO_JOBS, StandIn, TestApp, fixtures, stdout};

fn titles(html: &str) -> Vec<&str> {
    let hits = between(html, "<h3>", "</h3>").into_iter();
    let mut titles = Vec::from_iter(hits.map(|hit| between(hit, "<bdi>", "</bdi>")[0]));
    titles.sort_unstable();
    titles
}

#[tokio::test]
async fn a_search_is_narrowed_by_public_collections_and_fields_and_by_no_others() {
    let app = TestApp::with(NO_JOBS).await;
    let places = [
        ("Private/Port", "salt one", "Ada: Jr"),
        ("Private", "salt two", "Bo"),
    ];
    for (collection, text, creator) in places {
        let page = app.letter(collection, &[text]).await.remove(0);
        app.give_fields(&page, &[("Creator", creator), ("Donor", creator)])
            .await;
        app.publish(page.image).await;
    }
    stdout(&mut app.scribe(&["publish", "--collection", "Private/Port"])).await;
    let search = app.open_site().await + "/search?q=salt";

    let all = app.read(&search).await;

    assert_eq!(titles(&all), ["salt one", "salt two"]);
    assert!(!all.contains("Private") && !all.contains("Donor"));
    let offered = between(&all, "<option value=\"", "\"");
    let ["", port, "", ada, "Creator: Bo"] = offered[..] else {
        panic!("{offered:?}");
    };
    for narrowing in [format!("collection={port}"), format!("field={ada}")] {
        let narrowed = app.read(&format!("{search}&{narrowing}")).await;
        assert_eq!(titles(&narrowed), ["salt one"], "{narrowing}");
    }
    for private in [
        "collection=Private",
        "collection=Private/Port",
        "field=Donor: Bo",
        "field=Creator: %00",
    ] {
        assert_eq!(
            app.answer_to(&format!("{search}&{private}")).await,
            400,
            "{private}"
        );
    }
    stdout(&mut app.scribe(&["metadata", "public", "donor"])).await;
    assert_eq!(
        titles(&app.read(&format!("{search}&field=Donor: Bo")).await),
        ["salt two"]
    );
    for bad in ["%22", "s*", &"a".repeat(1001)] {
        assert_eq!(app.answer_to(&search.replace("salt", bad)).await, 400);
    }
    for odd in ["&page=0", "&page=18446744073709551615", "%00"] {
        assert_eq!(app.answer_to(&format!("{search}{odd}")).await, 200, "{odd}");
    }
}

#[tokio::test]
async fn a_hit_shows_its_line_and_opens_the_page_with_the_word_marked_also_after_a_turn() {
    let app = TestApp::with(NO_JOBS).await;
    let page = app.page_with(&["dear sir", "the old harbour"]).await;
    app.publish(page.image).await;
    let search = app.open_site().await + "/search?q=HARBOUR";
    let check = async |word: &str, size: (u32, u32)| {
        let results = app.read(&search).await;
        assert_has(&results, &["the old <mark>harbour</mark>", word]);
        let image = between(&results, "<img src=\"", "\"")[0];
        let jpeg = app
            .stranger()
            .get(image)
            .send()
            .await
            .unwrap()
            .bytes()
            .await;
        let found = Imaging::default().probe(jpeg.unwrap()).await.unwrap().size;
        assert_eq!((found.width, found.height), size);
        let opened = app.read(between(&results, "<h3><a href=\"", "\"")[0]).await;
        assert_has(&opened, &["the old <mark>harbour</mark>", word, "line 2"]);
    };

    check(r#"x="260" y="100" width="100" height="40""#, (338, 58)).await;

    let turn = pb::TurnPageRequest {
        item_image_id: page.image,
        expected_revision: 1,
        quarter_turns: 1,
        ..Default::default()
    };
    app.client.call(rpc::TurnPage, turn).await.unwrap();
    check(r#"x="260" y="260" width="40" height="100""#, (58, 338)).await;
}

#[tokio::test]
async fn next_leads_through_every_hit_once() {
    let app = TestApp::with(NO_JOBS).await;
    let pages = app.letter("", &["salt"; 12]).await;
    stdout(&mut app.scribe(&["publish", &pages[0].item])).await;

    let first = app.read(&(app.open_site().await + "/search?q=salt")).await;
    let next = between(&first, r#"rel="next" href=""#, "\"")[0].replace("&amp;", "&");
    let second = app.read(&next).await;

    let hits = [&first, &second].map(|html| between(html, "<h3><a href=\"/p/", "/"));
    let mut found = Vec::from_iter(hits.concat().iter().map(|id| id.parse::<u64>().unwrap()));
    found.sort_unstable();
    assert_eq!(found, Vec::from_iter(pages.iter().map(|page| page.image)));
    assert_has(&first, &[">12 pages<"]);
    assert!(!second.contains("rel=\"next\""));
}

#[tokio::test]
async fn a_hit_in_an_imported_item_asks_a_capable_image_service_for_its_line_alone() {
    let source = StandIn::start().await;
    source.serve("/page.png", fixtures::blank(900, 400, "png"));
    let ocr = source.serve("/page.hocr", fixtures::hocr(&["salt"]));
    let (mut manifest, service) = (source.manifest(1), format!("{}/iiif/1", source.url));
    manifest["items"][0]["items"][0]["items"][0]["body"]["service"] =
        json!([{ "id": service, "type": "ImageService3", "profile": "level2" }]);
    manifest["items"][0]["seeAlso"] =
        json!([{ "id": ocr, "type": "Dataset", "format": "text/vnd.hocr+html" }]);
    let manifest = source.serve("/manifest", manifest.to_string());
    let app = TestApp::reaching(&source, NO_JOBS).await;
    let item = app.import(&manifest).await.unwrap().item.unwrap();
    app.publish(item.images[0].id).await;

    let html = app.read(&(app.open_site().await + "/search?q=salt")).await;

    let line = format!("{service}/pct:3.444,7.750,13.111,14.500/max/0/default.jpg");
    assert_has(&html, &[&line]);
}
