//! What people would miss if a store lost it, read through the API. It is the same at any address and in any release.

use scribe_proto::{rpc, v1 as pb};
use serde_json::{Value, json};

use crate::harness::{TestApp, annotations, fetch, fixtures::sha256};

fn lines(page: &str) -> Vec<Value> {
    let place = |line: &Value| {
        line["target"]
            .to_string()
            .split("xywh=")
            .nth(1)
            .unwrap()
            .split('"')
            .next()
            .unwrap()
            .to_owned()
    };
    annotations(page, "line")
        .iter()
        .map(|line| json!([line["body"], place(line)]))
        .collect()
}

impl TestApp {
    pub(super) async fn holdings(&self) -> Value {
        let mut items = Vec::new();
        for summary in self
            .client
            .call(rpc::ListItems, Default::default())
            .await
            .unwrap()
            .items
        {
            let item = self.item(&summary.id).await;
            let mut pages = Vec::new();
            for image in &item.images {
                pages.push(self.page_holdings(image).await);
            }
            let pb::ItemRecord {
                identifier,
                rights,
                language,
                fields,
            } = item.record.unwrap_or_default();
            let fields: Vec<_> = fields
                .into_iter()
                .map(|field| [field.label, field.value])
                .collect();
            items.push(json!({
                "id": item.id, "name": item.name, "metadata": item.metadata, "collection": item.collection,
                "record": [identifier, rights, language, fields], "withheld": item.withheld.map(|it| it.reason), "pages": pages,
            }));
        }
        let people: Vec<(String, String)> = sqlx::query_as(
            "SELECT email, role FROM users JOIN memberships ON user_id = id WHERE email IS NOT NULL ORDER BY id",
        )
        .fetch_all(&self.db)
        .await
        .unwrap();
        json!({ "items": items, "people": people })
    }

    async fn page_holdings(&self, image: &pb::ItemImage) -> Value {
        let mut revisions = Vec::new();
        for revision in 1..=image.revision {
            let request = pb::GetPageRevisionRequest {
                item_image_id: image.id,
                revision,
            };
            let answer = self
                .client
                .call(rpc::GetPageRevision, request)
                .await
                .unwrap();
            let about = answer.revision.unwrap();
            revisions.push(json!([
                about.cause,
                about.author_name,
                lines(&answer.annotation_page_json)
            ]));
        }
        let mut page = json!({
            "label": image.label, "size": [image.width, image.height], "turns": image.quarter_turns,
            "master": image.master.as_ref().map(|it| &it.filename), "state": image.state,
            "note": image.review.as_ref().map(|it| &it.note), "revisions": revisions,
        });
        if image.image_url.starts_with("/static/") {
            let source = self
                .client
                .get(&image.image_url)
                .send()
                .await
                .unwrap()
                .error_for_status()
                .unwrap();
            page["sha256"] = sha256(&source.bytes().await.unwrap()).into();
        }
        if image.published_revision > 0 {
            let id = serde_json::from_str::<Value>(&self.page(image.id).await.annotation_page_json)
                .unwrap()["id"]
                .take();
            let path = id
                .as_str()
                .unwrap()
                .strip_prefix(self.url())
                .expect("an id at the present address");
            page["published"] = json!([path, lines(&fetch(&self.stranger(), path).await)]);
        }
        page
    }
}
