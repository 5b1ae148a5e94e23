use scribe_domain::Role;
use scribe_proto::{
    Client, Code, rpc,
    v1::{self as pb, PageState as State},
};

use super::{all, texts};
use crate::harness::{NO_JOBS, TestApp, code, fetch, status};

async fn next(client: &Client, review: bool) -> Option<u64> {
    let request = pb::NextPageRequest {
        selection: all(),
        review,
        after_image_id: 0,
    };
    client
        .call(rpc::NextPage, request)
        .await
        .unwrap()
        .image
        .map(|image| image.id)
}

#[tokio::test]
async fn approval_belongs_to_a_revision_and_a_note_stays_private() {
    let app = TestApp::with(NO_JOBS).await;
    let page = app.letter("", &["one"]).await.remove(0);
    let transcriber = app.member(Role::Transcriber).await.client;
    let state = async || app.image(&page).await.state();
    assert_eq!(state().await, State::MachineDraft);
    app.correct(page.image, "one", "One").await;
    assert_eq!(state().await, State::InProgress);

    transcriber
        .call(
            rpc::SetPageState,
            app.marking(&page, State::NeedsReview, "").await,
        )
        .await
        .unwrap();
    let approval = app.marking(&page, State::Approved, "").await;
    assert_eq!(
        code(transcriber.call(rpc::SetPageState, approval.clone()).await),
        Code::PermissionDenied
    );
    app.client
        .call(
            rpc::SetPageState,
            app.marking(&page, State::InProgress, "Mind the date").await,
        )
        .await
        .unwrap();

    assert_eq!(app.image(&page).await.review.unwrap().note, "Mind the date");
    assert!(
        !fetch(&app.stranger(), &app.publish(page.image).await)
            .await
            .contains("Mind")
    );
    app.client
        .call(rpc::SetPageState, approval.clone())
        .await
        .unwrap();
    assert_eq!(
        (
            state().await,
            app.item(&page.item).await.progress.unwrap().approved
        ),
        (State::Approved, 1)
    );
    app.correct(page.image, "One", "One!").await;
    assert_eq!(
        (
            state().await,
            app.item(&page.item).await.progress.unwrap().approved
        ),
        (State::InProgress, 0)
    );
    assert_eq!(
        code(app.client.call(rpc::SetPageState, approval).await),
        Code::Aborted
    );
}

#[tokio::test]
async fn only_settled_pages_are_published_if_asked_and_a_blank_one_has_no_noise() {
    let app = TestApp::with(NO_JOBS).await;
    let pages = app.letter("", &["one", "~,;", "three"]).await;
    app.mark(&pages[0], State::Approved).await;
    app.mark(&pages[1], State::Blank).await;

    let published = app.publish_all(true).await;

    assert_eq!((published.published, published.skipped_unapproved), (2, 1));
    assert_eq!(app.image(&pages[2]).await.published_revision, 0);
    assert_eq!(
        texts(&app.package(Default::default()).await.0),
        ["one", "", "three"]
    );
}

#[tokio::test]
async fn people_who_ask_at_once_get_different_pages_and_their_own_items_first() {
    let app = TestApp::with(NO_JOBS).await;
    let (shared, own) = (
        app.letter("", &["1", "2", "3"]).await,
        app.letter("", &["4"]).await.remove(0),
    );
    let mut people = Vec::new();
    for _ in 0..5 {
        people.push(app.member(Role::Transcriber).await);
    }
    let owner = people.pop().unwrap();
    let selection = Some(pb::Selection {
        item_id: own.item.clone(),
        ..Default::default()
    });
    app.client
        .call(
            rpc::AssignItems,
            pb::AssignItemsRequest {
                selection,
                user_id: owner.id,
                ..Default::default()
            },
        )
        .await
        .unwrap();
    assert_eq!(next(&owner.client, false).await, Some(own.image));
    owner
        .client
        .call(
            rpc::OpenPage,
            pb::OpenPageRequest {
                item_image_id: own.image,
                close: true,
            },
        )
        .await
        .unwrap();

    let mut given =
        futures::future::join_all(people.iter().map(|person| next(&person.client, false))).await;

    given.sort();
    assert_eq!(
        given,
        [
            None,
            Some(shared[0].image),
            Some(shared[1].image),
            Some(shared[2].image)
        ]
    );
    let opening = pb::OpenPageRequest {
        item_image_id: shared[0].image,
        close: false,
    };
    assert_ne!(
        owner
            .client
            .call(rpc::OpenPage, opening)
            .await
            .unwrap()
            .open_by,
        ""
    );
    app.mark(&own, State::NeedsReview).await;
    assert_eq!(
        next(&app.member(Role::Write).await.client, true).await,
        Some(own.image)
    );
}

