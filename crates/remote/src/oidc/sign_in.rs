//! The authorization code flow, with PKCE.

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use jsonwebtoken::Algorithm::{ES256, ES384, EdDSA, PS256, RS256, RS384, RS512};
use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use url::{Url, form_urlencoded};

use super::{Error, Issuer, issuer::Endpoints, json};

/// An OpenID provider, and who Scribe is to it.
pub struct Provider {
    pub issuer: Issuer,
    pub client_id: String,
    /// None for a public client.
    pub client_secret: Option<SecretString>,
}

/// The secrets of one sign-in. Only the browser that began it may hold them.
#[derive(Serialize, Deserialize)]
pub struct Attempt {
    pub state: String,
    nonce: String,
    verifier: String,
}

/// What the provider says about the person.
#[derive(Deserialize)]
pub struct Profile {
    #[serde(rename = "sub")]
    pub subject: String,
    pub email: Option<String>,
    email_verified: Option<serde_json::Value>,
    /// Microsoft Entra's word that the owner of the address's domain is verified. It sends no `email_verified`.
    xms_edov: Option<serde_json::Value>,
    pub name: Option<String>,
    pub picture: Option<String>,
}

#[derive(Deserialize)]
struct Tokens {
    id_token: String,
    access_token: String,
}

#[derive(Deserialize)]
struct IdToken {
    nonce: Option<String>,
    azp: Option<String>,
    #[serde(flatten)]
    profile: Profile,
}

impl Profile {
    /// None if the provider does not say. Some write the claim as a string.
    pub fn email_verified(&self) -> Option<bool> {
        let claim = self.email_verified.as_ref().or(self.xms_edov.as_ref())?;
        Some(*claim == true || *claim == "true" || *claim == "1")
    }
}

impl Provider {
    /// Where to send the browser, which comes back to `callback` with a code.
    pub async fn begin(&self, callback: &Url) -> Result<(Url, Attempt), Error> {
        let endpoint = self.issuer.endpoints().await?.authorization_endpoint;
        let mut url = endpoint.ok_or(Error::Discovery("has no authorization endpoint"))?;
        let random = || URL_SAFE_NO_PAD.encode(rand::random::<[u8; 32]>());
        let attempt = Attempt {
            state: random(),
            nonce: random(),
            verifier: random(),
        };
        url.query_pairs_mut().extend_pairs([
            ("response_type", "code"),
            ("scope", "openid email profile"),
            ("client_id", &self.client_id),
            ("redirect_uri", callback.as_str()),
            ("state", &attempt.state),
            ("nonce", &attempt.nonce),
            (
                "code_challenge",
                &URL_SAFE_NO_PAD.encode(Sha256::digest(&attempt.verifier)),
            ),
            ("code_challenge_method", "S256"),
        ]);
        Ok((url, attempt))
    }

    /// The caller has checked that the `state` that came with `code` is the attempt's.
    pub async fn finish(
        &self,
        callback: &Url,
        attempt: &Attempt,
        code: &str,
    ) -> Result<Profile, Error> {
        let endpoints = self.issuer.endpoints().await?;
        let tokens = self.redeem(&endpoints, callback, attempt, code).await?;
        let algorithms = [RS256, RS384, RS512, PS256, ES256, ES384, EdDSA];
        let id: IdToken = self
            .issuer
            .verify_with(&algorithms, &tokens.id_token, &self.client_id)
            .await?;
        if id.nonce.as_ref() != Some(&attempt.nonce)
            || id.azp.is_some_and(|party| party != self.client_id)
        {
            return Err(Error::Token("belongs to another sign-in"));
        }
        // The standard lets a provider leave the profile out of the ID token when there is an access token.
        let Some(url) = endpoints
            .userinfo_endpoint
            .filter(|_| id.profile.email.is_none())
        else {
            return Ok(id.profile);
        };
        let request = self.issuer.client.get(url).bearer_auth(tokens.access_token);
        let profile: Profile = json("userinfo endpoint", request).await?;
        if profile.subject == id.profile.subject {
            Ok(profile)
        } else {
            Err(Error::Token("is about someone else"))
        }
    }

    async fn redeem(
        &self,
        at: &Endpoints,
        callback: &Url,
        attempt: &Attempt,
        code: &str,
    ) -> Result<Tokens, Error> {
        let url = at
            .token_endpoint
            .clone()
            .ok_or(Error::Discovery("has no token endpoint"))?;
        let mut request = self.issuer.client.post(url);
        let mut form = vec![
            ("grant_type", "authorization_code"),
            ("code", code),
            ("redirect_uri", callback.as_str()),
            ("code_verifier", &attempt.verifier),
        ];
        let methods = at.token_endpoint_auth_methods_supported.as_ref();
        let basic = methods
            .is_none_or(|methods| methods.iter().any(|method| method == "client_secret_basic"));
        match self.client_secret.as_ref().map(ExposeSecret::expose_secret) {
            Some(secret) if basic => {
                // OAuth form-encodes both halves before it joins them.
                let encode = |text: &str| {
                    form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>()
                };
                request = request.basic_auth(encode(&self.client_id), Some(encode(secret)));
            }
            Some(secret) => form.extend([
                ("client_id", self.client_id.as_str()),
                ("client_secret", secret),
            ]),
            None => form.push(("client_id", &self.client_id)),
        }
        json("token endpoint", request.form(&form)).await
    }
}
