//! The index of published text, through Content Search.

use scribe_proto::{rpc, v1 as pb};
use serde_json::Value;

use crate::harness::{
    NO_JOBS, TestApp, Uploaded, fetch,
    fixtures::{blank, hocr},
    stdout,
};

async fn get(app: &TestApp, url: &str) -> Value {
    let path = url.trim_start_matches(app.url());
    fetch(&app.stranger(), path).await.parse().unwrap()
}

#[tokio::test]
async fn a_page_is_found_in_its_place_when_filed_when_turned_and_before_an_upgrade_has_filed_it() {
    let app = TestApp::with(NO_JOBS).await;
    let page = app.page_with(&["the old harbour"]).await;
    let place = async || {
        let hits = get(
            &app,
            &format!("/presentation/v3/item-{}/search/1?q=harbour", page.item),
        )
        .await;
        hits["resources"][0]["on"]
            .as_str()
            .unwrap()
            .split_once('#')
            .unwrap()
            .1
            .to_owned()
    };
    app.publish(page.image).await;
    assert_eq!(app.count("publications WHERE lines IS NULL").await, 0);
    assert_eq!(place().await, "xywh=260,40,100,40");

    let turn = pb::TurnPageRequest {
        item_image_id: page.image,
        expected_revision: 1,
        quarter_turns: 1,
        ..Default::default()
    };
    app.client.call(rpc::TurnPage, turn).await.unwrap();
    assert_eq!(place().await, "xywh=320,260,40,100");

    app.sql("UPDATE publications SET lines = NULL, lines_turn = NULL, published_at = 'tomorrow'")
        .await;
    assert_eq!(place().await, "xywh=320,260,40,100");
    app.sql("UPDATE publications SET published_at = 'yesterday'")
        .await;
    app.until_count("publications WHERE lines IS NULL", 0).await;
    assert_eq!(place().await, "xywh=320,260,40,100");
}

#[tokio::test]
async fn a_collection_is_searched_across_its_items_and_next_misses_no_hit() {
    let app = TestApp::with(NO_JOBS).await;
    let (image, ocr) = (
        blank(900, 400, "png"),
        hocr(&["salt salt salt salt salt salt salt"; 5]),
    );
    let mut items = Vec::new();
    for collection in ["Port/search", "Port", "Elsewhere"] {
        let pages = [("page.png", &image, ocr.as_str()); 2];
        let item_id = Uploaded::item(&app.client, 0, &pages)
            .await
            .unwrap()
            .remove(0)
            .item;
        let place = pb::DescribeItemRequest {
            item_id: item_id.clone(),
            collection: Some(collection.into()),
            ..Default::default()
        };
        app.client.call(rpc::DescribeItem, place).await.unwrap();
        items.push(item_id);
    }
    stdout(&mut app.scribe(&["publish", "--collection", "Elsewhere"])).await;
    let address = stdout(&mut app.scribe(&["publish", "--collection", "Port"])).await;
    assert_eq!(app.count("publications WHERE lines IS NULL").await, 0);
    let collection = get(&app, address.lines().last().unwrap()).await;

    let first = get(
        &app,
        &format!(
            "{}?q=salt",
            collection["service"][1]["id"].as_str().unwrap()
        ),
    )
    .await;
    let second = get(&app, first["next"]["id"].as_str().unwrap()).await;

    let hits: Vec<_> = [&first, &second]
        .iter()
        .flat_map(|it| it["items"].as_array().unwrap())
        .collect();
    let distinct: std::collections::HashSet<_> = hits.iter().map(|hit| &hit["id"]).collect();
    assert_eq!(
        (hits.len(), distinct.len(), &second["next"]),
        (140, 140, &Value::Null)
    );
    assert_eq!(
        [&first["partOf"]["total"], &second["partOf"]["total"]],
        [140, 140]
    );
    for (hit, item) in [(hits[0], &items[0]), (hits[139], &items[1])] {
        assert!(
            hit["target"]["partOf"]["id"]
                .as_str()
                .unwrap()
                .contains(item),
            "{hit}"
        );
    }
    assert_eq!(
        get(&app, second["partOf"]["last"]["id"].as_str().unwrap()).await["items"],
        second["items"]
    );
}
