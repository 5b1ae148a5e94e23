//! Hashing and checking passwords, and how often one may be guessed.

use std::{net::IpAddr, ops::RangeInclusive, sync::Arc, time::Duration};

use argon2::{
    Argon2,
    password_hash::{PasswordHasher, PasswordVerifier, phc::PasswordHash},
};
use scribe_store::{
    Store,
    identity::{
        Digest, attempts,
        users::{self, User},
    },
};
use secrecy::{ExposeSecret, SecretString};
use tokio::sync::Semaphore;

use super::Authority;
use crate::error::ApiError;

const LENGTH: RangeInclusive<usize> = 12..=256;
const WINDOW: Duration = Duration::from_secs(15 * 60);
const GUESSES_FROM_ONE_ADDRESS: i32 = 10;
/// Higher than one address can reach, so that one stranger cannot lock a person out.
const GUESSES_FROM_ALL: i32 = 100;

/// A hash takes 19 MiB and a core, so few run at once.
pub struct Hasher(Arc<Semaphore>);

impl Default for Hasher {
    fn default() -> Self {
        Self(Arc::new(Semaphore::new(2)))
    }
}

impl Hasher {
    pub async fn hash(&self, password: SecretString) -> Result<String, ApiError> {
        if !LENGTH.contains(&password.expose_secret().chars().count()) {
            let message = format!(
                "a password has {} to {} characters",
                LENGTH.start(),
                LENGTH.end()
            );
            return Err(ApiError::invalid_argument(message));
        }
        Ok(self.run(move || hash(&password)).await)
    }

    /// Takes as long without a hash as with one, so that the time does not tell who has an account.
    async fn verify(&self, password: SecretString, stored: Option<&str>) -> bool {
        let stored = stored.and_then(|stored| PasswordHash::new(stored).ok());
        self.run(move || match stored {
            Some(stored) => Argon2::default()
                .verify_password(password.expose_secret().as_bytes(), &stored)
                .is_ok(),
            None => {
                std::hint::black_box(hash(&password));
                false
            }
        })
        .await
    }

    async fn run<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> T {
        // The work holds the permit: it goes on if the caller hangs up.
        let permit = self
            .0
            .clone()
            .acquire_owned()
            .await
            .expect("the semaphore is never closed");
        let work = tokio::task::spawn_blocking(move || (work(), permit).0);
        work.await.expect("hashing does not panic")
    }
}

fn hash(password: &SecretString) -> String {
    let hash = Argon2::default().hash_password(password.expose_secret().as_bytes());
    hash.expect("the default parameters are valid").to_string()
}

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
