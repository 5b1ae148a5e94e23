//! The pages that METS files list.

use std::collections::{BTreeMap, HashMap, HashSet};

use percent_encoding::percent_decode_str;

use super::{
    File, Kind,
    names::{Key, folded, joined, split},
    pairing::{Listing, Pairing, Standing},
    some_of,
};
use crate::formats::mets::{self, Mets, Work};

/// With more files of one name below a METS file, only an exact path finds one.
const MAX_NAMESAKES: usize = 1000;

/// Answers what is wrong with each METS file.
pub(super) fn apply_all(pairing: &mut Pairing<'_>) -> Vec<(usize, String)> {
    let (files, mut faults) = (pairing.files, Vec::new());
    let mut by_folder: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (index, file) in files.iter().enumerate() {
        match &file.kind {
            Kind::Mets(Ok(mets)) if !mets.works.is_empty() => {
                by_folder
                    .entry(split(&file.path).0)
                    .or_default()
                    .push((index, mets));
            }
            Kind::Mets(Err(error)) => faults.push((
                index,
                format!("it is not used, so names decide the order: {error}"),
            )),
            _ => {}
        }
    }
    if by_folder.is_empty() {
        return faults;
    }
    let by_path: BTreeMap<_, _> = files
        .iter()
        .map(|file| folded(&file.path))
        .zip(0..)
        .collect();
    // The METS file of a work comes before one further up, and before its own backup.
    for (folder, mut all) in by_folder.into_iter().rev() {
        all.sort_by_key(|(index, _)| files[*index].path.len());
        let finder = Finder::new(pairing, &by_path, folder, all.len() == 1);
        for (index, mets) in all {
            let stem = split(&files[index].path)
                .1
                .rsplit_once('.')
                .unwrap_or_default()
                .0;
            let found: Vec<_> = mets
                .files
                .iter()
                .map(|file| finder.find(pairing, file, &folded(stem)))
                .collect();
            let is_named_for_work = !finder.is_alone && !folded(stem).starts_with("met");
            let work = joined([folder, if is_named_for_work { stem } else { "" }]);
            faults.extend(apply(pairing, mets, &found, &work).map(|fault| (index, fault)));
            pairing.leave_out_whole_copies(&work, stem);
        }
    }
    faults
}

/// `found` has the file for each that `mets` names.
fn apply(
    pairing: &mut Pairing<'_>,
    mets: &Mets,
    found: &[Option<usize>],
    folder: &str,
) -> Option<String> {
    let files = pairing.files;
    let is_ocr =
        |file: &Option<usize>| file.is_some_and(|file| matches!(files[file].kind, Kind::Ocr(_)));
    let with_ocr: HashSet<_> = (mets.files.iter().zip(found))
        .filter(|(_, file)| is_ocr(file))
        .map(|(it, _)| it.group)
        .collect();
    let (mut missing, mut count) = (Vec::new(), 0);
    let mut taken = HashSet::new();
    for Work { title, pages } in &mets.works {
        let mut own = (mets.works.len() == 1 && title.is_none()).then(|| folder.to_owned());
        for page in pages {
            count += 1;
            let members: Vec<_> = (page.files.iter())
                .filter_map(|&at| {
                    Some((
                        found[at]?,
                        standing(&mets.files[at], &files[found[at]?], &with_ocr),
                    ))
                })
                .collect();
            let Some(&(scan, _)) = members.iter().find(|(file, _)| files[*file].kind.is_scan())
            else {
                missing.push(count);
                continue;
            };
            let name = || {
                folder_of_item(
                    folder,
                    split(&files[scan].path).0,
                    title.as_deref(),
                    &mut taken,
                )
            };
            let folder = own.get_or_insert_with(name).clone();
            pairing.add_listed(
                members,
                Listing {
                    folder,
                    label: page.label.clone(),
                },
            );
        }
    }
    found
        .iter()
        .flatten()
        .for_each(|&file| pairing.account_for(file));
    (!missing.is_empty()).then(|| match missing.len() == count {
        true => "none of the scans that it lists is here".to_owned(),
        false => format!(
            "these of its {count} pages have no scan here: {}",
            some_of(&missing, usize::to_string)
        ),
    })
}

/// Scribe's package has its collections below `pages`, and an item's folder may not be named for its title.
fn folder_of_item(
    package: &str,
    scans: &str,
    title: Option<&str>,
    taken: &mut HashSet<String>,
) -> String {
    let below = scans.strip_prefix(&(joined([package, "pages"]) + "/"));
    let own = below.map_or(scans.to_owned(), |below| joined([package, below]));
    let titled = title.map(|title| joined([split(&own).0, &title.replace('/', "-")]));
    titled
        .filter(|it| own != package && taken.insert(it.clone()))
        .unwrap_or(own)
}

