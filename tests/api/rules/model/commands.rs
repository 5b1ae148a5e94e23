//! Chooses a command at random, sends it through the API, and says what the rules would call it.

use rand::RngExt;
use scribe_document::page::Page;
use scribe_domain::{Author, ImageKey, JobStatus, PageState, Revision, UserId};
use scribe_proto::{ConnectError, Rpc, rpc, v1 as pb};
use scribe_rules::*;
use scribe_store::pages::history;

use super::Run;
use crate::harness::fixtures::{blank, page_xml};

/// The first page's job fails and is resumed, and then fails and is retried. Chance seldom leaves a page untouched for that.
pub const OPENING: [i32; 4] = [26, 19, 26, 17];
const STATUSES: [&str; 5] = ["", "NEW", "NEW", "IN_PROGRESS", "FINAL"];

/// What was sent, and what came back.
pub struct Sent {
    pub by: Requester,
    pub command: PageCommand,
    pub to_all: bool,
    pub answer: Result<(), ConnectError>,
}

impl Sent {
    /// For one page, by a person who may approve.
    pub fn new(command: PageCommand, answer: Result<(), ConnectError>) -> Self {
        Self {
            by: person(true),
            command,
            to_all: false,
            answer,
        }
    }

    pub fn by(self, by: Requester) -> Self {
        Self { by, ..self }
    }

    pub fn for_all_pages(self) -> Self {
        Self {
            to_all: true,
            ..self
        }
    }
}

/// What chance has drawn for one step. A command takes what it needs.
pub struct Draw {
    /// Of the command. One that has several numbers comes more often.
    pub choice: i32,
    pub word: String,
    pub file: String,
    pub yes: bool,
    /// Now and then a stale one.
    pub expected: Revision,
    pub earlier: Revision,
    pub state: PageState,
}

impl Run {
    pub async fn insert(&mut self) {
        let ocr = if self.random.random_bool(0.7) {
            self.file()
        } else {
            String::new()
        };
        let request = pb::InsertPageRequest {
            item_id: self.item.clone(),
            filename: "page.png".into(),
            image_data: blank(900, 400, "png"),
            ocr: ocr.into(),
            context_id: self.deployment.context,
            idempotency_key: self.word(),
            ..Default::default()
        };
        let image = self.people[0]
            .call(rpc::InsertPage, request)
            .await
            .unwrap()
            .image
            .unwrap()
            .id
            .into();
        self.pages.push(ImageKey {
            image,
            ..self.pages[0]
        });
    }

    fn word(&mut self) -> String {
        format!("word{}", self.random.random::<u32>())
    }

    fn file(&mut self) -> String {
        page_xml(
            STATUSES[self.random.random_range(0..STATUSES.len())],
            &[&self.word(), "second"],
        )
    }

    fn draw(&mut self, page: &PageFacts) -> Draw {
        let (word, file, yes) = (self.word(), self.file(), self.random.random_bool(0.5));
        let expected = if self.random.random_bool(0.05) {
            page.revision.next()
        } else {
            page.revision
        };
        let earlier = Revision(self.random.random_range(1..=page.revision.0));
        let state = [
            PageState::InProgress,
            PageState::InProgress,
            PageState::NeedsReview,
            PageState::Approved,
            PageState::Blank,
        ][self.random.random_range(0..5)];
        // Few steps leave a failed job, and most others would end its chance of being resumed.
        let has_failed = page
            .job
            .as_ref()
            .is_some_and(|job| job.status == JobStatus::Failed);
        let choice = self
            .random
            .random_range(if has_failed && yes { 17..21 } else { -4..40 });
        let choice = self
            .opening
            .split_off_first()
            .map_or(choice, |&fixed| fixed);
        Draw {
            choice,
            word,
            file,
            yes,
            expected,
            earlier,
            state,
        }
    }

    /// `None` for a step that only prepares others.
    pub async fn send(&mut self, page: &PageFacts) -> Option<Sent> {
        let draw = self.draw(page);
        match draw.choice {
            ..0 => self.across(page, draw).await,
            0..=10 => Some(self.write(page, draw).await),
            11..=21 => self.order_jobs(page, draw).await,
            22..=28 => self.run_job(page, draw).await,
            29..=32 => Some(self.publish(page, draw).await),
            _ if page.is_withheld || page.item_is_withheld => self.lift_withholding(page).await,
            33 | 34 => Some(self.withhold(page, draw).await),
            _ => Some(self.arrange(page, draw).await),
        }
    }

    pub async fn call<R: Rpc>(&self, rpc: R, request: R::Request, command: PageCommand) -> Sent {
        Sent::new(command, self.people[0].call(rpc, request).await.map(drop))
    }

    pub async fn page_at(&self, page: &PageFacts, revision: Revision) -> Page {
        history::page_at(&self.deployment.app.db, &self.site, &page.image, revision)
            .await
            .unwrap()
            .unwrap()
    }
}

pub fn person(may_approve: bool) -> Requester {
    Requester::Person(Person {
        author: Author {
            user_id: UserId(0),
            name: String::new(),
        },
        may_approve,
    })
}
