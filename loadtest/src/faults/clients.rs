//! People and programs at work. Each call goes to any replica, and its outcome into the journal.

use std::{cell::RefCell, time::Duration};

use anyhow::Result;
use rand::{RngExt, rngs::StdRng, seq::IndexedRandom};
use scribe_proto::{Client, Code, ConnectError, Rpc, rpc, v1 as pb};
use scribe_testkit::{PATIENCE, Stream, fixtures};
use serde_json::Value;
use tokio::time::{Instant, sleep, timeout};

use super::{
    journal::{Item, Journal, Outcome, Save},
    world::World,
};

/// Most edits go to this many of the newest items, so that they collide with each other and with jobs.
const BUSY_ITEMS: usize = 3;
/// Shorter than a pause, so that a request is repeated elsewhere while its first try is still alive.
pub const ANSWER_WITHIN: Duration = Duration::from_secs(2);

pub struct Clients<'a> {
    pub world: &'a World,
    pub replicas: Vec<Client>,
    pub journal: RefCell<Journal>,
    pub until: Instant,
}

impl<'a> Clients<'a> {
    pub async fn new(world: &'a World, until: Instant) -> Result<Self> {
        let replicas: Vec<_> = world
            .fronts
            .iter()
            .map(|front| Client::new(&front.url, &world.lab.key))
            .collect();
        let webhook = pb::CreateWebhookRequest {
            workspace_id: 1,
            target_url: world.webhook_url.clone(),
            secret: "s".repeat(32),
            ..Default::default()
        };
        replicas[0].call(rpc::CreateWebhook, webhook).await?;
        Ok(Self {
            world,
            replicas,
            journal: RefCell::default(),
            until,
        })
    }

    pub async fn call<R: Rpc>(
        &self,
        random: &mut StdRng,
        rpc: R,
        request: R::Request,
    ) -> Result<R::Response, ConnectError> {
        let call = self.replicas[random.random_range(0..self.replicas.len())].call(rpc, request);
        let result = timeout(ANSWER_WITHIN, call)
            .await
            .unwrap_or_else(|_| Err(ConnectError::new(Code::DeadlineExceeded, "no answer")));
        let mut journal = self.journal.borrow_mut();
        *journal.tally.entry(Outcome::of(&result)).or_default() += 1;
        if let Err(error) = &result
            && matches!(
                error.code,
                Code::Internal | Code::InvalidArgument | Code::Unauthenticated
            )
        {
            journal.wrong.push(format!("{} answered {error}", R::PATH));
        }
        result
    }

    /// Repeats a request until it succeeds, or what it is about is gone.
    pub async fn insist<R>(
        &self,
        random: &mut StdRng,
        rpc: R,
        request: R::Request,
    ) -> Option<R::Response>
    where
        R: Rpc<Request: Clone> + Copy,
    {
        loop {
            match self.call(random, rpc, request.clone()).await {
                Ok(response) => return Some(response),
                Err(error) if matches!(error.code, Code::NotFound | Code::Aborted) => return None,
                Err(error) if Instant::now() > self.until + PATIENCE => {
                    self.journal
                        .borrow_mut()
                        .wrong
                        .push(format!("{} never got past {error}", R::PATH));
                    return None;
                }
                Err(_) => sleep(Duration::from_millis(150)).await,
            }
        }
    }

    /// Whether there is time left after a pause of up to `most` milliseconds.
    pub async fn rest(&self, random: &mut StdRng, most: u64) -> bool {
        sleep(Duration::from_millis(random.random_range(0..most))).await;
        Instant::now() < self.until
    }

    pub fn busy_image(&self, random: &mut StdRng) -> Option<u64> {
        let journal = self.journal.borrow();
        // Now and then any item, because on a slow machine the newest have no text to edit yet.
        let first = if random.random_ratio(1, 4) {
            0
        } else {
            journal.items.len().saturating_sub(BUSY_ITEMS)
        };
        journal.items[first..]
            .choose(random)?
            .images
            .choose(random)
            .copied()
    }

    pub async fn ingest(&self, mut random: StdRng) {
        while self.rest(&mut random, 5000).await {
            let (key, way) = (
                format!("key-{}", random.random::<u64>()),
                random.random_range(0..5),
            );
            // A client that dies before it notes the answer. Ingests are too few for the valves to lose many.
            if random.random_ratio(1, 3) {
                self.ingest_one(&mut random, &key, way).await;
            }
            let Some((id, images)) = self.ingest_one(&mut random, &key, way).await else {
                self.journal
                    .borrow_mut()
                    .wrong
                    .push(format!("the ingest {key} could not be finished"));
                continue;
            };
            self.journal
                .borrow_mut()
                .items
                .push(Item { key, id, images });
        }
    }

