//! From a request's headers to a principal, in one query.

use http::{HeaderMap, header::AUTHORIZATION, request::Parts};
use scribe_domain::{Author, Role, ScopeSet, WorkspaceId};
use scribe_store::{
    Store,
    identity::{Digest, keys, sessions, users},
};
use url::Url;

use super::{
    AuthType, Authority, Principal, cookies,
    origin::{self, Origin},
    principal::{Credential, NOWHERE, REVIEW_EXTRAS, REVIEW_SCOPES},
};
use crate::error::ApiError;

const TOKEN_BYTES: usize = 16 * 1024;

/// `None` without a credential, and for a cookie whose session has ended. A bad key or token is an error.
pub async fn authenticate(
    authority: &Authority,
    store: &Store,
    public_url: &Url,
    request: &Parts,
) -> Result<Option<Principal>, ApiError> {
    let Some(credential) = Credential::of(&request.headers) else {
        return Ok(None);
    };
    if !matches!(credential, Credential::Cookie(_)) {
        let refused =
            || ApiError::unauthenticated("the key or token is unknown, expired or revoked");
        return credential
            .resolve(authority, store)
            .await?
            .ok_or_else(refused)
            .map(Some);
    }

    let origin = Origin::of(&request.headers, public_url);
    if origin == Origin::Foreign && !request.method.is_safe() {
        return Err(origin::foreign());
    }
    let Some(mut principal) = credential.resolve(authority, store).await? else {
        return Ok(None);
    };
    principal.may_write = origin == Origin::Own;
    if principal.auth_type == AuthType::Session {
        principal = principal.within(chosen_workspace(request)?);
    }
    Ok(Some(principal))
}

fn chosen_workspace(request: &Parts) -> Result<Option<WorkspaceId>, ApiError> {
    let header = request
        .headers
        .get("x-scribe-workspace-id")
        .map(|value| String::from_utf8_lossy(value.as_bytes()));
    let mut query = url::form_urlencoded::parse(request.uri.query().unwrap_or_default().as_bytes());
    let parameter = query.find_map(|(name, value)| (name == "workspace_id").then_some(value));
    let Some(chosen) = header
        .into_iter()
        .chain(parameter)
        .find(|id| !id.is_empty())
    else {
        return Ok(None);
    };
    let malformed =
        |_| ApiError::invalid_argument("X-Scribe-Workspace-ID and workspace_id take a number");
    Ok(Some(chosen.parse::<u64>().map_err(malformed)?.into()))
}

impl Principal {
    /// Fails once the credential is revoked or expired, or no longer reaches the workspace. A long stream asks from
    /// time to time. A lower role need not end it: every role reads everything.
    ///
    /// `seen` is the count of revocations at the last check. While that stands, the database is not asked.
    pub async fn recheck(
        &self,
        authority: &Authority,
        store: &Store,
        seen: &mut Option<i64>,
    ) -> Result<(), ApiError> {
        if let Credential::Token(token) = &self.credential {
            authority.grant(token).await?;
        }
        let revocations = Some(authority.revocations(store).await?);
        if std::mem::replace(seen, revocations) == revocations
            && self.expires_at.is_none_or(|end| end > chrono::Utc::now())
        {
            return Ok(());
        }
        match self.credential.clone().resolve(authority, store).await? {
            Some(now)
                if now
                    .reach
                    .iter()
                    .any(|(workspace, _)| *workspace == self.workspace) =>
            {
                Ok(())
            }
            _ => Err(ApiError::unauthenticated(
                "the credential has been revoked or has expired",
            )),
        }
    }
}

impl Credential {
    fn of(headers: &HeaderMap) -> Option<Self> {
        let text = |name: &str| {
            let value = headers.get(name).filter(|value| !value.is_empty())?;
            Some(String::from_utf8_lossy(value.as_bytes()))
        };
        if let Some(key) = text("x-scribe-api-key") {
            return Some(Self::Key(Digest::of(&key)));
        }
        // Another scheme is not meant for us: a proxy in front may ask for a password of its own.
        if let Some(authorization) = text(AUTHORIZATION.as_str())
            && let Some((scheme, bearer)) = authorization.split_once(' ')
            && scheme.eq_ignore_ascii_case("bearer")
        {
            let bearer = bearer.trim();
            let is_jwt = bearer.len() <= TOKEN_BYTES && bearer.split('.').count() == 3;
            return Some(if is_jwt {
                Self::Token(bearer.into())
            } else {
                Self::Key(Digest::of(bearer))
            });
        }
        cookies::SESSION
            .read(headers)
            .map(|session| Self::Cookie(Digest::of(&session)))
    }

    async fn resolve(
        self,
        authority: &Authority,
        store: &Store,
    ) -> Result<Option<Principal>, ApiError> {
        let db = store.pool();
        let principal = |auth_type, user_id, name, scopes, reach| {
            let unplaced = Principal {
                author: Author { user_id, name },
                workspace: NOWHERE,
                role: Role::Read,
                auth_type,
                only_image: None,
                key: None,
                scopes,
                reach,
                credential: self.clone(),
                may_write: true,
                expires_at: None,
            };
            unplaced.within(None)
        };
        Ok(match &self {
            Self::Key(digest) => keys::live(db, digest).await?.map(|key| {
                let role = key
                    .creator_role
                    .map_or(key.role, |creator| key.role.capped_by(creator));
                let (scopes, reach) = (
                    ScopeSet::parse(&key.scopes).unwrap_or_default(),
                    vec![(key.workspace_id, role)],
                );
                Principal {
                    key: Some(key.id),
                    expires_at: key.expires_at,
                    ..principal(AuthType::ApiKey, key.user_id, key.user_name, scopes, reach)
                }
            }),
            Self::Token(token) => {
                let grant = authority.grant(token).await?;
                let user = users::by_service_name(db, &grant.service_user)
                    .await?
                    .filter(|user| !user.disabled);
                let reach = vec![(grant.workspace, grant.role)];
                user.map(|user| {
                    principal(
                        AuthType::ExternalJwt,
                        user.id,
                        user.name,
                        grant.scopes,
                        reach,
                    )
                })
            }
            Self::Cookie(digest) => sessions::live(db, digest).await?.map(|session| Principal {
                expires_at: Some(session.expires_at),
                ..match session.review {
                    None => principal(
                        AuthType::Session,
                        session.user,
                        session.user_name,
                        ScopeSet::all(),
                        session.memberships,
                    ),
                    Some(review) => {
                        let extras = REVIEW_EXTRAS
                            .into_iter()
                            .filter(|scope| review.scopes.contains(&scope.to_string()));
                        let scopes = REVIEW_SCOPES.into_iter().chain(extras).collect();
                        let reach = vec![(review.workspace, Role::Write)];
                        let reviewer = principal(
                            AuthType::ReviewSession,
                            session.user,
                            review.name,
                            scopes,
                            reach,
                        );
                        Principal {
                            only_image: Some(review.image),
                            ..reviewer
                        }
                    }
                }
            }),
        })
    }
}
