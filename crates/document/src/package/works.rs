//! Gives the pages of a work one folder and their order, though its files lie in several.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::{
    File, Page,
    names::{Key, shared_folder, split},
};
use crate::file_names::natural_key;

/// Each page comes with its files, and listed pages come first, in their order.
pub(super) fn ordered(files: &[File], keys: &[Key], pages: Vec<(Page, Vec<usize>)>) -> Vec<Page> {
    let folder_of = |file: usize| split(&files[file].path).0;
    // Each folder that holds files of listed pages belongs to their work. So do folders that share pages.
    let mut listed_in: HashMap<&str, String> = HashMap::new();
    let mut sharing: HashMap<&str, BTreeSet<&str>> = HashMap::new();
    let mut with_copies = HashSet::new();
    for (page, members) in &pages {
        let folders: BTreeSet<_> = members.iter().map(|&file| folder_of(file)).collect();
        if page.is_listed {
            listed_in.extend(
                folders
                    .into_iter()
                    .map(|folder| (folder, page.folder.clone())),
            );
        } else if folders.len() > 1 {
            let work = &*keys[page.scan].work;
            sharing.entry(work).or_default().extend(folders);
            if members
                .iter()
                .any(|&file| files[file].kind.is_scan() && folder_of(file) != folder_of(page.scan))
            {
                with_copies.insert(work);
            }
        }
    }

    let (mut placed, mut first_of_work) = (Vec::new(), HashMap::<String, usize>::new());
    let mut names: HashMap<&str, String> = HashMap::new();
    for (mut page, _) in pages {
        let (own, work) = (folder_of(page.scan), &*keys[page.scan].work);
        let shared = sharing.get(work).filter(|folders| folders.contains(own));
        let name = split(&files[page.scan].path).1;
        let place = match (listed_in.get(own), shared) {
            _ if page.is_listed => Some((false, None)),
            (Some(folder), _) => {
                page.folder.clone_from(folder);
                Some((true, None))
            }
            (None, Some(folders)) => {
                let folder = names
                    .entry(work)
                    .or_insert_with(|| shared_folder(own, folders.iter().copied()));
                page.folder.clone_from(folder);
                // Where all the scans lie in one folder, they are in the order that they were given.
                with_copies
                    .contains(work)
                    .then(|| (true, Some(natural_key(name))))
            }
            (None, None) => None,
        };
        if place.is_some() {
            let first = first_of_work
                .entry(page.folder.clone())
                .or_insert(page.scan);
            *first = page.scan.min(*first);
        }
        placed.push((place, page));
    }
    let start = |(place, page): &(Option<_>, Page)| {
        if place.is_some() {
            first_of_work[&page.folder]
        } else {
            page.scan
        }
    };
    placed.sort_by(|a, b| start(a).cmp(&start(b)).then_with(|| a.0.cmp(&b.0)));
    placed.into_iter().map(|(_, page)| page).collect()
}
