//! A collection of items as a IIIF Collection.

use std::fmt;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use scribe_domain::{CollectionPath, ItemId, WorkspaceId};
use serde_json::{Value, json};

use super::{Presenter, SiteAddress, label, search, standalone};
use crate::file_names::natural_key;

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

/// Collections are given by their public addresses.
#[derive(Default)]
pub struct CollectionContents {
    pub parent: Option<CollectionPath>,
    pub inside: Vec<CollectionPath>,
    pub items: Vec<(ItemId, String)>,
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

impl Presenter {
    pub fn collection_url(&self, id: &CollectionId) -> String {
        format!("{}/{id}", self.site.base())
    }

    pub fn collection(&self, id: &CollectionId, mut contents: CollectionContents) -> String {
        let link = |path| self.collection_link(&CollectionId { path, ..*id });
        contents
            .inside
            .sort_by_cached_key(|path| natural_key(path.name()));
        let manifests = contents.items.iter().map(|(item, name)| {
            json!({ "id": self.site.item_manifest_id(*item), "type": "Manifest", "label": label(name, "Untitled") })
        });
        let mut collection = self.collection_link(id);
        if let Some(parent) = contents.parent {
            collection["partOf"] = json!([link(parent)]);
        }
        collection["homepage"] = json!([self.homepage(&SiteAddress::Collection(id.clone()))]);
        collection["service"] =
            search::services(&format!("{}/{}", self.site.base(), id.search_owner()));
        collection["items"] = contents
            .inside
            .into_iter()
            .map(link)
            .chain(manifests)
            .collect();
        standalone(collection)
    }

    pub(super) fn collection_link(&self, id: &CollectionId) -> Value {
        json!({ "id": self.collection_url(id), "type": "Collection", "label": label(id.path.name(), "Untitled") })
    }
}
