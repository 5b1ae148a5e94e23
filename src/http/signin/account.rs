//! Which user a provider's account signs in as.

use axum::response::{IntoResponse, Redirect, Response};
use scribe_domain::UserId;
use scribe_remote::oidc::Profile;
use scribe_store::{
    PlainTransaction,
    identity::users::{self, User, UserUpdate},
};

use crate::{
    auth::{OidcSettings, SignUp, membership, profile},
    rpc::ApiError,
};

/// OpenID Connect's own limit.
const SUBJECT_BYTES: usize = 255;
const PICTURE_URL_BYTES: usize = 2048;

/// Why the browser goes back to the sign-in screen, which explains each to the person.
pub enum Refusal {
    Expired,
    Denied,
    Provider,
    Unverified,
    NotInvited,
    LinkFirst,
    AlreadyLinked,
    Disabled,
    /// The join screen explains this one.
    DeadJoinLink,
    Failed(ApiError),
}

impl<E: Into<ApiError>> From<E> for Refusal {
    fn from(error: E) -> Self {
        Self::Failed(error.into())
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let code = match self {
            Self::Expired => "expired",
            Self::Denied => "denied",
            Self::Provider => "provider",
            Self::Unverified => "unverified",
            Self::NotInvited => "not_invited",
            Self::LinkFirst => "link_first",
            Self::AlreadyLinked => "already_linked",
            Self::Disabled => "disabled",
            Self::DeadJoinLink => return Redirect::to("/join").into_response(),
            Self::Failed(error) => return error.into_response(),
        };
        Redirect::to(&format!("/sign-in?error={code}")).into_response()
    }
}

/// With `joining`, a newcomer gets an account and no workspace: the caller adds them by their join link, or rolls back.
pub async fn resolve(
    tx: &mut PlainTransaction,
    provider: &OidcSettings,
    profile: &Profile,
    linking: Option<UserId>,
    joining: bool,
) -> Result<UserId, Refusal> {
    let subject = &profile.subject;
    if subject.is_empty() || subject.len() > SUBJECT_BYTES || subject.contains('\0') {
        tracing::warn!(
            issuer = provider.issuer,
            "a sign-in failed: the subject is empty, too long or holds NUL"
        );
        return Err(Refusal::Provider);
    }
    let user = match users::by_provider_account(&mut **tx, &provider.issuer, subject).await? {
        Some(user) if linking.is_some_and(|linking| linking != user.id) => {
            return Err(Refusal::AlreadyLinked);
        }
        Some(user) => user,
        None => {
            let user = match linking {
                Some(user) => users::get(&mut **tx, user).await?,
                None => by_email(tx, provider, profile, joining).await?,
            };
            if !users::add_provider_account(tx, user.id, &provider.issuer, subject).await? {
                return Err(Refusal::AlreadyLinked);
            }
            user
        }
    };
    if user.disabled {
        return Err(Refusal::Disabled);
    }

    let verified = verified_email(provider, profile).map(str::to_ascii_lowercase);
    if verified.is_some() && verified == user.email {
        users::confirm_email(&mut **tx, user.id).await?;
    }

    // A name that the person or an administrator chose stays.
    let name = name(profile).filter(|_| user.email.as_ref() == Some(&user.name));
    let picture = profile
        .picture
        .as_deref()
        .and_then(|url| url::Url::parse(url).ok());
    let picture =
        picture.filter(|url| url.scheme() == "https" && url.as_str().len() <= PICTURE_URL_BYTES);
    let update = UserUpdate {
        name,
        picture_url: picture.as_ref().map(url::Url::as_str),
        ..UserUpdate::default()
    };
    users::update(&mut **tx, user.id, update).await?;
    Ok(user.id)
}

async fn by_email(
    tx: &mut PlainTransaction,
    provider: &OidcSettings,
    profile: &Profile,
    joining: bool,
) -> Result<User, Refusal> {
    let email = verified_email(provider, profile).ok_or(Refusal::Unverified)?;
    let trusted = is_trusted(provider, email);

    if let Some(user) = users::by_email(&mut **tx, email).await? {
        // Otherwise any configured provider could take over any account by vouching for its address.
        let claimed = users::is_claimed(&mut **tx, user.id).await?;
        // And whoever typed another's address at a join link would share an account with its owner.
        let unconfirmed = users::is_unconfirmed(&mut **tx, user.id).await?;
        return if (claimed && !trusted) || unconfirmed {
            Err(Refusal::LinkFirst)
        } else {
            Ok(user)
        };
    }
    match provider.sign_up {
        _ if joining => return Ok(users::invite(&mut **tx, email).await?),
        SignUp::Anyone => {}
        SignUp::TrustedDomains if trusted => {}
        _ => return Err(Refusal::NotInvited),
    }
    let user = users::invite(&mut **tx, email).await?;
    membership::found_workspace(tx, name(profile).unwrap_or(email), user.id).await?;
    Ok(user)
}

fn verified_email<'a>(provider: &OidcSettings, profile: &'a Profile) -> Option<&'a str> {
    let email = profile::email(profile.email.as_deref()?).ok()?;
    let verified = profile
        .email_verified()
        .unwrap_or(is_trusted(provider, email));
    verified.then_some(email)
}

fn is_trusted(provider: &OidcSettings, email: &str) -> bool {
    let domain = email.rsplit('@').next().unwrap_or_default();
    provider
        .trusted_domains
        .iter()
        .any(|trusted| trusted.eq_ignore_ascii_case(domain))
}

fn name(profile: &Profile) -> Option<&str> {
    profile::name(profile.name.as_deref()?).ok()?
}
