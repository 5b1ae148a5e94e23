//! `scribe admin check` and `previews`

use anyhow::ensure;
use indicatif::HumanBytes;
use scribe_domain::UploadName;
use scribe_imaging::{Format, Imaging, Preview, without_metadata};
use scribe_store::{
    Store,
    blobs::Part,
    check,
    fixity::{self, Room, Stored},
    parked,
};

/// Parked work is shown, but is no inconsistency: it is all still there.
pub async fn check(store: &Store, contents: bool) -> anyhow::Result<()> {
    let mut drift = check::drift(store).await?;
    let mut after = None;
    while contents && let Some(Stored { name, .. }) = fixity::next(store, after.as_ref()).await? {
        if fixity::has_changed(store, &name).await? {
            drift.push(format!(
                "the blob {name} no longer has the digest that it came with"
            ));
        }
        after = Some(name);
    }
    let Room {
        sources,
        previews,
        database,
    } = fixity::room(store).await?;
    let [sources, previews, database] = [sources, previews, database].map(HumanBytes);
    let free = store
        .blobs()
        .free_bytes()
        .map(|free| format!(" {} are free.", HumanBytes(free)));
    eprintln!(
        "Uploads take {sources}, their previews {previews} and the database {database}.{}",
        free.unwrap_or_default()
    );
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

pub async fn previews(store: &Store, imaging: &Imaging) -> anyhow::Result<()> {
    let (mut after, mut made, mut failed) = (None, 0, 0);
    while let Some(Stored { name, is_image, .. }) = fixity::next(store, after.as_ref()).await? {
        if is_image {
            match make_missing(store, imaging, &name).await {
                Ok(count) => made += count,
                Err(error) => {
                    eprintln!("{name}: {error}");
                    failed += 1;
                }
            }
        }
        after = Some(name);
    }
    println!("Previews made again: {made}.");
    ensure!(
        failed == 0,
        "images that are missing or damaged: {failed}; take them from a backup"
    );
    Ok(())
}

async fn make_missing(
    store: &Store,
    imaging: &Imaging,
    name: &UploadName,
) -> anyhow::Result<usize> {
    let (blobs, mut missing) = (store.blobs(), Vec::new());
    for part in [Part::Display, Part::Thumb] {
        missing.extend(
            blobs
                .stream(name, part, true)
                .await?
                .is_none()
                .then_some(part),
        );
    }
    if missing.is_empty() {
        return Ok(0);
    }
    let image = imaging
        .ingest(blobs.read(name, Part::Source).await?)
        .await?;
    if missing.contains(&Part::Display) {
        fixity::forget_display(store, name).await?;
        blobs
            .put(
                name,
                Part::Display,
                without_metadata(Format::Jpeg, image.stored(Preview::Display)),
            )
            .await?;
    }
    if missing.contains(&Part::Thumb) {
        blobs
            .put(name, Part::Thumb, image.stored(Preview::Thumb))
            .await?;
    }
    Ok(missing.len())
}
