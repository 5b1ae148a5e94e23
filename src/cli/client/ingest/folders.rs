//! Local files: the images of each folder become one item.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use scribe_domain::limits::ITEM_IMAGES;
use scribe_proto::v1;

use super::{Ingested, Run, sidecars::Sidecars};
use crate::cli::client::{
    console::counted,
    scans::{self, Found, Scan},
    upload::{PageFiles, Uploader},
};

impl Run<'_> {
    pub(super) async fn files(&mut self, found: Found, append_to: Option<&v1::Item>) -> anyhow::Result<()> {
        let groups = match append_to.map(|item| &item.name).or(self.options.name.as_ref()) {
            Some(name) => vec![(name.clone(), found.scans)],
            None => by_folder(found.scans),
        };

        let mut sidecars = Sidecars::default();
        let mut items = Vec::new();
        for (name, scans) in groups {
            let mut pages = Vec::new();
            for Scan { path: image, .. } in scans {
                let ocr = if self.options.ignore_existing_ocr { None } else { sidecars.find(&image, self.console) };
                pages.push(PageFiles { image, ocr });
            }
            items.push((name, pages));
        }
        let unused: Vec<_> = found.others.into_iter().filter(|path| !sidecars.is_used(path)).collect();
        scans::note_skipped(&unused, self.console);

        for (name, pages) in &items {
            for (index, part) in pages.chunks(ITEM_IMAGES).enumerate() {
                let is_split = pages.len() > ITEM_IMAGES && append_to.is_none();
                let name = if is_split { format!("{name}, part {}", index + 1) } else { name.clone() };
                self.upload(name, append_to.map(|item| item.id.as_str()), part).await?;
            }
        }
        for Scan { path, .. } in &found.documents {
            let uploader = Uploader { api: self.api, console: self.console, context_id: self.context_id };
            let name = self
                .options
                .name
                .clone()
                .unwrap_or_else(|| path.file_stem().unwrap_or_default().to_string_lossy().into_owned());
            match uploader.document(path, &name, self.options.ignore_existing_ocr).await {
                Ok(item) => {
                    let with_ocr = item.images.iter().filter(|image| image.job_id == 0).count();
                    self.record(self.imported(item, with_ocr))?;
                }
                Err(error) => self.console.fail(path.display(), error),
            }
        }
        Ok(())
    }

    async fn upload(&mut self, name: String, append_to: Option<&str>, pages: &[PageFiles]) -> anyhow::Result<()> {
        let uploader = Uploader { api: self.api, console: self.console, context_id: self.context_id };
        let uploaded = uploader.upload(&name, append_to, pages).await?;
        let (Some(id), Some(first)) = (uploaded.item_id, uploaded.pages.first()) else { return Ok(()) };

        let earlier = uploaded.pages.iter().filter(|page| page.was_there).count();
        if earlier > 0 {
            self.console.note(format_args!("{name}: an earlier run had sent {}", counted(earlier, "file")));
        }
        if uploaded.pages.len() < pages.len() {
            self.console
                .note(format_args!("{name}: to add a file once it is mended, `scribe ingest FILE --item {id}`"));
        }
        let with_job = uploaded.pages.iter().filter(|page| page.job_id != 0);
        self.record(Ingested {
            editor_url: self.api.editor_url(&id, first.image_id),
            id,
            name,
            pages: uploaded.pages.len(),
            pages_with_ocr: uploaded.pages.iter().filter(|page| page.files.ocr.is_some()).count(),
            jobs: with_job.map(|page| (page.job_id, page.files.image.display().to_string())).collect(),
        })
    }
}

/// Each folder's images with a name for their item, in the order of their first image.
fn by_folder(scans: Vec<Scan>) -> Vec<(String, Vec<Scan>)> {
    let mut groups: Vec<Vec<Scan>> = Vec::new();
    let mut places = HashMap::new();
    for scan in scans {
        let place = *places.entry(scan.path.with_file_name("")).or_insert(groups.len());
        match groups.get_mut(place) {
            Some(group) => group.push(scan),
            None => groups.push(vec![scan]),
        }
    }
    groups.into_iter().map(|group| (item_name(&group).to_string_lossy().into_owned(), group)).collect()
}

/// `box/letter 1` for a folder below the one named; the file's own name for a file named alone.
fn item_name(scans: &[Scan]) -> PathBuf {
    let first = &scans[0];
    if scans.len() == 1 && first.was_named {
        return scans::stem(&first.relative);
    }
    let root = first.path.ancestors().nth(first.relative.iter().count()).filter(|root| *root != Path::new(""));
    let root = root.unwrap_or(Path::new("."));
    let real = root.canonicalize().unwrap_or_default();
    let root_name = root.file_name().or(real.file_name()).unwrap_or("Scans".as_ref());
    std::iter::once(root_name).chain(first.relative.parent().into_iter().flatten()).collect()
}
