//! A collection of items as a IIIF Collection.

use scribe_domain::{CollectionPath, ItemId};
use serde_json::{Value, json};

use super::{CollectionId, Presenter, SiteAddress, label, search, standalone};
use crate::file_names::natural_key;

/// Collections are given by their public addresses.
#[derive(Default)]
pub struct CollectionContents {
    pub parent: Option<CollectionPath>,
    pub inside: Vec<CollectionPath>,
    pub items: Vec<(ItemId, String)>,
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
