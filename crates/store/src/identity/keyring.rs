//! Signing and encryption, under keys derived from the deployment's one secret key.

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use chacha20poly1305::{
    XChaCha20Poly1305,
    aead::{Aead, Payload},
};
use hmac::{Hmac, KeyInit, Mac};
use scribe_domain::WorkspaceId;
use secrecy::{ExposeSecret, SecretString};
use serde::{Serialize, de::DeserializeOwned};
use sha2::Sha256;

use crate::Error;

const UNREADABLE: Error = Error::Corrupt("secret");
const SHORTEST_KEY: usize = 32;
const ID_BYTES: usize = 8;
const NONCE_BYTES: usize = 24;

#[derive(Debug, thiserror::Error)]
#[error(
    "the secret key needs at least {SHORTEST_KEY} characters; `openssl rand -hex 32` makes one"
)]
pub struct ShortKey;

/// Each purpose has keys of its own, so a token or ciphertext made for one is worthless for another.
#[derive(Clone)]
pub struct Keyring {
    root: Hmac<Sha256>,
}

impl Keyring {
    pub fn new(secret: &SecretString) -> Result<Self, ShortKey> {
        let secret = secret.expose_secret().trim();
        if secret.len() < SHORTEST_KEY {
            Err(ShortKey)
        } else {
            Ok(Self {
                root: hmac(secret.as_bytes()),
            })
        }
    }

    /// Names the secret key without revealing it.
    pub fn id(&self) -> Vec<u8> {
        self.derive("identify", "")[..ID_BYTES].to_vec()
    }

    /// A URL-safe token. Its holder can read the claims but not change them. It expires only if the claims say so.
    pub fn sign(&self, purpose: &str, claims: &impl Serialize) -> String {
        let claims =
            URL_SAFE_NO_PAD.encode(serde_json::to_vec(claims).expect("claims are plain data"));
        let signature = hmac(&self.derive("sign", purpose))
            .chain_update(&claims)
            .finalize()
            .into_bytes();
        format!("{claims}.{}", URL_SAFE_NO_PAD.encode(signature))
    }

    pub fn verify<T: DeserializeOwned>(&self, purpose: &str, token: &str) -> Option<T> {
        let (claims, signature) = token.split_once('.')?;
        let signature = URL_SAFE_NO_PAD.decode(signature).ok()?;
        hmac(&self.derive("sign", purpose))
            .chain_update(claims)
            .verify_slice(&signature)
            .ok()?;
        serde_json::from_slice(&URL_SAFE_NO_PAD.decode(claims).ok()?).ok()
    }

    /// The key id, a nonce, and the sealed text. Copied into another workspace's row, it does not decrypt.
    pub fn encrypt(&self, purpose: &str, workspace: WorkspaceId, secret: &str) -> Vec<u8> {
        let nonce: [u8; NONCE_BYTES] = rand::random();
        let payload = Payload {
            msg: secret.as_bytes(),
            aad: &workspace.0.to_be_bytes(),
        };
        let sealed = self
            .cipher(purpose)
            .encrypt(&nonce.into(), payload)
            .expect("a secret is far below 256 GiB");
        [&self.id()[..], &nonce, &sealed].concat()
    }

    pub fn decrypt(
        &self,
        purpose: &str,
        workspace: WorkspaceId,
        stored: &[u8],
    ) -> Result<SecretString, Error> {
        let rest = stored.strip_prefix(&self.id()[..]).ok_or(UNREADABLE)?;
        let (nonce, sealed) = rest.split_first_chunk::<NONCE_BYTES>().ok_or(UNREADABLE)?;
        let payload = Payload {
            msg: sealed,
            aad: &workspace.0.to_be_bytes(),
        };
        let secret = self
            .cipher(purpose)
            .decrypt(&(*nonce).into(), payload)
            .map_err(|_| UNREADABLE)?;
        String::from_utf8(secret)
            .map(SecretString::from)
            .map_err(|_| UNREADABLE)
    }

    fn cipher(&self, purpose: &str) -> XChaCha20Poly1305 {
        XChaCha20Poly1305::new(&self.derive("encrypt", purpose).into())
    }

    fn derive(&self, action: &str, purpose: &str) -> [u8; 32] {
        self.root
            .clone()
            .chain_update(format!("{action}:{purpose}"))
            .finalize()
            .into_bytes()
            .into()
    }
}

fn hmac(key: &[u8]) -> Hmac<Sha256> {
    Hmac::new_from_slice(key).expect("HMAC takes a key of any length")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn keyring(letter: &str) -> Keyring {
        Keyring::new(&letter.repeat(32).into()).unwrap()
    }

    #[test]
    fn a_token_verifies_only_unchanged_for_its_purpose_and_key() {
        let token = keyring("a").sign("page", &7);
        assert_eq!(keyring("a").verify("page", &token), Some(7));
        assert_eq!(keyring("a").verify::<i32>("export", &token), None);
        assert_eq!(keyring("b").verify::<i32>("page", &token), None);
        let changed = format!(
            "{}.{}",
            URL_SAFE_NO_PAD.encode("8"),
            token.split_once('.').unwrap().1
        );
        assert_eq!(keyring("a").verify::<i32>("page", &changed), None);
    }

    #[test]
    fn a_secret_decrypts_only_whole_for_its_purpose_workspace_and_key() {
        let (ours, one) = (keyring("a"), WorkspaceId(1));
        let stored = ours.encrypt("provider", one, "sesame");
        assert_eq!(
            ours.decrypt("provider", one, &stored)
                .unwrap()
                .expose_secret(),
            "sesame"
        );
        assert_ne!(stored, ours.encrypt("provider", one, "sesame"));
        assert!(ours.decrypt("webhook", one, &stored).is_err());
        assert!(ours.decrypt("provider", WorkspaceId(2), &stored).is_err());
        assert!(keyring("b").decrypt("provider", one, &stored).is_err());
        assert!(
            (0..stored.len())
                .all(|length| ours.decrypt("provider", one, &stored[..length]).is_err())
        );
    }
}
