//! What earlier runs made of a folder.

use std::collections::HashMap;

use scribe_proto::{Code, v1};

use crate::cli::client::{api::Api, files::Measured, items, upload::Target};

/// The ids of the items that came from each folder, oldest first.
#[derive(Default)]
pub struct Earlier(HashMap<String, Vec<String>>);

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
    pub async fn list(api: &Api) -> anyhow::Result<Self> {
        let items = match items::list(api, v1::ListItemsRequest { oldest_first: true, ..Default::default() }).await {
            // A key that may only create still finds its batches by their ids.
            Err(error) if error.code == Code::PermissionDenied => Vec::new(),
            items => items?,
        };
        let mut earlier = Self::default();
        for item in items.into_iter().filter(|item| !item.folder.is_empty()) {
            earlier.0.entry(item.folder).or_default().push(item.id);
        }
        Ok(earlier)
    }

    /// Two unrelated folders may both be called `scans`, so the item must also have had one of the files.
    pub async fn item(&self, api: &Api, target: &Target, pages: &[Measured<'_>]) -> anyhow::Result<Option<v1::Item>> {
        for id in self.0.get(&target.folder).into_iter().flatten() {
            let item = api.item(id).await?;
            if compare(&item, pages).iter().any(|held| matches!(held, Held::Page(_) | Held::Retired)) {
                return Ok(Some(item));
            }
        }
        Ok(None)
    }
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
        let key = |name: &str, digest: &str| (by_name.then(|| name.to_owned()), by_bytes.then(|| digest.to_owned()));
        let mut free: HashMap<_, Vec<_>> = HashMap::new();
        for image in unmatched.into_iter().rev() {
            free.entry(key(source(image).0, source(image).1)).or_default().push(image);
        }
        for (held, Measured { input, .. }) in held.iter_mut().zip(pages).filter(|(held, _)| matches!(held, Held::New)) {
            if !by_bytes && item.retired_sha256.contains(&input.content_sha256) {
                *held = Held::Retired;
            } else if let Some(image) = free.get_mut(&key(&input.filename, &input.content_sha256)).and_then(Vec::pop) {
                *held = if by_bytes { Held::Page(image) } else { Held::Changed(image) };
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

    /// Why a changed file is not sent: its page may have text that a person wrote.
    pub fn refusal(&self) -> Option<String> {
        let Self::Changed(v1::ItemImage { item_id, sequence, .. }) = self else { return None };
        Some(format!(
            "it has changed since it became page {sequence}; to keep the text, `scribe page replace {item_id} {sequence} FILE`"
        ))
    }
}
