//! The commands by which a person writes on a page, or vouches for it.

use scribe_document::formats;
use scribe_domain::RunId;
use scribe_proto::{rpc, v1 as pb};
use scribe_rules::*;

use super::{
    Run,
    commands::{Draw, Sent, person},
    state_view,
};
use crate::harness::fixtures::sha256;

impl Run {
    pub async fn write(&self, page: &PageFacts, draw: Draw) -> Sent {
        let Draw {
            word,
            file,
            yes,
            expected,
            earlier,
            state,
            ..
        } = draw;
        let (item_image_id, expected_revision) = (page.image.key.image.into(), expected.into());
        match draw.choice {
            0..=2 => {
                let text = &page.text.as_ref().unwrap().page;
                let line = text
                    .lines()
                    .into_iter()
                    .map(|line| line.text)
                    .find(|line| yes && !line.is_empty());
                let draft_json = line.map_or(text.to_json(), |line| {
                    text.to_json()
                        .replacen(&format!("\"{line}\""), &format!("\"{word}\""), 1)
                });
                let request = pb::SaveAnnotationPageRequest {
                    item_image_id,
                    expected_revision,
                    annotation_page_json: draft_json.clone(),
                };

                let draft = Draft::Whole(draft_json);
                self.call(
                    rpc::SaveAnnotationPage,
                    request,
                    PageCommand::Save { expected, draft },
                )
                .await
            }
            3 => {
                let request = pb::RestorePageRevisionRequest {
                    item_image_id,
                    expected_revision,
                    revision: earlier.into(),
                };
                let earlier = self.page_at(page, earlier).await;
                self.call(
                    rpc::RestorePageRevision,
                    request,
                    PageCommand::Restore { expected, earlier },
                )
                .await
            }
            4..=6 => {
                let mut read = formats::read(file.as_bytes(), 99).unwrap();
                let text = ImportedText {
                    page: read.single_page().unwrap(),
                    image: None,
                    provenance: read.provenance,
                    format: "page",
                    sha256: Some(sha256(file.as_bytes())),
                    run: RunId::generate(),
                };
                let request = pb::UpdatePageTextRequest {
                    item_image_id,
                    expected_revision,
                    ocr: file.into(),
                    replace_edits: yes,
                    dry_run: false,
                };
                let command = PageCommand::UpdateText {
                    expected,
                    text,
                    replace_edits: yes,
                };
                self.call(rpc::UpdatePageText, request, command).await
            }
            7..=9 => {
                let request = pb::SetPageStateRequest {
                    item_image_id,
                    expected_revision,
                    state: state_view(state).into(),
                    note: String::new(),
                };
                let answer = self.people[usize::from(!yes)].call(rpc::SetPageState, request);
                let command = PageCommand::SetState {
                    expected,
                    state,
                    note: String::new(),
                };
                Sent::new(command, answer.await.map(drop)).by(person(yes))
            }
            _ => {
                let marked = yes;
                let request = pb::MarkGroundTruthRequest {
                    item_image_id,
                    expected_revision,
                    marked,
                };
                let command = PageCommand::MarkGroundTruth { expected, marked };
                self.call(rpc::MarkGroundTruth, request, command).await
            }
        }
    }
}
