//! The life and the mailbox of an entity actor.

use futures::{StreamExt, future::join_all, stream::FuturesUnordered};
use scribe_proto::{Code, rpc, v1 as pb};

use crate::harness::{NO_JOBS, TestApp, eventually};

/// Actors stop after a millisecond without a message, so that stops keep falling among the calls.
async fn hasty() -> TestApp {
    let settings = [
        ("FAILPOINTS", "hasty-idle-stop=return"),
        ("SCRIBE_LOG", "info,scribe_actors::tree=trace"),
    ];
    TestApp::with(&[NO_JOBS, &settings].concat()).await
}

fn stops(app: &TestApp, entity: &str) -> usize {
    app.server
        .log()
        .lines()
        .filter(|line| line.contains("an idle actor stops") && line.contains(entity))
        .count()
}

#[tokio::test]
async fn idle_actors_stop_and_no_call_that_races_a_stop_is_lost() {
    let app = hasty().await;
    let pages = join_all((0..4).map(|_| app.page_with(&["draft 0"]))).await;

    join_all(pages.iter().map(async |page| {
        for number in 0..40 {
            app.correct(
                page.image,
                &format!("draft {number}"),
                &format!("draft {}", number + 1),
            )
            .await;
        }
    }))
    .await;

    assert_eq!(app.count("pages WHERE revision = 41").await, 4);
    assert!(stops(&app, "::Item") > 4, "no actor was started again");
    for entity in ["::BatchActor", "::Workspace"] {
        eventually(entity, async || (stops(&app, entity) > 0).then_some(())).await;
    }
}

#[tokio::test]
async fn an_actor_stays_while_a_write_waits_its_turn() {
    let app = hasty().await;
    let (page, other) = (app.page_with(&["one"]).await, app.page_with(&["two"]).await);
    let mark = pb::MarkGroundTruthRequest {
        item_image_id: page.image,
        expected_revision: 1,
        marked: true,
    };
    let mut first = app.pause("BEFORE INSERT ON ground_truth").await;

    let (marks, ()) = tokio::join!(
        join_all([mark; 2].map(|it| app.client.call(rpc::MarkGroundTruth, it))),
        async {
            first.reached().await;
            // Another item's actor comes and goes many times meanwhile.
            let enough = stops(&app, "::Item") + 5;
            eventually("other stops", async || {
                app.unpublish(other.image).await;
                (stops(&app, "::Item") > enough).then_some(())
            })
            .await;
            first.resume().await;
        }
    );

    assert!(marks.iter().all(Result::is_ok), "{marks:?}");
}

#[tokio::test]
async fn a_full_mailbox_tells_the_next_caller_to_come_back_and_holds_up_no_other_item() {
    const MAILBOX: usize = 128;
    let app = TestApp::with(NO_JOBS).await;
    let (page, other) = (app.page_with(&["one"]).await, app.page_with(&["two"]).await);
    let mark = pb::MarkGroundTruthRequest {
        item_image_id: page.image,
        expected_revision: 1,
        marked: true,
    };
    let first = app.pause("BEFORE INSERT ON ground_truth").await;

    let mut calls: FuturesUnordered<_> = (0..=MAILBOX)
        .map(|_| app.client.call(rpc::MarkGroundTruth, mark))
        .collect();

    let refusal = calls.next().await.unwrap().unwrap_err();
    assert!(
        refusal.code == Code::ResourceExhausted && refusal.retry_after.is_some(),
        "{refusal}"
    );
    app.correct(other.image, "two", "three").await;
    first.resume().await;
    assert!(calls.all(async |outcome| outcome.is_ok()).await);
}
