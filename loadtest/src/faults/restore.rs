//! What the faults left is backed up, goes on, and is restored somewhere else.

use anyhow::Result;
use scribe_proto::{Client, rpc};
use scribe_testkit::{Server, stdout, variables};

use super::{
    trouble::{Witness, new_page},
    world::World,
};
use crate::lab::binary;

/// Answers the promises that were broken.
pub async fn run(world: &World, replica: &Server, witness: &Witness) -> Result<Vec<String>> {
    let (backup, data) = (world.lab.folder().join("backup"), tempfile::TempDir::new()?);
    stdout(world.lab.scribe(&["admin", "backup"]).arg(&backup)).await;
    let lost = world
        .lab
        .client(replica)
        .call(rpc::ProcessHocr, new_page(world, "after the backup"))
        .await?;

    let folder = data.path().display().to_string();
    let settings = [
        ("SCRIBE_DATA", &*folder),
        ("worker.embedded", "false"),
        ("SCRIBE_PUBLIC_URL", "http://scribe.example.org"),
    ];
    let environment = Vec::from_iter(variables(&settings));
    let scribe = |arguments| scribe_testkit::command(&binary(), &environment, arguments);
    // It ends with a check of the whole store.
    stdout(scribe(&["admin", "restore"]).arg(&backup)).await;
    let mut restored = Server::start(scribe(&["serve"])).await;
    let was_open = witness.is_readable(&restored).await;
    let new = Client::new(&restored.url, &world.lab.key)
        .call(rpc::ProcessHocr, new_page(world, "after the restore"))
        .await?;
    stdout(&mut scribe(&["admin", "reopen"])).await;
    let promises = [
        (
            !was_open,
            "a restored store was public before it was reopened",
        ),
        (
            witness.is_readable(&restored).await,
            "a restored store lost a published page",
        ),
        (
            new.item_image_id > lost.item_image_id,
            "a restored store gave an id again",
        ),
    ];
    restored.stop().await;
    Ok(promises
        .into_iter()
        .filter(|(held, _)| !held)
        .map(|(_, broken)| broken.to_owned())
        .collect())
}
