//! One page and the way to the next, without the rest of its item.

use scribe_proto::{Client, rpc, v1 as pb};
use serde_json::json;

use crate::harness::{NO_JOBS, StandIn, TestApp, fetch, fixtures::blank};

async fn open(client: &Client, item_image_id: u64) -> pb::GetItemImageResponse {
    let request = pb::GetItemImageRequest { item_image_id };
    client.call(rpc::GetItemImage, request).await.unwrap()
}

/// The image before, its own number, the last number, and the image after.
fn place(page: &pb::GetItemImageResponse) -> (Option<u64>, u32, u32, Option<u64>) {
    let id = |image: &Option<pb::ItemImage>| image.as_ref().map(|it| it.id);
    let number = page.image.as_ref().unwrap().sequence;
    (
        id(&page.previous),
        number,
        page.last_sequence,
        id(&page.next),
    )
}

#[tokio::test]
async fn a_page_comes_with_its_neighbours_and_a_review_link_sees_none_of_them() {
    let app = TestApp::with(NO_JOBS).await;
    let pages = app.letter("Box 1", &["Log", "b", "c", "d"]).await;
    let [a, b, c, d] = [0, 1, 2, 3].map(|at| pages[at].image);
    let withhold = pb::WithholdRequest {
        item_id: pages[0].item.clone(),
        reason: "Sealed".into(),
        ..Default::default()
    };
    app.client.call(rpc::Withhold, withhold).await.unwrap();

    let second = open(&app.client, b).await;

    assert_eq!(place(&second), (Some(a), 2, 4, Some(c)));
    assert_eq!(second.image, Some(app.image(&pages[1]).await));
    assert_eq!([second.item_name, second.collection], ["Log", "Box 1"]);
    assert_eq!(second.item_withheld.unwrap().reason, "Sealed");
    let reviewed = open(&app.reviewer(&pages[1]).await, b).await;
    assert_eq!(place(&reviewed), (None, 2, 2, None));
    assert_eq!(reviewed.item_withheld, None);

    let remove = pb::RemovePageRequest {
        item_image_id: b,
        expected_revision: 1,
    };
    app.client.call(rpc::RemovePage, remove).await.unwrap();
    assert_eq!(place(&open(&app.client, a).await), (None, 1, 3, Some(c)));
    assert_eq!(place(&open(&app.client, d).await), (Some(c), 3, 3, None));
    for (from_sequence, page_size, expected) in
        [(0, 0, &[a, c, d][..]), (2, 1, &[c]), (u32::MAX, 1, &[])]
    {
        let request = pb::ListItemImagesRequest {
            item_id: pages[0].item.clone(),
            from_sequence,
            page_size,
        };
        let window = app.client.call(rpc::ListItemImages, request).await.unwrap();
        assert_eq!(
            Vec::from_iter(window.images.iter().map(|it| it.id)),
            expected
        );
    }
}

#[tokio::test]
async fn the_next_page_is_found_whether_many_of_a_long_item_are_candidates_or_few() {
    let source = StandIn::start().await;
    source.serve("/page.png", blank(900, 400, "png"));
    let manifest = source.serve("/manifest", source.manifest(80).to_string());
    let app = TestApp::reaching(&source, NO_JOBS).await;
    let item = app.import(&manifest).await.unwrap().item.unwrap();
    let id = |number: usize| item.images[number - 1].id;
    let selection = Some(pb::Selection {
        item_id: item.id.clone(),
        ..Default::default()
    });
    let cancel = pb::CancelJobsRequest {
        selection: selection.clone(),
    };
    app.client.call(rpc::CancelJobs, cancel).await.unwrap();
    let to_correct_after = async |number| {
        let request = pb::NextPageRequest {
            selection: selection.clone(),
            after_image_id: id(number),
            review: false,
        };
        let next = app.client.call(rpc::NextPage, request).await.unwrap();
        next.image.unwrap().sequence
    };

    for (left_out, after_40, after_80) in [("IN (1, 41, 42)", 43, 2), ("BETWEEN 41 AND 70", 71, 2)]
    {
        app.sql(&format!(
            "UPDATE pages SET state = 'blank' FROM item_images m WHERE m.id = image_id AND position {left_out}"
        ))
        .await;
        assert_eq!(to_correct_after(40).await, after_40);
        assert_eq!(to_correct_after(80).await, after_80);
    }

    for (published, expected) in [
        (vec![3, 40, 75], [3, 75]),
        (
            (1..=80).filter(|it| !(38..43).contains(it)).collect(),
            [37, 43],
        ),
    ] {
        let revision = |number: usize| pb::ItemImageRevision {
            item_image_id: id(number),
            revision: item.images[number - 1].revision,
        };
        let publish = pb::PublishItemRequest {
            item_id: item.id.clone(),
            expected_revisions: published.into_iter().map(revision).collect(),
            approved_only: false,
        };
        app.client.call(rpc::PublishItem, publish).await.unwrap();
        let html = fetch(&app.stranger(), &format!("/p/{}", id(40))).await;
        for (way, number) in ["prev", "next"].into_iter().zip(expected) {
            let link = format!(r#"rel="{way}" href="/p/{}""#, id(number));
            assert!(html.contains(&link), "{link} is not in {html}");
        }
    }
}

#[tokio::test]
async fn a_page_names_the_image_service_that_shows_it() {
    let source = StandIn::start().await;
    source.serve("/page.png", blank(900, 400, "png"));
    let (mut manifest, service) = (source.manifest(2), format!("{}/iiif/1", source.url));
    manifest["items"][0]["items"][0]["items"][0]["body"]["service"] =
        json!([{ "@id": service, "@type": "ImageService2", "profile": "level1" }]);
    let manifest = source.serve("/manifest", manifest.to_string());
    let app = TestApp::reaching(&source, NO_JOBS).await;
    let images = app.import(&manifest).await.unwrap().item.unwrap().images;

    assert_eq!(
        open(&app.client, images[0].id).await.image_service_url,
        service
    );
    assert_eq!(open(&app.client, images[1].id).await.image_service_url, "");
}
