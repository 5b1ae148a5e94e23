//! A hand whose replica is killed while it is learnt. It comes last, since it takes every core.

use anyhow::{Context, Result};
use scribe_proto::{rpc, v1 as pb};
use scribe_testkit::{Server, eventually, fixtures};

use super::world::{World, weights};

const PAGES: usize = 8;

/// Answers the promises that were broken.
pub async fn kill(world: &World, replicas: &mut [Server]) -> Result<Vec<String>> {
    if weights().is_none() {
        scribe_testkit::skip("SCRIBE_TEST_MODELS names no folder with the weights for print");
        return Ok(Vec::new());
    }
    let (lab, client) = (&world.lab, world.lab.client(&replicas[0]));
    for page in 0..PAGES {
        let lines = ["salt", "wool", "rope", "iron", "flax"]
            .map(|goods| format!("bought {page} bales {goods}"));
        let request = pb::ProcessHocrRequest {
            hocr: fixtures::hocr(&lines.each_ref().map(String::as_str)),
            image_data: fixtures::scan(&lines.join("\n")),
            idempotency_key: format!("lesson {page}"),
            collection: "Lessons".into(),
            ..Default::default()
        };
        let item_image_id = client.call(rpc::ProcessHocr, request).await?.item_image_id;
        let request = pb::MarkGroundTruthRequest {
            item_image_id,
            expected_revision: 1,
            marked: true,
        };
        client.call(rpc::MarkGroundTruth, request).await?;
    }
    let selection = Some(pb::Selection {
        collection: "Lessons".into(),
        ..Default::default()
    });
    let request = pb::LearnHandRequest {
        selection,
        minutes: 0.1,
    };
    client.call(rpc::LearnHand, request).await?;
    let hands = async |which: &str| {
        lab.number(&format!("SELECT count(*) FROM hands WHERE {which}"))
            .await
            .unwrap_or(0)
    };
    eventually("a checkpoint", async || {
        (hands("upload_name IS NOT NULL OR status = 'failed'").await > 0).then_some(())
    })
    .await;

    // Any of them may be the one.
    for replica in &mut *replicas {
        replica.kill().await;
    }
    let was_cut_short = hands("status = 'learning'").await == 1;
    replicas[0] = lab.serve().await;
    eventually("the hand", async || {
        (hands("status <> 'learning'").await > 0).then_some(())
    })
    .await;

    let listed = lab
        .client(&replicas[0])
        .call(rpc::ListHands, Default::default())
        .await?;
    let hand = listed.hands.first().context("the hand is gone")?;
    let contexts = lab
        .number("SELECT count(*) FROM contexts WHERE models ? 'hand'")
        .await?;
    let check = lab.scribe(&["admin", "check"]).output().await?;
    let promises = [
        (
            was_cut_short,
            "the learning had ended before the kill".to_owned(),
        ),
        (
            hand.status() == pb::HandStatus::Ready && contexts == 1,
            format!("a killed learning gave {contexts} contexts and {hand:?}"),
        ),
        (
            check.status.success(),
            String::from_utf8_lossy(&[check.stdout, check.stderr].concat()).into_owned(),
        ),
    ];
    Ok(promises
        .into_iter()
        .filter(|(held, _)| !held)
        .map(|(_, broken)| broken)
        .collect())
}
