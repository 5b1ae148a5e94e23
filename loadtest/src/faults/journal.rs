//! What the clients were told.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use scribe_proto::{Code, ConnectError};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    Succeeded,
    /// The server said that nothing happened.
    Failed,
    /// It may or may not have happened.
    Unknown,
}

impl Outcome {
    pub fn of<T>(result: &Result<T, ConnectError>) -> Self {
        match result.as_ref().map_err(|error| error.code) {
            Ok(_) => Self::Succeeded,
            Err(Code::Unavailable | Code::Internal | Code::Unknown | Code::DeadlineExceeded) => {
                Self::Unknown
            }
            Err(_) => Self::Failed,
        }
    }
}

#[derive(Clone)]
pub struct Item {
    pub key: String,
    pub id: String,
    pub images: Vec<u64>,
}

/// Each save adds a word of its own to the first line of its page.
pub struct Save {
    pub image: u64,
    pub word: String,
    pub outcome: Outcome,
    /// The revision and the page that were acknowledged.
    pub stored: Option<(u64, String)>,
}

#[derive(Default)]
pub struct Journal {
    pub tally: BTreeMap<Outcome, usize>,
    /// Acknowledged and not being deleted, oldest first.
    pub items: Vec<Item>,
    pub deleted: BTreeSet<String>,
    /// The label of each page that was inserted, and the image that it was.
    pub inserted: HashMap<String, u64>,
    pub saves: Vec<Save>,
    /// Pages that may have been turned. Their earlier revisions turn with them.
    pub turned: BTreeSet<u64>,
    /// For each page, the revision that must be public or 0, unless a request about it went unanswered.
    pub published: HashMap<u64, Option<u64>>,
    /// The cursors that each stream was given.
    pub streams: Vec<Vec<i64>>,
    /// Answers that no fault excuses.
    pub wrong: Vec<String>,
}
