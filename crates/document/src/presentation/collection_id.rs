//! The public address of a collection.

use std::fmt;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use scribe_domain::{CollectionPath, WorkspaceId};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~');

/// `Display` gives its path below `/presentation/v3/`. The top of a workspace has none.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CollectionId {
    pub workspace: WorkspaceId,
    pub path: CollectionPath,
}

impl CollectionId {
    pub fn new(workspace: WorkspaceId, path: CollectionPath) -> Option<Self> {
        (!path.is_top()).then_some(Self { workspace, path })
    }

    /// Where its search services lie. Below its own address they could be taken for collections.
    pub fn search_owner(&self) -> String {
        format!("within/{self}")
    }

    pub fn parse(address: &str) -> Option<Self> {
        let (workspace, path) = address.strip_prefix("collection-")?.split_once('/')?;
        Self::new(
            WorkspaceId(workspace.parse().ok()?),
            percent_decode_str(path).decode_utf8().ok()?.parse().ok()?,
        )
    }
}

impl fmt::Display for CollectionId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "collection-{}", self.workspace)?;
        self.path
            .names()
            .try_for_each(|name| write!(f, "/{}", utf8_percent_encode(name, ESCAPED)))
    }
}
