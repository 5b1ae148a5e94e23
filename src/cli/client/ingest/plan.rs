//! Which items local files make: the images of each folder become one, in the collection of the folders above.

use std::{collections::HashMap, path::PathBuf};

use scribe_domain::{CollectionPath, limits::ITEM_IMAGES};
use scribe_proto::v1;

use super::Ingest;
use crate::cli::client::{
    console::Console,
    files::PageFiles,
    pages::{self, Page},
    scans::{self, Found},
    upload::Target,
};

pub struct Plan {
    pub items: Vec<(Target, Vec<PageFiles>)>,
    pub documents: Vec<(Target, PathBuf)>,
}

impl Plan {
    pub fn new(
        options: &Ingest,
        found: Found,
        append_to: Option<&v1::Item>,
        console: &Console,
    ) -> Self {
        let top = options.collection.clone().unwrap_or_default();
        let named = |name: &str| Target {
            name: name.to_owned(),
            collection: top.as_str().to_owned(),
            ..Target::default()
        };
        let (mut pages, documents) = pages::arrange(found, options.align_text, console);
        if options.ignore_existing_ocr {
            pages.iter_mut().for_each(|page| page.files.ocr = None);
        }
        let groups = match (append_to, &options.name) {
            (Some(item), _) => vec![(
                Ok(Target {
                    item_id: Some(item.id.clone()),
                    ..named(&item.name)
                }),
                pages,
            )],
            (None, Some(name)) => vec![(Ok(named(name)), pages)],
            (None, None) => (by_folder(pages).into_iter())
                .map(|pages| match &pages[..] {
                    [only] if only.was_named => {
                        let name = only.files.image.file_name().unwrap_or_default();
                        (
                            Ok(named(&scans::stem(name.as_ref()).to_string_lossy())),
                            pages,
                        )
                    }
                    _ => (
                        below(&top, &pages[0].folder).map(|path| of_folder(&path)),
                        pages,
                    ),
                })
                .collect(),
        };

        let mut items = Vec::new();
        for (target, pages) in groups {
            let Ok(target) = target.inspect_err(|error| console.fail(&pages[0].folder, error))
            else {
                continue;
            };
            let is_split = pages.len() > ITEM_IMAGES && append_to.is_none();
            for (index, part) in pages.chunks(ITEM_IMAGES).enumerate() {
                let name = if is_split {
                    format!("{}, part {}", target.name, index + 1)
                } else {
                    target.name.clone()
                };
                let files = part.iter().map(|page| page.files.clone()).collect();
                items.push((
                    Target {
                        name,
                        ..target.clone()
                    },
                    files,
                ));
            }
        }

        let documents = documents.into_iter().filter_map(|scan| {
            let collection = if scan.was_named {
                Ok(top.clone())
            } else {
                below(
                    &top,
                    &format!(
                        "{}/{}",
                        scan.root().1,
                        scan.relative.with_file_name("").display()
                    ),
                )
            };
            let collection = collection
                .inspect_err(|error| console.fail(scan.path.display(), error))
                .ok()?;
            let name = options.name.clone().unwrap_or_else(|| {
                scan.path
                    .file_stem()
                    .unwrap_or_default()
                    .to_string_lossy()
                    .into()
            });
            Some((
                Target {
                    collection: collection.as_str().to_owned(),
                    ..named(&name)
                },
                scan.path,
            ))
        });
        Self {
            items,
            documents: documents.collect(),
        }
    }
}

/// Each work's pages, in the order of their first.
fn by_folder(pages: Vec<Page>) -> Vec<Vec<Page>> {
    let mut groups: Vec<Vec<Page>> = Vec::new();
    let mut places = HashMap::new();
    for page in pages {
        let place = *places
            .entry((page.origin, page.folder.clone()))
            .or_insert(groups.len());
        match groups.get_mut(place) {
            Some(group) => group.push(page),
            None => groups.push(vec![page]),
        }
    }
    groups
}

fn below(top: &CollectionPath, folder: &str) -> anyhow::Result<CollectionPath> {
    Ok(format!("{}/{}", top.as_str(), folder.replace(char::is_control, " ")).parse()?)
}

fn of_folder(path: &CollectionPath) -> Target {
    Target {
        item_id: None,
        name: path.name().to_owned(),
        collection: path.parent().as_str().to_owned(),
        folder: path.as_str().to_owned(),
    }
}
