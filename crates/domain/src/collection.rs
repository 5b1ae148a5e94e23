//! Where an item stands among others.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::ItemId;

const MAX_CHARS: usize = 1024;
const MAX_DEPTH: usize = 32;

/// Names joined by slashes, such as `Box 1/Letters`. The empty path is the top, which holds everything.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "sqlx", derive(sqlx::Type), sqlx(transparent))]
pub struct CollectionPath(String);

#[derive(Debug, thiserror::Error)]
#[error(
    "a collection is at most {MAX_DEPTH} names joined by slashes, in {MAX_CHARS} characters; \
     no name may be . or .. or hold a control character"
)]
pub struct BadCollection;

impl CollectionPath {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn is_top(&self) -> bool {
        self.0.is_empty()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.split_terminator('/')
    }

    /// The last name.
    pub fn name(&self) -> &str {
        self.names().last().unwrap_or_default()
    }

    /// The top is its own parent.
    pub fn parent(&self) -> Self {
        Self(
            self.0
                .rsplit_once('/')
                .map_or("", |(parent, _)| parent)
                .to_owned(),
        )
    }

    /// The collection directly inside `ancestor` that leads here. `None` for `ancestor` itself.
    pub fn child_of(&self, ancestor: &Self) -> Option<Self> {
        let names: Vec<_> = self.names().take(ancestor.names().count() + 1).collect();
        Some(Self(names.join("/"))).filter(|child| child != ancestor)
    }
}

impl FromStr for CollectionPath {
    type Err = BadCollection;

    /// Spaces around a name, and empty names, are dropped. Accents are composed, since macOS keeps them apart in the
    /// names of folders and a keyboard does not.
    fn from_str(path: &str) -> Result<Self, BadCollection> {
        use unicode_normalization::UnicodeNormalization;
        let names: Vec<_> = path
            .split('/')
            .map(str::trim)
            .filter(|name| !name.is_empty())
            .collect();
        let is_sound =
            |name: &&str| ![".", ".."].contains(name) && !name.contains(char::is_control);
        if path.chars().count() > MAX_CHARS
            || names.len() > MAX_DEPTH
            || !names.iter().all(is_sound)
        {
            return Err(BadCollection);
        }
        Ok(Self(names.join("/").nfc().collect()))
    }
}

/// For a column, which holds only what was parsed.
impl From<String> for CollectionPath {
    fn from(stored: String) -> Self {
        Self(stored)
    }
}

impl fmt::Display for CollectionPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// The items that bulk work is about.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Selection {
    Item(ItemId),
    /// With those below it. The top selects the whole workspace.
    Collection(CollectionPath),
}

impl Selection {
    pub const ALL: Self = Self::Collection(CollectionPath(String::new()));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_has_one_spelling() {
        let path = |text: &str| text.parse::<CollectionPath>();
        assert_eq!(
            path(" /Boi\u{302}te 1 //Letters/").unwrap().as_str(),
            "Boîte 1/Letters"
        );
        assert!(
            path("a/../b").is_err() && path("a\nb").is_err() && path(&"a/".repeat(33)).is_err()
        );

        let deep = path("a/b/c").unwrap();
        assert_eq!(deep.child_of(&path("").unwrap()), path("a").ok());
        assert_eq!(deep.child_of(&deep.parent()), Some(deep.clone()));
        assert_eq!(deep.child_of(&deep), None);
    }
}
