//! What the public site reads beside the store, and its settings.

use bytes::Bytes;
use scribe_document::{
    geometry::{CanvasSpace, Rect},
    page::Page,
};
use scribe_domain::{ImageId, Revision, WorkspaceId};
use scribe_imaging::{Format, Preview, without_metadata};
use scribe_store::{
    Limit,
    images::{Image, Source},
    publications::{
        self, Snapshot, revisions,
        sites::{self, SiteChange},
    },
};

use crate::{Error, Result, Services, blocking};

pub struct PublishedPage {
    /// What is published now.
    pub now: Snapshot,
    /// That of `page`.
    pub revision: Revision,
    pub page: Page,
}

impl Services {
    /// As it is published now, or at a revision that has been public. `None` once it is withdrawn.
    pub async fn published_page(
        &self,
        image: ImageId,
        revision: Option<Revision>,
    ) -> Result<Option<PublishedPage>> {
        let (db, site) = (self.store.pool(), self.site.clone());
        let Some(now) = publications::snapshot(db, image).await? else {
            return Ok(None);
        };
        let revision = revision.unwrap_or(now.revision);
        let (page, now) = if revision == now.revision {
            let (page, now) = blocking(move || (now.page(&site), now)).await?;
            (Some(page?), now)
        } else {
            (revisions::page(db, &site, &now, revision).await?, now)
        };
        Ok(page.map(|page| PublishedPage {
            now,
            revision,
            page,
        }))
    }

    /// A snapshot's image under the name of its blobs. The public knows it by that of its clean copy.
    pub async fn stored_image(&self, mut public: Image) -> Result<Image> {
        if let Source::Upload(name) = &mut public.source {
            let grant = publications::grant(self.store.pool(), name).await?;
            *name = grant.ok_or(Error::NotFound("image"))?.upload;
        }
        Ok(public)
    }

    /// A JPEG of a part of a snapshot's Canvas. `None` for an image on another server.
    pub async fn cutting(&self, public: Image, part: Rect<CanvasSpace>) -> Result<Option<Bytes>> {
        let image = self.stored_image(public).await?;
        let Source::Upload(name) = &image.source else {
            return Ok(None);
        };
        let display = self.preview(name, Preview::Display, image.turn).await?;
        Ok(Some(self.imaging.cut(display, image.size, part).await?))
    }

    pub async fn change_site(&self, workspace: WorkspaceId, change: SiteChange<'_>) -> Result<()> {
        let logo = match change.logo {
            Some(file) if !file.is_empty() => Some(self.clean_logo(file).await?),
            unchanged => unchanged.map(Bytes::copy_from_slice),
        };
        let logo = logo.as_deref();
        let mut tx = self.store.transaction(workspace).await?;
        sites::change(&mut tx, SiteChange { logo, ..change }).await?;
        Ok(tx.commit(Limit::None).await?)
    }

    async fn clean_logo(&self, file: &[u8]) -> Result<Bytes> {
        let format = Format::sniff(file).ok().filter(|it| it.shown_by_browsers());
        let refusal = || Error::Invalid("a logo must be a PNG, JPEG, WebP or GIF file".into());
        let (format, file) = (format.ok_or_else(refusal)?, Bytes::copy_from_slice(file));
        self.imaging.probe(file.clone()).await?;
        blocking(move || without_metadata(format, file)).await
    }
}
