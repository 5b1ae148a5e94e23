//! Learning in the service. The made-up hand is print whose transcribers write every `e` as `ę`.

use bytes::Bytes;
use scribe_proto::{
    Code, rpc,
    v1::{self as pb, HandStatus, PageState},
};
use serde_json::Value;

use super::{learning::ledger, weights_for};
use crate::{
    harness::{TestApp, Uploaded, code, eventually, refusal, stdout},
    project::all,
};

const ENTRIES: [&str; 6] = [
    "we sent",
    "he sells",
    "left over",
    "seven",
    "we need",
    "the best",
];

fn as_transcribed(printed: &str) -> String {
    printed.trim().replace('e', "ę")
}

impl TestApp {
    /// Each page with its printed text, once it has its draft.
    async fn ledgers(&self) -> Vec<(Uploaded, String)> {
        let scans = ENTRIES.map(ledger);
        let files = Vec::from_iter(scans.iter().map(|(image, _)| ("page.png", image, "")));
        let pages = Uploaded::item(&self.client, 0, &files).await.unwrap();
        for page in &pages {
            self.finished(page.job).await;
        }
        pages.into_iter().zip(scans.map(|scan| scan.1)).collect()
    }

    async fn transcribe_and_approve(&self, page: &Uploaded) {
        let draft = self.page(page.image).await;
        let mut json: Value = serde_json::from_str(&draft.annotation_page_json).unwrap();
        for item in json["items"].as_array_mut().unwrap() {
            if let Some(Value::String(text)) = item.pointer_mut("/body/0/value") {
                *text = as_transcribed(text);
            }
        }
        let request = pb::SaveAnnotationPageRequest {
            item_image_id: page.image,
            expected_revision: draft.revision,
            annotation_page_json: json.to_string(),
        };
        self.client
            .call(rpc::SaveAnnotationPage, request)
            .await
            .unwrap();
        self.mark(page, PageState::Approved).await;
    }

    async fn learning(&self) -> pb::GetLearningResponse {
        let request = pb::GetLearningRequest { selection: all() };
        self.client.call(rpc::GetLearning, request).await.unwrap()
    }

    /// The newest hand. It is given time for as long as it makes progress.
    async fn learnt_until(&self, is_reached: impl AsyncFn(&pb::Hand) -> bool) -> pb::Hand {
        let mut last = None;
        loop {
            let moved = async || {
                let hand = self.learning().await.hands.into_iter().next()?;
                (is_reached(&hand).await || Some(&hand) != last.as_ref()).then_some(hand)
            };
            let hand = eventually("the learning to move", moved).await;
            if is_reached(&hand).await {
                return hand;
            }
            assert_eq!(hand.status(), HandStatus::Learning, "{hand:?}");
            last = Some(hand);
        }
    }

    async fn withhold_page(&self, page: &Uploaded) {
        let request = pb::WithholdRequest {
            item_image_id: page.image,
            reason: "Private".into(),
            ..Default::default()
        };
        self.client.call(rpc::Withhold, request).await.unwrap();
    }
}

