//! One reader of a workspace's event outbox for all of this replica's streams.
//!
//! The reader keeps the newest events in a window of bounded size. A stream holds only its cursor: it takes what is
//! next from the window, or from the database while it is behind that. So nothing is ever queued for a slow client.

use std::{collections::VecDeque, sync::Arc};

use scribe_domain::{Cursor, EventType, WorkspaceId, limits::MIB};
use scribe_store::events;
use tokio::sync::{OwnedSemaphorePermit, watch};

use super::Frame;
use crate::{
    Actors, Error, Result, Services,
    tree::{Directory, Entity, Reply, Scope},
};

const WINDOW_BYTES: usize = 2 * MIB;

/// Every event after `start`, up to and including `head`. Cursors have no gaps.
pub(crate) struct Window {
    start: Cursor,
    head: Cursor,
    frames: VecDeque<Arc<Frame>>,
    bytes: usize,
}

impl Window {
    fn after(start: Cursor) -> Self {
        Self {
            start,
            head: start,
            frames: VecDeque::new(),
            bytes: 0,
        }
    }

    fn push(&mut self, frame: Arc<Frame>) {
        // A deletion has taken the text out of earlier events, so those must be read afresh.
        if frame.kind == EventType::ItemDeleted || frame.cursor.0 != self.head.0 + 1 {
            *self = Self::after(Cursor(frame.cursor.0 - 1));
        }
        while self.bytes + frame.json.len() > WINDOW_BYTES
            && let Some(oldest) = self.frames.pop_front()
        {
            (self.start, self.bytes) = (oldest.cursor, self.bytes - oldest.json.len());
        }
        (self.head, self.bytes) = (frame.cursor, self.bytes + frame.json.len());
        self.frames.push_back(frame);
    }
}

#[derive(Default)]
pub(crate) struct EventTail {
    /// There while the reader runs. It has a receiver for each stream.
    window: Option<watch::Sender<Window>>,
}

pub(crate) enum Message {
    Follow {
        head: Cursor,
        reply: Reply<watch::Receiver<Window>>,
    },
    ReaderEnded,
}

impl Entity for EventTail {
    type Key = WorkspaceId;
    type Message = Message;

    const MAILBOX: usize = 256;

    fn directory(actors: &Actors) -> &Directory<Self> {
        &actors.0.tails
    }

    fn parent(&workspace: &WorkspaceId) -> Option<WorkspaceId> {
        Some(workspace)
    }

    fn handle(&mut self, message: Message, scope: &Scope<Self>) {
        let read = |window: &watch::Sender<Window>| {
            scope.spawn(
                read(scope.actors.clone(), scope.key, window.clone()),
                Message::ReaderEnded,
            );
        };
        match (message, &self.window) {
            (Message::Follow { head, reply }, None) => {
                let (window, receiver) = watch::channel(Window::after(head));
                read(self.window.insert(window));
                reply.send(Ok(receiver));
            }
            (Message::Follow { reply, .. }, Some(window)) => {
                let has_room =
                    window.receiver_count() < scope.actors.settings.events.max_workspace_streams;
                reply.send(if has_room {
                    Ok(window.subscribe())
                } else {
                    Err(Error::TooManyStreams)
                });
            }
            // A stream came just as the reader saw the last one go.
            (Message::ReaderEnded, Some(window))
                if !window.is_closed() && !scope.actors.draining().is_cancelled() =>
            {
                read(window)
            }
            (Message::ReaderEnded, _) => self.window = None,
        }
    }
}

async fn read(actors: Actors, workspace: WorkspaceId, window: watch::Sender<Window>) {
    let mut hints = actors.store.wakeups().events.subscribe();
    let follow = async {
        loop {
            // The read below covers every hint so far.
            hints = hints.resubscribe();
            let head = window.borrow().head;
            match frames(&actors, workspace, head, Cursor(i64::MAX)).await {
                Ok(frames) if !frames.is_empty() => {
                    window.send_modify(|window| {
                        frames.into_iter().for_each(|frame| window.push(frame))
                    });
                    continue;
                }
                Ok(_) => {}
                Err(error) => tracing::warn!(%error, "events could not be read"),
            }
            let hinted =
                async { while hints.recv().await.is_ok_and(|changed| changed != workspace) {} };
            let _ = tokio::time::timeout(actors.settings.events.poll, hinted).await;
        }
    };
    tokio::select! {
        () = follow => {}
        () = window.closed() => {}
        () = actors.draining().cancelled() => {}
    }
}

async fn frames(
    services: &Services,
    workspace: WorkspaceId,
    after: Cursor,
    until: Cursor,
) -> Result<Vec<Arc<Frame>>> {
    let events = events::between(services.store.pool(), workspace, after, until).await?;
    Ok(events
        .into_iter()
        .map(|event| Arc::new(Frame::new(&services.site, event)))
        .collect())
}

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
            .0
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
            .ask::<EventTail, _>(workspace, |reply| Message::Follow { head, reply })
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
