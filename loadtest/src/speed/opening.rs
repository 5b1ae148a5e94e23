//! Opening one page, in a short item and in a long one.

use anyhow::{Context, Result};
use scribe_proto::{Client, rpc, v1 as pb};
use scribe_testkit::Stream;

use super::{
    growth::{compare, fill, in_turns},
    pages::{Editor, TYPICAL_LINES},
};
use crate::lab::Lab;

pub async fn run(lab: &Lab) -> Result<()> {
    let server = lab.serve().await;
    let client = lab.client(&server);
    Editor::of_new_page(client.clone(), TYPICAL_LINES).await?;
    let mut middles = Vec::new();
    // Among many short items, Postgres expects the long one to be short too.
    for (items, pages) in [(200, 5), (1, 5000)] {
        fill(lab, items, pages).await?;
        let last = lab.number("SELECT max(id) FROM item_images").await?;
        middles.push((last - pages / 2).unsigned_abs());
    }
    let [short, long] = in_turns(async |size| open(&client, middles[size]).await).await?;
    compare(
        ["Open a page"],
        "in an item of 5,000, against one of 5",
        &[[short], [long]],
        1.2,
    );
    Ok(())
}

/// The calls that the editor makes, with those for the two neighbours that it keeps at hand.
async fn open(client: &Client, item_image_id: u64) -> Result<()> {
    client.call(rpc::GetAuthMe, Default::default()).await?;
    let page = read(client, item_image_id).await?;
    let visit = pb::OpenPageRequest {
        item_image_id,
        close: false,
    };
    client.call(rpc::OpenPage, visit).await?;
    let latest_job = pb::ListTranscriptionJobsRequest {
        item_image_id,
        page_size: 1,
        ..Default::default()
    };
    client.call(rpc::ListTranscriptionJobs, latest_job).await?;
    let selection = Some(pb::Selection {
        item_id: page.image.context("no image")?.item_id,
        ..Default::default()
    });
    let guidelines = pb::ListGuidelinesRequest { selection };
    client.call(rpc::ListGuidelines, guidelines).await?;
    Stream::open(client, &format!("item_image_id={item_image_id}"), None).await;
    for neighbour in [page.previous, page.next] {
        read(client, neighbour.context("no neighbour")?.id).await?;
    }
    Ok(())
}

async fn read(client: &Client, item_image_id: u64) -> Result<pb::GetItemImageResponse> {
    let text = pb::GetAnnotationPageRequest { item_image_id };
    client.call(rpc::GetAnnotationPage, text).await?;
    let image = pb::GetItemImageRequest { item_image_id };
    Ok(client.call(rpc::GetItemImage, image).await?)
}