#[tokio::test]
async fn approved_pages_teach_a_hand_across_a_kill_and_it_reads_the_untouched_ones_again() {
    let Some(weights) = weights_for("print") else {
        return;
    };
    let mut app = TestApp::with(&[("models.dir", &weights), ("queues.lease", "4s")]).await;
    let pages = app.ledgers().await;
    let (withheld, untouched) = (&pages[4].0, &pages[5]);
    app.transcribe_and_approve(&pages[0].0).await;
    let few = refusal(&mut app.scribe(&["hands", "learn", "--all"])).await;
    assert!(
        few.contains("have 12 lines, and learning needs 30"),
        "{few}"
    );
    for (page, _) in &pages[1..5] {
        app.transcribe_and_approve(page).await;
    }
    app.withhold_page(withheld).await;
    let before = app.learning().await;
    assert!(
        before.drafts_are_poor && (before.pages, before.lines) == (4, 48),
        "{before:?}"
    );

    stdout(&mut app.scribe(&["hands", "keep-learning", "on", "--all"])).await;
    app.learnt_until(async |hand| hand.bytes > 0).await;
    app.restart(&[("SCRIBE_LOG", "warn,scribe_worker=info")])
        .await;
    let hand = app
        .learnt_until(async |hand| hand.status() == HandStatus::Ready)
        .await;

    assert!(app.server.log().contains("goes on from a checkpoint"));
    let exam = hand.exam.clone().unwrap();
    assert!(
        exam.is_better && 2 * exam.errors_after < exam.errors_before.unwrap(),
        "{hand:?}"
    );
    assert_eq!((hand.pages, &*exam.context_before), (4, "print"));
    assert!(hand.examples[0].truth.contains('ę') && !hand.examples[0].before.contains('ę'));
    eventually("the draft to be read again", async || {
        app.page(untouched.0.image)
            .await
            .annotation_page_json
            .contains('ę')
            .then_some(())
    })
    .await;
    let read = app.text(untouched.0.image).await;
    assert!(
        scribe_document::metrics::character_errors(&as_transcribed(&untouched.1), &read).rate()
            < 0.08,
        "{read}"
    );
    for (page, _) in &pages[..5] {
        assert_eq!(app.image(page).await.state(), PageState::Approved);
    }

    // Its file goes out and comes back, until one of its pages is withheld.
    let download = async || {
        app.client
            .call(
                rpc::DownloadHand,
                pb::DownloadHandRequest { hand_id: hand.id },
            )
            .await
    };
    let upload = async |file: Bytes| {
        app.client
            .call(
                rpc::UploadHand,
                pb::UploadHandRequest {
                    name: "print".into(),
                    file,
                },
            )
            .await
    };
    let file = download().await.unwrap().file;
    assert_eq!(
        code(upload(file.slice(..file.len() / 2)).await),
        Code::InvalidArgument
    );
    let copy = upload(file).await.unwrap().hand.unwrap();
    app.withhold_page(&pages[0].0).await;
    assert_eq!(code(download().await), Code::FailedPrecondition);
    stdout(&mut app.scribe(&["page", "remove", &withheld.item, "1"])).await;
    assert_eq!(code(download().await), Code::FailedPrecondition);

    // A step back, and another hand.
    let default = async || {
        app.client
            .call(rpc::ResolveContext, Default::default())
            .await
            .unwrap()
            .context
            .unwrap()
    };
    assert_eq!(default().await.id, hand.context_id);
    stdout(&mut app.scribe(&["hands", "use", "0", "--all"])).await;
    assert_eq!(default().await.name, "print");
    stdout(&mut app.scribe(&["hands", "use", &copy.id.to_string(), "--all"])).await;
    assert_eq!(default().await.hand_id, copy.id);
    app.assert_consistent().await;
    for hand in [hand.id, copy.id] {
        stdout(&mut app.scribe(&["hands", "keep-learning", "off", "--all"])).await;
        stdout(&mut app.scribe(&["hands", "delete", &hand.to_string()])).await;
    }
    assert_eq!(default().await.name, "print");
    app.empty_trash().await;
    app.until_count("uploads", ENTRIES.len() as i64 - 1).await;
    app.assert_consistent().await;
}

#[tokio::test]
async fn a_page_that_is_withheld_during_the_learning_is_not_in_the_hand_and_a_cancel_leaves_nothing()
 {
    let Some(weights) = weights_for("print") else {
        return;
    };
    let app = TestApp::with(&[("models.dir", &weights)]).await;
    let pages = app.ledgers().await;
    for (page, _) in &pages[..4] {
        app.transcribe_and_approve(page).await;
    }
    let learn = async |minutes| {
        let request = pb::LearnHandRequest {
            selection: all(),
            minutes,
        };
        app.client
            .call(rpc::LearnHand, request)
            .await
            .unwrap()
            .hand
            .unwrap()
            .id
    };

    let hand_id = learn(10.0).await;
    assert_eq!(learn(10.0).await, hand_id);
    app.learnt_until(async |hand| hand.progress >= 0.1).await;
    app.client
        .call(rpc::CancelHand, pb::CancelHandRequest { hand_id })
        .await
        .unwrap();

    let mut examined = app
        .pause_when("BEFORE INSERT ON uploads", "NEW.bytes < 32 << 20")
        .await;
    learn(0.02).await;
    examined.reached().await;
    app.withhold_page(&pages[0].0).await;
    examined.resume().await;

    let hand = app
        .learnt_until(async |hand| hand.status() == HandStatus::Ready)
        .await;
    assert_eq!(
        (hand.pages, hand.lines, hand.holds_withheld),
        (3, 36, false)
    );
    assert_eq!(app.learning().await.hands[1].status(), HandStatus::Canceled);
    app.until_count("uploads", ENTRIES.len() as i64 + 1).await;
    app.assert_consistent().await;
}
