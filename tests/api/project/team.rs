use scribe_domain::Role;
use scribe_proto::{
    Client, Code, rpc,
    v1::{self as pb, PageState as State},
};

use super::all;
use crate::harness::{NO_JOBS, TestApp, Uploaded, code};

fn item_of(page: &Uploaded) -> Option<pb::Selection> {
    Some(pb::Selection {
        item_id: page.item.clone(),
        ..Default::default()
    })
}

async fn next(client: &Client, review: bool) -> Option<u64> {
    let request = pb::NextPageRequest {
        selection: all(),
        review,
        ..Default::default()
    };
    let found = client.call(rpc::NextPage, request).await.unwrap();
    found.image.map(|image| image.id)
}

impl TestApp {
    async fn mark_as(&self, client: &Client, page: &Uploaded, state: State, note: &str) {
        client
            .call(rpc::SetPageState, self.marking(page, state, note).await)
            .await
            .unwrap();
    }
}

#[tokio::test]
async fn a_reviewer_is_offered_the_last_pages_while_those_who_handed_them_in_still_have_them_open()
{
    let app = TestApp::with(NO_JOBS).await;
    let pages = app.letter("", &["one", "two"]).await;
    for (page, role) in pages.iter().zip([Role::Transcriber, Role::Write]) {
        let corrector = app.member(role).await.client;
        assert_eq!(next(&corrector, false).await, Some(page.image));
        app.mark_as(&corrector, page, State::NeedsReview, "").await;
    }

    for expected in [Some(pages[0].image), Some(pages[1].image), None] {
        assert_eq!(
            next(&app.member(Role::Reviewer).await.client, true).await,
            expected
        );
    }
}

#[tokio::test]
async fn an_item_has_the_guidelines_of_every_collection_above_it_and_no_save_overwrites_another() {
    let app = TestApp::with(NO_JOBS).await;
    let letter = app.letter("Papers/Box 1", &["one"]).await.remove(0);
    let other = app.letter("Papers/Box 10", &["two"]).await.remove(0);
    let save = async |collection: &str, text: &str, expected_revision| {
        let request = pb::SaveGuidelinesRequest {
            collection: collection.into(),
            text: text.into(),
            expected_revision,
        };
        app.client.call(rpc::SaveGuidelines, request).await
    };
    let read = async |client: &Client, selection| {
        let listed = client
            .call(rpc::ListGuidelines, pb::ListGuidelinesRequest { selection })
            .await;
        listed.map(|listed| {
            listed
                .guidelines
                .into_iter()
                .map(|it| it.text)
                .collect::<Vec<_>>()
        })
    };
    let first = save("Papers/Box 1", "Expand nothing", 0)
        .await
        .unwrap()
        .guidelines
        .unwrap();
    save("", "Keep the spelling", 0).await.unwrap();

    assert_eq!(
        code(save("Papers/Box 2", "Misspelt", 0).await),
        Code::NotFound
    );
    assert_eq!(
        code(save("Papers/Box 1", "Unaware", 0).await),
        Code::Aborted
    );
    let by_link = app.reviewer(&letter).await;
    assert_eq!(
        read(&by_link, item_of(&letter)).await.unwrap(),
        ["Keep the spelling", "Expand nothing"]
    );
    assert_eq!(code(read(&by_link, None).await), Code::NotFound);
    assert_eq!(
        read(&app.client, item_of(&other)).await.unwrap(),
        ["Keep the spelling"]
    );
    assert!(read(&app.outsider().await, None).await.unwrap().is_empty());

    let deletion = pb::DeleteItemRequest {
        item_id: letter.item,
    };
    app.client.call(rpc::DeleteItem, deletion).await.unwrap();
    assert_eq!(read(&app.client, None).await.unwrap().len(), 2);
    save("Papers/Box 1", " ", first.revision).await.unwrap();
    assert_eq!(
        read(&app.client, None).await.unwrap(),
        ["Keep the spelling"]
    );
    app.assert_consistent().await;
}
