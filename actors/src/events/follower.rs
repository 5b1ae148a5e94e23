//! A stream of a workspace's events.

use std::sync::Arc;

use scribe_domain::{Cursor, WorkspaceId};
use scribe_store::events;
use tokio::sync::{OwnedSemaphorePermit, watch};

use crate::{
    Actors, Error, Result,
    tail::{Frame, Message, Window, frames},
};

/// One stream's place in the outbox.
pub struct Follower {
    actors: Actors,
    workspace: WorkspaceId,
    window: watch::Receiver<Window>,
    cursor: Cursor,
    /// The cursor that was asked for is older than retention, so the stream starts from now instead.
    pub resync: bool,
    _place: OwnedSemaphorePermit,
}

impl Actors {
    /// Follows the events after `after`, or with none those from now on.
    pub async fn follow(&self, workspace: WorkspaceId, after: Option<Cursor>) -> Result<Follower> {
        let place = self
            .streams
            .clone()
            .try_acquire_owned()
            .map_err(|_| Error::TooManyStreams)?;
        let events::Bounds { pruned, head } = events::bounds(self.store.pool(), workspace).await?;
        if after.is_some_and(|after| after > head) {
            return Err(Error::Invalid(
                "Last-Event-ID is later than this workspace's last event".into(),
            ));
        }
        let window = self
            .tails
            .ask(workspace, |reply| Message::Follow { head, reply })
            .await?;
        let resync = after.is_some_and(|after| after < pruned);
        let cursor = after.filter(|_| !resync).unwrap_or(head);
        Ok(Follower {
            actors: self.clone(),
            workspace,
            window,
            cursor,
            resync,
            _place: place,
        })
    }
}

impl Follower {
    /// That of the last event given out.
    pub fn cursor(&self) -> Cursor {
        self.cursor
    }

    /// Waits for the next events. `None` means that the stream cannot go on without a gap, and must end. Dropping
    /// the future loses nothing.
    pub async fn next(&mut self) -> Option<Vec<Arc<Frame>>> {
        let cursor = self.cursor;
        let in_window = {
            let window = self
                .window
                .wait_for(|window| window.head > cursor)
                .await
                .ok()?;
            let skipped = usize::try_from(cursor.0 - window.start.0).map_err(|_| window.start);
            skipped.map(|skipped| window.frames.range(skipped..).cloned().collect())
        };
        let frames: Vec<_> = match in_window {
            Ok(frames) => frames,
            Err(start) => frames(&self.actors, self.workspace, cursor, start)
                .await
                .ok()?,
        };
        let last = frames.last()?.cursor;
        // Retention may have overtaken a stream that was catching up.
        (last.0 - cursor.0 == frames.len() as i64).then(|| {
            self.cursor = last;
            frames
        })
    }
}
