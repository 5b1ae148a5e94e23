//! The actor of one workspace. It admits expensive work in turn, and holds the leases on the keys of new items with
//! the quota that they reserve.

use std::collections::VecDeque;

use scribe_domain::WorkspaceId;
use tokio::sync::oneshot;

use crate::{
    keys::{self, Key, Reserved},
    tree::{Entity, Reply, Scope},
};

#[derive(Default)]
pub(crate) struct Workspace {
    admitted: usize,
    waiting: VecDeque<Reply<Admission>>,
}

pub(crate) enum Message {
    Admit(Reply<Admission>),
    Left,
    Reserve(Key, Reply<Reserved>),
    Released,
}

/// Leave to download, decode or call a model, until it is dropped.
pub(crate) struct Admission {
    _held: oneshot::Sender<()>,
}

impl Entity for Workspace {
    type Key = WorkspaceId;
    type Message = Message;

    const MAILBOX: usize = 256;

    fn handle(&mut self, message: Message, scope: &Scope<Self>) {
        match message {
            Message::Admit(reply) => self.waiting.push_back(reply),
            Message::Left => self.admitted -= 1,
            Message::Reserve(key, reply) => scope
                .spawn(keys::hold(scope.services.clone(), key, reply), |_| {
                    Message::Released
                }),
            Message::Released => {}
        }
        while self.admitted < scope.services.settings.ingest.concurrency.get()
            && let Some(reply) = self.waiting.pop_front()
        {
            let (held, dropped) = oneshot::channel();
            self.admitted += 1;
            scope.spawn(dropped, |_| Message::Left);
            reply.send(Ok(Admission { _held: held }));
        }
    }
}
