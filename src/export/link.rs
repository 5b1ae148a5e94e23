//! A link to a download. It carries all that there is to know, so any replica can serve it.

use std::time::Duration;

use chrono::Utc;
use scribe_store::Timestamp;
use serde::{Serialize, de::DeserializeOwned};

use crate::{
    call::Call,
    error::{ApiError, Reply},
};

const LIFETIME: Duration = Duration::from_secs(300);

pub trait Link: Serialize + DeserializeOwned {
    /// A token of one kind is refused as another.
    const KIND: &str;

    /// The token, and when it expires.
    fn sign(&self, call: &Call) -> (String, Timestamp) {
        let (purpose, expires_at) = (purpose(Self::KIND, call), Utc::now() + LIFETIME);
        let token = call.app.keyring.sign(&purpose, &(self, expires_at));
        (token, expires_at)
    }

    fn verify(call: &Call, token: &str) -> Reply<Self> {
        let purpose = purpose(Self::KIND, call);
        match call
            .app
            .keyring
            .verify::<(Self, Timestamp)>(&purpose, token)
        {
            Some((ticket, expires_at)) if expires_at > Utc::now() => Ok(ticket),
            _ => Err(ApiError::not_found(
                "this export link is unknown or has expired; prepare the export again",
            )),
        }
    }
}

fn purpose(kind: &str, call: &Call) -> String {
    format!("{kind} export:{}", call.workspace())
}
