//! Against a stand-in that keeps Triplet's rules for writes.

use std::sync::{Arc, Mutex};

use crate::harness::{NO_JOBS, StandIn, TestApp, Triplet, eventually, fetch, stdout};

const PUBLIC_URL: &str = "https://scribe.example.org";

async fn start() -> (TestApp, StandIn, Arc<Mutex<Triplet>>) {
    let (server, triplet) = Triplet::start(PUBLIC_URL).await;
    let settings = [
        ("triplet.url", &*server.url),
        ("triplet.token", "token"),
        ("SCRIBE_PUBLIC_URL", PUBLIC_URL),
    ];
    (
        TestApp::with(&[NO_JOBS, &settings].concat()).await,
        server,
        triplet,
    )
}

async fn assert_mirrored(app: &TestApp, triplet: &Mutex<Triplet>, resources: usize) {
    app.until_count("intents WHERE kind = 'mirror'", 0).await;
    let stored = triplet.lock().unwrap().stored.clone();
    assert_eq!(stored.len(), resources);
    for (path, bytes) in stored {
        assert_eq!(fetch(&app.stranger(), &path).await, bytes);
    }
}

#[tokio::test]
async fn reads_go_on_while_triplet_is_down_and_it_catches_up_to_the_newest_revision_only() {
    let (app, server, triplet) = start().await;
    triplet.lock().unwrap().down = true;
    let page = app.page_with(&["draft 1"]).await;
    for number in 2..5 {
        let text = format!("draft {number}");
        app.correct(page.image, &format!("draft {}", number - 1), &text)
            .await;
        assert!(
            fetch(&app.stranger(), &app.publish(page.image).await)
                .await
                .contains(&text)
        );
    }
    app.until_count("intents WHERE last_error = 'Triplet is unavailable'", 2)
        .await;

    triplet.lock().unwrap().down = false;

    assert_mirrored(&app, &triplet, 5).await;
    assert_eq!(
        server
            .asked("/")
            .iter()
            .filter(|asked| asked.method == "PUT")
            .count(),
        5
    );
    let manifest = fetch(
        &app.stranger(),
        &format!("/presentation/v3/item-{}/manifest", page.item),
    )
    .await;
    assert!(manifest.contains(&format!(
        "{PUBLIC_URL}/iiif/3/https%3A%2F%2Fscribe.example.org%2Fstatic%2Fuploads%2F"
    )));

    triplet.lock().unwrap().stored.clear();
    stdout(&mut app.scribe(&["admin", "mirror"])).await;
    assert_mirrored(&app, &triplet, 5).await;
    app.unpublish(page.image).await;
    assert_mirrored(&app, &triplet, 0).await;
    app.publish(page.image).await;
    assert_mirrored(&app, &triplet, 5).await;
    app.delete(&page.item).await;
    assert_mirrored(&app, &triplet, 0).await;
}

#[tokio::test]
async fn a_write_that_lands_after_its_page_was_deleted_is_removed_again() {
    let (app, _server, triplet) = start().await;
    triplet.lock().unwrap().delayed = Some(Vec::new());
    let page = app.page_with(&["one two"]).await;
    app.publish(page.image).await;
    eventually("a write", async || {
        triplet.lock().unwrap().delayed.as_ref()?.first().map(drop)
    })
    .await;
    app.delete(&page.item).await;
    app.until_count(
        "intents WHERE kind = 'mirror' AND subject NOT LIKE '%unanswered%'",
        0,
    )
    .await;

    let late = triplet.lock().unwrap().delayed.take().unwrap();
    assert_eq!(
        triplet.lock().unwrap().answer(late[0].clone()).status(),
        201
    );
    app.sql("UPDATE intents SET run_at = now()").await;

    assert_mirrored(&app, &triplet, 0).await;
}

#[tokio::test]
async fn after_the_public_url_has_changed_everything_is_replaced_or_removed() {
    const MOVED: &str = "https://archive.example.org";
    let (mut app, _server, triplet) = start().await;
    let kept = app.page_with(&["kept"]).await;
    let withdrawn = app.page_with(&["withdrawn"]).await;
    app.publish(kept.image).await;
    app.publish(withdrawn.image).await;
    assert_mirrored(&app, &triplet, 10).await;

    triplet.lock().unwrap().public_url = MOVED.to_owned();
    app.restart(&[("SCRIBE_PUBLIC_URL", MOVED)]).await;
    app.unpublish(withdrawn.image).await;
    stdout(&mut app.scribe(&["admin", "mirror"])).await;

    assert_mirrored(&app, &triplet, 5).await;
}
