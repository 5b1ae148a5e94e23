//! Text, PDF and TEI of what is published. Few run at once, and each takes its turn for every page.

use std::time::Duration;

use axum::{
    body::Body,
    response::{IntoResponse, Response},
};
use futures::StreamExt;
use http::{HeaderName, header::*};
use scribe_actors::Error;
use scribe_document::{file_names, formats::tei, presentation::Download};
use scribe_domain::{ImageId, ItemId, Revision};
use scribe_store::{
    images::{Image, Source},
    publications::{self, revisions},
};
use tokio::{sync::mpsc, time::timeout};

use super::visit::Visit;
use crate::{
    error::{ApiError, Reply},
    export::PublishedFile,
    http::{exports::attachment, public::nothing_published},
};

/// A reader who takes longer over one page loses their place to another.
const PATIENCE: Duration = Duration::from_secs(120);
const ROBOTS: HeaderName = HeaderName::from_static("x-robots-tag");

pub async fn of_item(visit: &Visit, item: ItemId, download: Download) -> Reply<Response> {
    let read = async { Ok(publications::images(visit.app.store.pool(), item).await?) };
    let images = visit.queues.texts.run(read).await?;
    send(visit, &images, None, download, "").await
}

pub async fn of_page(
    visit: &Visit,
    image: ImageId,
    revision: Option<Revision>,
    download: Download,
) -> Reply<Response> {
    let db = visit.app.store.pool();
    let read = async {
        let now = publications::snapshot(db, image).await?;
        let now = now.ok_or_else(nothing_published)?;
        let listed = revisions::list(db, &now).await?;
        let is_public = revision.is_none_or(|asked| listed.iter().any(|it| it.revision == asked));
        is_public.then_some(now.image).ok_or_else(nothing_published)
    };
    let image = visit.queues.texts.run(read).await?;
    let page = format!(" {}", image.label());
    send(visit, &[image], revision, download, &page).await
}

/// The file is named by its item's title and `suffix`.
async fn send(
    visit: &Visit,
    images: &[Image],
    revision: Option<Revision>,
    download: Download,
    suffix: &str,
) -> Reply<Response> {
    let first = images.first().ok_or_else(nothing_published)?.key;
    let queues = visit.queues.clone();
    let (places, media_type) = match download {
        Download::Text => (&queues.text_downloads, "text/plain; charset=utf-8"),
        Download::Tei => (&queues.text_downloads, tei::MEDIA_TYPE),
        Download::Pdf => (&queues.pdf_downloads, "application/pdf"),
    };
    let place = places.clone().try_acquire_owned();
    let place = place.map_err(|_| Error::Busy)?;
    let (record, about) = visit.record(first).await?;
    let name = file_names::safe(&format!("{}{suffix}", record.title));
    let file = PublishedFile {
        workspace: first.workspace,
        item: first.item,
        title: record.title,
        record: about.record,
        pages: images.iter().map(|it| (it.key.image, revision)).collect(),
    };
    let is_remote = |image: &Image| matches!(image.source, Source::Remote(_));
    let is_remote = images.iter().any(is_remote);
    let mut pieces = file.pieces(visit.app.clone(), download);

    // A task of its own, since nothing polls the body of a reader who has stalled.
    let (sender, mut receiver) = mpsc::channel(1);
    tokio::spawn(async move {
        let _place = place;
        let queue = match download {
            Download::Text | Download::Tei => &queues.texts,
            Download::Pdf if is_remote => &queues.remote_scans,
            Download::Pdf => &queues.scans,
        };
        while let Ok(Ok(room)) = timeout(PATIENCE, sender.reserve()).await {
            let piece = queue.in_turn(pieces.next()).await;
            let is_last = !matches!(piece, Some(Ok(_)));
            room.send(piece);
            if is_last {
                break;
            }
        }
    });
    // An error breaks the connection, so a file that is cut short never looks whole.
    let body = async_stream::stream! {
        let stalled = || Some(Err(ApiError::aborted("the download has stalled")));
        while let Some(piece) = receiver.recv().await.unwrap_or_else(stalled) {
            yield piece;
        }
    };
    let name = attachment(&format!("{name}.{}", download.extension()));
    let headers = [
        (CONTENT_TYPE, media_type),
        (CONTENT_DISPOSITION, &name),
        (CONTENT_SECURITY_POLICY, "sandbox"),
        (ROBOTS, "noindex"),
    ];
    Ok((headers, Body::from_stream(body)).into_response())
}
