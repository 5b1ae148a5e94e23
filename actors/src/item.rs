//! The actor of one item. It runs the writes of each image one after another, and different images side by side.

use std::collections::{HashSet, VecDeque};

use futures::future::BoxFuture;
use scribe_domain::{ImageId, ImageKey, ItemId, WorkspaceId};
use tracing::Instrument;

use crate::{
    Actors, Result,
    tree::{Directory, Entity, Scope},
};

/// What a write must have to itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Turn {
    Image(ImageId),
    WholeItem,
}

pub(crate) enum Message {
    Run(Turn, BoxFuture<'static, ()>),
    Done(Turn),
}

#[derive(Default)]
pub(crate) struct Item(Turns<BoxFuture<'static, ()>>);

impl Entity for Item {
    type Key = (WorkspaceId, ItemId);
    type Message = Message;

    const MAILBOX: usize = 128;

    fn directory(actors: &Actors) -> &Directory<Self> {
        &actors.0.items
    }

    fn parent(&(workspace, _): &Self::Key) -> Option<WorkspaceId> {
        Some(workspace)
    }

    fn handle(&mut self, message: Message, scope: &Scope<Self>) {
        fail::fail_point!("item-actor");
        match message {
            Message::Run(turn, work) => self.0.waiting.push_back((turn, work)),
            Message::Done(turn) => drop(self.0.running.remove(&turn)),
        }
        for (turn, work) in self.0.start() {
            scope.spawn(work, Message::Done(turn));
        }
    }
}

struct Turns<W> {
    running: HashSet<Turn>,
    waiting: VecDeque<(Turn, W)>,
}

impl<W> Default for Turns<W> {
    fn default() -> Self {
        Self {
            running: HashSet::new(),
            waiting: VecDeque::new(),
        }
    }
}

impl<W> Turns<W> {
    /// Takes out what can start now. Nothing overtakes a write to the whole item.
    fn start(&mut self) -> Vec<(Turn, W)> {
        let mut started = Vec::new();
        let mut index = 0;
        while !self.running.contains(&Turn::WholeItem)
            && let Some(&(turn, _)) = self.waiting.get(index)
        {
            if turn == Turn::WholeItem && !self.running.is_empty() {
                break;
            } else if self.running.insert(turn) {
                started.extend(self.waiting.remove(index));
            } else {
                index += 1;
            }
        }
        started
    }
}

impl Actors {
    /// Runs a use case in the item's actor, after earlier writes to the same image. It runs to its end even if the
    /// caller goes away. It must not ask for another turn, and should call no model.
    pub(crate) async fn on_image<T, F>(
        &self,
        image: ImageKey,
        work: impl FnOnce(Actors) -> F,
    ) -> Result<T>
    where
        T: Send + 'static,
        F: Future<Output = Result<T>> + Send + 'static,
    {
        self.in_turn(
            (image.workspace, image.item),
            Turn::Image(image.image),
            Box::pin(work(self.clone())),
        )
        .await
    }

    /// Like [`Self::on_image`], with the whole item to itself.
    pub(crate) async fn on_item<T, F>(
        &self,
        workspace: WorkspaceId,
        item: ItemId,
        work: impl FnOnce(Actors) -> F,
    ) -> Result<T>
    where
        T: Send + 'static,
        F: Future<Output = Result<T>> + Send + 'static,
    {
        self.in_turn(
            (workspace, item),
            Turn::WholeItem,
            Box::pin(work(self.clone())),
        )
        .await
    }

    async fn in_turn<T: Send + 'static>(
        &self,
        key: (WorkspaceId, ItemId),
        turn: Turn,
        work: BoxFuture<'static, Result<T>>,
    ) -> Result<T> {
        let work = work.instrument(tracing::error_span!("write", item = %key.1));
        self.ask::<Item, T>(key, |reply| {
            Message::Run(turn, Box::pin(async { reply.send(work.await) }))
        })
        .await
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn images_proceed_together_and_the_whole_item_waits_its_turn() {
        let (one, two) = (Turn::Image(ImageId(1)), Turn::Image(ImageId(2)));
        let mut turns = Turns::default();
        turns.waiting.extend([
            (one, 'a'),
            (one, 'b'),
            (two, 'c'),
            (Turn::WholeItem, 'd'),
            (two, 'e'),
        ]);
        let mut after = |done: &[Turn]| {
            turns.running.retain(|turn| !done.contains(turn));
            turns
                .start()
                .into_iter()
                .map(|(_, name)| name)
                .collect::<String>()
        };

        assert_eq!(after(&[]), "ac");
        assert_eq!(after(&[two]), "");
        assert_eq!(after(&[one]), "b");
        assert_eq!(after(&[one]), "d");
        assert_eq!(after(&[]), "");
        assert_eq!(after(&[Turn::WholeItem]), "e");
    }
}
