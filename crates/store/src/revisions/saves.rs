//! Saves that arrive while one is being committed are committed together next. None waits for company, and none
//! fails, or waits long, because of another.

use std::{mem::take, sync::Arc, time::Duration};

use scribe_domain::Event;
use sqlx::PgPool;
use tokio::{
    sync::{mpsc, oneshot},
    task::JoinHandle,
};

use super::{Committed, Entry, Postings, write_all};
use crate::{Error, Result};

const MOST_TOGETHER: usize = 32;
/// How long a commit keeps the next from starting.
const PATIENCE: Duration = Duration::from_millis(20);

/// Its callers bound the queue: each waits for its answer.
pub(crate) struct Saves(mpsc::UnboundedSender<Save>);

struct Save {
    entry: Arc<Entry>,
    events: Vec<Event>,
    answer: oneshot::Sender<Result<Option<Committed>>>,
}

impl Saves {
    /// `most_bytes` is what a workspace may hold in the database.
    pub fn start(pool: PgPool, most_bytes: i64) -> Self {
        let (sender, mut waiting) = mpsc::unbounded_channel();
        tokio::spawn(async move {
            let mut saves = Vec::new();
            while waiting.recv_many(&mut saves, MOST_TOGETHER).await > 0 {
                let committing = spawn(&pool, take(&mut saves), most_bytes);
                let _ = tokio::time::timeout(PATIENCE, committing).await;
            }
        });
        Self(sender)
    }

    /// `None` means that the page is no longer at its version, and nothing was written.
    pub async fn commit(&self, entry: Arc<Entry>, events: Vec<Event>) -> Result<Option<Committed>> {
        let (answer, answered) = oneshot::channel();
        let _ = self.0.send(Save {
            entry,
            events,
            answer,
        });
        answered.await.map_err(|_| sqlx::Error::WorkerCrashed)?
    }
}

fn spawn(pool: &PgPool, saves: Vec<Save>, most_bytes: i64) -> JoinHandle<()> {
    tokio::spawn(commit(pool.clone(), saves, most_bytes))
}

async fn commit(pool: PgPool, mut saves: Vec<Save>, most_bytes: i64) {
    // So that replicas take their locks in one order.
    saves.sort_by_key(|save| (save.entry.image.workspace.0, save.entry.image.image.0));
    let (entries, events): (Vec<_>, _) = (saves.iter())
        .map(|save| (&*save.entry, &save.events[..]))
        .unzip();
    match write_all(&pool, &entries, Some(Postings { events, most_bytes })).await {
        Ok(outcomes) => {
            for (save, outcome) in saves.into_iter().zip(outcomes) {
                let _ = save.answer.send(Ok(outcome));
            }
        }
        // They may have been committed, and a second try would then look like a conflict.
        Err(error) if error.is_transient() => {
            let error = Arc::new(error);
            for save in saves {
                let _ = save.answer.send(Err(Error::Shared(error.clone())));
            }
        }
        Err(error) if saves.len() == 1 => drop(saves.remove(0).answer.send(Err(error))),
        // One of them is refused or held up, so each goes alone.
        Err(_) => {
            for save in saves {
                spawn(&pool, vec![save], most_bytes);
            }
        }
    }
}
