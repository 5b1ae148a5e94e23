//! Compares the store, Triplet and the receiver with the journal, once the faults have ended.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use scribe_proto::{Client, rpc, v1 as pb};
use scribe_testkit::PATIENCE;
use serde_json::Value;
use tokio::time::{Duration, Instant, sleep};

use super::{clients::Clients, journal::Outcome, trouble, world::World};

/// What is wrong with the rows after `FROM`.
const RULES: [(&str, &str); 7] = [
    ("keys with more than one item", "(SELECT FROM items GROUP BY idempotency_key HAVING count(*) > 1) keys"),
    (
        "keys with more than one inserted page",
        "(SELECT FROM item_images WHERE label LIKE 'page-%' AND workspace_id > 0 GROUP BY label HAVING count(*) > 1) keys",
    ),
    ("withheld pages that are public", "publications JOIN pages USING (image_id) WHERE withheld IS NOT NULL"),
    ("jobs that did not end, or failed", "jobs WHERE status IN ('pending', 'running', 'failed')"),
    ("promises that were not kept", "intents"),
    ("reservations that were not released", "reservations"),
    (
        "pages that jobs wrote to more often than jobs completed",
        "pages p WHERE (SELECT count(*) FROM page_revisions WHERE image_id = p.image_id AND cause = 'job')
            <> (SELECT count(*) FROM jobs WHERE image_id = p.image_id AND status = 'completed')",
    ),
];

/// Answers the promises that were broken.
pub async fn check(world: &World, clients: &Clients<'_>) -> Result<Vec<String>> {
    settle(world, clients).await?;
    let (client, mut broken) = (&clients.replicas[0], clients.journal.borrow().wrong.clone());
    for (what, rows) in RULES {
        let count = world
            .lab
            .number(&format!("SELECT count(*) FROM {rows}"))
            .await?;
        broken.extend((count > 0).then(|| format!("{what}: {count}")));
    }
    broken.extend(items(world, clients).await?);
    broken.extend(saves(client, clients).await?);
    broken.extend(events(world, clients).await?);
    broken.extend(mirror(world, client).await?);
    // Chains of revisions, quotas against a recount, orphan and missing blobs.
    let admin = world.lab.scribe(&["admin", "check"]).output().await?;
    if !admin.status.success() {
        broken.push(String::from_utf8_lossy(&[admin.stdout, admin.stderr].concat()).into_owned());
    }
    Ok(broken)
}

/// Waits for the queues to drain and the streams to catch up. Whatever does not is reported afterwards.
async fn settle(world: &World, clients: &Clients<'_>) -> Result<()> {
    let deadline = Instant::now() + PATIENCE;
    let (open, head) = (
        "SELECT (SELECT count(*) FROM jobs WHERE status IN ('pending', 'running')) + (SELECT count(*) FROM intents)
            + (SELECT count(*) FROM reservations)",
        "SELECT count(*) FROM events",
    );
    // Longer than any cache of what is public lives.
    sleep(Duration::from_secs(2)).await;
    while Instant::now() < deadline {
        // A blob that a killed replica staged is otherwise given a quarter of an hour.
        world
            .lab
            .sql("UPDATE intents SET run_at = now() WHERE kind = 'remove_upload'")
            .await?;
        let (open, head) = (world.lab.number(open).await?, world.lab.number(head).await?);
        if open == 0
            && clients
                .journal
                .borrow()
                .streams
                .iter()
                .all(|seen| seen.last() >= Some(&head))
        {
            break;
        }
        sleep(Duration::from_millis(250)).await;
    }
    Ok(())
}

async fn items(world: &World, clients: &Clients<'_>) -> Result<Vec<String>> {
    // A first try that was held up may arrive after its repeat's page has been removed, and is then a new insertion.
    let (labels, removed): (Vec<_>, Vec<_>) = clients
        .journal
        .borrow()
        .inserted
        .iter()
        .map(|(label, &image)| (label.clone(), image as i64))
        .unzip();
    let query = "SELECT idempotency_key, 'item_' || id, ARRAY (
            SELECT id FROM item_images WHERE item_id = i.id AND workspace_id > 0 AND (label <> ALL ($1) OR id = ANY ($2)) ORDER BY id)
        FROM items i WHERE idempotency_key <> $3";
    let stored: BTreeSet<(String, String, Vec<i64>)> = sqlx::query_as(query)
        .bind(labels)
        .bind(removed)
        .bind(trouble::WITNESS)
        .fetch_all(&world.lab.db)
        .await?
        .into_iter()
        .collect();
    let public: BTreeMap<i64, i64> = sqlx::query_as("SELECT image_id, revision FROM publications")
        .fetch_all(&world.lab.db)
        .await?
        .into_iter()
        .collect();
    let journal = clients.journal.borrow();
    let told = journal.items.iter().map(|it| {
        (
            it.key.clone(),
            it.id.clone(),
            it.images.iter().map(|&id| id as i64).collect(),
        )
    });
    let told: BTreeSet<_> = told.collect();
    let mut broken: Vec<_> = told
        .difference(&stored)
        .map(|item| format!("an acknowledged item is missing or differs: {item:?}"))
        .collect();
    // A first try that was held up may arrive after its repeat's item has been deleted, and is then a new ingest.
    let extra = stored
        .difference(&told)
        .filter(|(key, ..)| !journal.deleted.contains(key));
    broken.extend(
        extra.map(|item| {
            format!("a key has a second item, or an item has a second image: {item:?}")
        }),
    );
    for image in journal.items.iter().flat_map(|item| &item.images) {
        let (told, stored) = (
            journal.published.get(image).unwrap_or(&Some(0)),
            public.get(&(*image as i64)).map_or(0, |&it| it as u64),
        );
        broken.extend(
            told.filter(|&told| told != stored)
                .map(|told| format!("image {image} is public at {stored}, not at {told}")),
        );
    }
    Ok(broken)
}

