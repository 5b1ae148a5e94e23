use scribe_proto::{rpc, v1 as pb};
use serde_json::Value;

use super::{assert_has, between, item_path, lines};
use crate::harness::{NO_JOBS, TestApp, eventually, fetch, fixtures::blank, status, stdout};

/// The address that Cite gives.
fn cited(html: &str) -> &str {
    between(
        between(html, r#"class="reference""#, "</p>")[0],
        "href=\"",
        "\"",
    )[0]
}

#[tokio::test]
async fn a_citation_outlasts_moves_renames_republication_and_a_new_scan() {
    let app = TestApp::with(NO_JOBS).await;
    let page = app.page_with(&["dear sir", "the ferry sank"]).await;
    let path = format!("/p/{}", page.image);
    app.publish(page.image).await;
    let line = lines(&app.read(&path).await)[1].to_owned();
    let html = app.read(&line).await;
    assert_has(&html, &["page 1, line 2", "revision 1, published"]);
    let citation = cited(&html).to_owned();

    app.correct(page.image, "the ferry sank", "never public")
        .await;
    app.correct(page.image, "never public", "the ferry sailed")
        .await;
    let describe = pb::DescribeItemRequest {
        item_id: page.item.clone(),
        title: Some("Renamed".into()),
        collection: Some("Elsewhere".into()),
        ..Default::default()
    };
    app.client.call(rpc::DescribeItem, describe).await.unwrap();
    let replace = pb::ReplacePageImageRequest {
        item_image_id: page.image,
        expected_revision: 3,
        filename: "rescan.png".into(),
        image_data: blank(1800, 800, "png"),
        ..Default::default()
    };
    app.client
        .call(rpc::ReplacePageImage, replace)
        .await
        .unwrap();
    let kept = app.read(&line).await;
    assert_has(&kept, &["ferry sank", r#"viewBox="0 0 900 400""#]);
    assert_eq!(app.answer_to(&format!("{line}/image.jpg")).await, 200);
    app.publish(page.image).await;

    assert_has(
        &app.read(&line).await,
        &["ferry sailed", "Renamed", "line 2", "revision 4,"],
    );
    let then = app.read(&citation).await;
    let outline = "points=\"80,200 720,200 720,280 80,280 \"";
    assert_has(
        &then,
        &["ferry sank", "The scan has been replaced", outline],
    );
    assert_eq!(cited(&then), citation);
    let scan = between(&then, "<img src=\"", "\"")[0];
    assert_eq!(app.answer_to(scan).await, 200);
    for private in [0, 2, 3, 5] {
        assert_eq!(app.answer_to(&format!("{path}/r{private}")).await, 404);
    }
    app.assert_consistent().await;
}

#[tokio::test]
async fn the_address_of_a_line_that_is_gone_shows_the_last_revision_that_had_it() {
    let app = TestApp::with(NO_JOBS).await;
    let page = app.page_with(&["kept", "deleted"]).await;
    app.publish(page.image).await;
    let line = lines(&app.read(&format!("/p/{}", page.image)).await)[1].to_owned();
    let mut draft: Value = app
        .page(page.image)
        .await
        .annotation_page_json
        .parse()
        .unwrap();
    let items = draft["items"].as_array_mut().unwrap();
    items.retain(|it| it["body"][0]["value"] != "deleted");
    let save = pb::SaveAnnotationPageRequest {
        item_image_id: page.image,
        annotation_page_json: draft.to_string(),
        expected_revision: 1,
    };
    app.client
        .call(rpc::SaveAnnotationPage, save)
        .await
        .unwrap();

    app.publish(page.image).await;

    let html = app.read(&line).await;
    assert_has(
        &html,
        &[
            ">deleted<",
            "line 2",
            "revision 1,",
            "Read the newest revision",
        ],
    );
}

#[tokio::test]
async fn a_withdrawn_page_is_gone_from_everything_on_every_replica_and_only_the_trash_gives_it_back()
 {
    let app = TestApp::with(NO_JOBS).await;
    let replica = app.replica(&[]).await;
    let elsewhere = scribe_proto::Client::anonymous(&replica.url);
    let page = app.letter("Papers", &["Harbour"]).await.remove(0);
    let (front, path) = (app.open_site().await, format!("/p/{}", page.image));
    let collection = front.replace("site", "c") + "/Papers";
    let withhold = pb::WithholdRequest {
        item_image_id: page.image,
        reason: "Private".into(),
        ..Default::default()
    };
    let lift = pb::LiftWithholdingRequest {
        item_image_id: page.image,
        ..Default::default()
    };
    let mut text = "Harbour".to_owned();

    for way in ["trash", "unpublish", "withhold"] {
        let cited = app.page(page.image).await.revision;
        app.publish(page.image).await;
        app.correct(page.image, &text.clone(), &format!("{text} {way}"))
            .await;
        text = format!("{text} {way}");
        stdout(&mut app.scribe(&["publish", "--collection", "Papers"])).await;
        let line = lines(&app.read(&path).await)[0].to_owned();
        let (item, citation) = (item_path(&page), format!("{path}/r{cited}"));
        let own = ["", "?q=harbour", "/text.txt", "/text.pdf", "/text.tei.xml"];
        let own = own.map(|it| format!("{path}{it}"));
        let (image, file) = (format!("{line}/image.jpg"), format!("{item}/text.txt"));
        let own = [
            &own[..],
            &[
                line,
                image,
                item.clone(),
                file,
                citation.clone(),
                collection.clone(),
            ],
        ]
        .concat();
        let lists = ["", "/sitemap.xml", "/search?q=harbour"].map(|it| format!("{front}{it}"));
        let places_with_it = async |client: &scribe_proto::Client| {
            let mut count = 0;
            for path in &own {
                count += usize::from(status(client, path).await != 404);
            }
            for list in &lists {
                let html = fetch(client, list).await;
                count += usize::from(
                    [&collection, &item, &path]
                        .iter()
                        .any(|it| html.contains(*it)),
                );
            }
            count
        };
        let until = async |wanted: usize| {
            assert_eq!(places_with_it(&app.stranger()).await, wanted, "{way}");
            let agrees = async || (places_with_it(&elsewhere).await == wanted).then_some(());
            eventually("the other replica", agrees).await;
        };
        until(own.len() + lists.len()).await;

        match way {
            "trash" => drop(stdout(&mut app.scribe(&["trash", "put", &page.item])).await),
            "unpublish" => app.unpublish(page.image).await,
            _ => drop(
                app.client
                    .call(rpc::Withhold, withhold.clone())
                    .await
                    .unwrap(),
            ),
        }

        until(0).await;
        match way {
            "trash" => drop(stdout(&mut app.scribe(&["trash", "restore", "1"])).await),
            "withhold" => drop(
                app.client
                    .call(rpc::LiftWithholding, lift.clone())
                    .await
                    .unwrap(),
            ),
            _ => {}
        }
        app.publish(page.image).await;
        let expected = if way == "trash" { 200 } else { 404 };
        assert_eq!(app.answer_to(&citation).await, expected, "{way}");
    }
    app.delete(&page.item).await;
    assert_eq!(app.count("public_revisions").await, 0);
    app.assert_consistent().await;
}
