//! Hashing and checking passwords.

use std::{ops::RangeInclusive, sync::Arc};

use argon2::{
    Argon2,
    password_hash::{PasswordHasher, PasswordVerifier, phc::PasswordHash},
};
use secrecy::{ExposeSecret, SecretString};
use tokio::sync::Semaphore;

use crate::error::ApiError;

const LENGTH: RangeInclusive<usize> = 12..=256;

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
    pub(super) async fn verify(&self, password: SecretString, stored: Option<&str>) -> bool {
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
