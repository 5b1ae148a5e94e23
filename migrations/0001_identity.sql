-- Who may do what. Credentials are stored as SHA-256 digests, passwords as argon2 hashes.

-- One row, written by the first start.
create table installation (
    singleton boolean primary key default true check (singleton),
    -- Names the secret key, so that a replica with another key can refuse to start.
    key_id bytea not null,
    -- Tells this store from one that was made anew with the same key.
    id uuid not null default gen_random_uuid(),
    workspace_id bigint not null,
    operator_id bigint not null
);

-- A person has an email address, in lower case. A service user has a service name, never signs in, and is a member
-- of nothing: the operator says where its keys and tokens apply.
create table users (
    id bigint generated always as identity primary key,
    email text unique,
    service_name text unique,
    name text not null,
    picture_url text not null default '',
    is_admin boolean not null default false,
    disabled boolean not null default false,
    password_hash text,
    created_at timestamptz not null default now(),
    check ((email is null) <> (service_name is null))
);

-- A person's accounts at OpenID providers: at most one at each.
create table provider_accounts (
    issuer text not null,
    subject text not null,
    user_id bigint not null,
    primary key (issuer, subject),
    unique (user_id, issuer)
);

create table workspaces (
    id bigint generated always as identity primary key,
    name text not null,
    owner_id bigint not null,
    created_at timestamptz not null default now(),
    updated_at timestamptz not null default now()
);

create table memberships (
    workspace_id bigint not null,
    user_id bigint not null,
    role text not null,
    created_at timestamptz not null default now(),
    primary key (workspace_id, user_id)
);
create index on memberships (user_id);

create table api_keys (
    id bigint generated always as identity primary key,
    workspace_id bigint not null,
    user_id bigint not null,
    name text not null,
    prefix text not null,
    digest bytea not null unique,
    role text not null,
    scopes text[] not null,
    expires_at timestamptz,
    created_at timestamptz not null default now()
);
create index on api_keys (workspace_id);

create table sessions (
    digest bytea primary key,
    user_id bigint not null,
    -- Set for a reviewer, who acts under a service user: the reviewer's name, and the one image.
    review jsonb,
    expires_at timestamptz not null
);
create index on sessions (user_id);

-- One-time links. Using one deletes it.
create table links (
    digest bytea primary key,
    purpose text not null check (purpose in ('first_admin', 'set_password', 'review')),
    user_id bigint,
    review jsonb,
    expires_at timestamptz not null,
    check ((purpose = 'first_admin') = (user_id is null)),
    check ((purpose = 'review') = (review is not null))
);

-- Password attempts in the current window. They are counted here so that all replicas share the count.
create table password_attempts (
    digest bytea primary key,
    attempts integer not null,
    expires_at timestamptz not null
);

create table provider_secrets (
    id bigint generated always as identity primary key,
    workspace_id bigint not null,
    -- Null for a secret of the whole workspace.
    user_id bigint,
    provider text not null,
    name text not null,
    hint text not null,
    ciphertext bytea not null,
    created_at timestamptz not null default now()
);
create index on provider_secrets (workspace_id, provider);
