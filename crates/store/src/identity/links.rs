//! One-time links.

use std::time::Duration;

use chrono::{DateTime, Utc};
use scribe_domain::UserId;
use sqlx::{PgExecutor, types::Json};

use super::{Digest, sessions::Review};
use crate::{Error, PlainTransaction};

pub enum Link {
    FirstAdmin,
    SetPassword(UserId),
    /// Starts a review session under this service user.
    Review(UserId, Review),
}

/// Returns when the link expires. A new set-password link voids the user's earlier ones.
pub async fn insert(
    db: impl PgExecutor<'_>,
    digest: &Digest,
    link: &Link,
    lifetime: Duration,
) -> Result<DateTime<Utc>, Error> {
    let (purpose, user, review) = match link {
        Link::FirstAdmin => ("first_admin", None, None),
        Link::SetPassword(user) => ("set_password", Some(user.0), None),
        Link::Review(user, review) => ("review", Some(user.0), Some(Json(review))),
    };
    Ok(sqlx::query_scalar!(
        "with earlier as (delete from links where $2 = 'set_password' and purpose = $2 and user_id = $3)
         insert into links (digest, purpose, user_id, review, expires_at)
         values ($1, $2, $3, $4, now() + make_interval(secs => $5))
         returning expires_at",
        digest.bytes(),
        purpose,
        user,
        review as _,
        lifetime.as_secs_f64(),
    )
    .fetch_one(db)
    .await?)
}

/// Uses the link up, if the transaction commits. A first administrator's link is void once there is one.
pub async fn take(tx: &mut PlainTransaction, digest: &Digest) -> Result<Option<Link>, Error> {
    let link = sqlx::query!(
        r#"delete from links
           where digest = $1 and expires_at > now()
             and (purpose <> 'first_admin' or not exists (select from users where is_admin))
             and not exists (select from users where id = user_id and disabled)
           returning user_id as "user: UserId", review as "review: Json<Review>""#,
        digest.bytes()
    )
    .map(|row| match (row.user, row.review) {
        (None, _) => Link::FirstAdmin,
        (Some(user), None) => Link::SetPassword(user),
        (Some(user), Some(review)) => Link::Review(user, review.0),
    });
    Ok(link.fetch_optional(&mut **tx).await?)
}
