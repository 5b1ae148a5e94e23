//! Signing in by password, and how often one may be guessed.

use std::{net::IpAddr, time::Duration};

use scribe_store::{
    Store,
    identity::{
        Digest, attempts,
        users::{self, User},
    },
};
use secrecy::SecretString;

use super::Authority;
use crate::error::ApiError;

const WINDOW: Duration = Duration::from_secs(15 * 60);
const GUESSES_FROM_ONE_ADDRESS: i32 = 10;
/// Higher than one address can reach, so that one stranger cannot lock a person out.
const GUESSES_FROM_ALL: i32 = 100;

/// The person with this address and password. An attempt is counted before it is checked, so that guesses made at
/// the same moment all count.
pub async fn matching_user(
    authority: &Authority,
    store: &Store,
    client: IpAddr,
    email: &str,
    password: SecretString,
) -> Result<Option<User>, ApiError> {
    let db = store.pool();
    let email = email.to_ascii_lowercase();
    let counters = [
        (
            Digest::of(&format!("{client} {email}")),
            GUESSES_FROM_ONE_ADDRESS,
        ),
        (Digest::of(&email), GUESSES_FROM_ALL),
    ];
    for (counter, allowed) in &counters {
        if let Some(wait) = attempts::count(db, counter, *allowed, WINDOW).await? {
            let message = format!(
                "too many wrong passwords; try again in {} minutes",
                wait.as_secs().div_ceil(60)
            );
            return Err(ApiError::resource_exhausted(message).with_retry_after(wait));
        }
    }

    let user = users::by_email(db, &email)
        .await?
        .filter(|user| !user.disabled);
    let stored = user.as_ref().and_then(|user| user.password_hash.as_deref());
    if !authority.passwords.verify(password, stored).await {
        return Ok(None);
    }
    for (counter, _) in &counters {
        attempts::clear(db, counter).await?;
    }
    Ok(user)
}
