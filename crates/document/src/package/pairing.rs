//! Gathers the files of each page, and chooses among them.

use std::{
    cmp::Reverse,
    collections::{HashMap, HashSet},
};

use super::{
    File, Kind, Package, Page, Reason,
    names::{Key, joined, ocr_rank, split},
};
use crate::{file_names, formats::Format};

/// The formats in which masters are kept.
const MASTERS: [&str; 5] = ["tif", "tiff", "jp2", "jpf", "jpx"];

/// The later is preferred.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Standing {
    Derived,
    Unlisted,
    Listed,
    GroundTruth,
}

pub(super) struct Listing {
    pub folder: String,
    pub label: Option<String>,
}

/// The files of one page.
#[derive(Default)]
struct Group {
    members: Vec<(usize, Standing)>,
    listing: Option<Listing>,
    has_namesake: bool,
}

pub(super) struct Pairing<'a> {
    pub files: &'a [File],
    pub keys: Vec<Key>,
    groups: Vec<Group>,
    by_key: HashMap<Key, usize>,
    /// In a group, or left out.
    is_placed: Vec<bool>,
    /// Named by a METS file, or by the work that it describes.
    is_known: Vec<bool>,
    whole_works: HashSet<Key>,
    left_out: Vec<(usize, Reason)>,
}

impl<'a> Pairing<'a> {
    pub fn new(files: &'a [File]) -> Self {
        Self {
            files,
            keys: files.iter().map(|file| Key::of(&file.path)).collect(),
            groups: Vec::new(),
            by_key: HashMap::new(),
            is_placed: vec![false; files.len()],
            is_known: vec![false; files.len()],
            whole_works: HashSet::new(),
            left_out: Vec::new(),
        }
    }

    /// A scan that several pages name, as a TIFF of them all, goes to the first.
    pub fn add_listed(&mut self, mut members: Vec<(usize, Standing)>, listing: Listing) {
        members.retain(|(file, _)| !self.is_placed[*file]);
        members.sort_unstable();
        members.dedup_by_key(|(file, _)| *file);
        if members
            .iter()
            .any(|(file, _)| self.files[*file].kind.is_scan())
        {
            self.add(Group {
                members,
                listing: Some(listing),
                ..Group::default()
            });
        }
    }

    pub fn account_for(&mut self, file: usize) {
        self.is_known[file] = true;
    }

    /// Exports come with a PDF of all their pages, which is named for the work or its METS file.
    pub fn leave_out_whole_copies(&mut self, folder: &str, mets_stem: &str) {
        let (parent, name) = split(folder);
        let paths = [[parent, name], [folder, name], [folder, mets_stem]];
        self.whole_works
            .extend(paths.map(|path| Key::of(&(joined(path) + ".pdf"))));
    }

    pub fn finish(mut self) -> Package {
        self.place_all(
            |kind| matches!(kind, Kind::Image | Kind::LargeImage),
            Self::place_image,
        );
        self.place_all(|kind| matches!(kind, Kind::Document), Self::place_document);
        self.place_texts();
        let groups = std::mem::take(&mut self.groups);
        let pages = groups
            .into_iter()
            .filter_map(|group| self.page_of(group))
            .collect();
        let pages = super::works::ordered(self.files, &self.keys, pages);
        for (index, file) in self.files.iter().enumerate() {
            let is_silent = matches!(file.kind, Kind::Mets(_))
                || self.is_known[index] && !matches!(file.kind, Kind::Ocr(_));
            if !self.is_placed[index] && !is_silent {
                self.left_out.push((index, Reason::Unrelated));
            }
        }
        self.left_out.sort_unstable();
        Package {
            pages,
            left_out: self.left_out,
            faults: Vec::new(),
        }
    }

    fn add(&mut self, group: Group) {
        for &(file, _) in &group.members {
            self.is_placed[file] = true;
            self.by_key
                .entry(self.keys[file].clone())
                .or_insert(self.groups.len());
        }
        self.groups.push(group);
    }

    fn join(&mut self, group: usize, file: usize) {
        self.is_placed[file] = true;
        self.groups[group].members.push((file, Standing::Unlisted));
    }

    fn place_all(
        &mut self,
        is_wanted: fn(&Kind) -> bool,
        place: fn(&mut Self, usize, Option<usize>),
    ) {
        for file in 0..self.files.len() {
            if !self.is_placed[file] && is_wanted(&self.files[file].kind) {
                place(self, file, self.by_key.get(&self.keys[file]).copied());
            }
        }
    }

