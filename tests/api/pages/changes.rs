use scribe_proto::{Code, ConnectError, rpc, v1 as pb};
use serde_json::Value;

use crate::harness::{NO_JOBS, TestApp, annotations, code, fetch};

/// A client's copy of a page, which it only ever changes by what the server answers.
struct Copy {
    image: u64,
    revision: u64,
    items: Vec<Value>,
}

impl Copy {
    async fn of(app: &TestApp, image: u64) -> Self {
        let page = app.page(image).await;
        let json: Value = page.annotation_page_json.parse().unwrap();
        Self {
            image,
            revision: page.revision,
            items: json["items"].as_array().unwrap().clone(),
        }
    }

    fn apply(&mut self, revision: u64, changes: pb::PageChanges) {
        self.revision = revision;
        self.items
            .retain(|item| !changes.removed_ids.iter().any(|id| item["id"] == *id));
        for change in changes.annotations {
            let new: Value = change.annotation_json.parse().unwrap();
            let own = self.items.iter().position(|item| item["id"] == new["id"]);
            own.map(|at| self.items.remove(at));
            let after = |id| {
                self.items
                    .iter()
                    .position(|item| item["id"] == id)
                    .map_or(0, |at| at + 1)
            };
            let at = change.after_id.map(after).or(own).unwrap();
            self.items.insert(at, new);
        }
    }

    /// Answers how many annotations came back.
    async fn retype(&mut self, app: &TestApp, from: &str, to: &str) -> Result<usize, ConnectError> {
        let mut line = self
            .items
            .iter()
            .find(|item| item["body"][0]["value"] == from)
            .unwrap()
            .clone();
        line["body"][0]["value"] = to.into();
        let annotations = vec![pb::AnnotationChange {
            annotation_json: line.to_string(),
            after_id: None,
        }];
        let request = pb::SavePageChangesRequest {
            item_image_id: self.image,
            expected_revision: self.revision,
            changes: Some(pb::PageChanges {
                annotations,
                ..Default::default()
            }),
        };
        let saved = app.client.call(rpc::SavePageChanges, request).await?;
        let changes = saved.changes.unwrap();
        let count = changes.annotations.len();
        self.apply(saved.revision, changes);
        assert_eq!(self.items.len(), saved.annotation_count as usize);
        Ok(count)
    }

    async fn catch_up(&mut self, app: &TestApp) {
        let request = pb::GetPageChangesRequest {
            item_image_id: self.image,
            since_revision: self.revision,
        };
        let answer = app.client.call(rpc::GetPageChanges, request).await.unwrap();
        self.apply(answer.revision, answer.changes.unwrap());
    }
}

#[tokio::test]
async fn a_save_of_one_line_answers_that_line_and_its_new_words() {
    let app = TestApp::with(NO_JOBS).await;
    let page = app.page_with(&["one two", "three four", "five six"]).await;
    let mut copy = Copy::of(&app, page.image).await;

    assert_eq!(
        copy.retype(&app, "three four", "three fir").await.unwrap(),
        2
    );
    assert_eq!(
        copy.retype(&app, "three fir", "three fir").await.unwrap(),
        0
    );

    assert_eq!(
        (copy.revision, &copy.items),
        (2, &Copy::of(&app, page.image).await.items)
    );
    let stored = app.page(page.image).await.annotation_page_json;
    assert_eq!(annotations(&stored, "line")[1]["writtenBy"], "person");
    assert_eq!(annotations(&stored, "word")[3]["body"][0]["value"], "fir");
    assert_eq!(app.count("page_lines WHERE text = 'three fir'").await, 1);
    assert_eq!(
        app.count("current_ocr_runs WHERE correction_distance = 2")
            .await,
        1
    );
    app.assert_consistent().await;
}

#[tokio::test]
async fn a_stale_save_is_refused_and_its_sender_catches_up_even_after_a_turn() {
    let app = TestApp::with(NO_JOBS).await;
    let page = app.page_with(&["one two", "three four"]).await;
    let mut copy = Copy::of(&app, page.image).await;
    app.correct(page.image, "one two", "one and two").await;
    let turn = pb::TurnPageRequest {
        item_image_id: page.image,
        expected_revision: 2,
        quarter_turns: 1,
        ..Default::default()
    };
    app.client.call(rpc::TurnPage, turn).await.unwrap();

    assert_eq!(
        code(copy.retype(&app, "three four", "three").await),
        Code::Aborted
    );
    copy.catch_up(&app).await;
    copy.retype(&app, "three four", "three").await.unwrap();

    assert_eq!(copy.items, Copy::of(&app, page.image).await.items);
    assert_eq!(app.text(page.image).await, "one and two\nthree");
    let request = pb::GetPageChangesRequest {
        item_image_id: page.image,
        since_revision: 5,
    };
    assert_eq!(
        code(app.client.call(rpc::GetPageChanges, request).await),
        Code::NotFound
    );
}

#[tokio::test]
async fn a_page_is_stored_once_whatever_names_its_revisions() {
    let app = TestApp::with(NO_JOBS).await;
    let page = app
        .page_with(&["draft 0", "a b c", "d e f", "g h i", "j k l", "m n o"])
        .await;
    let mut copy = Copy::of(&app, page.image).await;
    copy.retype(&app, "draft 0", "draft 1").await.unwrap();
    let address = app.publish(page.image).await;
    let mark = pb::MarkGroundTruthRequest {
        item_image_id: page.image,
        expected_revision: 2,
        marked: true,
    };
    app.client.call(rpc::MarkGroundTruth, mark).await.unwrap();
    app.until_count("pages WHERE indexed", 1).await;

    for one in [
        "page_revisions WHERE revision = whole_at",
        "page_terms",
        "ocr_runs WHERE length(content) < 50",
    ] {
        assert_eq!(app.count(one).await, 1, "{one}");
    }

    for n in 2..30 {
        copy.retype(&app, &format!("draft {}", n - 1), &format!("draft {n}"))
            .await
            .unwrap();
    }
    assert!((2..10).contains(&app.count("page_revisions WHERE revision = whole_at").await));
    for revision in 1..=30 {
        let request = pb::GetPageRevisionRequest {
            item_image_id: page.image,
            revision,
        };
        let then = app
            .client
            .call(rpc::GetPageRevision, request)
            .await
            .unwrap();
        assert!(
            then.annotation_page_json
                .contains(&format!("\"draft {}\"", revision - 1))
        );
    }
    assert!(
        fetch(&app.stranger(), &address)
            .await
            .contains("\"draft 1\"")
    );
    app.assert_consistent().await;
}
