//! Which items local files make: the images of each folder become one, in the collection of the folders above.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use scribe_domain::{CollectionPath, limits::ITEM_IMAGES};
use scribe_proto::v1;

use super::{Ingest, sidecars::Sidecars};
use crate::cli::client::{
    console::Console,
    files::PageFiles,
    scans::{self, Found, Scan},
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
        let groups = match (append_to, &options.name) {
            (Some(item), _) => vec![(
                Ok(Target {
                    item_id: Some(item.id.clone()),
                    ..named(&item.name)
                }),
                found.scans,
            )],
            (None, Some(name)) => vec![(Ok(named(name)), found.scans)],
            (None, None) => (by_folder(found.scans).into_iter())
                .map(|scans| match &scans[..] {
                    [only] if only.was_named => (
                        Ok(named(&scans::stem(&only.relative).to_string_lossy())),
                        scans,
                    ),
                    _ => (
                        folder_of(&scans[0], &top).map(|path| of_folder(&path)),
                        scans,
                    ),
                })
                .collect(),
        };

        let (mut sidecars, mut items) = (Sidecars::default(), Vec::new());
        for (target, scans) in groups {
            let Ok(target) = target.inspect_err(|error| {
                console.fail(scans[0].path.with_file_name("").display(), error)
            }) else {
                continue;
            };
            let is_split = scans.len() > ITEM_IMAGES && append_to.is_none();
            for (index, part) in scans.chunks(ITEM_IMAGES).enumerate() {
                let name = if is_split {
                    format!("{}, part {}", target.name, index + 1)
                } else {
                    target.name.clone()
                };
                let pages = part.iter().map(|Scan { path, .. }| PageFiles {
                    image: path.clone(),
                    ocr: if options.ignore_existing_ocr {
                        None
                    } else {
                        let ocr = sidecars.find(path, console);
                        if ocr.is_none() && options.align_text {
                            sidecars.transcript(path);
                        }
                        ocr
                    },
                });
                items.push((
                    Target {
                        name,
                        ..target.clone()
                    },
                    pages.collect(),
                ));
            }
        }
        let unused: Vec<_> = found
            .others
            .into_iter()
            .filter(|path| !sidecars.is_used(path))
            .collect();
        scans::note_skipped(&unused, console);

        let documents = found.documents.into_iter().filter_map(|scan| {
            let collection = if scan.was_named {
                Ok(top.clone())
            } else {
                folder_of(&scan, &top)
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

/// Each folder's images, in the order of their first image.
fn by_folder(scans: Vec<Scan>) -> Vec<Vec<Scan>> {
    let mut groups: Vec<Vec<Scan>> = Vec::new();
    let mut places = HashMap::new();
    for scan in scans {
        let place = *places
            .entry(scan.path.with_file_name(""))
            .or_insert(groups.len());
        match groups.get_mut(place) {
            Some(group) => group.push(scan),
            None => groups.push(vec![scan]),
        }
    }
    groups
}

/// From the folder that was named down to the file's own, below `top`.
fn folder_of(scan: &Scan, top: &CollectionPath) -> anyhow::Result<CollectionPath> {
    let root = scan
        .path
        .ancestors()
        .nth(scan.relative.iter().count())
        .filter(|root| *root != Path::new(""));
    let root = root.unwrap_or(Path::new("."));
    let real = root.canonicalize().unwrap_or_default();
    let root_name = Path::new(
        root.file_name()
            .or(real.file_name())
            .unwrap_or("Scans".as_ref()),
    );
    let path = root_name.join(scan.relative.with_file_name(""));
    Ok(format!(
        "{}/{}",
        top.as_str(),
        path.to_string_lossy().replace(char::is_control, " ")
    )
    .parse()?)
}

fn of_folder(path: &CollectionPath) -> Target {
    Target {
        item_id: None,
        name: path.name().to_owned(),
        collection: path.parent().as_str().to_owned(),
        folder: path.as_str().to_owned(),
    }
}
