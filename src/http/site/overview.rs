//! What a workspace has published, summed up once for each version of it.

use std::{collections::BTreeMap, sync::Arc};

use scribe_document::{file_names::natural_key, presentation::CollectionId};
use scribe_domain::{CollectionPath, ItemId, SiteProfile, WorkspaceId};
use scribe_site::Choices;
use scribe_store::publications::{
    browsing::{self, Place},
    collections,
};

use super::visit::Visit;
use crate::{error::Reply, http::cache::Key};

/// A search can be narrowed by any public field, but its form offers only the commonest.
const OFFERED_FIELDS: usize = 12;

pub struct Overview {
    workspace: WorkspaceId,
    /// `None` while the site is closed.
    pub site: Option<SiteProfile>,
    /// The address of each public collection that holds something published, by its path.
    named: BTreeMap<CollectionPath, CollectionPath>,
    places: Vec<Place>,
    pub choices: Choices,
}

/// What a collection, or the top, shows.
#[derive(Default)]
pub struct Contents {
    pub inside: Vec<Inner>,
    /// Itself, and the private collections below it, whose items are listed as its own.
    pub own_places: Vec<CollectionPath>,
    pub own_items: usize,
    pub items: usize,
    pub pages: usize,
}

/// A public collection inside another, with all that is in or below it.
pub struct Inner {
    pub id: CollectionId,
    pub items: usize,
    pub pages: usize,
    pub oldest_item: ItemId,
}

impl Overview {
    pub async fn of(visit: &Visit, workspace: WorkspaceId) -> Reply<Arc<Self>> {
        let key = Key::Overview(workspace, visit.version(workspace).await?);
        let load = Self::load(visit, workspace);
        visit
            .cache
            .get_or_load(key, |it: &Arc<Self>| it.bytes(), load)
            .await
    }

    async fn load(visit: &Visit, workspace: WorkspaceId) -> Reply<Arc<Self>> {
        let db = visit.app.store.pool();
        let places = browsing::places(db, workspace).await?;
        let in_use = collections::down_from(&Default::default(), places.iter().map(|it| &it.path));
        let mut named = collections::all(db, workspace).await?;
        named.retain(|path, _| in_use.contains(path));

        let depth = |path: &CollectionPath| {
            let way_down = collections::down_from(&Default::default(), [&path.parent()]);
            way_down.iter().filter(|it| named.contains_key(it)).count()
        };
        let mut tree = Vec::from_iter(&named);
        tree.sort_by_cached_key(|(path, _)| Vec::from_iter(path.names().map(natural_key)));
        let tree = tree.into_iter();
        let collections = tree
            .map(|(path, address)| (address.clone(), depth(path)))
            .collect();
        let mut fields = browsing::field_values(db, workspace).await?;
        for field in fields.iter_mut().skip(OFFERED_FIELDS) {
            field.values = Vec::new();
        }
        for field in &mut fields {
            field.values.sort_by_cached_key(|value| natural_key(value));
        }
        let fields = fields.into_iter().map(|it| (it.label, it.values)).collect();
        Ok(Arc::new(Self {
            workspace,
            site: visit.site(workspace).await?,
            named,
            places,
            choices: Choices {
                collections,
                fields,
            },
        }))
    }

    fn bytes(&self) -> usize {
        let paths = self.places.iter().map(|it| &it.path);
        let paths = paths.chain(
            self.named
                .iter()
                .flat_map(|(path, address)| [path, address, address]),
        );
        let values = self.choices.fields.iter().flat_map(|(_, values)| values);
        let introduction = self.site.iter().map(|site| &site.introduction);
        let texts = values.chain(introduction).map(String::as_str);
        let texts = texts.chain(paths.map(CollectionPath::as_str));
        texts.map(|text| text.len() + 64).sum()
    }

    /// Of the public collection at this address.
    pub fn path(&self, address: &str) -> Option<&CollectionPath> {
        let found = self.named.iter().find(|(_, it)| it.as_str() == address);
        found.map(|(path, _)| path)
    }

    pub fn contents(&self, top: &CollectionPath) -> Contents {
        let (mut contents, mut inside) = (Contents::default(), BTreeMap::new());
        let depth = top.names().count();
        let is_below = |place: &&Place| top.names().eq(place.path.names().take(depth));
        for place in self.places.iter().filter(is_below) {
            let (path, items, pages) = (&place.path, place.items as usize, place.pages as usize);
            contents.items += items;
            contents.pages += pages;
            let mut way_down = std::iter::successors(path.child_of(top), |it| path.child_of(it));
            let Some(address) = way_down.find_map(|below| self.named.get(&below)) else {
                contents.own_places.push(path.clone());
                contents.own_items += items;
                continue;
            };
            let inner = inside.entry(address).or_insert_with(|| Inner {
                id: CollectionId {
                    workspace: self.workspace,
                    path: address.clone(),
                },
                items: 0,
                pages: 0,
                oldest_item: place.oldest_item,
            });
            inner.items += items;
            inner.pages += pages;
            inner.oldest_item = inner.oldest_item.min(place.oldest_item);
        }
        contents.inside.extend(inside.into_values());
        contents
            .inside
            .sort_by_cached_key(|inner| natural_key(inner.id.path.name()));
        contents
    }
}
