//! One type for each kind of id, so that none can stand in for another.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use uuid::Uuid;

macro_rules! numbers {
    ($($(#[$meta:meta])* $name:ident),* $(,)?) => {$(
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[cfg_attr(feature = "sqlx", derive(sqlx::Type), sqlx(transparent))]
        pub struct $name(pub i64);

        impl From<i64> for $name {
            fn from(number: i64) -> Self {
                Self(number)
            }
        }

        /// The API's numbers are unsigned. One too large for Postgres becomes a value that no row has.
        impl From<u64> for $name {
            fn from(number: u64) -> Self {
                Self(number.try_into().unwrap_or(i64::MAX))
            }
        }

        impl From<$name> for u64 {
            fn from(id: $name) -> Self {
                id.0.unsigned_abs()
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }
    )*};
}

numbers! {
    WorkspaceId, UserId, ApiKeyId, SecretId, ContextId, RuleId, ImageId, JobId, WebhookId, HandId, TrashId,
    /// The version of a page. The first is 1, and each change adds 1.
    Revision,
    /// A place in a workspace's event outbox. Cursor order is commit order.
    Cursor,
}

impl Revision {
    pub const FIRST: Self = Self(1);

    pub fn next(self) -> Self {
        Self(self.0 + 1)
    }
}

macro_rules! uuids {
    ($($(#[$meta:meta])* $name:ident = $prefix:literal),* $(,)?) => {$(
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(into = "String", try_from = "String")]
        #[cfg_attr(feature = "sqlx", derive(sqlx::Type), sqlx(transparent))]
        pub struct $name(pub Uuid);

        impl $name {
            pub fn generate() -> Self {
                Self(Uuid::now_v7())
            }
        }

        impl From<Uuid> for $name {
            fn from(id: Uuid) -> Self {
                Self(id)
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, concat!($prefix, "{}"), self.0)
            }
        }

        impl FromStr for $name {
            type Err = MalformedId;

            fn from_str(text: &str) -> Result<Self, MalformedId> {
                text.strip_prefix($prefix).and_then(|id| id.parse().ok()).map(Self).ok_or(MalformedId)
            }
        }

        impl TryFrom<String> for $name {
            type Error = MalformedId;

            fn try_from(text: String) -> Result<Self, MalformedId> {
                text.parse()
            }
        }

        impl From<$name> for String {
            fn from(id: $name) -> Self {
                id.to_string()
            }
        }
    )*};
}

uuids! {
    ItemId = "item_",
    /// One OCR baseline. The API calls it `session_id`.
    RunId = "run_",
    /// The fence of one lease. A write that carries another token than its row's changes nothing.
    LeaseToken = "",
    /// Quota that is held for an ingest under way.
    ReservationId = "",
    /// One replacement across pages. Its client chooses it.
    ReplacementId = "",
}

#[derive(Debug, thiserror::Error)]
#[error("malformed id")]
pub struct MalformedId;

/// The id that a client chose for an upload batch, unique in its workspace.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "sqlx", derive(sqlx::Type), sqlx(transparent))]
pub struct BatchId(pub String);

impl From<String> for BatchId {
    fn from(id: String) -> Self {
        Self(id)
    }
}

/// An image with the rows that own it. Every query on an image matches the whole tuple.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ImageKey {
    pub workspace: WorkspaceId,
    pub item: ItemId,
    pub image: ImageId,
}
