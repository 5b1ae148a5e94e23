use scribe_proto::{Code, rpc, v1 as pb};

use super::all;
use crate::harness::{NO_JOBS, TestApp, eventually, status, stdout};

#[tokio::test]
async fn a_collection_is_browsed_filtered_searched_and_published() {
    let app = TestApp::with(NO_JOBS).await;
    let first = app.letter("Papers/Box 10", &["ferry one", "two"]).await;
    app.letter("Papers/Box 2/Letters", &["ferry three"]).await;
    app.letter("Papers_", &["ferry elsewhere"]).await;
    let list = async |parent: &str| {
        app.client
            .call(
                rpc::ListCollections,
                pb::ListCollectionsRequest {
                    parent: parent.into(),
                },
            )
            .await
            .unwrap()
    };

    let papers = list("Papers").await;

    let boxes: Vec<_> = papers
        .collections
        .iter()
        .map(|it| (&*it.name, it.items, it.progress.unwrap().images))
        .collect();
    assert_eq!(boxes, [("Box 2", 1, 1), ("Box 10", 1, 2)]);
    assert_eq!(papers.whole.unwrap().iiif_url, "");
    let filter = pb::ListItemsRequest {
        collection: "Papers".into(),
        ..Default::default()
    };
    assert_eq!(
        app.client
            .call(rpc::ListItems, filter)
            .await
            .unwrap()
            .items
            .len(),
        2
    );
    let hits = async |collection: &str| {
        let search = pb::SearchRequest {
            query: "ferry".into(),
            collection: collection.into(),
            ..Default::default()
        };
        app.client
            .call(rpc::Search, search)
            .await
            .unwrap()
            .hits
            .len()
    };
    eventually("the index", async || (hits("").await == 3).then_some(())).await;
    assert_eq!(
        [
            hits("Papers").await,
            hits("Papers/Box 2").await,
            hits("Papers/Box").await
        ],
        [2, 1, 0]
    );

    app.publish(first[0].image).await;
    assert_eq!(list("Papers").await.whole.unwrap().iiif_url, "");
    let as_collection = pb::PublishPagesRequest {
        selection: Some(pb::Selection {
            collection: "Papers".into(),
            ..Default::default()
        }),
        approved_only: true,
        ..Default::default()
    };
    app.client
        .call(rpc::PublishPages, as_collection)
        .await
        .unwrap();

    let url = list("Papers").await.whole.unwrap().iiif_url;
    let collection = app.public(&url).await;
    assert_eq!(
        collection["items"].as_array().unwrap().len(),
        1,
        "a box with nothing published is not named"
    );
    let inner = app
        .public(collection["items"][0]["id"].as_str().unwrap())
        .await;
    assert_eq!(
        inner["items"][0]["id"],
        *app.item(&first[0].item).await.manifest_url
    );
    app.unpublish(first[0].image).await;
    assert_eq!(
        status(&app.stranger(), url::Url::parse(&url).unwrap().path()).await,
        404
    );
}

#[tokio::test]
async fn a_sheet_is_applied_again_and_again_and_reaches_the_manifest() {
    let app = TestApp::with(NO_JOBS).await;
    let page = app.letter("Box", &["one"]).await.remove(0);
    app.publish(page.image).await;
    let rights = "http://rightsstatements.org/vocab/NoC-US/1.0/";
    let sheet = format!(
        "id,Title,Rights,Creator\n{},\"Ada, to Émile\",{rights},Ada\nitem_none,x,,\n",
        page.item
    );

    let (first, second) = (
        app.apply(sheet.clone()).await.unwrap(),
        app.apply(sheet).await.unwrap(),
    );

    assert_eq!(
        [
            first.changed,
            first.unmatched,
            second.changed,
            second.unchanged
        ],
        [1, 1, 0, 1]
    );
    let manifest = app.public(&app.item(&page.item).await.manifest_url).await;
    assert_eq!(
        (&manifest["label"]["none"][0], &manifest["rights"]),
        (&"Ada, to Émile".into(), &rights.into())
    );
    assert!(
        manifest["metadata"].to_string().contains("Creator"),
        "{manifest}"
    );
}

#[tokio::test]
async fn a_sheet_with_a_fault_changes_nothing() {
    let app = TestApp::with(NO_JOBS).await;
    let (one, two) = (
        app.letter("", &["one"]).await.remove(0).item,
        app.letter("", &["two"]).await.remove(0).item,
    );

    let refusal = app
        .apply(format!(
            "id,title,collection\n{one},New,Box\n{two},Newer,Box/../x\n"
        ))
        .await
        .unwrap_err();

    assert!(
        refusal.code == Code::InvalidArgument && refusal.message.contains("line 3"),
        "{refusal}"
    );
    assert_eq!(app.item(&one).await.name, "one");
}

#[tokio::test]
async fn a_title_that_looks_like_a_formula_stays_text_in_every_csv() {
    let app = TestApp::with(NO_JOBS).await;
    let page = app.letter("", &["=1+1"]).await.remove(0);
    let request = pb::ExportMetadataSheetRequest {
        selection: all(),
        xlsx: false,
    };

    let sheet = app
        .client
        .call(rpc::ExportMetadataSheet, request)
        .await
        .unwrap()
        .csv;
    let (files, _) = app.package(Default::default()).await;

    for csv in [std::str::from_utf8(&sheet).unwrap(), &files["pages.csv"]] {
        assert!(
            csv.contains("'=1+1") && !csv.contains(",=") && !csv.contains("\"="),
            "{csv}"
        );
    }
    assert_eq!(app.apply(sheet).await.unwrap().unchanged, 1);
    assert_eq!(app.item(&page.item).await.name, "=1+1");
}

#[tokio::test]
async fn an_exported_workbook_brings_back_what_a_csv_file_would_lose() {
    let app = TestApp::with(NO_JOBS).await;
    let item = app.letter("", &["a"]).await.remove(0).item;
    let titled = |title: &str| format!("id,title\n{item},{title}\n");
    app.apply(titled("1.10")).await.unwrap();
    let file = app.folder().join("sheet.xlsx");
    let file = file.to_str().unwrap();
    stdout(&mut app.scribe(&["metadata", "export", "--all", "--out", file])).await;
    assert!(std::fs::read(file).unwrap().starts_with(b"PK"));

    assert!(app.apply(titled("1.1")).await.is_err());
    app.apply(titled("Deeds")).await.unwrap();
    stdout(&mut app.scribe(&["metadata", "apply", file])).await;

    assert_eq!(app.item(&item).await.name, "1.10");
}