#[tokio::test]
async fn what_is_withheld_leaves_the_public_at_once_and_stays_out_until_lifted() {
    let app = TestApp::with(NO_JOBS).await;
    let (pages, other) = (
        app.letter("", &["a", "secret"]).await,
        app.letter("", &["b"]).await.remove(0),
    );
    let (public, stranger) = (app.publish(pages[1].image).await, app.stranger());
    assert_eq!(
        [
            status(&stranger, &public).await,
            status(&stranger, &pages[1].image_url).await
        ],
        [200; 2]
    );
    let reason = "A living person".to_owned();

    let page = pb::WithholdRequest {
        item_image_id: pages[1].image,
        reason: reason.clone(),
        ..Default::default()
    };
    assert_eq!(
        app.client
            .call(rpc::Withhold, page)
            .await
            .unwrap()
            .unpublished_images,
        1
    );
    app.client
        .call(
            rpc::Withhold,
            pb::WithholdRequest {
                item_id: other.item.clone(),
                item_image_id: 0,
                reason,
            },
        )
        .await
        .unwrap();

    assert_eq!(
        [
            status(&stranger, &public).await,
            status(&stranger, &pages[1].image_url).await
        ],
        [404; 2]
    );
    let withheld = app.image(&pages[1]).await.withheld.unwrap();
    assert!(withheld.reason == "A living person" && !withheld.author_name.is_empty());
    let alone = pb::PublishItemImageEditsRequest {
        item_image_id: other.image,
        expected_revision: 1,
    };
    assert_eq!(
        code(app.client.call(rpc::PublishItemImageEdits, alone).await),
        Code::FailedPrecondition
    );
    let published = app.publish_all(false).await;
    assert_eq!((published.published, published.skipped_withheld), (1, 2));
    let (files, as_of) = app.package(Default::default()).await;
    assert_eq!(texts(&files), ["a"]);
    assert_eq!(
        crate::harness::stdout(&mut app.scribe(&["export", "a"]))
            .await
            .trim(),
        "a"
    );

    let lift = pb::LiftWithholdingRequest {
        item_image_id: pages[1].image,
        ..Default::default()
    };
    app.client.call(rpc::LiftWithholding, lift).await.unwrap();
    assert_eq!(status(&stranger, &public).await, 404);
    let (files, _) = app
        .package(pb::PrepareBulkExportRequest {
            changed_since: as_of,
            ..Default::default()
        })
        .await;
    assert_eq!(texts(&files), ["secret"]);
}

#[tokio::test]
async fn a_page_that_a_transcriber_calls_blank_waits_for_review() {
    let app = TestApp::with(NO_JOBS).await;
    let (page, transcriber) = (
        app.letter("", &["~,;"]).await.remove(0),
        app.member(Role::Transcriber).await.client,
    );

    transcriber
        .call(
            rpc::SetPageState,
            app.marking(&page, State::Blank, "").await,
        )
        .await
        .unwrap();

    assert_eq!(
        (app.image(&page).await.state(), &*app.text(page.image).await),
        (State::NeedsReview, "")
    );
    assert_eq!(app.publish_all(true).await.published, 0);
}
