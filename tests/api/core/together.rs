//! Saves that arrive together are committed together. Each test saves many pages at once, and again until the database
//! shows that some of the saves shared a statement.

use futures::future::join_all;
use scribe_proto::{Code, ConnectError, rpc, v1 as pb};

use crate::harness::{NO_JOBS, TestApp, code};

const MOST_ROUNDS: usize = 200;

struct Pages<'a> {
    app: &'a TestApp,
    images: Vec<u64>,
}

impl<'a> Pages<'a> {
    async fn of(app: &'a TestApp) -> Self {
        let mut images = Vec::new();
        for _ in 0..8 {
            images.push(app.page_with(&["round 0"]).await.image);
        }
        Self { app, images }
    }

    /// A save for each page, which changes its line to say this round.
    async fn saves(&self, round: usize) -> Vec<pb::SaveAnnotationPageRequest> {
        let correction = async |&image| {
            let text = self.app.text(image).await;
            let new = format!("round {round}");
            self.app.correction(image, &text, &new).await
        };
        join_all(self.images.iter().map(correction)).await
    }

    async fn send(&self, save: pb::SaveAnnotationPageRequest) -> Result<(), ConnectError> {
        let saved = self.app.client.call(rpc::SaveAnnotationPage, save).await;
        saved.map(drop)
    }

    /// Counts the tries to write this page, also those that are rolled back.
    async fn count_tries_of(&self, image: u64) {
        self.app.sql(&format!(
            "CREATE SEQUENCE tries;
             CREATE FUNCTION count_try() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN PERFORM nextval('tries'); RETURN NEW; END $$;
             CREATE TRIGGER count_try BEFORE INSERT ON page_revisions FOR EACH ROW WHEN (NEW.image_id = {image}) EXECUTE FUNCTION count_try()"
        )).await;
    }

    async fn was_tried_more_than(&self, times: usize) -> bool {
        let more = format!("tries WHERE last_value > {times}");
        self.app.count(&more).await == 1
    }
}

#[tokio::test]
async fn saves_in_one_statement_each_get_their_revision_event_and_charge() {
    let app = TestApp::with(NO_JOBS).await;
    let pages = Pages::of(&app).await;
    let shared = "(SELECT FROM page_revisions WHERE cause = 'save' GROUP BY xmin::text HAVING count(*) > 2) shared";

    for round in 1..MOST_ROUNDS {
        let saves = pages.saves(round).await.into_iter();
        for saved in join_all(saves.map(|save| pages.send(save))).await {
            saved.unwrap();
        }
        if app.count(shared).await > 0 {
            for &image in &pages.images {
                assert_eq!(app.text(image).await, format!("round {round}"));
            }
            let told = "page_revisions r JOIN events e USING (image_id, revision) WHERE r.cause = 'save' AND e.kind LIKE '%.saved'";
            assert_eq!(app.count(told).await as usize, round * pages.images.len());
            return app.assert_consistent().await;
        }
    }
    panic!("no saves were committed together");
}

#[tokio::test]
async fn a_save_that_fails_takes_no_other_with_it() {
    let app = TestApp::with(NO_JOBS).await;
    let pages = Pages::of(&app).await;
    let failing = pages.images[4];
    pages.count_tries_of(failing).await;

    let rounds = async {
        for round in 1..MOST_ROUNDS {
            let saves = pages.saves(round).await.into_iter();
            let mut outcomes = join_all(saves.map(|save| pages.send(save))).await;
            assert_eq!(code(outcomes.remove(4)), Code::Internal);
            outcomes.into_iter().for_each(Result::unwrap);
            if pages.was_tried_more_than(round).await {
                return;
            }
        }
        panic!("the failing save never had company");
    };
    let condition = format!("image_id = {failing}");
    app.refusing("events", &condition, rounds).await;

    assert_eq!(app.text(failing).await, "round 0");
    app.assert_consistent().await;
}

#[tokio::test]
async fn a_save_that_waits_for_a_lock_holds_up_no_other() {
    let app = TestApp::with(NO_JOBS).await;
    let pages = Pages::of(&app).await;
    let held = pages.images[4];
    pages.count_tries_of(held).await;

    for round in 1..MOST_ROUNDS {
        let condition = format!("NEW.image_id = {held}");
        let pause = app.pause_when("AFTER INSERT ON page_revisions", &condition);
        let mut pause = pause.await;
        let mut others = pages.saves(round).await;
        let waiting = others.remove(4);
        let meanwhile = async {
            for saved in join_all(others.into_iter().map(|save| pages.send(save))).await {
                saved.unwrap();
            }
            pause.reached().await;
            pause.resume().await;
        };
        tokio::join!(meanwhile, pages.send(waiting)).1.unwrap();
        if pages.was_tried_more_than(round).await {
            assert_eq!(app.text(held).await, format!("round {round}"));
            return app.assert_consistent().await;
        }
    }
    panic!("the waiting save never had company");
}
