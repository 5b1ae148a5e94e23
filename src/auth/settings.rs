//! The `[auth]` section.

use std::{collections::BTreeMap, time::Duration};

use scribe_domain::{Role, WorkspaceId};
use secrecy::SecretString;
use serde::Deserialize;
use url::Url;

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// Derives the signing and encryption keys. Without it, one is generated in the data folder.
    pub secret_key: Option<SecretString>,
    pub passwords: bool,
    #[serde(with = "humantime_serde")]
    pub session_lifetime: Duration,
    /// By the name that is part of each provider's callback address.
    pub oidc: BTreeMap<String, OidcSettings>,
    pub jwt: BTreeMap<String, JwtSettings>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            secret_key: None,
            passwords: true,
            session_lifetime: Duration::from_secs(14 * 24 * 3600),
            oidc: BTreeMap::new(),
            jwt: BTreeMap::new(),
        }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OidcSettings {
    /// The text on the sign-in button; by default the provider's name.
    pub label: Option<String>,
    pub issuer: String,
    pub client_id: String,
    pub client_secret: Option<SecretString>,
    /// Email domains that this issuer speaks for. Whoever controls it can sign in as anyone with such an address.
    #[serde(default, deserialize_with = "scribe_remote::list::deserialize")]
    pub trusted_domains: Vec<String>,
    #[serde(default)]
    pub sign_up: SignUp,
}

/// Who gets an account by signing in.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SignUp {
    #[default]
    Invited,
    TrustedDomains,
    Anyone,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct JwtSettings {
    pub issuer: String,
    pub audience: String,
    /// By default, the one in the issuer's discovery document.
    pub jwks_url: Option<Url>,
    pub workspace: WorkspaceId,
    pub service_user: String,
    /// The first that a token's `roles` claim holds applies.
    pub roles: Vec<RoleMapping>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RoleMapping {
    pub claim: String,
    pub role: Role,
    /// By default, all that the role has.
    pub scopes: Option<Vec<String>>,
}
