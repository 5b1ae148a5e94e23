use std::collections::HashMap;

use scribe_document::{
    file_names::natural_key,
    presentation::{CollectionId, SiteAddress},
};
use scribe_domain::{CollectionPath, Selection};
use scribe_proto::v1 as pb;
use scribe_store::{
    progress::{self, Progress},
    publications::collections,
    selections,
};

use crate::rpc::{Call, Reply, collection, items::view::progress_view};

pub async fn list(
    call: Call,
    request: pb::ListCollectionsRequest,
) -> Reply<pb::ListCollectionsResponse> {
    let (store, parent) = (&call.app.store, collection(&request.parent)?);
    let items = selections::items(
        store.pool(),
        call.workspace(),
        &Selection::Collection(parent.clone()),
    )
    .await?;
    let progress = progress::of(
        store,
        call.workspace(),
        &Vec::from_iter(items.iter().map(|item| item.id)),
    )
    .await?;

    let named = collections::all(store.pool(), call.workspace()).await?;
    let view = |path: CollectionPath, items| view(&call, named.get(&path), path, items);
    let mut inside = HashMap::<_, Vec<_>>::new();
    for (item, &progress) in items.iter().zip(&progress) {
        if let Some(child) = item.collection.child_of(&parent) {
            inside.entry(child).or_default().push(progress);
        }
    }
    let mut collections: Vec<_> = inside
        .into_iter()
        .map(|(path, items)| view(path, items))
        .collect();
    collections.sort_by_cached_key(|collection| natural_key(&collection.name));
    Ok(pb::ListCollectionsResponse {
        whole: Some(view(parent, progress)),
        collections,
    })
}

fn view(
    call: &Call,
    address: Option<&CollectionPath>,
    path: CollectionPath,
    items: Vec<Progress>,
) -> pb::Collection {
    let (count, progress) = (items.len() as u32, items.into_iter().sum::<Progress>());
    let public = address
        .and_then(|address| CollectionId::new(call.workspace(), address.clone()))
        .filter(|_| progress.published > 0);
    pb::Collection {
        name: path.name().to_owned(),
        path: path.to_string(),
        items: count,
        progress: Some(progress_view(&progress)),
        homepage_url: public
            .clone()
            .map(|id| {
                call.app
                    .actors
                    .presenter
                    .site_url(&SiteAddress::Collection(id))
            })
            .unwrap_or_default(),
        iiif_url: public
            .map(|id| call.app.actors.presenter.collection_url(&id))
            .unwrap_or_default(),
    }
}
