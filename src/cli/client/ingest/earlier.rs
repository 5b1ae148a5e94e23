//! What earlier runs made of a folder.

use std::collections::{HashMap, HashSet};

use scribe_proto::{Code, v1};

use super::plan::Plan;
use crate::cli::client::{api::Api, console::Console, files::Measured, items, upload::Target};

#[derive(Default)]
pub struct Earlier {
    /// The ids of the items that came from each of this run's folders, oldest first.
    by_folder: HashMap<String, Vec<String>>,
    /// Those that were made of named files, by their names.
    by_name: HashMap<String, Vec<String>>,
    /// Items from any other folder, which may have been renamed or moved since.
    others: Vec<Other>,
}

struct Other {
    id: String,
    folder: String,
    /// Of every file that it has had. Fetched when first needed.
    digests: Option<HashSet<String>>,
}

/// What an item has of one file.
#[derive(Clone, Copy)]
pub enum Held<'a> {
    Page(&'a v1::ItemImage),
    /// A person removed it, or gave its page another image.
    Retired,
    /// A page has the file's name and other bytes.
    Changed(&'a v1::ItemImage),
    New,
}

impl Earlier {
    pub async fn list(api: &Api, plan: &Plan) -> anyhow::Result<Self> {
        let mut earlier = Self::default();
        earlier.by_folder.extend(
            plan.items
                .iter()
                .map(|(target, _)| (target.folder.clone(), Vec::new())),
        );
        if plan.items.is_empty() {
            return Ok(earlier);
        }
        let items = match items::list(
            api,
            v1::ListItemsRequest {
                oldest_first: true,
                ..Default::default()
            },
        )
        .await
        {
            // A key that may only create still finds its batches by their ids.
            Err(error) if error.code == Code::PermissionDenied => Vec::new(),
            items => items?,
        };
        for item in items {
            match earlier.by_folder.get_mut(&item.folder) {
                _ if item.folder.is_empty() => {
                    earlier.by_name.entry(item.name).or_default().push(item.id)
                }
                Some(ids) => ids.push(item.id),
                None => earlier.others.push(Other {
                    id: item.id,
                    folder: item.folder,
                    digests: None,
                }),
            }
        }
        Ok(earlier)
    }

    pub async fn item(
        &mut self,
        api: &Api,
        console: &Console,
        target: &Target,
        pages: &[Measured<'_>],
    ) -> anyhow::Result<Option<v1::Item>> {
        if target.folder.is_empty() {
            return self.with_other_text(api, target, pages).await;
        }
        let mut same_names = None;
        for id in self.by_folder.get(&target.folder).into_iter().flatten() {
            let item = api.item(id).await?;
            let held = compare(&item, pages);
            if held
                .iter()
                .any(|held| matches!(held, Held::Page(_) | Held::Retired))
            {
                return Ok(Some(item));
            }
            // Two unrelated folders may both be called `scans`, but hardly `Box 1/Letter 3`.
            if target.folder.contains('/')
                && held.iter().any(|held| matches!(held, Held::Changed(_)))
            {
                same_names.get_or_insert(item);
            }
        }
        for other in self
            .others
            .iter_mut()
            .filter(|other| are_akin(&other.folder, &target.folder))
        {
            let digests = match &mut other.digests {
                Some(digests) => digests,
                unknown => unknown.insert(digests_of(api.item(&other.id).await?)),
            };
            if 2 * pages
                .iter()
                .filter(|page| digests.contains(&page.input.content_sha256))
                .count()
                > pages.len()
            {
                console.note(format_args!(
                    "{}: its files came earlier as {}",
                    target.folder, other.folder
                ));
                return Ok(Some(api.item(&other.id).await?));
            }
        }
        Ok(same_names)
    }

    /// Named files find their earlier batch by its id, which changes with their OCR files. They must not be added twice
    /// for that.
    async fn with_other_text(
        &self,
        api: &Api,
        target: &Target,
        pages: &[Measured<'_>],
    ) -> anyhow::Result<Option<v1::Item>> {
        if pages.iter().all(|page| page.files.ocr.is_none()) {
            return Ok(None);
        }
        let named = self
            .by_name
            .get(&target.name)
            .map_or(&[][..], Vec::as_slice);
        for id in target.item_id.as_ref().map_or(named, std::slice::from_ref) {
            let item = api.item(id).await?;
            let is_meant = target.item_id.is_some() || item.collection == target.collection;
            let held = compare(&item, pages);
            let has_other_text = pages
                .iter()
                .zip(&held)
                .any(|(page, held)| held.with_other_text(page).is_some());
            if is_meant && (has_other_text || held.iter().all(|held| matches!(held, Held::Page(_))))
            {
                return Ok(Some(item));
            }
        }
        Ok(None)
    }
}

/// Whether two paths have their last name in common, or all the rest, or `other` holds `one`.
fn are_akin(one: &str, other: &str) -> bool {
    let [(parent, name), (other_parent, other_name)] =
        [one, other].map(|it| it.rsplit_once('/').unwrap_or(("", it)));
    !other.is_empty() && (name == other_name || parent == other_parent || parent == other)
}

fn digests_of(item: v1::Item) -> HashSet<String> {
    let sources = item
        .images
        .into_iter()
        .map(|image| image.master.map_or(image.sha256, |master| master.sha256));
    sources.chain(item.retired_sha256).collect()
}

/// One answer for each of `pages`. A page stands for one file only, so two blank leaves with the same bytes stay two.
pub fn compare<'a>(item: &'a v1::Item, pages: &[Measured<'_>]) -> Vec<Held<'a>> {
    let source = |image: &'a v1::ItemImage| match &image.master {
        Some(master) => (master.filename.as_str(), master.sha256.as_str()),
        None => (image.filename.as_str(), image.sha256.as_str()),
    };
    let mut held = vec![Held::New; pages.len()];
    let mut unmatched: Vec<_> = item.images.iter().collect();
    // By name and bytes; then renamed files; then changed ones.
    for (by_name, by_bytes) in [(true, true), (false, true), (true, false)] {
        let key = |name: &str, digest: &str| {
            (
                by_name.then(|| name.to_owned()),
                by_bytes.then(|| digest.to_owned()),
            )
        };
        let mut free: HashMap<_, Vec<_>> = HashMap::new();
        for image in unmatched.into_iter().rev() {
            free.entry(key(source(image).0, source(image).1))
                .or_default()
                .push(image);
        }
        for (held, Measured { input, .. }) in held
            .iter_mut()
            .zip(pages)
            .filter(|(held, _)| matches!(held, Held::New))
        {
            if !by_bytes && item.retired_sha256.contains(&input.content_sha256) {
                *held = Held::Retired;
            } else if let Some(image) = free
                .get_mut(&key(&input.filename, &input.content_sha256))
                .and_then(Vec::pop)
            {
                *held = if by_bytes {
                    Held::Page(image)
                } else {
                    Held::Changed(image)
                };
            }
        }
        unmatched = free.into_values().flatten().collect();
        unmatched.sort_by_key(|image| image.sequence);
    }
    held
}

impl Held<'_> {
    pub fn image(&self) -> Option<&v1::ItemImage> {
        match self {
            Self::Page(image) | Self::Changed(image) => Some(image),
            Self::Retired | Self::New => None,
        }
    }

    /// The page of this file, if it was last given another OCR file than the one beside it now, or none.
    pub fn with_other_text(&self, file: &Measured<'_>) -> Option<&v1::ItemImage> {
        match self {
            Self::Page(image)
                if file.files.ocr.is_some() && image.ocr_sha256 != file.ocr_digest =>
            {
                Some(image)
            }
            _ => None,
        }
    }

    /// Why a changed file is not sent: its page may have text that a person wrote.
    pub fn refusal(&self) -> Option<String> {
        let Self::Changed(v1::ItemImage {
            item_id, sequence, ..
        }) = self
        else {
            return None;
        };
        Some(format!(
            "it has changed since it became page {sequence}; to keep the text, `scribe page replace {item_id} {sequence} FILE`"
        ))
    }
}
