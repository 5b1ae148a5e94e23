//! Keeping a lease alive while work goes on. The lease only saves wasted effort: the commit's fence decides.

use std::time::Duration;

/// Often enough to survive two missed renewals, and to notice a cancel soon.
pub(crate) fn renewal_period(lease: Duration) -> Duration {
    (lease / 3).min(Duration::from_secs(2))
}

/// Whether a renewal shows that the lease is gone. While the database is down, nobody else can take it either.
pub(crate) fn is_lost(renewal: scribe_store::Result<bool>) -> bool {
    matches!(renewal, Ok(false))
}

/// Runs `work`, renewing beside it. `None` means that the lease was lost and the work dropped.
pub(crate) async fn keep<T, R>(
    lease: Duration,
    renew: impl Fn() -> R,
    work: impl Future<Output = T>,
) -> Option<T>
where
    R: Future<Output = scribe_store::Result<bool>>,
{
    let lost = async {
        loop {
            tokio::time::sleep(renewal_period(lease)).await;
            if is_lost(renew().await) {
                break;
            }
        }
    };
    tokio::select! {
        biased;
        result = work => Some(result),
        () = lost => None,
    }
}
