//! One corrected page, parted into the lines that a hand learns and those that examine it.

use scribe_document::page::PageLine;
use scribe_domain::WorkspaceId;
use scribe_imaging::Raster;
use scribe_rules::Image;
use scribe_store::{hands::lessons, images, pages::history};

use crate::{Error, Result, Services, reading::scan};

pub(super) struct Lesson {
    pub image: Image,
    pub raster: Raster,
    pub shown: Vec<PageLine>,
    /// Every tenth. They are chosen by their place, so that no version of a hand has seen them, and versions compare fairly.
    pub kept_back: Vec<PageLine>,
}

impl Lesson {
    pub async fn load(
        services: &Services,
        workspace: WorkspaceId,
        lesson: &lessons::Lesson,
    ) -> Result<Self> {
        let db = services.store.pool();
        let image = images::get(db, workspace, lesson.image_id)
            .await?
            .ok_or(Error::NotFound("image"))?;
        let page = history::page_at(db, &services.site, &image, lesson.revision).await?;
        let lines = page.ok_or(Error::NotFound("revision"))?.lines().into_iter();
        // Pages start at different places, so that those with few lines take turns.
        let places = lesson.image_id.0..;
        let (mut shown, mut kept_back) = (Vec::new(), Vec::new());
        for (line, place) in lines
            .filter(|line| !line.text.trim().is_empty())
            .zip(places)
        {
            if place % 10 == 0 {
                &mut kept_back
            } else {
                &mut shown
            }
            .push(line);
        }
        Ok(Self {
            raster: scan::load(services, &image).await?,
            image,
            shown,
            kept_back,
        })
    }
}

/// Whether an error is the page's own, so that learning can go on without it.
pub(super) fn is_of_page(error: &Error) -> bool {
    !matches!(
        error,
        Error::Store(_) | Error::Crashed | Error::Busy | Error::Draining
    )
}
