//! Counts of password attempts, in fixed windows.

use std::time::Duration;

use sqlx::PgExecutor;

use super::Digest;
use crate::Error;

/// Counts one attempt. If that is more than `allowed`, returns how long the window still lasts.
pub async fn count(
    db: impl PgExecutor<'_>,
    counter: &Digest,
    allowed: i32,
    window: Duration,
) -> Result<Option<Duration>, Error> {
    let row = sqlx::query!(
        r#"insert into password_attempts as a values ($1, 1, now() + make_interval(secs => $2))
           on conflict (digest) do update
           set attempts = case when a.expires_at > now() then a.attempts + 1 else 1 end,
               expires_at = case when a.expires_at > now() then a.expires_at else excluded.expires_at end
           returning attempts, ceil(extract(epoch from expires_at - now()))::bigint as "seconds!""#,
        counter.bytes(),
        window.as_secs_f64(),
    )
    .fetch_one(db)
    .await?;
    Ok((row.attempts > allowed).then(|| Duration::from_secs(row.seconds.unsigned_abs())))
}

pub async fn clear(db: impl PgExecutor<'_>, counter: &Digest) -> Result<(), Error> {
    sqlx::query!(
        "delete from password_attempts where digest = $1",
        counter.bytes()
    )
    .execute(db)
    .await?;
    Ok(())
}