    async fn ingest_one(
        &self,
        random: &mut StdRng,
        key: &str,
        way: u8,
    ) -> Option<(String, Vec<u64>)> {
        let (idempotency_key, scan, source) =
            (key.to_owned(), &self.world.scan, &self.world.source.url);
        match way {
            0 => {
                let request = pb::ProcessImageUrlRequest {
                    image_url: format!("{source}/page.png"),
                    idempotency_key,
                    ..Default::default()
                };
                self.insist(random, rpc::ProcessImageUrl, request)
                    .await
                    .map(|it| (it.item_id, vec![it.item_image_id]))
            }
            1 => {
                let request = pb::ProcessHocrRequest {
                    hocr: fixtures::hocr(&["one two", "three four"]),
                    image_data: scan.clone(),
                    idempotency_key,
                    ..Default::default()
                };
                self.insist(random, rpc::ProcessHocr, request)
                    .await
                    .map(|it| (it.item_id, vec![it.item_image_id]))
            }
            2 => {
                let request = pb::ImportManifestRequest {
                    manifest_url: format!("{source}/manifest"),
                    idempotency_key,
                    ..Default::default()
                };
                let item = self
                    .insist(random, rpc::ImportManifest, request)
                    .await?
                    .item?;
                Some((item.id, item.images.iter().map(|image| image.id).collect()))
            }
            3 => self.document(random, key).await,
            _ => {
                let item = self
                    .insist(
                        random,
                        rpc::StartUploadBatch,
                        fixtures::declaration(key, &[("1.png", scan), ("2.png", scan)]),
                    )
                    .await?
                    .item?;
                let mut images = Vec::new();
                for sequence in [1, 2] {
                    images.push(
                        self.insist(
                            random,
                            rpc::UploadItemImage,
                            fixtures::file(key, sequence, scan),
                        )
                        .await?
                        .image?
                        .id,
                    );
                }
                Some((item.id, images))
            }
        }
    }

    pub async fn edit(&self, mut random: StdRng) {
        while self.rest(&mut random, 300).await {
            let Some(item_image_id) = self.busy_image(&mut random) else {
                continue;
            };
            let Ok(page) = self
                .call(
                    &mut random,
                    rpc::GetAnnotationPage,
                    pb::GetAnnotationPageRequest { item_image_id },
                )
                .await
            else {
                continue;
            };
            let word = format!("w{}", random.random::<u32>());
            let Some(annotation_page_json) = with_word(&page.annotation_page_json, &word) else {
                continue;
            };
            self.rest(&mut random, 100).await;
            let save = pb::SaveAnnotationPageRequest {
                item_image_id,
                annotation_page_json,
                expected_revision: page.revision,
            };
            let result = self.call(&mut random, rpc::SaveAnnotationPage, save).await;
            let (outcome, stored) = (
                Outcome::of(&result),
                result.ok().map(|it| (it.revision, it.annotation_page_json)),
            );
            self.journal.borrow_mut().saves.push(Save {
                image: item_image_id,
                word,
                outcome,
                stored,
            });
        }
    }

    /// Publishes, withdraws, transcribes again and deletes.
    pub async fn manage(&self, mut random: StdRng) {
        while self.rest(&mut random, 800).await {
            let Some(item_image_id) = self.busy_image(&mut random) else {
                continue;
            };
            let public = match random.random_range(0..10) {
                0..4 => {
                    let Ok(page) = self
                        .call(
                            &mut random,
                            rpc::GetAnnotationPage,
                            pb::GetAnnotationPageRequest { item_image_id },
                        )
                        .await
                    else {
                        continue;
                    };
                    let request = pb::PublishItemImageEditsRequest {
                        item_image_id,
                        expected_revision: page.revision,
                    };
                    self.call(&mut random, rpc::PublishItemImageEdits, request)
                        .await
                        .map(|_| page.revision)
                }
                4..6 => self
                    .call(
                        &mut random,
                        rpc::UnpublishItemImage,
                        pb::UnpublishItemImageRequest { item_image_id },
                    )
                    .await
                    .map(|_| 0),
                6..9 => {
                    let _ = self
                        .call(
                            &mut random,
                            rpc::CreateTranscriptionJob,
                            pb::CreateTranscriptionJobRequest {
                                item_image_id,
                                context_id: 0,
                            },
                        )
                        .await;
                    continue;
                }
                _ => {
                    self.delete(&mut random).await;
                    continue;
                }
            };
            // A request without an answer may land at any later time, so its page is no longer predictable.
            let mut journal = self.journal.borrow_mut();
            match public {
                Ok(revision) => journal
                    .published
                    .entry(item_image_id)
                    .or_insert(Some(0))
                    .iter_mut()
                    .for_each(|it| *it = revision),
                _ if Outcome::of(&public) == Outcome::Unknown => {
                    journal.published.insert(item_image_id, None);
                }
                Err(_) => {}
            }
        }
    }

    async fn delete(&self, random: &mut StdRng) {
        let item = {
            let items = &mut self.journal.borrow_mut().items;
            items.remove(
                random.random_range(items.len().saturating_sub(2 * BUSY_ITEMS)..items.len()),
            )
        };
        self.insist(
            random,
            rpc::DeleteItem,
            pb::DeleteItemRequest { item_id: item.id },
        )
        .await;
        self.journal.borrow_mut().deleted.insert(item.key);
    }

    pub async fn stream(&self, mut random: StdRng) {
        let own = {
            let streams = &mut self.journal.borrow_mut().streams;
            streams.push(Vec::new());
            streams.len() - 1
        };
        loop {
            let after = self.journal.borrow().streams[own]
                .last()
                .copied()
                .unwrap_or(0);
            let replica = &self.replicas[random.random_range(0..self.replicas.len())];
            let follow = async {
                let (mut stream, _) = Stream::try_open(replica, "", Some(after)).await?;
                while let Some(frame) = stream.next().await {
                    self.journal.borrow_mut().streams[own].push(frame.id);
                }
                Some(())
            };
            let _ = timeout(
                Duration::from_millis(random.random_range(200..4000)),
                follow,
            )
            .await;
            self.rest(&mut random, 200).await;
        }
    }
}

/// `None` while the page has no line.
fn with_word(page: &str, word: &str) -> Option<String> {
    let mut page: Value = serde_json::from_str(page).ok()?;
    let line = page["items"]
        .as_array_mut()?
        .iter_mut()
        .find(|item| item["textGranularity"] == "line")?;
    let text = &mut line["body"][0]["value"];
    *text = format!("{} {word}", text.as_str()?).into();
    Some(page.to_string())
}
