//! Jobs, as far as they bear on their pages.

use std::time::Duration;

use scribe_domain::{
    Advice, ContextSnapshot, Failure, ImageKey, JobId, JobStatus, LeaseToken, Revision,
};

/// What a job does to its page.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Task {
    /// Reads the lines that the page has.
    Read,
    /// Finds the lines too, and merges them with what people have drawn meanwhile.
    Find,
    /// Finds and reads them in place of the page's, unless the page changes first.
    Replace,
}

/// Whose text a job or bulk work may replace. Each includes the ones before it.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::EnumString, strum::IntoStaticStr,
)]
#[strum(serialize_all = "snake_case")]
pub enum Mandate {
    /// What is known to be a machine's, and that nobody has worked on.
    Drafts,
    /// People's too, since bulk work was told so.
    Edited,
    /// Even imported text of unknown making, since a person asked about this one page.
    Page,
}

/// How a job is to read.
#[derive(Clone, Debug, PartialEq)]
pub struct JobOrder {
    pub context: ContextSnapshot,
    /// Whether the operator vouches for every model of the context.
    pub in_house: bool,
    pub max_attempts: i32,
}

#[derive(Clone, Debug)]
pub struct NewJob {
    pub order: JobOrder,
    pub task: Task,
    pub mandate: Mandate,
    pub input_revision: Revision,
    /// Work that the job need not pay for again.
    pub checkpoint: Option<Vec<u8>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct LatestJob {
    pub id: JobId,
    pub status: JobStatus,
    pub order: JobOrder,
    pub task: Task,
    pub mandate: Mandate,
    pub input_revision: Revision,
}

/// A job under a lease.
#[derive(Clone, Debug)]
pub struct Claim {
    pub job: JobId,
    pub image: ImageKey,
    pub context: ContextSnapshot,
    pub task: Task,
    pub mandate: Mandate,
    /// The services whose outage it waits out.
    pub needs: Vec<String>,
    pub input_revision: Revision,
    /// From 1.
    pub attempt: i32,
    pub max_attempts: i32,
    pub token: LeaseToken,
}

/// Counts of lines.
#[derive(Clone, Copy, Debug, Default)]
pub struct Segments {
    pub total: i32,
    pub completed: i32,
    pub failed: i32,
}

/// How an attempt ends.
#[derive(Clone, Copy, Debug)]
pub enum Ending {
    Completed {
        revision: Revision,
        segments: Segments,
        advice: Option<Advice>,
    },
    /// People left it nothing to fill in.
    Superseded,
    /// Without `retry`, the job fails for good.
    Failed {
        failure: Failure,
        retry: Option<Duration>,
    },
    /// The attempt does not count, and leaves no history.
    HandedBack { failure: Option<Failure> },
}
