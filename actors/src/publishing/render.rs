//! From published rows to the bytes of a public resource. The routes and the mirror both serve exactly these.

use std::collections::BTreeSet;

use scribe_document::{
    formats,
    geometry::Rotation,
    manifest::{Description, LanguageMap},
    presentation::{
        Audience, CanvasDescription, CollectionContents, CollectionId, ImagePart, ManifestPage,
        Picture, Presenter, Resource, Upload, Work,
    },
};
use scribe_domain::{ImageKey, ItemId, WorkspaceId};
use scribe_imaging::Preview;
use scribe_store::{
    Error::Corrupt,
    images::{Image, Source},
    publications::{self, About, Snapshot, collections},
};

use crate::{Error, Result, Services, blocking, timestamp};

const IIIF: &str =
    r#"application/ld+json;profile="http://iiif.io/api/presentation/3/context.json""#;

pub struct Rendered {
    pub content_type: String,
    pub body: String,
}

impl Rendered {
    fn iiif(body: String) -> Self {
        Self {
            content_type: IIIF.to_owned(),
            body,
        }
    }
}

impl Services {
    /// `None` unless the resource is public now.
    pub async fn render(&self, resource: Resource) -> Result<Option<Rendered>> {
        let presenter = self.presenter.clone();
        match resource {
            Resource::ItemManifest(item) => {
                let images = publications::images(self.store.pool(), item).await?;
                let Some(first) = images.first() else {
                    return Ok(None);
                };
                let Some(work) = self.work(first.key).await? else {
                    return Ok(None);
                };
                Ok(Some(Rendered::iiif(
                    self.manifest(work, images, Audience::Public).await?,
                )))
            }
            Resource::Image(image, part) => {
                let Some(snapshot) = publications::snapshot(self.store.pool(), image).await? else {
                    return Ok(None);
                };
                let work = if part == ImagePart::Manifest {
                    self.work(snapshot.image.key).await?
                } else {
                    None
                };
                blocking(move || render_part(&presenter, &snapshot, work, part)).await?
            }
        }
    }

    /// `None` unless the collection is named in public, and something in or below it is public now. What is in a private
    /// collection below it is listed as its own.
    pub async fn render_collection(&self, id: CollectionId) -> Result<Option<Rendered>> {
        let named = collections::all(self.store.pool(), id.workspace).await?;
        let Some((path, _)) = named.iter().find(|(_, address)| **address == id.path) else {
            return Ok(None);
        };
        let mut contents = CollectionContents {
            parent: named.get(&path.parent()).cloned(),
            ..CollectionContents::default()
        };
        let mut inside = BTreeSet::new();
        for (item, name, place) in collections::items(self.store.pool(), id.workspace, path).await?
        {
            let mut way_down =
                std::iter::successors(place.child_of(path), |above| place.child_of(above));
            match way_down.find_map(|below| named.get(&below)) {
                Some(address) => drop(inside.insert(address.clone())),
                None => contents.items.push((item, name)),
            }
        }
        contents.inside.extend(inside);
        let (presenter, is_empty) = (
            self.presenter.clone(),
            contents.inside.is_empty() && contents.items.is_empty(),
        );
        blocking(move || (!is_empty).then(|| Rendered::iiif(presenter.collection(&id, contents))))
            .await
    }

    /// The private manifest of these images of one item, published or not.
    pub async fn editor_manifest(&self, selected: ImageKey, images: Vec<Image>) -> Result<String> {
        let work = self.work(selected).await?.ok_or(Error::NotFound("item"))?;
        self.manifest(work, images, Audience::Editor).await
    }

    async fn manifest(&self, work: Work, images: Vec<Image>, audience: Audience) -> Result<String> {
        let presenter = self.presenter.clone();
        blocking(move || {
            let manifest_pages = images
                .iter()
                .map(manifest_page)
                .collect::<Result<Vec<_>>>()?;
            Ok(presenter.item_manifest(work, &manifest_pages, audience))
        })
        .await?
    }

    async fn work(
        &self,
        ImageKey {
            workspace, item, ..
        }: ImageKey,
    ) -> Result<Option<Work>> {
        publications::about(self.store.pool(), workspace, item)
            .await?
            .map(|about| work(workspace, item, about))
            .transpose()
    }
}

fn work(workspace: WorkspaceId, item: ItemId, about: About) -> Result<Work> {
    let imported = about
        .description
        .as_deref()
        .map(serde_json::from_str)
        .transpose();
    let mut description: Description = imported
        .map_err(|_| Corrupt("item description"))?
        .unwrap_or_default();
    description.add(&about.record);
    if about.titled {
        description.label = LanguageMap::default();
    }
    Ok(Work {
        item,
        name: about.name,
        description,
        collection: about
            .collection
            .and_then(|address| CollectionId::new(workspace, address)),
    })
}

fn render_part(
    presenter: &Presenter,
    snapshot: &Snapshot,
    work: Option<Work>,
    part: ImagePart,
) -> Result<Option<Rendered>> {
    let (shown, page) = (manifest_page(&snapshot.image)?, || {
        snapshot.page(presenter.site())
    });
    let json = match part {
        ImagePart::Manifest => work.map(|work| presenter.image_manifest(work, &shown)),
        ImagePart::Canvas => presenter.canvas(&shown),
        ImagePart::PaintingPage => Some(presenter.painting_page(&shown)),
        ImagePart::Painting => Some(presenter.painting(&shown)),
        ImagePart::Page => Some(page()?.to_json()),
        ImagePart::Lines => Some(presenter.lines(&page()?)),
        ImagePart::Annotation(key) => presenter.annotation(&page()?, key),
        ImagePart::Text(format) => {
            let (image, modified) = (
                presenter.source_url(&shown),
                timestamp(snapshot.published_at),
            );
            let body = format.write(
                &page()?.to_layout(),
                formats::Source {
                    image: &image,
                    modified: &modified,
                },
            );
            return Ok(Some(Rendered {
                content_type: format!("{}; charset=utf-8", format.media_type()),
                body,
            }));
        }
    };
    Ok(json.map(Rendered::iiif))
}

/// An image as manifests show it.
pub fn manifest_page(image: &Image) -> Result<ManifestPage> {
    let picture = match (&image.source, &image.description) {
        (Source::Upload(name), _) => {
            let preview = |preview: Preview| {
                (
                    name.preview_path(&preview.file_name(image.turn)),
                    preview.size(image.size.cast()),
                )
            };
            Picture::Upload(Upload {
                name: name.clone(),
                display: preview(Preview::Display),
                thumb: preview(Preview::Thumb),
                is_turned: image.turn != Rotation::NONE,
            })
        }
        (Source::Remote(url), None) => Picture::Remote(url.clone()),
        (Source::Remote(_), Some(json)) => {
            let mut canvas: CanvasDescription =
                serde_json::from_str(json).map_err(|_| Corrupt("Canvas description"))?;
            if image.given_label.is_some() {
                canvas.label = LanguageMap::default();
            }
            Picture::Imported(canvas.into())
        }
    };
    Ok(ManifestPage {
        image: image.key.image,
        imported_uri: image.canvas_uri.clone(),
        size: image.size,
        position: image.position,
        label: image.label(),
        picture,
    })
}
