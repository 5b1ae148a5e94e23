//! `scribe admin retry`, `reindex`, `mirror` and `reopen`

use scribe_actors::Tree;
use scribe_document::page::Site;
use scribe_imaging::Imaging;
use scribe_store::{
    Limit, Store, pages, parked, publications,
    restored::{self, Returning},
};

use crate::{
    cli::client::printable,
    serve::{Storage, services},
    settings::Settings,
};

pub async fn retry(
    settings: &Settings,
    storage: &Storage,
    public_url: &url::Url,
) -> anyhow::Result<()> {
    let intents = parked::requeue_intents(storage.store.pool()).await?;
    // The rules ask which models are in-house. None is called, so the worker need not run.
    let worker = settings
        .worker
        .embedded
        .then(|| tokio::sync::watch::channel(None).1);
    let tree = Tree::without_queues(services(
        settings,
        storage,
        Imaging::default(),
        worker,
        public_url,
    )?)
    .await?;
    let jobs = tree.actors().resume_failed_jobs().await;
    tree.stop(settings.server.drain_timeout).await;
    let jobs = jobs?;
    println!(
        "Queued again: {} of the jobs, and {intents} of the deliveries and removals.",
        jobs.accepted
    );
    for (count, why) in [
        (jobs.edited, "people have worked on"),
        (jobs.imported, "have imported text"),
        (jobs.withheld, "are withheld"),
    ] {
        if count > 0 {
            println!("Left alone: {count} of the jobs, for pages that {why}.");
        }
    }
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

pub async fn reopen(store: &Store, dry_run: bool) -> anyhow::Result<()> {
    if !store.is_paused().await? {
        eprintln!("The store is open.");
        return Ok(());
    }
    for Returning {
        kind,
        workspace,
        what,
    } in restored::returning(store.pool()).await?
    {
        let [workspace, what] = [workspace, what].map(|text| printable(&text));
        println!("{kind}\t{workspace}\t{what}");
    }
    if dry_run {
        eprintln!(
            "Withhold, delete or revoke what must not come back, with the operator's key. Then run this without --dry-run."
        );
    } else {
        restored::reopen(store.pool()).await?;
        eprintln!("The store is open again.");
    }
    Ok(())
}
