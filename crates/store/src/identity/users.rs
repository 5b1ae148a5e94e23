//! People and service users.
//!
//! Email addresses are compared without regard to ASCII case. Folding other letters would make distinct addresses equal.

use scribe_domain::UserId;
use sqlx::PgExecutor;

use crate::{Error, PlainTransaction};

#[derive(Clone)]
pub struct User {
    pub id: UserId,
    /// None for a service user.
    pub email: Option<String>,
    pub name: String,
    pub picture_url: String,
    /// A system administrator, which is not a role in any workspace.
    pub is_admin: bool,
    pub disabled: bool,
    pub password_hash: Option<String>,
}

pub async fn get(db: impl PgExecutor<'_>, user: UserId) -> Result<User, Error> {
    Ok(sqlx::query_as!(
        User,
        "select id, email, name, picture_url, is_admin, disabled, password_hash from users where id = $1",
        user.0
    )
    .fetch_one(db)
    .await?)
}

pub async fn by_email(db: impl PgExecutor<'_>, email: &str) -> Result<Option<User>, Error> {
    Ok(sqlx::query_as!(
        User,
        "select id, email, name, picture_url, is_admin, disabled, password_hash from users where email = $1",
        email.to_ascii_lowercase()
    )
    .fetch_optional(db)
    .await?)
}

pub async fn by_service_name(db: impl PgExecutor<'_>, name: &str) -> Result<Option<User>, Error> {
    Ok(sqlx::query_as!(
        User,
        "select id, email, name, picture_url, is_admin, disabled, password_hash from users where service_name = $1",
        name
    )
    .fetch_optional(db)
    .await?)
}

pub async fn list(db: impl PgExecutor<'_>) -> Result<Vec<User>, Error> {
    Ok(sqlx::query_as!(
        User,
        "select id, email, name, picture_url, is_admin, disabled, password_hash from users order by id"
    )
    .fetch_all(db)
    .await?)
}

/// Finds the person with this address, or adds one who cannot sign in yet and goes by the address.
pub async fn invite(db: impl PgExecutor<'_>, email: &str) -> Result<User, Error> {
    Ok(sqlx::query_as!(
        User,
        "insert into users (email, name) values ($1, $1)
         on conflict (email) do update set email = excluded.email
         returning id, email, name, picture_url, is_admin, disabled, password_hash",
        email.to_ascii_lowercase()
    )
    .fetch_one(db)
    .await?)
}

/// Adds a person who has named their own address. `None` if anyone has it, whether or not they have ever signed in.
pub async fn register(
    tx: &mut PlainTransaction,
    email: &str,
    name: Option<&str>,
    password_hash: &str,
) -> Result<Option<UserId>, Error> {
    let id = sqlx::query_scalar!(
        "insert into users (email, name, password_hash, email_unconfirmed) values ($1, coalesce($2, $1), $3, true)
         on conflict (email) do nothing returning id",
        email.to_ascii_lowercase(),
        name,
        password_hash
    );
    Ok(id.fetch_optional(&mut **tx).await?.map(UserId))
}

/// Whether the address is only the person's own claim. Nothing may then be granted to them by it.
pub async fn is_unconfirmed(db: impl PgExecutor<'_>, user: UserId) -> Result<bool, Error> {
    let unconfirmed =
        sqlx::query_scalar!("select email_unconfirmed from users where id = $1", user.0);
    Ok(unconfirmed.fetch_one(db).await?)
}

/// Notes that the address is the user's. Answers whether that was in doubt.
pub async fn confirm_email(db: impl PgExecutor<'_>, user: UserId) -> Result<bool, Error> {
    let confirmed = sqlx::query!(
        "update users set email_unconfirmed = false where id = $1 and email_unconfirmed",
        user.0
    );
    Ok(confirmed.execute(db).await?.rows_affected() == 1)
}

pub async fn ensure_service(db: impl PgExecutor<'_>, name: &str) -> Result<UserId, Error> {
    let id = sqlx::query_scalar!(
        "insert into users (service_name, name) values ($1, $1)
         on conflict (service_name) do update set service_name = excluded.service_name
         returning id",
        name
    );
    Ok(id.fetch_one(db).await?.into())
}

/// The fields to change. `None` leaves one as it is.
#[derive(Default)]
pub struct UserUpdate<'a> {
    pub name: Option<&'a str>,
    pub picture_url: Option<&'a str>,
    pub is_admin: Option<bool>,
    pub disabled: Option<bool>,
    pub password_hash: Option<&'a str>,
}

/// A new password, or being disabled, also ends the user's sessions and voids their links.
pub async fn update(
    db: impl PgExecutor<'_>,
    user: UserId,
    update: UserUpdate<'_>,
) -> Result<(), Error> {
    sqlx::query!(
        "with sessions as (delete from sessions where user_id = $1 and $7),
              links as (delete from links where user_id = $1 and $7)
         update users
         set name = coalesce($2, name), picture_url = coalesce($3, picture_url), is_admin = coalesce($4, is_admin),
             disabled = coalesce($5, disabled), password_hash = coalesce($6, password_hash)
         where id = $1",
        user.0,
        update.name,
        update.picture_url,
        update.is_admin,
        update.disabled,
        update.password_hash,
        update.password_hash.is_some() || update.disabled == Some(true),
    )
    .execute(db)
    .await?;
    Ok(())
}

pub async fn any_admin(db: impl PgExecutor<'_>) -> Result<bool, Error> {
    Ok(
        sqlx::query_scalar!(r#"select exists (select from users where is_admin) as "any!""#)
            .fetch_one(db)
            .await?,
    )
}

/// Whether the person has a way to sign in: a password, or an account at a provider.
pub async fn is_claimed(db: impl PgExecutor<'_>, user: UserId) -> Result<bool, Error> {
    let claimed = sqlx::query_scalar!(
        r#"select password_hash is not null or exists (select from provider_accounts where user_id = $1) as "claimed!"
           from users where id = $1"#,
        user.0
    );
    Ok(claimed.fetch_one(db).await?)
}

pub async fn by_provider_account(
    db: impl PgExecutor<'_>,
    issuer: &str,
    subject: &str,
) -> Result<Option<User>, Error> {
    Ok(sqlx::query_as!(
        User,
        "select id, email, name, picture_url, is_admin, disabled, password_hash
         from users join provider_accounts on user_id = id
         where issuer = $1 and subject = $2",
        issuer,
        subject
    )
    .fetch_optional(db)
    .await?)
}

/// The issuers at which the user has an account.
pub async fn issuers(db: impl PgExecutor<'_>, user: UserId) -> Result<Vec<String>, Error> {
    Ok(sqlx::query_scalar!(
        "select issuer from provider_accounts where user_id = $1",
        user.0
    )
    .fetch_all(db)
    .await?)
}

/// False if the account is taken, or the user already has one at this issuer.
pub async fn add_provider_account(
    tx: &mut PlainTransaction,
    user: UserId,
    issuer: &str,
    subject: &str,
) -> Result<bool, Error> {
    let added = sqlx::query!(
        "insert into provider_accounts (issuer, subject, user_id) values ($1, $2, $3) on conflict do nothing",
        issuer,
        subject,
        user.0
    );
    Ok(added.execute(&mut **tx).await?.rows_affected() == 1)
}

pub async fn remove_provider_accounts(db: impl PgExecutor<'_>, user: UserId) -> Result<(), Error> {
    sqlx::query!("delete from provider_accounts where user_id = $1", user.0)
        .execute(db)
        .await?;
    Ok(())
}
