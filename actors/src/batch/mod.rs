//! The actor of one upload batch. It holds the leases on the files that this replica is working on, and stops them
//! when the batch ends.

mod declare;
mod file;

use std::collections::HashSet;

pub use declare::{AsDocument, Declaration};
pub use file::Uploaded;
pub(crate) use file::{Verified, answer_without_work, has_ended};
use scribe_domain::{BatchId, BatchStatus, WorkspaceId};
use scribe_store::{
    Limit,
    batches::{self, Batch},
    jobs,
};
use tokio_util::sync::CancellationToken;

use crate::{
    Error, Result, Services,
    tree::{Entity, Reply, Scope},
};

#[derive(Default)]
pub(crate) struct BatchActor {
    in_flight: HashSet<i32>,
    ended: CancellationToken,
}

pub(crate) enum Message {
    Declare(Box<Declaration>, Reply<Batch>),
    Process(Box<Verified>, Reply<Uploaded>),
    End(Box<Batch>, BatchStatus, Reply<()>),
    Done { sequence: Option<i32> },
}

impl Entity for BatchActor {
    type Key = (WorkspaceId, BatchId);
    type Message = Message;

    const MAILBOX: usize = 64;

    fn handle(&mut self, message: Message, scope: &Scope<Self>) {
        let (services, workspace) = (scope.services.clone(), scope.key.0);
        // The id of a batch whose item was deleted can be used again.
        if self.ended.is_cancelled() {
            self.ended = CancellationToken::new();
        }
        let ended = self.ended.clone();
        match message {
            Message::Declare(declaration, reply) => {
                let work =
                    async move { reply.send(declare::declare(&services, &declaration).await) };
                scope.spawn(work, |_| Message::Done { sequence: None });
            }
            Message::Process(verified, reply) => {
                let sequence = verified.file.sequence;
                if !self.in_flight.insert(sequence) {
                    return reply.send(Err(file::in_progress()));
                }
                let work = async move {
                    reply.send(file::process(&services, workspace, *verified, ended).await)
                };
                scope.spawn(work, move |_| Message::Done {
                    sequence: Some(sequence),
                });
            }
            Message::End(batch, status, reply) => {
                let work = async move {
                    reply.send(
                        end(&services, workspace, &batch, status)
                            .await
                            .map(|()| ended.cancel()),
                    )
                };
                scope.spawn(work, |_| Message::Done { sequence: None });
            }
            Message::Done { sequence } => {
                self.in_flight.retain(|&running| Some(running) != sequence)
            }
        }
    }
}

async fn end(
    services: &Services,
    workspace: WorkspaceId,
    batch: &Batch,
    wanted: BatchStatus,
) -> Result<()> {
    let mut tx = services.store.transaction(workspace).await?;
    match batches::lock(&mut tx, batch)
        .await?
        .ok_or(Error::NotFound("batch"))?
    {
        BatchStatus::InProgress => {}
        status if status == wanted => return Ok(()),
        status => return Err(file::has_ended(status)),
    }
    let jobs = batches::end(&mut tx, batch, wanted).await?;
    if wanted == BatchStatus::Canceled {
        jobs::cancel(&mut tx, &jobs).await?;
    }
    Ok(tx.commit(Limit::None).await?)
}
