//! The download of a whole item.

use std::sync::Arc;

use futures::{
    StreamExt,
    stream::{self, BoxStream},
};
use scribe_actors::blocking;
use scribe_document::{
    file_names::{self, PageNames},
    formats::Format,
};
use scribe_domain::{ImageId, ItemId, WorkspaceId};
use scribe_imaging::Embeddable;
use scribe_store::images::{Image, ImageState, Select};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{
    ExportedPage, Link, Output,
    archive::Archive,
    page_name,
    pdf::{ItemPdf, scan_of},
    rows, tei,
};
use crate::{
    app::App,
    error::{ApiError, Reply},
};

#[derive(Serialize, Deserialize)]
pub struct Ticket {
    pub item: ItemId,
    output: Output,
    reading_text: bool,
    only: Option<ImageId>,
    /// For an item that was still being split: the last page that it had. Later ones are no change.
    through: Option<ImageId>,
    /// Of every page's id and revision, which would not fit in a URL.
    digest: String,
}

impl Link for Ticket {
    const KIND: &str = "item";
}

impl Ticket {
    pub fn new(
        item: ItemId,
        output: Output,
        reading_text: bool,
        only: Option<ImageId>,
        through: Option<ImageId>,
        pages: &[ImageState],
    ) -> Self {
        Self {
            item,
            output,
            reading_text,
            only,
            through,
            digest: digest(pages),
        }
    }

    pub fn filename(&self, item_name: &str) -> String {
        let name =
            Some(file_names::safe(file_names::stem(item_name))).filter(|name| !name.is_empty());
        let name = name.unwrap_or_else(|| self.item.to_string());
        match self.output {
            Output::Pages(format) if !self.output.binds() => {
                format!("{name}.{}.zip", format.name())
            }
            output => format!("{name}.{}", output.extension()),
        }
    }

    pub fn media_type(&self) -> &'static str {
        match self.output.binds() {
            true => self.output.media_type(),
            false => "application/zip",
        }
    }

    pub fn select(&self) -> Select {
        self.only.map_or(Select::All, Select::Only)
    }

    /// The file, a page at a time. Each page is read at its revision, so a save meanwhile changes nothing.
    pub async fn download(
        self,
        app: Arc<App>,
        workspace: WorkspaceId,
        mut pages: Vec<ImageState>,
    ) -> Reply<BoxStream<'static, Reply<Vec<u8>>>> {
        pages.retain(|page| self.through.is_none_or(|last| page.image.key.image <= last));
        if digest(&pages) != self.digest {
            return Err(ApiError::aborted(
                "the item has changed since this export was prepared; prepare it again",
            ));
        }
        pages.retain(|page| !page.is_withheld);
        let mut file = match self.output {
            Output::Pdf => File::Pdf(ItemPdf::of(&app, workspace, self.item).await?.into()),
            Output::Pages(Format::Text) => File::Text { is_begun: false },
            Output::Pages(format) => File::Zip(format, Box::default(), PageNames::default()),
            Output::Tei => {
                let opening = tei::opening(&app, workspace, self.item).await?;
                return Ok(tei::of_pages(app, opening, pages).boxed());
            }
            Output::Rows(format) => {
                let file = rows::of_pages(&app, format, self.reading_text, pages).await?;
                return Ok(stream::iter([Ok(file)]).boxed());
            }
        };
        Ok(Box::pin(async_stream::try_stream! {
            for ImageState { image, revision, .. } in pages {
                let exported = ExportedPage::unless_withheld(&app, &image, revision).await?;
                let exported = exported.with_reading_text(self.reading_text);
                let scan = if self.output == Output::Pdf { scan_of(&app, &image).await? } else { None };
                let bytes;
                (bytes, file) = blocking(move || (file.add(&image, &exported, scan.as_ref()), file)).await?;
                yield bytes?;
            }
            yield blocking(move || file.finish()).await??;
        }))
    }
}

enum File {
    Text { is_begun: bool },
    Zip(Format, Box<Archive>, PageNames),
    Pdf(Box<ItemPdf>),
}

/// Both answer the next bytes of the file.
impl File {
    fn add(
        &mut self,
        image: &Image,
        exported: &ExportedPage,
        scan: Option<&Embeddable>,
    ) -> Reply<Vec<u8>> {
        match self {
            Self::Text { is_begun } => {
                let page_break = if std::mem::replace(is_begun, true) {
                    "\u{c}"
                } else {
                    ""
                };
                Ok(format!("{page_break}{}", exported.write(Format::Text)).into_bytes())
            }
            Self::Zip(format, archive, names) => archive.add(
                &format!("{}.{}", page_name(names, image), format.extension()),
                exported.write(*format).as_bytes(),
            ),
            Self::Pdf(pdf) => pdf.add(image, &exported.page, scan),
        }
    }

    fn finish(self) -> Reply<Vec<u8>> {
        match self {
            Self::Text { .. } => Ok(Vec::new()),
            Self::Zip(_, archive, _) => archive.finish(),
            Self::Pdf(pdf) => Ok(pdf.finish()),
        }
    }
}

fn digest(pages: &[ImageState]) -> String {
    let add = |digest: Sha256, page: &ImageState| {
        digest.chain_update(format!("{}@{},", page.image.key.image, page.revision))
    };
    hex::encode(
        pages
            .iter()
            .filter(|page| !page.is_withheld)
            .fold(Sha256::new(), add)
            .finalize(),
    )
}
