//! The lease on an idempotency key, a batch's file, a job's attempt or an intent. It only saves wasted effort: the
//! commit's fence decides.

use std::{ops::Deref, sync::Arc, time::Duration};

use scribe_store::leases::Leased;
use tokio_util::{sync::CancellationToken, task::AbortOnDropHandle};

use crate::{Error, Result, Services};

/// Renewed until it is dropped. It dereferences to what was leased.
pub(crate) struct Lease<T> {
    row: Arc<T>,
    lost: CancellationToken,
    draining: CancellationToken,
    _renewals: AbortOnDropHandle<()>,
}

impl<T: Leased> Lease<T> {
    /// For a row that has just been claimed for `queues.lease`.
    pub fn hold(services: &Services, row: T) -> Self {
        let (row, lost, duration) = (
            Arc::new(row),
            CancellationToken::new(),
            services.settings.queues.lease,
        );
        let (renewed, on_loss, db) = (row.clone(), lost.clone(), services.store.pool().clone());
        let renewals = tokio::spawn(async move {
            loop {
                // Often enough to survive two missed renewals, and to notice a cancel soon.
                tokio::time::sleep((duration / 3).min(Duration::from_secs(2))).await;
                // While the database is down, nobody else can take the lease either.
                if let Ok(false) = renewed.renew(&db, duration).await {
                    return on_loss.cancel();
                }
            }
        });
        Self {
            row,
            lost,
            draining: services.draining().clone(),
            _renewals: AbortOnDropHandle::new(renewals),
        }
    }

    /// Runs the work before the commit, and drops it if the lease is lost or the process stops.
    pub async fn guard<R, E: From<Error>>(
        &self,
        work: impl Future<Output = Result<R, E>>,
    ) -> Result<R, E> {
        tokio::select! {
            biased;
            () = self.draining.cancelled() => Err(Error::Draining.into()),
            result = work => result,
            () = self.lost.cancelled() => Err(Error::LeaseLost.into()),
        }
    }
}

impl<T> Deref for Lease<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.row
    }
}
