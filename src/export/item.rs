//! The download of a whole item. Its link carries all that there is to know, so any replica can serve it.

use std::{sync::Arc, time::Duration};

use chrono::Utc;
use futures::Stream;
use scribe_actors::blocking;
use scribe_document::{
    file_names::{self, PageNames},
    formats::Format,
};
use scribe_domain::ItemId;
use scribe_store::{Timestamp, images::ImageState};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{Edition, archive::Archive, page_name};
use crate::{
    app::App,
    rpc::{ApiError, Call, Reply},
};

const LIFETIME: Duration = Duration::from_secs(300);

#[derive(Serialize, Deserialize)]
pub struct Ticket {
    pub item: ItemId,
    format: Format,
    /// Of every page's id and revision, which would not fit in a URL.
    digest: String,
    pub expires_at: Timestamp,
}

impl Ticket {
    pub fn new(item: ItemId, format: Format, pages: &[ImageState]) -> Self {
        Self { item, format, digest: digest(pages), expires_at: Utc::now() + LIFETIME }
    }

    pub fn sign(&self, call: &Call) -> String {
        call.app.keyring.sign(&purpose(call), self)
    }

    pub fn verify(call: &Call, token: &str) -> Reply<Self> {
        let ticket = call.app.keyring.verify::<Self>(&purpose(call), token).filter(|it| it.expires_at > Utc::now());
        ticket.ok_or(ApiError::not_found("this export link is unknown or has expired; prepare the export again"))
    }

    pub fn filename(&self, item_name: &str) -> String {
        let name = Some(file_names::safe(file_names::stem(item_name))).filter(|name| !name.is_empty());
        let name = name.unwrap_or_else(|| self.item.to_string());
        match self.format {
            Format::Text => format!("{name}.txt"),
            format => format!("{name}.{}.zip", format.name()),
        }
    }

    pub fn media_type(&self) -> &'static str {
        if self.format == Format::Text { self.format.media_type() } else { "application/zip" }
    }

    /// The file, a page at a time. Each page is read at its revision, so a save meanwhile changes nothing.
    pub fn download(self, app: Arc<App>, pages: Vec<ImageState>) -> Reply<impl Stream<Item = Reply<Vec<u8>>>> {
        if digest(&pages) != self.digest {
            return Err(ApiError::aborted("the item has changed since this export was prepared; prepare it again"));
        }
        let format = self.format;
        Ok(async_stream::try_stream! {
            let (mut archive, mut names) = (Archive::default(), PageNames::default());
            for (index, ImageState { image, revision, .. }) in pages.into_iter().enumerate() {
                let edition = Edition::at(&app, &image, revision).await?;
                if format == Format::Text {
                    let page_break = if index == 0 { "" } else { "\u{c}" };
                    yield blocking(move || format!("{page_break}{}", edition.write(format)).into_bytes()).await?;
                } else {
                    let (name, bytes);
                    name = format!("{}.{}", page_name(&mut names, &image), format.extension());
                    (bytes, archive) = blocking(move || (archive.add(&name, edition.write(format).as_bytes()), archive)).await?;
                    yield bytes?;
                }
            }
            if format != Format::Text {
                yield archive.finish()?;
            }
        })
    }
}

fn purpose(call: &Call) -> String {
    format!("item export:{}", call.workspace())
}

fn digest(pages: &[ImageState]) -> String {
    let add =
        |digest: Sha256, page: &ImageState| digest.chain_update(format!("{}@{},", page.image.key.image, page.revision));
    hex::encode(pages.iter().fold(Sha256::new(), add).finalize())
}
