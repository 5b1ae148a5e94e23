//! `scribe export`.

use std::{
    collections::HashSet,
    fs::File,
    io::{IsTerminal, Write},
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, bail, ensure};
use futures::{StreamExt, TryStreamExt, stream};
use scribe_proto::{rpc, v1};
use serde_json::json;
use tokio::time::timeout;

use super::{
    api::{Api, Connection},
    console::{Console, counted},
    format::{self, Format},
    items, jobs, scans,
};

const PAGES_AT_ONCE: usize = 4;
const SILENCE: Duration = Duration::from_secs(120);
/// Leaves room for a position and an extension in the 255 bytes of a file name.
const STEM_BYTES: usize = 230;

/// Write out an item's text, with its corrections
#[derive(clap::Args)]
pub struct Export {
    /// The id or exact name of an item
    item: String,

    /// What to write
    #[arg(long, value_enum, default_value = "text", value_name = "FORMAT")]
    format: Format,

    /// A folder, for a file a page; or one file, ending in .txt for text and in .zip for hocr, alto and page
    #[arg(long, value_name = "PATH")]
    out: Option<PathBuf>,

    /// Export the pages as they are, even those still being transcribed
    #[arg(long)]
    no_wait: bool,

    /// Print the names of the files written, as JSON
    #[arg(long, requires = "out")]
    json: bool,

    #[command(flatten)]
    connection: Connection,
}

impl Export {
    pub async fn run(self) -> anyhow::Result<()> {
        let console = Console::default();
        let api = self.connection.open().await?;
        let mut item = items::find(&api, &self.item).await?;
        ensure!(!item.images.is_empty(), "{:?} has no pages", item.name);
        if !self.no_wait {
            item = jobs::settled(&api, &console, item).await?;
        }
        jobs::note_failed(&console, &item);

        let Some(out) = &self.out else {
            self.print(&api, &console, &item).await?;
            return console.finish();
        };
        let is_file = !out.is_dir() && ["txt", "zip"].iter().any(|extension| has_extension(out, extension));
        let files = if is_file {
            self.write_whole(&api, &item, out).await?;
            vec![out.clone()]
        } else {
            self.write_pages(&api, &console, &item, out).await?
        };
        console.note(format_args!("Wrote {} to {}", counted(item.images.len(), "page"), out.display()));
        if self.json {
            let files: Vec<_> = files.iter().map(|file| file.to_string_lossy()).collect();
            console.json(&json!({ "id": item.id, "name": item.name, "files": files }))?;
        }
        console.finish()
    }

    async fn print(&self, api: &Api, console: &Console, item: &v1::Item) -> anyhow::Result<()> {
        let mut stdout = std::io::stdout();
        match self.format.export() {
            Some(format) if self.format == Format::Text => download(api, item, format, &mut stdout).await,
            Some(format) if item.images.len() > 1 => {
                ensure!(!stdout.is_terminal(), "several pages make a ZIP file; name it, or a folder, with --out");
                download(api, item, format, &mut stdout).await
            }
            _ => {
                for image in &item.images {
                    console.write(&self.format.fetch(api, image.id).await?)?;
                }
                Ok(())
            }
        }
    }

    async fn write_whole(&self, api: &Api, item: &v1::Item, out: &Path) -> anyhow::Result<()> {
        let Some(format) = self.format.export() else { bail!("iiif is a file a page; name a folder with --out") };
        let extension = if self.format == Format::Text { "txt" } else { "zip" };
        ensure!(has_extension(out, extension), "in this format, --out is a folder or a .{extension} file");

        // An export that breaks off must not look whole, nor replace an earlier one.
        let partial = out.with_added_extension("partial");
        let created = out.parent().map_or(Ok(()), std::fs::create_dir_all).and_then(|()| File::create(&partial));
        let mut file = created.with_context(|| format!("cannot write {}", out.display()))?;
        if let Err(error) = download(api, item, format, &mut file).await {
            let _ = std::fs::remove_file(&partial);
            return Err(error);
        }
        Ok(std::fs::rename(partial, out)?)
    }

    async fn write_pages(
        &self,
        api: &Api,
        console: &Console,
        item: &v1::Item,
        out: &Path,
    ) -> anyhow::Result<Vec<PathBuf>> {
        let bar = console.count_bar("Exporting", item.images.len());
        let writes = stream::iter(item.images.iter().zip(stems(item))).map(async |(image, stem)| {
            let path = out.join(format!("{stem}.{}", self.format.extension()));
            format::save(&path, &self.format.fetch(api, image.id).await?)?;
            bar.inc(1);
            Ok(path)
        });
        writes.buffered(PAGES_AT_ONCE).try_collect().await
    }
}

async fn download(
    api: &Api,
    item: &v1::Item,
    format: v1::AnnotationExportFormat,
    to: &mut impl Write,
) -> anyhow::Result<()> {
    let expected_revisions =
        item.images.iter().map(|image| v1::ItemImageRevision { item_image_id: image.id, revision: image.revision });
    let request = v1::PrepareItemExportRequest {
        item_id: item.id.clone(),
        format: format.into(),
        expected_revisions: expected_revisions.collect(),
    };
    let link = api.call(rpc::PrepareItemExport, request).await?.download_url;

    const BROKE_OFF: &str = "the download broke off; export again";
    let response = timeout(SILENCE, api.get(&link).send()).await.context(BROKE_OFF)?;
    let mut response = response.map_err(reqwest::Error::without_url).context(BROKE_OFF)?;
    ensure!(response.status() != http::StatusCode::CONFLICT, "a page was changed meanwhile; export again");
    ensure!(response.status().is_success(), "the download failed with {}", response.status());
    while let Some(chunk) = timeout(SILENCE, response.chunk()).await.context(BROKE_OFF)?.context(BROKE_OFF)? {
        to.write_all(&chunk)?;
    }
    Ok(to.flush()?)
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

/// An upload keeps its file's name. A Canvas is named by position and label, as is a name that is taken.
fn stems(item: &v1::Item) -> Vec<String> {
    let mut taken = HashSet::new();
    let stem = |image: &v1::ItemImage| {
        let label = image.label.replace(|c: char| c.is_control() || r#"/\:*?"<>|"#.contains(c), "_");
        let label = scans::stem(label.trim_start_matches('.').as_ref()).to_string_lossy().into_owned();
        let mut stem = label[..label.floor_char_boundary(STEM_BYTES)].to_owned();
        if item.source_type == "manifest" || stem.is_empty() {
            stem = format!("{:04}-{stem}", image.sequence).trim_end_matches('-').to_owned();
        }
        while !taken.insert(stem.to_lowercase()) {
            stem = format!("{stem}-{}", image.sequence);
        }
        stem
    };
    item.images.iter().map(stem).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stems_of(source_type: &str, labels: &[&str]) -> Vec<String> {
        let image = |(label, sequence): (&&str, u32)| v1::ItemImage {
            label: label.to_string(),
            sequence,
            ..Default::default()
        };
        let images = labels.iter().zip(1..).map(image).collect();
        stems(&v1::Item { source_type: source_type.into(), images, ..Default::default() })
    }

    #[test]
    fn file_names_are_distinct_and_stay_in_the_folder() {
        assert_eq!(stems_of("upload", &["Été 1.5.TIF", "été 1.5.jpg", ""]), ["Été 1.5", "été 1.5-2", "0003"]);
        assert_eq!(stems_of("manifest", &["f. 1r", "../../x"]), ["0001-f. 1r", "0002-_.._x"]);
    }
}
