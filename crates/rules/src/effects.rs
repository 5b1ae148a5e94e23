//! What a decision changes.

use scribe_document::page::{Granularity, Page};
use scribe_domain::{
    Author, Event, JobId, JobStatus, PageState, ReplacementId, Revision, RevisionCause,
};

use crate::{
    command::{Baseline, Place},
    facts::{PageFacts, Standing},
    image::Image,
    job::{Claim, Ending, LatestJob, Mandate, NewJob},
    replacement::Replaced,
};

/// Only `decide` makes these, and only they change a page.
#[derive(Debug)]
pub struct Effects {
    pub(crate) standing: Standing,
    pub(crate) revision: Option<NewRevision>,
    pub(crate) others: Vec<Effect>,
}

#[derive(Debug)]
pub struct NewRevision {
    pub number: Revision,
    pub page: Page,
    pub cause: RevisionCause,
    pub author: Option<Author>,
    /// From the baseline, when a person wrote this revision.
    pub correction_distance: Option<usize>,
}

#[derive(Debug, strum::IntoStaticStr)]
pub enum Effect {
    Baseline(Baseline),
    /// Without a note, the last one stays until the page is settled.
    Review {
        state: PageState,
        note: String,
        author: Author,
    },
    GroundTruth {
        marked: bool,
    },
    /// With its reason, or `None` to lift it.
    Withholding(Option<(String, Author)>),
    Replaced(Replaced),
    ReplacementUndone {
        id: ReplacementId,
        restored: usize,
    },

    StopJob(JobId, JobStatus),
    StartJob(NewJob),
    /// Its mandate is only for drafts from now on.
    ResumeJob {
        job: JobId,
        attempts: i32,
        input_revision: Revision,
    },
    EndAttempt(Box<Claim>, Ending),

    Publish,
    Withdraw,
    /// The public goes on seeing the image as it is now, until the next publication.
    KeepPublishedImage,

    Place(Place),
    Label(Option<String>),
    /// The size and turns of this image.
    Frame(Image),
    /// Its file, in place of the old one.
    File(Image),
    Remove,

    Emit(Event),
}

impl Effects {
    pub(crate) fn none(facts: &PageFacts) -> Self {
        Self {
            standing: facts.standing.clone(),
            revision: None,
            others: Vec::new(),
        }
    }

    pub fn standing(&self) -> &Standing {
        &self.standing
    }

    pub fn revision(&self) -> Option<&NewRevision> {
        self.revision.as_ref()
    }

    /// In the order in which they take place, after the standing and the revision.
    pub fn others(&self) -> &[Effect] {
        &self.others
    }

    /// Whether a page that was public no longer is.
    pub fn withdraw(&self) -> bool {
        self.others
            .iter()
            .any(|effect| matches!(effect, Effect::Withdraw))
    }

    pub fn change_nothing_of(&self, facts: &PageFacts) -> bool {
        self.standing == facts.standing && self.revision.is_none() && self.others.is_empty()
    }

    /// The facts once these have been applied to `facts`, but for the page's place. `started` is the id that a new job
    /// got. `None` if the page is gone.
    pub fn applied_to(&self, facts: &PageFacts, started: JobId) -> Option<PageFacts> {
        let mut next = PageFacts {
            standing: self.standing.clone(),
            ..facts.clone()
        };
        if let (Some(revision), Some(text)) = (&self.revision, &mut next.text) {
            (next.revision, text.page) = (revision.number, revision.page.clone());
        }
        for effect in &self.others {
            let mut set_status = |status| next.job.iter_mut().for_each(|job| job.status = status);
            match effect {
                Effect::Baseline(baseline) => {
                    next.text.iter_mut().for_each(|text| {
                        text.baseline = Some(baseline.page.only(Granularity::Line))
                    });
                }
                Effect::GroundTruth { marked } => {
                    next.ground_truth = marked.then_some(next.revision)
                }
                Effect::Withholding(cause) => next.is_withheld = cause.is_some(),
                Effect::StopJob(_, status) => set_status(*status),
                Effect::EndAttempt(_, Ending::Completed { .. }) => set_status(JobStatus::Completed),
                Effect::EndAttempt(..) => set_status(JobStatus::Superseded),
                &Effect::StartJob(NewJob {
                    ref order,
                    task,
                    mandate,
                    input_revision,
                    ..
                }) => {
                    let (status, order) = (JobStatus::Pending, order.clone());
                    next.job = Some(LatestJob {
                        id: started,
                        status,
                        order,
                        task,
                        mandate,
                        input_revision,
                    });
                }
                &Effect::ResumeJob { input_revision, .. } => {
                    let (status, mandate) = (JobStatus::Pending, Mandate::Drafts);
                    next.job = next.job.map(|job| LatestJob {
                        status,
                        mandate,
                        input_revision,
                        ..job
                    });
                }
                Effect::Publish => next.published = Some(next.revision),
                Effect::Withdraw => next.published = None,
                Effect::Label(label) => next.image.given_label = label.clone(),
                Effect::Frame(image) | Effect::File(image) => next.image = image.clone(),
                Effect::Remove => return None,
                Effect::Review { state, note, .. } => {
                    next.is_returned = !note.is_empty() || next.is_returned && !state.is_settled()
                }
                Effect::KeepPublishedImage
                | Effect::Place(_)
                | Effect::Replaced(_)
                | Effect::ReplacementUndone { .. }
                | Effect::Emit(_) => {}
            }
        }
        Some(next)
    }
}
