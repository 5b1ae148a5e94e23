//! Roles and scopes. A call needs a scope; the caller's role and, for a key or token, its own scopes must both grant it.

use strum::VariantArray;

use crate::word_enum::word_enum;

word_enum! {
    pub enum Role { Admin, Write, Create, Reviewer, Transcriber, Read }
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    VariantArray,
)]
pub enum Scope {
    #[strum(serialize = "items:read")]
    ItemsRead,
    #[strum(serialize = "items:create")]
    ItemsCreate,
    #[strum(serialize = "items:write")]
    ItemsWrite,
    #[strum(serialize = "annotations:read")]
    AnnotationsRead,
    #[strum(serialize = "annotations:write")]
    AnnotationsWrite,
    #[strum(serialize = "contexts:read")]
    ContextsRead,
    #[strum(serialize = "contexts:write")]
    ContextsWrite,
    #[strum(serialize = "transcription:read")]
    TranscriptionRead,
    #[strum(serialize = "transcription:write")]
    TranscriptionWrite,
    #[strum(serialize = "workspaces:read")]
    WorkspacesRead,
    #[strum(serialize = "review_tokens:create")]
    ReviewTokensCreate,
    #[strum(serialize = "admin:api_keys")]
    AdminApiKeys,
    #[strum(serialize = "admin:webhooks")]
    AdminWebhooks,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ScopeSet(u16);

#[derive(Debug, thiserror::Error)]
#[error("{0:?} is not a scope; use one such as items:read, an area such as items:*, or *")]
pub struct UnknownScope(pub String);

impl ScopeSet {
    /// Reads scope names, `<area>:*` and `*`.
    pub fn parse<S: AsRef<str>>(patterns: &[S]) -> Result<Self, UnknownScope> {
        patterns
            .iter()
            .map(AsRef::as_ref)
            .try_fold(Self::default(), |set, pattern| {
                let prefix = pattern
                    .strip_suffix('*')
                    .filter(|area| area.is_empty() || area.ends_with(':'));
                let named = Self::matching(|name| {
                    prefix.map_or(name == pattern, |area| name.starts_with(area))
                });
                if named.0 == 0 {
                    Err(UnknownScope(pattern.to_owned()))
                } else {
                    Ok(Self(set.0 | named.0))
                }
            })
    }

    pub fn all() -> Self {
        Self::matching(|_| true)
    }

    pub fn contains(self, scope: Scope) -> bool {
        self.0 & 1 << scope as u16 != 0
    }

    pub fn intersection(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    fn matching(wanted: impl Fn(&str) -> bool) -> Self {
        Scope::VARIANTS
            .iter()
            .copied()
            .filter(|&scope| wanted(scope.into()))
            .collect()
    }
}

impl FromIterator<Scope> for ScopeSet {
    fn from_iter<I: IntoIterator<Item = Scope>>(scopes: I) -> Self {
        Self(
            scopes
                .into_iter()
                .fold(0, |bits, scope| bits | 1 << scope as u16),
        )
    }
}

impl Role {
    pub fn scopes(self) -> ScopeSet {
        ScopeSet::matching(|name| match self {
            Self::Admin => true,
            Self::Write => !name.starts_with("admin:"),
            Self::Create => name.ends_with(":read") || name == "items:create",
            Self::Reviewer | Self::Transcriber => {
                name.ends_with(":read") || name == "annotations:write"
            }
            Self::Read => name.ends_with(":read"),
        })
    }

    /// The role that may do only what both may. `create` shares nothing but reading with the roles that correct.
    pub fn capped_by(self, other: Self) -> Self {
        match (self, other) {
            (Self::Admin, role)
            | (role, Self::Admin)
            | (Self::Write, role)
            | (role, Self::Write) => role,
            (Self::Reviewer, Self::Transcriber) | (Self::Transcriber, Self::Reviewer) => {
                Self::Transcriber
            }
            (one, other) if one == other => one,
            _ => Self::Read,
        }
    }

    /// Approving shares `annotations:write` with editing, but is not a transcriber's to do.
    pub fn may_approve(self) -> bool {
        matches!(self, Self::Admin | Self::Write | Self::Reviewer)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_area_covers_its_scopes_and_write_does_not_imply_read() {
        let set = ScopeSet::parse(&["items:*", "annotations:write"]).unwrap();
        assert!(set.contains(Scope::ItemsCreate) && set.contains(Scope::AnnotationsWrite));
        assert!(!set.contains(Scope::AnnotationsRead));
        assert_eq!(ScopeSet::parse(&["*"]).unwrap(), ScopeSet::all());
        assert!(ScopeSet::parse(&["items:re*"]).is_err() && ScopeSet::parse(&["books:*"]).is_err());
    }

    #[test]
    fn a_capped_role_has_exactly_the_scopes_that_both_roles_have() {
        for &one in Role::ALL {
            for &other in Role::ALL {
                assert_eq!(
                    one.capped_by(other).scopes(),
                    one.scopes().intersection(other.scopes())
                );
            }
        }
    }
}
