//! Chooses a command at random, sends it through the API, and says what the rules would call it.

use std::collections::HashMap;

use axum::response::IntoResponse;
use rand::RngExt;
use scribe_document::{
    formats,
    geometry::{Rotation, Size},
    page::{Page, Reading},
};
use scribe_domain::{
    Author, ImageKey, JobStatus, LeaseToken, PageState, Revision, RunId, UploadName, UserId,
};
use scribe_proto::{ConnectError, rpc, v1 as pb};
use scribe_rules::*;
use scribe_store::pages::history;

use super::{Run, state_view};
use crate::{
    harness::fixtures::{blank, page_xml},
    models::vendor::says,
    project::all,
};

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

    /// `None` for a step that only prepares others.
    pub async fn send(&mut self, page: &PageFacts) -> Option<Sent> {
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

        let (item_image_id, expected_revision) =
            (u64::from(page.image.key.image), u64::from(expected));
        let (app, client, context_id, order) = (
            &self.deployment.app,
            &self.people[0],
            self.deployment.context,
            self.order.clone(),
        );
        let (item_id, text) = (self.item.clone(), &page.text.as_ref().unwrap().page);
        let (mut by, mut to_all) = (person(true), false);
        macro_rules! call {
            ($rpc:ident, $request:expr) => {
                client.call(rpc::$rpc, $request).await.map(drop)
            };
        }
        let (command, answer) = match choice {
            ..0 => self.across(page, choice, word, yes).await?,
            0..=2 => {
                let line = text
                    .lines()
                    .into_iter()
                    .map(|line| line.text)
                    .find(|line| yes && !line.is_empty());
                let draft_json = line.map_or(text.to_json(), |line| {
                    text.to_json()
                        .replacen(&format!("\"{line}\""), &format!("\"{word}\""), 1)
                });
                let request = pb::SaveAnnotationPageRequest {
                    item_image_id,
                    expected_revision,
                    annotation_page_json: draft_json.clone(),
                };
                (
                    PageCommand::Save {
                        expected,
                        draft: scribe_rules::Draft::Whole(draft_json),
                    },
                    call!(SaveAnnotationPage, request),
                )
            }
            3 => {
                let request = pb::RestorePageRevisionRequest {
                    item_image_id,
                    expected_revision,
                    revision: earlier.into(),
                };
                (
                    PageCommand::Restore {
                        expected,
                        earlier: self.page_at(page, earlier).await,
                    },
                    call!(RestorePageRevision, request),
                )
            }
            4..=6 => {
                let mut read = formats::read(file.as_bytes(), 99).unwrap();
                let (page, sha256) = (
                    read.single_page().unwrap(),
                    Some(crate::harness::fixtures::sha256(file.as_bytes())),
                );
                let text = ImportedText {
                    page,
                    image: None,
                    provenance: read.provenance,
                    format: "page",
                    sha256,
                    run: RunId::generate(),
                };
                let request = pb::UpdatePageTextRequest {
                    item_image_id,
                    expected_revision,
                    ocr: file.into(),
                    replace_edits: yes,
                    dry_run: false,
                };
                (
                    PageCommand::UpdateText {
                        expected,
                        text,
                        replace_edits: yes,
                    },
                    call!(UpdatePageText, request),
                )
            }
            7..=9 => {
                by = person(yes);
                let request = pb::SetPageStateRequest {
                    item_image_id,
                    expected_revision,
                    state: state_view(state).into(),
                    note: String::new(),
                };
                let answer = self.people[usize::from(!yes)]
                    .call(rpc::SetPageState, request)
                    .await
                    .map(drop);
                (
                    PageCommand::SetState {
                        expected,
                        state,
                        note: String::new(),
                    },
                    answer,
                )
            }
            10 => {
                let request = pb::MarkGroundTruthRequest {
                    item_image_id,
                    expected_revision,
                    marked: yes,
                };
                (
                    PageCommand::MarkGroundTruth {
                        expected,
                        marked: yes,
                    },
                    call!(MarkGroundTruth, request),
                )
            }
            11 | 12 => (
                PageCommand::Transcribe(order),
                call!(
                    CreateTranscriptionJob,
                    pb::CreateTranscriptionJobRequest {
                        item_image_id,
                        context_id
                    }
                ),
            ),
            13 | 14 => {
                let lines = FoundLines {
                    baseline: baseline(self.found(page)),
                    checkpoint: None,
                    state_seen: page.standing.state,
                };
                let request = pb::ReprocessItemImageRequest {
                    item_image_id,
                    context_id,
                    expected_revision,
                };
                (
                    PageCommand::Reprocess {
                        expected,
                        lines,
                        order,
                    },
                    call!(ReprocessItemImage, request),
                )
            }
            15 | 16 => {
                (by, to_all) = (
                    Requester::Bulk(if yes {
                        Mandate::Edited
                    } else {
                        Mandate::Drafts
                    }),
                    true,
                );
                (
                    PageCommand::ReadAgain(order),
                    call!(ReprocessPages, self.deployment.reprocessing(yes)),
                )
            }
            17 | 18 => {
                (by, to_all) = (Requester::Bulk(Mandate::Drafts), true);
                let request = pb::RetryJobsRequest {
                    selection: all(),
                    ..Default::default()
                };
                (
                    PageCommand::Retry(HashMap::from([(order.context.id, order)])),
                    call!(RetryJobs, request),
                )
            }
            19 | 20 => {
                (by, to_all) = (Requester::Bulk(Mandate::Drafts), true);
                app.admin_retry().await;
                (PageCommand::Resume { attempts: 5 }, Ok(()))
            }
            21 => {
                let job = page.job.as_ref()?.id;
                to_all = yes;
                let answer = match to_all {
                    true => call!(CancelJobs, pb::CancelJobsRequest { selection: all() }),
                    false => call!(
                        CancelTranscriptionJob,
                        pb::CancelTranscriptionJobRequest { job_id: job.into() }
                    ),
                };
                (PageCommand::CancelJob(job), answer)
            }
            22..=28 => {
                let (job, fails) = (
                    page.active_job()?,
                    choice > 25 || page.is_withheld || page.item_is_withheld,
                );
                let refusal = || http::StatusCode::UNAUTHORIZED.into_response();
                let answer = word.clone();
                self.deployment
                    .answer(move |_| if fails { refusal() } else { says(&answer) });
                app.sql(&format!(
                    "UPDATE jobs SET run_at = now() WHERE id = {}",
                    job.id
                ))
                .await;
                let status = app.finished(job.id.into()).await.status();
                if fails {
                    return None;
                }
                assert_ne!(status, pb::TranscriptionJobStatus::Failed);
                by = Requester::Job(Box::new(claim(page, job)));
                (
                    PageCommand::CommitJob(self.result(page, job, &word).await),
                    Ok(()),
                )
            }
            29 => (
                PageCommand::Publish { expected },
                call!(
                    PublishItemImageEdits,
                    pb::PublishItemImageEditsRequest {
                        item_image_id,
                        expected_revision
                    }
                ),
            ),
            30 | 31 => {
                to_all = true;
                let request = pb::PublishPagesRequest {
                    selection: all(),
                    approved_only: yes,
                    page_token: String::new(),
                };
                (
                    PageCommand::PublishWithItem {
                        seen: HashMap::new(),
                        approved_only: yes,
                    },
                    call!(PublishPages, request),
                )
            }
            32 => (
                PageCommand::Unpublish,
                call!(
                    UnpublishItemImage,
                    pb::UnpublishItemImageRequest { item_image_id }
                ),
            ),
            _ if page.item_is_withheld => {
                call!(
                    LiftWithholding,
                    pb::LiftWithholdingRequest {
                        item_id,
                        item_image_id: 0
                    }
                )
                .unwrap();
                return None;
            }
            _ if page.is_withheld => {
                let request = pb::LiftWithholdingRequest {
                    item_image_id,
                    ..Default::default()
                };
                (
                    PageCommand::Withhold { reason: None },
                    call!(LiftWithholding, request),
                )
            }
            33 => {
                let request = pb::WithholdRequest {
                    item_image_id,
                    reason: word.clone(),
                    ..Default::default()
                };
                (
                    PageCommand::Withhold { reason: Some(word) },
                    call!(Withhold, request),
                )
            }
            34 => {
                to_all = true;
                (
                    PageCommand::WithholdWithItem,
                    call!(
                        Withhold,
                        pb::WithholdRequest {
                            item_id,
                            item_image_id: 0,
                            reason: word
                        }
                    ),
                )
            }
            35 => (
                PageCommand::Move(Place::Last),
                call!(
                    MovePage,
                    pb::MovePageRequest {
                        item_image_id,
                        before_image_id: 0
                    }
                ),
            ),
            36 if yes => {
                to_all = true;
                (
                    PageCommand::LabelFromFileName,
                    call!(
                        LabelFromFileNames,
                        pb::LabelFromFileNamesRequest { item_id }
                    ),
                )
            }
            36 => (
                PageCommand::Relabel(Some(word.clone())),
                call!(
                    RelabelPage,
                    pb::RelabelPageRequest {
                        item_image_id,
                        label: word
                    }
                ),
            ),
            37 => {
                let request = pb::TurnPageRequest {
                    item_image_id,
                    expected_revision,
                    quarter_turns: 2,
                    read_again: yes,
                    context_id,
                };
                (
                    PageCommand::Turn {
                        expected,
                        by: Rotation::new(2),
                        read_again: yes.then_some(order),
                    },
                    call!(TurnPage, request),
                )
            }
            38 => {
                let (filename, quarter_turns) = ("new.png".to_owned(), 2 * u32::from(yes));
                let file = NewFile {
                    filename: filename.clone(),
                    source: Source::Upload(UploadName::generate("0", "png")),
                    size: Size::new(900, 400),
                    master: None,
                };
                let request = pb::ReplacePageImageRequest {
                    item_image_id,
                    expected_revision,
                    filename,
                    image_data: blank(900, 400, "png"),
                    quarter_turns: Some(quarter_turns),
                    ..Default::default()
                };
                (
                    PageCommand::ReplaceImage {
                        expected,
                        file,
                        turn: Some(Rotation::new(quarter_turns.into())),
                    },
                    call!(ReplacePageImage, request),
                )
            }
            _ => (
                PageCommand::Remove { expected },
                call!(
                    RemovePage,
                    pb::RemovePageRequest {
                        item_image_id,
                        expected_revision
                    }
                ),
            ),
        };
        Some(Sent {
            by,
            command,
            to_all,
            answer,
        })
    }

    pub(super) async fn page_at(&self, page: &PageFacts, revision: Revision) -> Page {
        history::page_at(&self.deployment.app.db, &self.site, &page.image, revision)
            .await
            .unwrap()
            .unwrap()
    }

    /// The lines that the stand-in finds on every image.
    fn found(&self, page: &PageFacts) -> Page {
        let layout = formats::read(page_xml("", &["a", "b"]).as_bytes(), 99)
            .unwrap()
            .single_page()
            .unwrap()
            .layout;
        Page::from_engine(&page.image.canvas(&self.site), layout)
            .unwrap()
            .unread()
    }

    /// What a job has when every line reads as `word`.
    async fn result(&self, page: &PageFacts, job: &LatestJob, word: &str) -> JobResult {
        let input = self.page_at(page, job.input_revision).await;
        let lines = if job.task == Task::Read {
            input.clone()
        } else {
            self.found(page)
        };
        let asked = lines
            .lines()
            .into_iter()
            .filter(|line| line.written_by != Some(scribe_document::page::Writer::Person));
        let result = lines
            .with_readings(asked.map(|line| {
                (
                    line.key,
                    Reading {
                        text: word.into(),
                        ..Reading::default()
                    },
                )
            }))
            .unwrap();
        JobResult {
            input,
            baseline: baseline(result.clone()),
            result,
            segments: Segments::default(),
        }
    }
}

fn person(may_approve: bool) -> Requester {
    Requester::Person(Person {
        author: Author {
            user_id: UserId(0),
            name: String::new(),
        },
        may_approve,
    })
}

fn claim(page: &PageFacts, job: &LatestJob) -> Claim {
    let &LatestJob {
        id,
        task,
        mandate,
        input_revision,
        status,
        ..
    } = job;
    assert_eq!(status, JobStatus::Pending);
    let (context, token) = (job.order.context.clone(), LeaseToken::generate());
    Claim {
        job: id,
        image: page.image.key,
        context,
        task,
        mandate,
        needs: Vec::new(),
        input_revision,
        attempt: 1,
        max_attempts: 5,
        token,
    }
}

fn baseline(page: Page) -> Baseline {
    Baseline {
        run: RunId::generate(),
        page,
        context: None,
        provider: String::new(),
        model: String::new(),
    }
}