async fn saves(client: &Client, clients: &Clients<'_>) -> Result<Vec<String>> {
    let images: Vec<_> = clients
        .journal
        .borrow()
        .items
        .iter()
        .flat_map(|item| item.images.clone())
        .collect();
    let (saves, mut broken, mut acknowledged) = (
        std::mem::take(&mut clients.journal.borrow_mut().saves),
        Vec::new(),
        0,
    );
    for item_image_id in images {
        let newest = client
            .call(
                rpc::GetAnnotationPage,
                pb::GetAnnotationPageRequest { item_image_id },
            )
            .await?;
        let is_turned = clients.journal.borrow().turned.contains(&item_image_id);
        for save in saves.iter().filter(|save| save.image == item_image_id) {
            match (
                save.outcome,
                newest
                    .annotation_page_json
                    .contains(&format!("\"{}\"", save.word)),
            ) {
                (Outcome::Succeeded, false) => broken.push(format!(
                    "an acknowledged save of image {item_image_id} is lost"
                )),
                (Outcome::Failed, true) => broken.push(format!(
                    "a refused save of image {item_image_id} was stored"
                )),
                _ => {}
            }
            if let Some((revision, json)) = &save.stored {
                let read = client
                    .call(
                        rpc::GetPageRevision,
                        pb::GetPageRevisionRequest {
                            item_image_id,
                            revision: *revision,
                        },
                    )
                    .await;
                let is_kept = read
                    .map(|read| read.annotation_page_json)
                    .is_ok_and(|read| {
                        read == *json
                            || is_turned
                                && bodies(&read).is_some_and(|read| Some(read) == bodies(json))
                    });
                broken.extend((!is_kept).then(|| {
                    format!(
                        "revision {revision} of image {item_image_id} is not what was acknowledged"
                    )
                }));
                acknowledged += 1;
            }
        }
    }
    broken.extend(
        (acknowledged == 0)
            .then(|| "no save was acknowledged, so the run shows nothing".to_owned()),
    );
    Ok(broken)
}

/// Each annotation's id and text, without its place.
fn bodies(page: &str) -> Option<Vec<[Value; 2]>> {
    let page: Value = serde_json::from_str(page).ok()?;
    Some(
        page["items"]
            .as_array()?
            .iter()
            .map(|item| [item["id"].clone(), item["body"].clone()])
            .collect(),
    )
}

async fn events(world: &World, clients: &Clients<'_>) -> Result<Vec<String>> {
    let head = world.lab.number("SELECT event_cursor FROM ledgers").await?;
    let due =
        "SELECT id::text FROM events WHERE kind NOT LIKE '%.task.%' AND kind NOT LIKE '%.saved'";
    let due: Vec<String> = sqlx::query_scalar(due).fetch_all(&world.lab.db).await?;
    let arrived: BTreeSet<_> = world
        .receiver
        .asked("/")
        .iter()
        .filter_map(|it| Some(it.json()["id"].as_str()?.to_owned()))
        .collect();
    let mut broken: Vec<_> = due
        .iter()
        .filter(|id| !arrived.contains(*id))
        .map(|id| format!("no webhook came for {id}"))
        .collect();
    let journal = clients.journal.borrow();
    let torn = journal
        .streams
        .iter()
        .filter(|seen| !seen.iter().copied().eq(1..=head));
    broken.extend(torn.map(|seen| {
        format!(
            "a stream got {} events, and not each of {head} once and in order",
            seen.len()
        )
    }));
    Ok(broken)
}

async fn mirror(world: &World, client: &Client) -> Result<Vec<String>> {
    let public = "SELECT DISTINCT '/presentation/v3/' || unnest(ARRAY[
            'item-item_' || m.item_id || '/manifest', 'item-image-' || m.id || '/manifest',
            'item-image-' || m.id || '/canvas/page-1/annotations', 'item-image-' || m.id || '/canvas/page-1/lines',
            'item-image-' || m.id || CASE WHEN canvas_uri IS NULL THEN '/canvas/page-1' ELSE '/manifest' END])
        FROM publications JOIN item_images m ON m.id = image_id WHERE m.workspace_id > 0";
    let (mut mirrored, mut broken) = (
        world
            .triplet
            .lock()
            .expect("the stand-in does not panic")
            .stored
            .clone(),
        Vec::new(),
    );
    for path in sqlx::query_scalar::<_, String>(public)
        .fetch_all(&world.lab.db)
        .await?
    {
        let bytes = client
            .get(&path)
            .send()
            .await?
            .error_for_status()?
            .bytes()
            .await?;
        broken.extend(
            (mirrored.remove(&path) != Some(bytes)).then(|| format!("Triplet differs at {path}")),
        );
    }
    broken.extend(
        mirrored
            .into_keys()
            .map(|path| format!("Triplet still has {path}")),
    );
    Ok(broken)
}
