//! A stranger's download of published pages. Each is read when its turn comes, so one that is withdrawn meanwhile ends it.

use std::sync::Arc;

use futures::{StreamExt, stream::BoxStream};
use scribe_actors::{
    blocking,
    publishing::{PublishedPage, manifest_page},
};
use scribe_document::{
    formats::{self, tei},
    geometry::CanvasSpace,
    presentation::Download,
};
use scribe_domain::{ImageId, ItemId, ItemRecord, Revision, WorkspaceId};

use super::pdf::{ItemPdf, scan_of};
use crate::{
    app::App,
    error::{ApiError, Reply},
};

type Pieces = BoxStream<'static, Reply<Vec<u8>>>;

pub struct PublishedFile {
    pub workspace: WorkspaceId,
    pub item: ItemId,
    pub title: String,
    /// Without its private fields.
    pub record: ItemRecord,
    /// Each at a revision that has been public, or else as it is published.
    pub pages: Vec<(ImageId, Option<Revision>)>,
}

impl PublishedFile {
    /// No piece costs more than one page's work.
    pub fn pieces(self, app: Arc<App>, download: Download) -> Pieces {
        match download {
            Download::Text => self.text(app),
            Download::Pdf => self.pdf(app),
            Download::Tei => self.tei(app),
        }
    }

    fn text(self, app: Arc<App>) -> Pieces {
        let pieces = async_stream::try_stream! {
            for (at, (image, revision)) in self.pages.into_iter().enumerate() {
                let page = read(&app, image, revision).await?.page;
                let text = blocking(move || formats::plain_text(&page.to_layout())).await?;
                let page_break = if at == 0 { "" } else { "\u{c}" };
                yield format!("{page_break}{text}").into_bytes();
            }
        };
        pieces.boxed()
    }

    fn pdf(self, app: Arc<App>) -> Pieces {
        let pieces = async_stream::try_stream! {
            let mut pdf = ItemPdf::of(&app, self.workspace, self.item).await?;
            for (image, revision) in self.pages {
                let PublishedPage { now, page, .. } = read(&app, image, revision).await?;
                let image = app.actors.stored_image(now.image).await?;
                let scan = scan_of(&app, &image).await?;
                let bytes;
                (bytes, pdf) = blocking(move || (pdf.add(&image, &page, scan.as_ref()), pdf)).await?;
                yield bytes?;
            }
            yield blocking(move || pdf.finish()).await?;
        };
        pieces.boxed()
    }

    fn tei(mut self, app: Arc<App>) -> Pieces {
        let pieces = async_stream::try_stream! {
            yield tei::opening(&self.title, &self.record).into_bytes();
            for (at, (image, revision)) in self.pages.iter_mut().enumerate() {
                let page = read(&app, *image, *revision).await?;
                // Its text must be that of its zones, even if it is published again in between.
                *revision = Some(page.revision);
                yield tei_page(&app, at, page, |tei_page| tei_page.surface()).await?;
            }
            yield tei::MIDDLE.into();
            for (at, (image, revision)) in self.pages.into_iter().enumerate() {
                let page = read(&app, image, revision).await?;
                yield tei_page(&app, at, page, |tei_page| tei_page.text()).await?;
            }
            yield tei::CLOSING.into();
        };
        pieces.boxed()
    }
}

async fn read(app: &App, image: ImageId, revision: Option<Revision>) -> Reply<PublishedPage> {
    let page = app.actors.published_page(image, revision).await?;
    page.ok_or_else(|| ApiError::aborted("a page has been withdrawn during the download"))
}

async fn tei_page(
    app: &App,
    at: usize,
    PublishedPage { now, page, .. }: PublishedPage,
    write: fn(&tei::TeiPage<'_, CanvasSpace>) -> String,
) -> Reply<Vec<u8>> {
    let canvas = manifest_page(&now.image)?;
    let image = app.actors.presenter.source_url(&canvas);
    let written = blocking(move || {
        write(&tei::TeiPage {
            number: at + 1,
            label: &canvas.shown_label(),
            image: &image,
            layout: &page.to_layout(),
        })
    });
    Ok(written.await?.into_bytes())
}
