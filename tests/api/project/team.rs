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

#[tokio::test]
async fn a_returned_page_goes_to_whoever_handed_it_in_and_the_week_counts_each_page_and_line_once()
{
    let app = TestApp::with(NO_JOBS).await;
    let page = app.page_with(&["one", "two", "three"]).await;
    let (ada, bob) = (
        app.member(Role::Transcriber).await.client,
        app.member(Role::Reviewer).await.client,
    );
    let returned = async |client: &Client| {
        client
            .call(rpc::ListReturnedPages, Default::default())
            .await
            .unwrap()
            .pages
    };
    for (from, to) in [("one", "uno"), ("uno", "un"), ("two", "deux")] {
        let request = app.correction(page.image, from, to).await;
        ada.call(rpc::SaveAnnotationPage, request).await.unwrap();
    }
    app.mark_as(&ada, &page, State::NeedsReview, "").await;
    app.mark_as(&bob, &page, State::InProgress, "Look again")
        .await;

    let image = returned(&ada).await.remove(0).image.unwrap();
    assert_eq!(
        (image.id, &*image.review.unwrap().note),
        (page.image, "Look again")
    );
    let everything = pb::PublishPagesRequest {
        selection: all(),
        ..Default::default()
    };
    let published = app
        .client
        .call(rpc::PublishPages, everything)
        .await
        .unwrap();
    assert_eq!((published.published, published.skipped_unapproved), (0, 1));
    assert!(returned(&bob).await.is_empty() && returned(&app.client).await.is_empty());
    app.mark_as(&ada, &page, State::NeedsReview, "").await;
    assert!(returned(&ada).await.is_empty());
    app.mark_as(&bob, &page, State::Approved, "").await;

    app.sql("UPDATE users SET name = '=1+1'").await;
    let request = pb::GetActivityRequest {
        selection: all(),
        weeks: 2,
    };
    let report = app.client.call(rpc::GetActivity, request).await.unwrap();
    let counts = report.rows.iter().map(|it| {
        [
            it.pages_edited,
            it.lines_edited,
            it.pages_handed_in,
            it.pages_approved,
        ]
    });
    assert_eq!(Vec::from_iter(counts), [[1, 2, 1, 0], [0, 0, 0, 1]]);
    assert!(String::from_utf8_lossy(&report.csv).contains(",'=1+1,1,2,1,0"));
    app.delete(&page.item).await;
    app.assert_consistent().await;
}

#[tokio::test]
async fn a_sheet_says_what_it_would_change_and_a_rule_matches_what_it_wrote() {
    let app = TestApp::with(&[("jobs.concurrency", "0"), ("worker.embedded", "true")]).await;
    let page = app.letter("Papers", &["one"]).await.remove(0);
    let apply = async |csv: String, dry_run| {
        let request = pb::ApplyMetadataSheetRequest {
            csv: csv.into(),
            dry_run,
            ..Default::default()
        };
        app.client
            .call(rpc::ApplyMetadataSheet, request)
            .await
            .unwrap()
    };
    apply(
        format!("id,identifier,Creator\n{},MS 1,Ada", page.item),
        false,
    )
    .await;

    let preview = apply(
        "id,identifier,collection,creator\n7,MS 1,Gift,Bob".into(),
        true,
    )
    .await;
    let changes = preview
        .changes
        .iter()
        .map(|it| [&*it.column, &it.before, &it.after]);
    assert_eq!(
        Vec::from_iter(changes),
        [["collection", "Papers", "Gift"], ["Creator", "Ada", "Bob"]]
    );
    assert!(preview.notices[0].contains("moves") && preview.notices[1].contains("\"id\""));

    let overtaken = pb::ApplyMetadataSheetRequest {
        csv: "id,identifier,collection,creator\n7,MS 1,Gift,Eve".into(),
        expected_digest: preview.digest,
        ..Default::default()
    };
    assert_eq!(
        code(app.client.call(rpc::ApplyMetadataSheet, overtaken).await),
        Code::Aborted
    );

    let contexts = app
        .client
        .call(rpc::ListContexts, Default::default())
        .await
        .unwrap()
        .contexts;
    let mut context = contexts
        .into_iter()
        .find(|it| it.name == "tesseract")
        .unwrap();
    (context.id, context.name, context.is_default) = (0, "Ada's hand".into(), false);
    let created = app
        .client
        .call(
            rpc::CreateContext,
            pb::CreateContextRequest {
                context: Some(context),
            },
        )
        .await;
    let context_id = created.unwrap().context.unwrap().id;
    let conditions = vec![pb::RuleCondition {
        field: "creator".into(),
        operator: "eq".into(),
        value: "Ada".into(),
    }];
    let rule = Some(pb::ContextSelectionRule {
        context_id,
        conditions,
        ..Default::default()
    });
    app.client
        .call(
            rpc::CreateSelectionRule,
            pb::CreateSelectionRuleRequest { rule },
        )
        .await
        .unwrap();
    let request = pb::CreateTranscriptionJobRequest {
        item_image_id: page.image,
        ..Default::default()
    };
    let job = app
        .client
        .call(rpc::CreateTranscriptionJob, request)
        .await
        .unwrap()
        .job_id;
    assert_eq!(app.job(job).await.context_id, context_id);
}
