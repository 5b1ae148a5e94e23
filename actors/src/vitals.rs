//! What this process's actors can say of themselves, for the metrics.

use std::{
    collections::BTreeMap,
    sync::{Mutex, PoisonError},
};

static RESTARTS: Mutex<BTreeMap<&str, u64>> = Mutex::new(BTreeMap::new());

/// Counts the failures of an actor or a child process, after which another takes its place.
#[derive(Clone, Copy)]
pub struct Restarts(&'static str);

impl Restarts {
    pub(crate) const ENTITY: Self = Self("entity");
    pub(crate) const JOB: Self = Self("job");

    /// From now on `part` is listed, so that its first restart shows as an increase.
    pub fn of(part: &'static str) -> Self {
        Self(part).add(0)
    }

    pub fn count(self) {
        self.add(1);
    }

    /// By part.
    pub fn all() -> BTreeMap<&'static str, u64> {
        let mut all = BTreeMap::from([(Self::ENTITY.0, 0), (Self::JOB.0, 0)]);
        all.extend(
            RESTARTS
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .iter(),
        );
        all
    }

    fn add(self, restarts: u64) -> Self {
        *RESTARTS
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(self.0)
            .or_default() += restarts;
        self
    }
}

/// The mailboxes of one kind of entity actor.
#[derive(Default)]
pub struct Mailboxes {
    pub actors: usize,
    /// Calls that have not been answered, in all of them.
    pub calls: usize,
    /// How full the fullest is, from 0 to 1.
    pub fullest: f64,
    /// Calls that found theirs full, since the start.
    pub refused: u64,
}
