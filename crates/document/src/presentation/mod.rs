//! The IIIF Presentation 3 resources around a page: manifests, Canvases and their painting annotations.
//!
//! The same input always gives the same bytes, so a digest of them is a strong ETag on every replica.

mod canvas;
mod collection;
mod collection_id;
mod display_service;
mod lines;
mod resource;
mod search;
mod site_address;
#[cfg(test)]
mod tests;
mod text;

use std::{collections::HashSet, sync::Arc};

pub use canvas::{CanvasDescription, ManifestPage, Picture, Upload};
pub use collection::CollectionContents;
pub use collection_id::CollectionId;
pub use display_service::DisplayService;
use indexmap::IndexMap;
pub use resource::{ImagePart, Resource, TEXT_FORMATS};
use scribe_domain::{ImageId, ItemId};
pub use search::{HITS_ON_A_PAGE, Hits, HitsOnPage, SearchApi, SearchRequest};
use serde::Serialize;
use serde_json::{Value, value::RawValue};
pub use site_address::{Download, LineName, Passage, SiteAddress};
pub use text::{PublishedLine, PublishedWord};

use crate::{
    manifest::{Description, LanguageMap, Link},
    page::{AnnotationKey, Page, Site},
};

const CONTEXT: &str = "http://iiif.io/api/presentation/3/context.json";
const GRANULARITY_CONTEXT: &str = "http://iiif.io/api/extension/text-granularity/context.json";

/// What a manifest says of its item.
#[derive(Clone, Debug)]
pub struct Work {
    pub item: ItemId,
    /// The label, unless the description has one.
    pub name: String,
    pub description: Description,
    pub collection: Option<CollectionId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Audience {
    Public,
    /// Gets no links to published text, which may not exist, and which is not the draft.
    Editor,
}

/// The addresses of a deployment.
#[derive(Clone, Debug)]
pub struct Presenter {
    site: Site,
    public_url: Arc<str>,
    image_api: Option<Arc<str>>,
}

#[derive(Serialize)]
struct Manifest {
    #[serde(rename = "@context")]
    context: &'static str,
    id: String,
    #[serde(rename = "type")]
    kind: &'static str,
    #[serde(flatten)]
    description: Description,
    #[serde(rename = "partOf", skip_serializing_if = "Option::is_none")]
    part_of: Option<[Value; 1]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    service: Option<Value>,
    items: Vec<Value>,
}

impl Presenter {
    /// `image_api` is the prefix of an Image API 3 server that takes a source's URL as its identifier.
    pub fn new(site: Site, public_url: &str, image_api: Option<&str>) -> Self {
        let trim = |url: &str| Arc::from(url.trim_end_matches('/'));
        Self {
            site,
            public_url: trim(public_url),
            image_api: image_api.map(trim),
        }
    }

    pub fn site(&self) -> &Site {
        &self.site
    }

    pub fn id(&self, resource: Resource) -> String {
        format!("{}/{resource}", self.site.base())
    }

    pub fn site_url(&self, address: &SiteAddress) -> String {
        format!("{}{address}", self.public_url)
    }

    /// A URL, from one or from a path on this server.
    pub fn absolute(&self, link: &str) -> String {
        let base = if link.starts_with('/') {
            &self.public_url
        } else {
            ""
        };
        format!("{base}{link}")
    }

    fn homepage(&self, address: &SiteAddress) -> Link {
        Link {
            id: self.site_url(address),
            label: LanguageMap::in_language("en", "Read the transcription"),
        }
    }

    /// The item with these Canvases. Its ranges lose every other Canvas.
    pub fn item_manifest(
        &self,
        work: Work,
        manifest_pages: &[ManifestPage],
        audience: Audience,
    ) -> String {
        self.manifest(
            Resource::ItemManifest(work.item),
            work,
            manifest_pages,
            audience,
        )
    }

    /// One Canvas, under its item's description. It has no ranges, which would name the item's other pages.
    pub fn image_manifest(&self, mut work: Work, shown: &ManifestPage) -> String {
        work.description.structures.clear();
        work.description.behavior.clear();
        work.collection = None;
        self.manifest(
            Resource::Image(shown.image, ImagePart::Manifest),
            work,
            std::slice::from_ref(shown),
            Audience::Public,
        )
    }

    fn manifest(
        &self,
        resource: Resource,
        work: Work,
        manifest_pages: &[ManifestPage],
        audience: Audience,
    ) -> String {
        let mut description = work.description;
        if description.label.is_empty() {
            description.label = label(&work.name, "Untitled");
        }
        if audience == Audience::Public {
            description.homepage.push(self.homepage(&match resource {
                Resource::ItemManifest(item) => SiteAddress::Item(item),
                Resource::Image(image, _) => SiteAddress::page(image),
            }));
        }
        let shown: HashSet<_> = manifest_pages
            .iter()
            .filter_map(|shown| shown.imported_uri.as_deref())
            .collect();
        description.retain_canvases(|uri| shown.contains(uri));
        let items = manifest_pages
            .iter()
            .map(|shown| self.canvas_value(shown, audience))
            .collect();
        let id = self.id(resource);
        let service = (audience == Audience::Public)
            .then(|| search::services(id.trim_end_matches("/manifest")));
        let part_of = work
            .collection
            .filter(|_| audience == Audience::Public)
            .map(|it| [self.collection_link(&it)]);
        to_json(&Manifest {
            context: CONTEXT,
            id,
            kind: "Manifest",
            description,
            part_of,
            service,
            items,
        })
    }

    /// `None` for an imported Canvas, which lives at its own URI.
    pub fn canvas(&self, shown: &ManifestPage) -> Option<String> {
        shown
            .imported_uri
            .is_none()
            .then(|| standalone(self.canvas_value(shown, Audience::Public)))
    }

    pub fn painting_page(&self, shown: &ManifestPage) -> String {
        standalone(self.painting_page_value(shown, Audience::Public))
    }

    pub fn painting(&self, shown: &ManifestPage) -> String {
        standalone(self.painting_value(shown, Audience::Public))
    }

    /// One annotation of a page, with the contexts that it otherwise takes from the page.
    pub fn annotation(&self, page: &Page, key: AnnotationKey) -> Option<String> {
        let json = page.annotation_json(key)?;
        let contexts = [GRANULARITY_CONTEXT, &self.site.context_id(), CONTEXT];
        let contexts = serde_json::value::to_raw_value(&contexts).ok()?;
        let mut members = IndexMap::from([("@context".to_owned(), &*contexts)]);
        members.extend(serde_json::from_str::<IndexMap<String, &RawValue>>(&json).ok()?);
        Some(to_json(&members))
    }

    fn part_id(&self, image: ImageId, part: ImagePart) -> String {
        self.id(Resource::Image(image, part))
    }
}

fn label(text: &str, otherwise: &str) -> LanguageMap {
    Some(LanguageMap::plain(text))
        .filter(|label| !label.is_empty())
        .unwrap_or_else(|| LanguageMap::plain(otherwise))
}

fn standalone(mut resource: Value) -> String {
    if let Some(members) = resource.as_object_mut() {
        members.shift_insert(0, "@context".to_owned(), CONTEXT.into());
    }
    resource.to_string()
}

fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("every key is a string")
}
