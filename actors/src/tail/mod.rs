//! One reader of a workspace's event outbox for all of this replica's streams.
//!
//! The reader keeps the newest events in a window of bounded size. A stream holds only its cursor: it takes what is
//! next from the window, or from the database while it is behind that. So nothing is ever queued for a slow client.

mod cloud_event;
mod followed;

use std::{collections::VecDeque, sync::Arc, time::Duration};

pub use cloud_event::Frame;
pub(crate) use followed::Followed;
use scribe_domain::{Cursor, EventType, WorkspaceId, limits::MIB};
use scribe_store::events;
use tokio::sync::watch;

use crate::{
    Error, Result, Services,
    tree::{Entity, Reply, Scope},
};

const WINDOW_BYTES: usize = 2 * MIB;
/// How long to wait after the database has failed to answer.
pub(crate) const RETRY: Duration = Duration::from_secs(1);

/// Every event after `start`, up to and including `head`. Cursors have no gaps.
pub(crate) struct Window {
    pub start: Cursor,
    pub head: Cursor,
    pub frames: VecDeque<Arc<Frame>>,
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

pub(crate) struct EventTail {
    followed: Arc<Followed>,
    /// There while the reader runs. It has a receiver for each stream.
    window: Option<watch::Sender<Window>>,
}

impl EventTail {
    pub fn new(followed: Arc<Followed>) -> Self {
        Self {
            followed,
            window: None,
        }
    }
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

    fn handle(&mut self, message: Message, scope: &Scope<Self>) {
        let read = |window: &watch::Sender<Window>| {
            let workspace = self.followed.add(scope.key);
            scope.spawn(
                read(scope.services.clone(), workspace, window.clone()),
                |_| Message::ReaderEnded,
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
                    window.receiver_count() < scope.services.settings.events.max_workspace_streams;
                reply.send(if has_room {
                    Ok(window.subscribe())
                } else {
                    Err(Error::TooManyStreams)
                });
            }
            // A stream came just as the reader saw the last one go.
            (Message::ReaderEnded, Some(window))
                if !window.is_closed() && !scope.services.draining().is_cancelled() =>
            {
                read(window)
            }
            (Message::ReaderEnded, _) => self.window = None,
        }
    }
}

/// It reads after each hint: a commit's here, or the watcher's for one on another replica.
async fn read(services: Arc<Services>, followed: Arc<WorkspaceId>, window: watch::Sender<Window>) {
    let workspace = *followed;
    let mut hints = services.store.wakeups().events.subscribe();
    let follow = async {
        loop {
            // The read below covers every hint so far.
            hints = hints.resubscribe();
            let head = window.borrow().head;
            match frames(&services, workspace, head, Cursor(i64::MAX)).await {
                Ok(frames) if !frames.is_empty() => {
                    window.send_modify(|window| {
                        frames.into_iter().for_each(|frame| window.push(frame))
                    });
                }
                Ok(_) => while hints.recv().await.is_ok_and(|changed| changed != workspace) {},
                Err(error) => {
                    tracing::warn!(%error, "events could not be read");
                    tokio::time::sleep(RETRY).await;
                }
            }
        }
    };
    tokio::select! {
        () = follow => {}
        () = window.closed() => {}
        () = services.draining().cancelled() => {}
    }
}

pub(crate) async fn frames(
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
