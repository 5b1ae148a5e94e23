//! Files changed and published pages in the search indexes. Searches do not depend on it for being right, only for being fast.

use scribe_store::{publications, search};

use crate::Actors;

pub(crate) async fn index(actors: &Actors) -> scribe_store::Result<()> {
    let (store, site) = (&actors.store, &actors.site);
    while search::index_some(store, site).await?
        | publications::file_some(store, site, None).await?
    {}
    Ok(())
}
