//! One use case's transaction. Usage and events are gathered as it goes and written last, so that the workspace's
//! ledger row, which every change needs, is locked for as short a time as possible.

use std::{
    ops::{Deref, DerefMut},
    sync::atomic::Ordering,
    time::Duration,
};

use scribe_domain::{Event, ReservationId, Usage, WorkspaceId};
use sqlx::PgConnection;

use crate::{Error, PlainTransaction, Result, Store, ledger};

/// The quota that a change must stay within. Only what it makes grow is judged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    /// New work: the workspace's quota, the deployment's, and the disk's reserve.
    Admission,
    /// A person's work: [`scribe_domain::Quotas::for_corrections`].
    Correction,
    /// The outcome of work that was admitted earlier, or a removal.
    None,
}

/// Dereferences to its connection. Dropping it rolls everything back.
pub struct Transaction {
    store: Store,
    inner: PlainTransaction,
    workspace: WorkspaceId,
    usage: Usage,
    events: Vec<Event>,
    drawn_on: Option<ReservationId>,
    released: Vec<ReservationId>,
    pub(crate) queued_job: bool,
    pub(crate) queued_intent: bool,
    pub(crate) changed_public: bool,
}

impl Store {
    pub async fn transaction(&self, workspace: WorkspaceId) -> Result<Transaction> {
        Ok(Transaction {
            store: self.clone(),
            inner: self.begin().await?,
            workspace,
            usage: Usage::NONE,
            events: Vec::new(),
            drawn_on: None,
            released: Vec::new(),

            queued_job: false,
            queued_intent: false,
            changed_public: false,
        })
    }
}

impl Transaction {
    pub fn workspace(&self) -> WorkspaceId {
        self.workspace
    }

    /// Adds to the workspace's usage, or with negative amounts takes from it.
    pub fn charge(&mut self, usage: Usage) {
        self.usage += usage;
    }

    /// Writes the event, and an intent for each webhook that wants it.
    pub fn emit(&mut self, event: Event) {
        self.events.push(event);
    }

    /// Makes a reservation, or gives an existing one a new size.
    pub(crate) async fn reserve(
        &mut self,
        id: ReservationId,
        hold: ledger::Hold,
        lifetime: Duration,
    ) -> Result<()> {
        self.usage += ledger::reserve(&mut self.inner, self.workspace, id, hold, lifetime).await?;
        Ok(())
    }

    /// Pays for this change out of a reservation, as far as that reaches.
    pub fn draw_on(&mut self, reservation: ReservationId) {
        self.drawn_on = Some(reservation);
    }

    /// Ends a reservation. What is left of it counts against this change's growth.
    pub fn release(&mut self, reservation: ReservationId) {
        self.released.push(reservation);
    }

    pub async fn commit(self, limit: Limit) -> Result<()> {
        let Self {
            store,
            mut inner,
            workspace,
            mut usage,
            ..
        } = self;
        if limit == Limit::Admission {
            store.blobs().require_room(usage.upload_bytes)?;
        }
        if let Some(reservation) = self.drawn_on {
            usage += -ledger::draw(&mut inner, workspace, reservation, usage).await?;
        }
        for reservation in self.released {
            usage += -ledger::release(&mut inner, workspace, reservation).await?;
        }

        let quotas = store.quotas();
        let within = |scope, total: Usage, limit: Usage| {
            total
                .excess(&usage, &limit)
                .map_or(Ok(()), |resource| Err(Error::Quota { scope, resource }))
        };
        let deployment = match limit {
            Limit::Admission => Some(ledger::lock_deployment(&mut inner).await?),
            Limit::Correction | Limit::None => None,
        };
        let mut queued_intent = self.queued_intent;
        if usage != Usage::NONE || !self.events.is_empty() {
            let posted = ledger::post(&mut inner, workspace, usage, &self.events).await?;
            queued_intent |= posted.deliveries;
            match limit {
                Limit::Admission => within("workspace", posted.total, quotas.workspace)?,
                Limit::Correction => within("workspace", posted.total, quotas.for_corrections())?,
                Limit::None => {}
            }
        }
        if let Some(before) = deployment {
            within("deployment", before + usage, quotas.deployment)?;
        }
        inner.commit().await?;

        let wakeups = store.wakeups();
        if self.changed_public {
            wakeups.public_changes.fetch_add(1, Ordering::Relaxed);
        }
        if self.queued_job {
            wakeups.jobs.send_replace(());
        }
        wakeups.posted(workspace, &self.events, queued_intent);
        Ok(())
    }
}

impl Deref for Transaction {
    type Target = PgConnection;

    fn deref(&self) -> &PgConnection {
        &self.inner
    }
}

impl DerefMut for Transaction {
    fn deref_mut(&mut self) -> &mut PgConnection {
        &mut self.inner
    }
}
