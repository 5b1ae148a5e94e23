//! The commands about a page's place, its label and its scan.

use scribe_document::geometry::{Rotation, Size};
use scribe_domain::UploadName;
use scribe_proto::{rpc, v1 as pb};
use scribe_rules::*;

use super::{
    Run,
    commands::{Draw, Sent},
};
use crate::harness::fixtures::blank;

impl Run {
    pub async fn arrange(&self, page: &PageFacts, draw: Draw) -> Sent {
        let Draw {
            word,
            yes,
            expected,
            ..
        } = draw;
        let (item_image_id, expected_revision) = (page.image.key.image.into(), expected.into());
        match draw.choice {
            35 => {
                let request = pb::MovePageRequest {
                    item_image_id,
                    before_image_id: 0,
                };
                self.call(rpc::MovePage, request, PageCommand::Move(Place::Last))
                    .await
            }
            36 if yes => {
                let item_id = self.item.clone();
                let request = pb::LabelFromFileNamesRequest { item_id };
                let command = PageCommand::LabelFromFileName;
                let sent = self.call(rpc::LabelFromFileNames, request, command);
                sent.await.for_all_pages()
            }
            36 => {
                let command = PageCommand::Relabel(Some(word.clone()));
                let request = pb::RelabelPageRequest {
                    item_image_id,
                    label: word,
                };
                self.call(rpc::RelabelPage, request, command).await
            }
            37 => {
                let request = pb::TurnPageRequest {
                    item_image_id,
                    expected_revision,
                    quarter_turns: 2,
                    read_again: yes,
                    context_id: self.deployment.context,
                };
                let command = PageCommand::Turn {
                    expected,
                    by: Rotation::new(2),
                    read_again: yes.then(|| self.order.clone()),
                };
                self.call(rpc::TurnPage, request, command).await
            }
            38 => {
                let (filename, quarter_turns) = ("new.png".to_owned(), 2 * u32::from(yes));
                let file = NewFile {
                    filename: filename.clone(),
                    source: Source::Upload(UploadName::generate("0", "png")),
                    size: Size::new(900, 400),
                    master: None,
                };
                let request = pb::ReplacePageImageRequest {
                    item_image_id,
                    expected_revision,
                    filename,
                    image_data: blank(900, 400, "png"),
                    quarter_turns: Some(quarter_turns),
                    ..Default::default()
                };

                let command = PageCommand::ReplaceImage {
                    expected,
                    file,
                    turn: Some(Rotation::new(quarter_turns.into())),
                };
                self.call(rpc::ReplacePageImage, request, command).await
            }
            _ => {
                let request = pb::RemovePageRequest {
                    item_image_id,
                    expected_revision,
                };
                self.call(rpc::RemovePage, request, PageCommand::Remove { expected })
                    .await
            }
        }
    }
}
