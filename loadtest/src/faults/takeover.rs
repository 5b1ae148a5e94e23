//! An ingest whose replica is frozen just before its commit, while another replica takes its key over.
//!
//! Chance almost never freezes a replica there, and anywhere earlier it finds its lease lost and stops by itself. So
//! the blob store's answers are held back until the ingest has nothing left to do but commit.

use std::time::Duration;

use anyhow::Result;
use nix::sys::signal::Signal;
use rand::{RngExt, rngs::StdRng};
use scribe_proto::{rpc, v1 as pb};
use scribe_testkit::{PATIENCE, Server, fixtures};
use tokio::time::{sleep, timeout};

use super::{
    clients::Clients,
    journal::Item,
    valve::{Flow, Valve},
    world::LEASE,
};

/// For each half. A replica that is frozen with a row locked keeps the other from finishing.
const LIMIT: Duration = LEASE.saturating_mul(4);

/// Answers whether the other replica finished the ingest while the first was still frozen.
pub async fn run(
    clients: &Clients<'_>,
    blob_store: &Valve,
    [stalled, other]: [&Server; 2],
    random: &mut StdRng,
) -> Result<bool> {
    let (lab, key) = (
        &clients.world.lab,
        format!("key-{}", random.random::<u64>()),
    );
    // Bytes after a PNG's end change only its digest, by which its upload is found.
    let image = [&clients.world.scan[..], key.as_bytes()].concat();
    let uploads = format!(
        "SELECT count(*) FROM uploads WHERE name LIKE '%{}%'",
        fixtures::sha256(&image)
    );
    let request = pb::ProcessHocrRequest {
        hocr: fixtures::hocr(&["one two", "three four"]),
        image_data: image.into(),
        idempotency_key: key.clone(),
        ..Default::default()
    };
    let (first, second) = (lab.client(stalled), lab.client(other));
    let is_staged = async {
        while !lab.number(&uploads).await.is_ok_and(|count| count > 0) {
            sleep(Duration::from_millis(20)).await;
        }
    };
    let repeat = async {
        while second
            .call(rpc::ProcessHocr, request.clone())
            .await
            .is_err()
        {
            sleep(Duration::from_millis(150)).await;
        }
    };
    let take_over = async {
        let is_staged = timeout(LIMIT, is_staged).await.is_ok();
        stalled.signal(Signal::SIGSTOP);
        blob_store.set(Flow::Open);
        let is_taken_over = is_staged && timeout(LIMIT, repeat).await.is_ok();
        stalled.signal(Signal::SIGCONT);
        is_taken_over
    };

    blob_store.set(Flow::HoldingAnswers);
    let first_try = timeout(PATIENCE, first.call(rpc::ProcessHocr, request.clone()));
    let (_, is_taken_over) = tokio::join!(first_try, take_over);

    // Counted before the journal knows the item, since from then on a client may delete it.
    let items = format!("SELECT count(*) FROM items WHERE idempotency_key = '{key}'");
    let made = clients.insist(random, rpc::ProcessHocr, request).await;
    let items = lab.number(&items).await?;
    let mut journal = clients.journal.borrow_mut();
    if items != 1 {
        journal.wrong.push(format!(
            "{key} made {items} items, after its first replica was frozen beyond its lease"
        ));
    }
    journal.items.extend(made.map(|made| Item {
        key,
        id: made.item_id,
        images: vec![made.item_image_id],
    }));
    Ok(is_taken_over)
}
