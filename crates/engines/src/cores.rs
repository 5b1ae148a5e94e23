//! The threads that models run on, and how a caller takes its work back from them.

use std::{
    num::NonZeroUsize,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use rten::{RunOptions, ThreadPool};

use crate::{EngineError, Result};

/// Against a thread of normal priority that wants its core, a model gets a quarter of the time.
const NICENESS: i32 = 5;

/// Clones share the threads.
#[derive(Clone)]
pub struct Cores(Arc<ThreadPool>);

impl Cores {
    pub fn new(count: NonZeroUsize) -> Self {
        let pool = ThreadPool::with_num_threads(count.get());
        // On Linux a priority belongs to one thread. The call fails where it is lower already.
        pool.run(|| {
            rayon::broadcast(|_| rustix::process::setpriority_process(None, NICENESS).is_ok())
        });
        Self(Arc::new(pool))
    }

    /// `work` must take no lock: a thread that waits for part of it takes up other callers' work meanwhile.
    pub(crate) fn run<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        self.0.run(work)
    }

    pub(crate) fn count(&self) -> usize {
        self.run(rayon::current_num_threads)
    }

    pub(crate) fn options(&self) -> RunOptions {
        RunOptions::default().with_thread_pool(Some(self.0.clone()))
    }
}

/// Ends a call within one line or layer. Clones share the signal.
#[derive(Clone, Default)]
pub struct Stop(Arc<AtomicBool>);

impl Stop {
    pub fn raise(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub(crate) fn check(&self) -> Result<()> {
        if self.0.load(Ordering::Relaxed) {
            Err(EngineError::Stopped)
        } else {
            Ok(())
        }
    }
}