/// OCR-D keeps each step of a workflow in a group, with the binarised or cropped images that the step made.
fn standing(listed: &mets::File, file: &File, groups_with_ocr: &HashSet<usize>) -> Standing {
    let purpose = listed.purpose.to_ascii_uppercase();
    let is_step = purpose.starts_with("OCR-D-") && purpose != "OCR-D-IMG"
        || groups_with_ocr.contains(&listed.group);
    let has = |word| purpose.split(['-', '_']).any(|it| it == word);
    match file.kind {
        Kind::Ocr(_) if has("GT") && !has("SEG") => Standing::GroundTruth,
        Kind::Ocr(_) => Standing::Listed,
        _ if is_step || purpose.contains("THUMB") => Standing::Derived,
        _ => Standing::Listed,
    }
}

/// Finds files for the METS files of one folder.
struct Finder<'a> {
    folder: String,
    work: String,
    by_path: &'a BTreeMap<String, usize>,
    /// Of the files below the folder.
    by_stem: HashMap<String, Vec<usize>>,
    is_alone: bool,
}

impl<'a> Finder<'a> {
    fn new(
        pairing: &Pairing<'_>,
        by_path: &'a BTreeMap<String, usize>,
        folder: &str,
        is_alone: bool,
    ) -> Self {
        let folder = if folder.is_empty() {
            String::new()
        } else {
            folded(folder) + "/"
        };
        let below = by_path
            .range(folder.clone()..)
            .take_while(|(path, _)| path.starts_with(&folder));
        let mut by_stem: HashMap<_, Vec<_>> = HashMap::new();
        for (_, &file) in below {
            by_stem
                .entry(pairing.keys[file].stem.clone())
                .or_default()
                .push(file);
        }
        by_stem.retain(|_, files| files.len() <= MAX_NAMESAKES);
        Self {
            work: Key::of(&folder).work,
            folder,
            by_path,
            by_stem,
            is_alone,
        }
    }

    /// Some tools write a location as an address, with escapes, and some as a path.
    fn find(&self, pairing: &Pairing<'_>, file: &mets::File, mets_stem: &str) -> Option<usize> {
        let spellings = file
            .locations
            .iter()
            .flat_map(|it| [percent_decode_str(it).decode_utf8_lossy(), it.into()]);
        let paths: Vec<_> = spellings.map(|it| folded(&it).replace('\\', "/")).collect();
        let at_path = paths.iter().find_map(|path| self.at_path(path));
        at_path.or_else(|| {
            paths
                .iter()
                .find_map(|path| self.by_name(pairing, path, mets_stem))
        })
    }

    fn at_path(&self, path: &str) -> Option<usize> {
        let mut names: Vec<_> = self.folder.split_terminator('/').collect();
        for name in path.trim_start_matches("file:").split('/') {
            match name {
                "." => {}
                ".." => drop(names.pop()),
                name => names.push(name),
            }
        }
        self.by_path.get(&joined(names)).copied()
    }

    /// Goobi lists each file where its viewer will keep it, and at times in another format. Other works have files of
    /// the same names, so a file's folders must be those of the location, or the only ones.
    fn by_name(&self, pairing: &Pairing<'_>, path: &str, mets_stem: &str) -> Option<usize> {
        let (wanted, extension) = (Key::of(path), path.rsplit('.').next()?);
        let is_image = crate::file_names::is_image(path);
        let is_of_kind = |file: &File| match file.kind {
            Kind::Image | Kind::LargeImage if is_image => true,
            _ => file
                .path
                .rsplit('.')
                .next()
                .is_some_and(|own| own.eq_ignore_ascii_case(extension)),
        };
        let namesakes = self.by_stem.get(&wanted.stem)?.iter().copied();
        let namesakes: Vec<_> = namesakes
            .filter(|&file| is_of_kind(&pairing.files[file]))
            .collect();
        let work = |file: usize| {
            pairing.keys[file]
                .work
                .strip_prefix(&self.work)
                .unwrap_or_default()
        };
        let is_named = |name: &str| {
            name.is_empty()
                || mets_stem.trim_end_matches("_mets") == name
                || wanted.work.split('/').any(|it| it == name)
        };
        let is_elsewhere = path.starts_with('/') || path.contains(":/");
        let is_only_work = self.is_alone
            && is_elsewhere
            && namesakes
                .iter()
                .all(|&file| work(file) == work(namesakes[0]));
        let fitting = namesakes
            .iter()
            .copied()
            .filter(|&file| is_only_work || work(file).split('/').all(is_named));
        fitting.max_by_key(|&file| {
            let own = folded(&pairing.files[file].path);
            let shared = own
                .rsplit('/')
                .zip(path.rsplit('/'))
                .take_while(|(a, b)| a == b)
                .count();
            // Goobi's OCR is measured on these, and not on the uncropped masters.
            (
                work(file).len(),
                !own.contains("thumb"),
                !own.contains("master") && !own.contains("orig_"),
                shared,
            )
        })
    }
}