    fn place_image(&mut self, file: usize, group: Option<usize>) {
        match group {
            Some(group) => self.join(group, file),
            None => self.add(Group {
                members: vec![(file, Standing::Unlisted)],
                ..Group::default()
            }),
        }
    }

    /// A folder of PDFs beside one of images holds the same pages. A PDF beside its namesake may hold more.
    fn place_document(&mut self, file: usize, group: Option<usize>) {
        let folder = |file: usize| split(&self.files[file].path).0;
        let is_beside = |group: usize| folder(self.groups[group].members[0].0) == folder(file);
        match group {
            Some(group) if !is_beside(group) => self.join(group, file),
            None if self.is_known[file] || self.whole_works.contains(&self.keys[file]) => {
                self.is_placed[file] = true;
                self.left_out.push((file, Reason::Copy));
            }
            _ => self.add(Group {
                members: vec![(file, Standing::Unlisted)],
                listing: None,
                has_namesake: group.is_some(),
            }),
        }
    }

    /// Text in a folder without scans may belong to the folder above, below or beside it, if only one page there has its name.
    fn place_texts(&mut self) {
        let (mut near, mut with_scans) = (HashMap::<Key, Option<usize>>::new(), HashSet::new());
        for (Key { work, stem }, &group) in &self.by_key {
            for work in [work, split(work).0] {
                let key = Key {
                    work: work.to_owned(),
                    stem: stem.clone(),
                };
                near.entry(key)
                    .and_modify(|only| *only = only.filter(|it| *it == group))
                    .or_insert(Some(group));
            }
            with_scans.insert(work.clone());
        }
        for file in 0..self.files.len() {
            let key = &self.keys[file];
            if self.is_placed[file]
                || !matches!(self.files[file].kind, Kind::Ocr(_) | Kind::Transcript)
            {
                continue;
            }
            let nearby = || {
                let above = Key {
                    work: split(&key.work).0.to_owned(),
                    ..key.clone()
                };
                near.get(key)
                    .or(near.get(&above))
                    .copied()?
                    .filter(|_| !with_scans.contains(&key.work))
            };
            if let Some(group) = self.by_key.get(key).copied().or_else(nearby) {
                self.join(group, file);
            }
        }
    }

    /// With the files that it stands for.
    fn page_of(
        &mut self,
        Group {
            members,
            listing,
            has_namesake,
        }: Group,
    ) -> Option<(Page, Vec<usize>)> {
        let files = self.files;
        let of_kind = |is: fn(&Kind) -> bool| {
            members
                .iter()
                .copied()
                .filter(move |(file, _)| is(&files[*file].kind))
        };
        let (scan, _) = of_kind(Kind::is_scan).max_by_key(|&(index, standing)| {
            let File { path, size, kind } = &files[index];
            let is_image = (
                matches!(kind, Kind::Image),
                matches!(kind, Kind::LargeImage),
            );
            let is_usable = *size > 0 && !file_names::is_unreadable_image(path);
            (
                is_usable,
                is_image,
                standing,
                file_names::has_extension(path, &MASTERS),
                *size,
                Reverse(index),
            )
        })?;
        let ocr = of_kind(|kind| matches!(kind, Kind::Ocr(_))).max_by_key(|&(index, standing)| {
            let File { path, size, kind } = &files[index];
            // Of the steps of a workflow, the one with most to say.
            let in_mets = (standing > Standing::Unlisted)
                .then_some((matches!(kind, Kind::Ocr(Format::Page)), *size));
            (
                standing,
                in_mets,
                Reverse(ocr_rank(path, &files[scan].path)),
                Reverse(index),
            )
        });
        let ocr = ocr.map(|(file, _)| file);
        let transcript = of_kind(|kind| matches!(kind, Kind::Transcript))
            .map(|(file, _)| file)
            .next();
        for &(file, _) in &members {
            let reason = match files[file].kind {
                _ if file == scan || Some(file) == ocr => continue,
                Kind::Ocr(_) => Reason::SpareOcr,
                Kind::Transcript if ocr.is_none() => Reason::Unrelated,
                ref kind if kind.is_scan() => Reason::Copy,
                _ => continue,
            };
            self.left_out.push((file, reason));
        }
        let is_listed = listing.is_some();
        let Listing { folder, label } = listing.unwrap_or(Listing {
            folder: split(&files[scan].path).0.to_owned(),
            label: None,
        });
        let page = Page {
            scan,
            ocr,
            transcript,
            label,
            folder,
            is_listed,
            has_namesake,
        };
        Some((
            page,
            of_kind(Kind::is_scan)
                .map(|(file, _)| file)
                .chain(ocr)
                .collect(),
        ))
    }
}
