//! The actor of one upload batch. It knows which files this replica is working on, and stops them when the batch ends.

use std::collections::HashSet;

use scribe_domain::{BatchId, BatchStatus, JobStatus, WorkspaceId};
use scribe_store::{
    Limit,
    batches::{self, Batch},
    jobs,
};
use tokio_util::sync::CancellationToken;

use super::{
    Declaration, declare,
    file::{self, Uploaded, Verified},
};
use crate::{
    Actors, Error, Result,
    tree::{Directory, Entity, Reply, Scope},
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

    fn directory(actors: &Actors) -> &Directory<Self> {
        &actors.0.batches
    }

    fn parent((workspace, _): &Self::Key) -> Option<WorkspaceId> {
        Some(*workspace)
    }

    fn handle(&mut self, message: Message, scope: &Scope<Self>) {
        let (actors, workspace) = (scope.actors.clone(), scope.key.0);
        // The id of a batch whose item was deleted can be used again.
        if self.ended.is_cancelled() {
            self.ended = CancellationToken::new();
        }
        let ended = self.ended.clone();
        match message {
            Message::Declare(declaration, reply) => {
                let work = async move { reply.send(declare::declare(&actors, &declaration).await) };
                scope.spawn(work, Message::Done { sequence: None });
            }
            Message::Process(verified, reply) => {
                let sequence = verified.file.sequence;
                if !self.in_flight.insert(sequence) {
                    return reply.send(Err(file::in_progress()));
                }
                let work = async move {
                    reply.send(file::process(&actors, workspace, *verified, ended).await)
                };
                scope.spawn(
                    work,
                    Message::Done {
                        sequence: Some(sequence),
                    },
                );
            }
            Message::End(batch, status, reply) => {
                let work = async move {
                    reply.send(
                        end(&actors, workspace, &batch, status)
                            .await
                            .map(|()| ended.cancel()),
                    )
                };
                scope.spawn(work, Message::Done { sequence: None });
            }
            Message::Done { sequence } => {
                self.in_flight.retain(|&running| Some(running) != sequence)
            }
        }
    }
}

async fn end(
    actors: &Actors,
    workspace: WorkspaceId,
    batch: &Batch,
    wanted: BatchStatus,
) -> Result<()> {
    let mut tx = actors.store.transaction(workspace).await?;
    match batches::lock(&mut tx, batch)
        .await?
        .ok_or(Error::NotFound("batch"))?
    {
        BatchStatus::InProgress => {}
        status if status == wanted => return Ok(()),
        status => return Err(has_ended(status)),
    }
    let jobs = batches::end(&mut tx, batch, wanted).await?;
    if wanted == BatchStatus::Canceled {
        jobs::stop(&mut tx, &jobs, JobStatus::Canceled).await?;
    }
    Ok(tx.commit(Limit::None).await?)
}

pub(super) fn has_ended(status: BatchStatus) -> Error {
    Error::Precondition(format!("the batch is {status} and can no longer change"))
}

impl Actors {
    /// The same declaration again gives the same batch.
    pub async fn start_batch(&self, declaration: Declaration) -> Result<Batch> {
        let key = (declaration.intake.workspace, declaration.id());
        self.ask::<BatchActor, _>(key, |reply| Message::Declare(Box::new(declaration), reply))
            .await
    }

    /// Gives up the files that have not arrived. `Canceled` stops the jobs of the others too.
    pub async fn end_batch(
        &self,
        workspace: WorkspaceId,
        batch: Batch,
        status: BatchStatus,
    ) -> Result<()> {
        let key = (workspace, batch.id.clone());
        self.ask::<BatchActor, _>(key, |reply| Message::End(Box::new(batch), status, reply))
            .await
    }
}
