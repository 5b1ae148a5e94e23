//! `scribe admin check`, `retry`, `reindex` and `mirror`

use anyhow::ensure;
use scribe_document::page::Site;
use scribe_store::{Limit, Store, check, pages, parked, publications};

use crate::settings::Settings;

/// Parked work is shown, but is no inconsistency: it is all still there.
pub async fn check(store: &Store) -> anyhow::Result<()> {
    let drift = check::drift(store).await?;
    for finding in &drift {
        println!("drift: {finding}");
    }
    let parked = parked::list(store.pool()).await?;
    for group in &parked {
        println!("parked: {} {}: {}", group.count, group.kind, group.reason);
    }
    if !parked.is_empty() {
        eprintln!("Once the cause is mended, `scribe admin retry` runs parked work again.");
    }
    ensure!(drift.is_empty(), "the store is not consistent");
    println!("The store is consistent.");
    Ok(())
}

pub async fn retry(store: &Store, settings: &Settings) -> anyhow::Result<()> {
    let intents = parked::requeue_intents(store.pool()).await?;
    let jobs =
        parked::requeue_jobs(store, settings.for_actors().jobs.max_attempts.get().into()).await?;
    println!("Queued again: {jobs} of the jobs, and {intents} of the deliveries and removals.");
    Ok(())
}

pub async fn reindex(store: &Store, public_url: &url::Url) -> anyhow::Result<()> {
    let pages = pages::reindex(store, &Site::new(public_url.as_str())).await?;
    println!(
        "Pages read again: {pages}. Searches are slower until a running server has filed them all."
    );
    Ok(())
}

pub async fn mirror(store: &Store, all: bool) -> anyhow::Result<()> {
    let mut pages = 0;
    for workspace in publications::workspaces_with_images(store.pool()).await? {
        let mut tx = store.transaction(workspace).await?;
        pages += publications::mirror_again(&mut tx, all).await?;
        tx.commit(Limit::None).await?;
    }
    println!("Pages queued for Triplet: {pages}. A running server with triplet.url sends them.");
    Ok(())
}
