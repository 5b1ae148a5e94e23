use futures::future::join_all;
use scribe_domain::Role;
use scribe_proto::{Code, rpc, v1 as pb};

use crate::harness::{NO_JOBS, TestApp, annotations, code, fixtures::scan};

#[tokio::test]
async fn of_sixteen_saves_against_one_revision_on_two_servers_exactly_one_wins() {
    let app = TestApp::with(NO_JOBS).await;
    let replica = app.replica(&[]).await;
    let (clients, page) = (
        [app.client.clone(), app.client_of(&replica)],
        app.page_with(&["first words"]).await,
    );
    let mut saves = Vec::new();
    for writer in 0..16 {
        let save = app
            .correction(page.image, "first words", &format!("writer {writer}"))
            .await;
        saves.push(clients[writer % 2].call(rpc::SaveAnnotationPage, save));
    }
    // Both servers get past every check that is not the compare-and-swap itself.
    let mut first = app.pause("BEFORE INSERT ON events").await;
    let (outcomes, ()) = tokio::join!(join_all(saves), async {
        first.reached().await;
        app.until_count(
            "pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'",
            2,
        )
        .await;
        first.resume().await;
    });

    let winner = outcomes.iter().position(Result::is_ok).unwrap();
    assert_eq!(
        outcomes
            .iter()
            .filter(|it| it.as_ref().is_err_and(|error| error.code == Code::Aborted))
            .count(),
        15
    );
    assert_eq!(
        (
            app.text(page.image).await,
            app.page(page.image).await.revision
        ),
        (format!("writer {winner}"), 2)
    );
    app.assert_consistent().await;
}

