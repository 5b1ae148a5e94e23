use sha2::{Digest as _, Sha256};

/// What is stored in place of a key, a session cookie or a link. These are random, so a fast hash is enough.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Digest([u8; 32]);

impl Digest {
    pub fn of(credential: &str) -> Self {
        Self(Sha256::digest(credential).into())
    }

    pub(super) fn bytes(&self) -> &[u8] {
        &self.0
    }
}
