//! Clients that send documents, and fix, review and withhold pages.

use std::time::Duration;

use rand::{RngExt, rngs::StdRng, seq::IndexedRandom};
use scribe_proto::{rpc, v1 as pb};
use scribe_testkit::PATIENCE;
use tokio::time::{Instant, sleep, timeout};

use super::clients::{ANSWER_WITHIN, Clients};

impl Clients<'_> {
    pub async fn document(&self, random: &mut StdRng, key: &str) -> Option<(String, Vec<u64>)> {
        let mut item_id = None;
        while Instant::now() < self.until + PATIENCE {
            let Some(item_id) = item_id.clone() else {
                let request = self
                    .replicas
                    .choose(random)?
                    .request(reqwest::Method::PUT, &format!("/v1/documents/{key}"));
                let send = async {
                    scribe_proto::send(request.body(self.world.scan.clone()))
                        .await
                        .ok()?
                        .json()
                        .await
                        .ok()
                };
                let answer: Option<serde_json::Value> =
                    timeout(ANSWER_WITHIN, send).await.ok().flatten();
                item_id = answer.and_then(|answer| Some(answer["itemId"].as_str()?.to_owned()));
                sleep(Duration::from_millis(150)).await;
                continue;
            };
            let item = self
                .insist(random, rpc::GetItem, pb::GetItemRequest { item_id })
                .await?
                .item?;
            if !item.images.is_empty() {
                return Some((item.id, item.images.iter().map(|image| image.id).collect()));
            }
            sleep(Duration::from_millis(150)).await;
        }
        None
    }

    /// Only on a third of the pages, since these calls move what is public, and the journal follows the rest.
    pub async fn fix(&self, mut random: StdRng) {
        let random = &mut random;
        while self.rest(random, 500).await {
            let Some(item_image_id) = self.busy_image(random).filter(|image| image % 3 == 0) else {
                continue;
            };
            let Ok(page) = self
                .call(
                    random,
                    rpc::GetAnnotationPage,
                    pb::GetAnnotationPageRequest { item_image_id },
                )
                .await
            else {
                continue;
            };
            self.journal
                .borrow_mut()
                .published
                .insert(item_image_id, None);
            let (expected_revision, item_id) = (page.revision, String::new());
            let (filename, image_data) = ("new.png".to_owned(), self.world.scan.clone());
            let _ = match random.random_range(0..7) {
                0 => {
                    self.journal.borrow_mut().turned.insert(item_image_id);
                    let request = pb::TurnPageRequest {
                        item_image_id,
                        expected_revision,
                        quarter_turns: 2,
                        ..Default::default()
                    };
                    self.call(random, rpc::TurnPage, request).await.is_ok()
                }
                1 => {
                    let request = pb::ReplacePageImageRequest {
                        item_image_id,
                        expected_revision,
                        filename,
                        image_data,
                        master: None,
                        keep_turn: Some(true),
                        quarter_turns: None,
                    };
                    self.call(random, rpc::ReplacePageImage, request)
                        .await
                        .is_ok()
                }
                2 => self
                    .call(
                        random,
                        rpc::MovePage,
                        pb::MovePageRequest {
                            item_image_id,
                            before_image_id: 0,
                        },
                    )
                    .await
                    .is_ok(),
                3 => {
                    let state = pb::PageState::Approved.into();
                    let request = pb::SetPageStateRequest {
                        item_image_id,
                        expected_revision,
                        state,
                        note: String::new(),
                    };
                    self.call(random, rpc::SetPageState, request).await.is_ok()
                }
                4 => self
                    .call(
                        random,
                        rpc::Withhold,
                        pb::WithholdRequest {
                            item_id,
                            item_image_id,
                            reason: "x".into(),
                        },
                    )
                    .await
                    .is_ok(),
                5 => self
                    .call(
                        random,
                        rpc::LiftWithholding,
                        pb::LiftWithholdingRequest {
                            item_id,
                            item_image_id,
                        },
                    )
                    .await
                    .is_ok(),
                _ => self
                    .insert_and_remove(random, item_image_id)
                    .await
                    .is_some(),
            };
        }
    }

    /// A removal that left the page shows as an image that the journal lacks.
    async fn insert_and_remove(&self, random: &mut StdRng, before_image_id: u64) -> Option<()> {
        let item_id = self
            .journal
            .borrow()
            .items
            .iter()
            .find(|item| item.images.contains(&before_image_id))?
            .id
            .clone();
        let key = format!("page-{}", random.random::<u64>());
        let label = format!("{key}.png");
        let request = pb::InsertPageRequest {
            item_id: item_id.clone(),
            before_image_id,
            filename: label.clone(),
            image_data: self.world.scan.clone(),
            idempotency_key: key.clone(),
            ..Default::default()
        };
        let item_image_id = self
            .insist(random, rpc::InsertPage, request)
            .await?
            .image?
            .id;
        // Counted now, because the removal frees the key.
        let item = self
            .insist(random, rpc::GetItem, pb::GetItemRequest { item_id })
            .await?
            .item?;
        let made = item.images.iter().filter(|it| it.label == label).count();
        {
            let mut journal = self.journal.borrow_mut();
            journal
                .wrong
                .extend((made != 1).then(|| format!("{key} made {made} pages")));
            journal.inserted.insert(label, item_image_id);
        }
        loop {
            let page = self
                .insist(
                    random,
                    rpc::GetAnnotationPage,
                    pb::GetAnnotationPageRequest { item_image_id },
                )
                .await?;
            self.insist(
                random,
                rpc::RemovePage,
                pb::RemovePageRequest {
                    item_image_id,
                    expected_revision: page.revision,
                },
            )
            .await;
        }
    }
}