#[tokio::test]
async fn unknown_properties_and_the_spelling_of_numbers_survive_saves_and_publishing() {
    let app = TestApp::with(NO_JOBS).await;
    let page = app.page_with(&["one two", "three four"]).await;
    let foreign = r#""x:note":{"big":12345678901234567890123,"scaled":1.50E+3,"nul":"\u0000"},"textGranularity":"line""#;
    let mut save = app.correction(page.image, "one two", "one <b>&").await;
    save.annotation_page_json =
        save.annotation_page_json
            .replacen(r#""textGranularity":"line""#, foreign, 1);
    let saved = app
        .client
        .call(rpc::SaveAnnotationPage, save)
        .await
        .unwrap();
    assert_eq!(saved.correction.unwrap().levenshtein_distance, 4);

    assert!(
        app.correct(page.image, "three four", "three")
            .await
            .annotation_page_json
            .contains(foreign)
    );
    assert!(
        crate::harness::fetch(&app.stranger(), &app.publish(page.image).await)
            .await
            .contains(foreign)
    );

    let words = pb::SearchAnnotationsRequest {
        item_image_id: page.image,
        granularity: pb::AnnotationGranularity::Word.into(),
        ..Default::default()
    };
    let words = app
        .client
        .call(rpc::SearchAnnotations, words)
        .await
        .unwrap()
        .annotation_page_json;
    assert!(annotations(&words, "line").is_empty());
    let id = annotations(&words, "word")[1]["id"]
        .as_str()
        .unwrap()
        .to_owned();
    let word = app
        .client
        .call(
            rpc::GetAnnotation,
            pb::GetAnnotationRequest {
                item_image_id: page.image,
                id,
            },
        )
        .await
        .unwrap();
    assert!(word.annotation_json.contains("<b>&"));
}

#[tokio::test]
async fn a_refused_save_changes_nothing() {
    let app = TestApp::with(NO_JOBS).await;
    let (page, other) = (
        app.page_with(&["one two"]).await,
        app.page_with(&["elsewhere"]).await,
    );
    let before = app.page(page.image).await;
    for json in [
        "{".to_owned(),
        app.page(other.image).await.annotation_page_json,
        "[".repeat(100_000),
    ] {
        let save = pb::SaveAnnotationPageRequest {
            item_image_id: page.image,
            annotation_page_json: json,
            expected_revision: 1,
        };
        assert_eq!(
            code(app.client.call(rpc::SaveAnnotationPage, save).await),
            Code::InvalidArgument
        );
    }
    assert_eq!(app.page(page.image).await, before);
}

#[tokio::test]
async fn every_revision_can_be_read_and_restored_with_its_author() {
    let app = TestApp::with(NO_JOBS).await;
    let item_image_id = app.page_with(&["draft 1", "the rest"]).await.image;
    let mut stored = vec![app.page(item_image_id).await.annotation_page_json];
    // Past the first revision that history keeps whole.
    for number in 1..70 {
        let saved = app
            .correct(
                item_image_id,
                &format!("draft {number}"),
                &format!("draft {}", number + 1),
            )
            .await;
        stored.push(saved.annotation_page_json);
    }
    for (json, revision) in stored.iter().zip(1..) {
        let read = app
            .client
            .call(
                rpc::GetPageRevision,
                pb::GetPageRevisionRequest {
                    item_image_id,
                    revision,
                },
            )
            .await;
        assert_eq!(
            &read.unwrap().annotation_page_json,
            json,
            "revision {revision}"
        );
    }

    let person = app.member(Role::Transcriber).await;
    let restore = pb::RestorePageRevisionRequest {
        item_image_id,
        revision: 3,
        expected_revision: 70,
    };
    assert_eq!(
        person
            .client
            .call(rpc::RestorePageRevision, restore)
            .await
            .unwrap()
            .annotation_page_json,
        stored[2]
    );
    assert_eq!(
        code(person.client.call(rpc::RestorePageRevision, restore).await),
        Code::Aborted
    );

    let list = async |page_token| {
        app.client
            .call(
                rpc::ListPageRevisions,
                pb::ListPageRevisionsRequest {
                    item_image_id,
                    page_size: 0,
                    page_token,
                },
            )
            .await
            .unwrap()
    };
    let newer = list(String::new()).await;
    let (newest, older) = (
        &newer.revisions[0],
        list(newer.next_page_token.clone()).await.revisions,
    );
    assert_eq!(
        (newest.revision, &*newest.cause, newest.author_user_id),
        (71, "restore", person.id)
    );
    assert_eq!((older.len(), &*older[20].cause), (21, "ingest"));
    app.assert_consistent().await;
}

#[tokio::test]
async fn a_persons_save_during_a_job_wins_line_by_line() {
    let app = TestApp::start().await;
    let page = app
        .upload(
            "1.png",
            &scan("The harbour opens at dawn\nand the ships come home\nbefore the storm"),
        )
        .await;
    app.finished(page.job).await;
    let mut reading = app.pause("BEFORE INSERT ON job_checkpoints").await;
    let again = pb::CreateTranscriptionJobRequest {
        item_image_id: page.image,
        context_id: 0,
    };
    let job = app
        .client
        .call(rpc::CreateTranscriptionJob, again)
        .await
        .unwrap()
        .job_id;
    reading.reached().await;

    let mut save = app
        .correction(page.image, "The harbour opens at dawn", "Mine, and better")
        .await;
    let mut draft: serde_json::Value = serde_json::from_str(&save.annotation_page_json).unwrap();
    draft["items"]
        .as_array_mut()
        .unwrap()
        .retain(|it| it["body"][0]["value"] != "before the storm");
    save.annotation_page_json = draft.to_string();
    app.client
        .call(rpc::SaveAnnotationPage, save)
        .await
        .unwrap();
    reading.resume().await;

    assert_eq!(app.finished(job).await.attempts[0].result_revision, 4);
    assert_eq!(
        app.text(page.image).await,
        "Mine, and better\nand the ships come home"
    );
    let run = app
        .client
        .call(
            rpc::GetOcrRun,
            pb::GetOcrRunRequest {
                item_image_id: page.image,
            },
        )
        .await
        .unwrap();
    assert!(run.original_text.starts_with("The harbour") && run.original_text.contains("storm"));
}

#[tokio::test]
async fn a_new_public_address_changes_every_id_and_nothing_stored() {
    let mut app = TestApp::with(NO_JOBS).await;
    let page = app.page_with(&["one two"]).await;
    let (before, old) = (
        app.correct(page.image, "one two", "one three")
            .await
            .annotation_page_json,
        app.url().to_owned(),
    );
    app.restart(&[("SCRIBE_PUBLIC_URL", "https://scribe.example.org")])
        .await;
    assert_eq!(
        app.page(page.image).await.annotation_page_json,
        before.replace(&old, "https://scribe.example.org")
    );
}
