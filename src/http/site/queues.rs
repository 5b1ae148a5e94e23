//! How much of the server strangers may take, however many they are. Searches have their own turns.

use std::sync::Arc;

use scribe_actors::Error;
use tokio::sync::Semaphore;

use crate::error::Reply;

pub struct Queues {
    /// Reading and rendering a page that is not cached. Each holds a connection or a thread.
    pub texts: Queue,
    /// Cutting out a line's image, or making a page of a PDF. Each takes one of the turns that uploads need too.
    pub scans: Queue,
    /// The same for a scan on another server, which may be slow to answer.
    pub remote_scans: Queue,
    /// A permit for each download under way, which holds a page or two in memory.
    pub text_downloads: Arc<Semaphore>,
    pub pdf_downloads: Arc<Semaphore>,
}

pub struct Queue {
    running: Semaphore,
    admitted: Semaphore,
}

impl Default for Queues {
    fn default() -> Self {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Self {
            texts: Queue::new(cores.min(4), 256),
            scans: Queue::new(cores.div_ceil(4), 64),
            remote_scans: Queue::new(1, 0),
            text_downloads: Arc::new(Semaphore::new(16)),
            pdf_downloads: Arc::new(Semaphore::new(4)),
        }
    }
}

impl Queue {
    fn new(running: usize, waiting: usize) -> Self {
        Self {
            running: Semaphore::new(running),
            admitted: Semaphore::new(running + waiting),
        }
    }

    /// Answers "busy" at once if too many are waiting.
    pub async fn run<T>(&self, work: impl Future<Output = Reply<T>>) -> Reply<T> {
        let _place = self.admitted.try_acquire().map_err(|_| Error::Busy)?;
        self.in_turn(work).await
    }

    /// For a download, which has been admitted as a whole.
    pub async fn in_turn<T>(&self, work: impl Future<Output = T>) -> T {
        let _turn = self.running.acquire().await;
        work.await
    }
}

#[cfg(test)]
mod tests {
    use std::{future::pending, pin::pin};

    use futures::poll;
    use scribe_proto::Code;

    use super::*;

    #[tokio::test]
    async fn work_waits_for_its_turn_and_is_refused_when_too_much_waits() {
        let queue = Queue::new(1, 1);
        let mut running = Box::pin(queue.run(pending::<Reply<()>>()));
        let mut waiting = pin!(queue.run(async { Ok(()) }));
        assert!(poll!(&mut running).is_pending() && poll!(&mut waiting).is_pending());

        let refused = queue.run(async { Ok(()) }).await.unwrap_err();
        drop(running);

        assert_eq!(refused.code(), Code::ResourceExhausted);
        assert!(waiting.await.is_ok());
    }
}
