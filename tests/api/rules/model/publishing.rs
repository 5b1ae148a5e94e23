//! The commands that show pages to the public, and keep them from it.

use std::collections::HashMap;

use scribe_proto::{rpc, v1 as pb};
use scribe_rules::{PageCommand, PageFacts};

use super::{
    Run,
    commands::{Draw, Sent},
};
use crate::project::all;

impl Run {
    pub async fn publish(&self, page: &PageFacts, draw: Draw) -> Sent {
        let Draw { yes, expected, .. } = draw;
        let (item_image_id, expected_revision) = (page.image.key.image.into(), expected.into());
        match draw.choice {
            29 => {
                let request = pb::PublishItemImageEditsRequest {
                    item_image_id,
                    expected_revision,
                };
                let command = PageCommand::Publish { expected };
                self.call(rpc::PublishItemImageEdits, request, command)
                    .await
            }
            30 | 31 => {
                let request = pb::PublishPagesRequest {
                    selection: all(),
                    approved_only: yes,
                    page_token: String::new(),
                };
                let command = PageCommand::PublishWithItem {
                    seen: HashMap::new(),
                    approved_only: yes,
                };
                let sent = self.call(rpc::PublishPages, request, command);
                sent.await.for_all_pages()
            }
            _ => {
                let request = pb::UnpublishItemImageRequest { item_image_id };
                self.call(rpc::UnpublishItemImage, request, PageCommand::Unpublish)
                    .await
            }
        }
    }

    pub async fn withhold(&self, page: &PageFacts, draw: Draw) -> Sent {
        let mut request = pb::WithholdRequest {
            reason: draw.word.clone(),
            ..Default::default()
        };
        if draw.choice == 33 {
            request.item_image_id = page.image.key.image.into();
            let reason = Some(draw.word);
            self.call(rpc::Withhold, request, PageCommand::Withhold { reason })
                .await
        } else {
            request.item_id.clone_from(&self.item);
            let sent = self.call(rpc::Withhold, request, PageCommand::WithholdWithItem);
            sent.await.for_all_pages()
        }
    }

    /// `None` for that of the whole item, which is no command to a page.
    pub async fn lift_withholding(&self, page: &PageFacts) -> Option<Sent> {
        if page.item_is_withheld {
            let request = pb::LiftWithholdingRequest {
                item_id: self.item.clone(),
                item_image_id: 0,
            };
            let lifted = self.people[0].call(rpc::LiftWithholding, request);
            lifted.await.unwrap();
            return None;
        }
        let request = pb::LiftWithholdingRequest {
            item_image_id: page.image.key.image.into(),
            ..Default::default()
        };
        let command = PageCommand::Withhold { reason: None };
        Some(self.call(rpc::LiftWithholding, request, command).await)
    }
}
