//! What a replica keeps between requests in order to check credentials.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use anyhow::{Context, ensure};
use scribe_domain::{Role, ScopeSet, WorkspaceId};
use scribe_remote::oidc::{self, Issuer, Provider};
use scribe_store::{Store, identity};
use serde::Deserialize;
use serde_json::Value;

use super::{Settings, hasher::Hasher, settings::JwtSettings};
use crate::error::ApiError;

pub struct Authority {
    pub passwords: Hasher,
    /// By the same names as `auth.oidc`.
    pub providers: BTreeMap<String, Provider>,
    issuers: Vec<TrustedIssuer>,
    revocations: moka::future::Cache<(), i64>,
}

struct TrustedIssuer {
    issuer: Issuer,
    audience: String,
    grants: Vec<(String, TokenGrant)>,
}

/// What the operator gives to the holder of an external JWT.
pub(super) struct TokenGrant {
    pub workspace: WorkspaceId,
    pub service_user: String,
    pub role: Role,
    pub scopes: ScopeSet,
}

#[derive(Deserialize)]
struct Claims {
    iss: String,
    aud: Names,
    roles: Option<Names>,
    /// Keycloak's roles of the whole realm.
    #[serde(default)]
    realm_access: Value,
    /// Keycloak's roles of each client.
    #[serde(default)]
    resource_access: Value,
}

impl Claims {
    /// A role that another client defines means nothing here.
    fn has_role(&self, role: &String, audience: &str) -> bool {
        let keycloak = [&self.realm_access, &self.resource_access[audience]];
        let mut nested = keycloak
            .into_iter()
            .filter_map(|it| it["roles"].as_array())
            .flatten();
        self.roles
            .as_ref()
            .is_some_and(|roles| roles.contains(role))
            || nested.any(|held| held == role)
    }
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Names {
    One(String),
    Many(Vec<String>),
}

impl Names {
    fn contains(&self, name: &String) -> bool {
        match self {
            Self::One(one) => one == name,
            Self::Many(many) => many.contains(name),
        }
    }
}

impl Authority {
    /// Dials nothing, so an issuer that is down does not keep Scribe from starting.
    pub fn new(settings: &Settings) -> anyhow::Result<Self> {
        let providers = settings.oidc.iter().map(|(name, oidc)| {
            let plain = name
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
            ensure!(
                plain,
                "the name in auth.oidc.{name} may have only letters, digits, - and _"
            );
            let issuer = Issuer::new(&format!("auth.oidc.{name}"), &oidc.issuer, None)?;
            let (client_id, client_secret) = (oidc.client_id.clone(), oidc.client_secret.clone());
            Ok((
                name.clone(),
                Provider {
                    issuer,
                    client_id,
                    client_secret,
                },
            ))
        });
        let issuers = settings
            .jwt
            .iter()
            .map(|(name, jwt)| TrustedIssuer::new(&format!("auth.jwt.{name}"), jwt));
        Ok(Self {
            passwords: Hasher::default(),
            providers: providers.collect::<anyhow::Result<_>>()?,
            issuers: issuers.collect::<anyhow::Result<_>>()?,
            revocations: moka::future::Cache::builder()
                .time_to_live(Duration::from_secs(1))
                .build(),
        })
    }

    /// How many there have been, up to a second ago.
    pub(super) async fn revocations(&self, store: &Store) -> Result<i64, ApiError> {
        let count = async { Ok::<_, ApiError>(identity::revocations(store.pool()).await?) };
        self.revocations
            .try_get_with((), count)
            .await
            .map_err(Arc::unwrap_or_clone)
    }

    pub(super) async fn grant(&self, token: &str) -> Result<&TokenGrant, ApiError> {
        let trusted = Issuer::unverified::<Claims>(token).and_then(|claims| {
            let named = |known: &&TrustedIssuer| {
                known.issuer.name() == claims.iss && claims.aud.contains(&known.audience)
            };
            self.issuers.iter().find(named)
        });
        let trusted = trusted.ok_or_else(|| {
            ApiError::unauthenticated("the token's issuer and audience match no entry in auth.jwt")
        })?;
        let claims: Claims = trusted
            .issuer
            .verify(token, &trusted.audience)
            .await
            .map_err(|error| match error {
                oidc::Error::Token(_) => ApiError::unauthenticated(error.to_string()),
                _ => ApiError::unavailable("the token's issuer is unavailable"),
            })?;
        let held = |claim| claims.has_role(claim, &trusted.audience);
        let grant = trusted
            .grants
            .iter()
            .find_map(|(claim, grant)| held(claim).then_some(grant));
        grant.ok_or_else(|| {
            ApiError::permission_denied("none of the token's roles is mapped to a role here")
        })
    }
}

impl TrustedIssuer {
    fn new(setting: &str, jwt: &JwtSettings) -> anyhow::Result<Self> {
        let grants = jwt.roles.iter().map(|mapping| {
            let scopes = mapping
                .scopes
                .as_deref()
                .map_or(Ok(ScopeSet::all()), ScopeSet::parse);
            let grant = TokenGrant {
                workspace: jwt.workspace,
                service_user: jwt.service_user.clone(),
                role: mapping.role,
                scopes: scopes.with_context(|| format!("in the setting {setting}.roles"))?,
            };
            Ok((mapping.claim.clone(), grant))
        });
        Ok(Self {
            issuer: Issuer::new(setting, &jwt.issuer, jwt.jwks_url.clone())?,
            audience: jwt.audience.clone(),
            grants: grants.collect::<anyhow::Result<_>>()?,
        })
    }
}
