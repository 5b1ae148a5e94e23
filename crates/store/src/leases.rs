//! Rows that one worker holds for a time. The token is also the fence of the worker's last transaction.

use std::time::Duration;

use sqlx::PgPool;

use crate::error::Result;

pub trait Leased: Send + Sync + 'static {
    /// Answers whether the lease was still held.
    fn renew(&self, db: &PgPool, duration: Duration) -> impl Future<Output = Result<bool>> + Send;
}
