//! What a workspace has published, summed up once for each version of it.

use std::{collections::BTreeMap, sync::Arc};

use scribe_document::{file_names::natural_key, presentation::CollectionId};
use scribe_domain::{CollectionPath, SiteProfile, WorkspaceId};
use scribe_site::{Choices, CollectionEntry};
use scribe_store::publications::{
    browsing::{self, Place},
    collections,
};

use super::visit::Visit;
use crate::{error::Reply, http::cache::Key};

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
    pub inside: Vec<CollectionEntry>,
    /// Itself, and the private collections below it, whose items are listed as its own.
    pub own_places: Vec<CollectionPath>,
    pub own_items: usize,
    pub items: usize,
    pub pages: usize,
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
        let (mut contents, mut inside) = (Contents::default(), BTreeMap::<_, (_, _)>::new());
        let is_below =
            |place: &&Place| top.names().eq(place.path.names().take(top.names().count()));
        for Place { path, items, pages } in self.places.iter().filter(is_below) {
            let (items, pages) = (*items as usize, *pages as usize);
            contents.items += items;
            contents.pages += pages;
            let mut way_down = std::iter::successors(path.child_of(top), |it| path.child_of(it));
            if let Some(address) = way_down.find_map(|below| self.named.get(&below)) {
                let sum: &mut (usize, usize) = inside.entry(address).or_default();
                *sum = (sum.0 + items, sum.1 + pages);
            } else {
                contents.own_places.push(path.clone());
                contents.own_items += items;
            }
        }
        contents
            .inside
            .extend(inside.into_iter().filter_map(|(address, (items, pages))| {
                let id = CollectionId::new(self.workspace, address.clone())?;
                Some(CollectionEntry { id, items, pages })
            }));
        contents
            .inside
            .sort_by_cached_key(|entry| natural_key(entry.id.path.name()));
        contents
    }
}
