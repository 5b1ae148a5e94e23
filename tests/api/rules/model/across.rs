//! The commands that make one correction on many pages.

use scribe_document::{
    page::{AnnotationKey, Page},
    search::Literal,
};
use scribe_domain::{ReplacementId, Revision};
use scribe_proto::{rpc, v1 as pb};
use scribe_rules::{PageCommand, PageFacts, Refusal, Replacement};
use scribe_store::replacements;
use serde_json::{Value, json};

use super::{
    Run,
    commands::{Draw, Sent},
};
use crate::harness::{
    Uploaded, annotations,
    fixtures::{blank, hocr},
};

/// These calls count a page that is refused, and do not fail.
pub fn is_counted(refusal: &Refusal) -> bool {
    use Refusal::*;
    matches!(refusal, Finished | NotRead | NoFit | HasTable)
}

impl Run {
    pub async fn across(&self, page: &PageFacts, draw: Draw) -> Option<Sent> {
        match draw.choice {
            -1 => self.carry(page, draw.yes).await,
            -2 => self.undo(page).await,
            _ => self.replace(page, draw.word, draw.yes).await,
        }
    }

    /// From a page of another item, which has a table of one cell.
    async fn carry(&self, page: &PageFacts, replace_tables: bool) -> Option<Sent> {
        let (app, client) = (&self.deployment.app, &self.people[0]);
        // Another scan than theirs, which may be withheld in the trash.
        let (scan, text) = (blank(900, 400, "jpg"), hocr(&["a first line", "second"]));
        let source = Uploaded::item(client, 0, &[("1.jpg", &scan, &text)])
            .await
            .unwrap()
            .remove(0);
        let mut draft: Value = app
            .page(source.image)
            .await
            .annotation_page_json
            .parse()
            .unwrap();
        draft["items"][0]["table"] = json!({
            "rows": [[0, 0, 900, 0], [0, 400, 900, 400]],
            "columns": [[0, 0, 0, 400], [900, 0, 900, 400]],
        });
        let request = pb::SaveAnnotationPageRequest {
            item_image_id: source.image,
            annotation_page_json: draft.to_string(),
            expected_revision: 1,
        };
        let saved = client
            .call(rpc::SaveAnnotationPage, request)
            .await
            .unwrap()
            .annotation_page_json;
        let table_id = annotations(&saved, "block")[0]["id"].as_str()?.to_owned();
        let size = scribe_document::geometry::Size::new(900, 400);
        let canvas = self.site.canvas(source.image.into(), None, size);
        let form = Page::empty(&canvas)
            .revise(&saved)
            .unwrap()
            .form(AnnotationKey::of(&table_id));
        let request = pb::CarryTableRequest {
            item_image_id: source.image,
            table_id,
            to_image_ids: vec![page.image.key.image.into()],
            replace_tables,
        };
        let command = PageCommand::CarryTable {
            form: form.unwrap().into(),
            replace_tables,
        };
        let sent = self.call(rpc::CarryTable, request, command).await;
        app.delete(&source.item).await;
        Some(sent)
    }

    async fn replace(&self, page: &PageFacts, replace_with: String, reopen: bool) -> Option<Sent> {
        let text = &page.text.as_ref()?.page;
        let find = text.text().split_whitespace().next()?.to_owned();
        let line = text
            .matches(&Literal::new(&find, false, false), 1)
            .pop()?
            .stretches;
        let chosen = pb::MatchedLine {
            annotation_id: text.canvas().annotation_id(line.line),
            text: line.text.clone(),
            mark: String::new(),
            matches: vec![pb::TextMatch {
                end: find.len() as u32,
                ..Default::default()
            }],
        };
        let id = ReplacementId::generate();
        let request = pb::ReplaceTextRequest {
            replacement_id: id.to_string(),
            find: find.clone(),
            replace_with: replace_with.clone(),
            pages: vec![pb::ChosenPage {
                item_image_id: page.image.key.image.into(),
                lines: vec![chosen],
                reopen,
            }],
        };
        let command = PageCommand::ReplaceText {
            replacement: Replacement {
                id,
                find,
                replace_with,
            },
            lines: vec![line],
            reopen,
        };
        Some(self.call(rpc::ReplaceText, request, command).await)
    }

    async fn undo(&self, page: &PageFacts) -> Option<Sent> {
        let db = &self.deployment.app.db;
        let latest = "SELECT replacement_id FROM replaced_pages WHERE image_id = $1 AND restored IS NULL ORDER BY revision DESC";
        let id = sqlx::query_scalar(latest)
            .bind(page.image.key.image.0)
            .fetch_optional(db);
        let id: ReplacementId = id.await.unwrap()?;
        let done = replacements::of_page(db, page.image.key, id)
            .await
            .unwrap()?;
        let revisions = [
            self.page_at(page, Revision(done.revision.0 - 1)).await,
            self.page_at(page, done.revision).await,
        ];
        let request = pb::UndoReplacementRequest {
            replacement_id: id.to_string(),
        };
        let command = PageCommand::UndoReplacement { done, revisions };
        Some(self.call(rpc::UndoReplacement, request, command).await)
    }
}
