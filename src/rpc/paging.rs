//! Keyset paging. A token is signed for one workspace, list and filter.

use serde::{Serialize, de::DeserializeOwned};

use super::{ApiError, Call, Reply};

const DEFAULT_SIZE: usize = 50;

pub struct Paging<'a, K> {
    call: &'a Call,
    purpose: String,
    size: usize,
    /// The key of the last row of the page before.
    pub after: Option<K>,
}

impl Call {
    /// `list` names the list and every filter on it.
    pub fn paging<K: DeserializeOwned>(
        &self,
        list: &str,
        size: u32,
        token: &str,
    ) -> Reply<Paging<'_, K>> {
        let purpose = format!("page token:{}:{list}", self.workspace());
        let after = match token {
            "" => None,
            token => Some(self.app.keyring.verify(&purpose, token).ok_or_else(|| {
                ApiError::invalid_argument("page_token is not from this list, workspace and filter")
            })?),
        };
        Ok(Paging {
            call: self,
            purpose,
            size: if size == 0 {
                DEFAULT_SIZE
            } else {
                size as usize
            },
            after,
        })
    }
}

impl<K: Serialize> Paging<'_, K> {
    /// How many rows to read: one more than a page, to learn whether another follows.
    pub fn limit(&self) -> i64 {
        self.size as i64 + 1
    }

    /// Cuts `rows` to a page, and gives the token of the next, or an empty one.
    pub fn finish<T>(self, rows: &mut Vec<T>, key: impl Fn(&T) -> K) -> String {
        let more = rows.len() > self.size;
        rows.truncate(self.size);
        let last = rows.last().filter(|_| more);
        last.map(|row| self.token(&key(row))).unwrap_or_default()
    }

    /// For the page that starts after `key`.
    pub fn token(&self, key: &K) -> String {
        self.call.app.keyring.sign(&self.purpose, key)
    }
}
