//! `scribe export`.

use std::{
    fs::File,
    io::IsTerminal,
    path::{Path, PathBuf},
};

use anyhow::{Context, bail, ensure};
use futures::{StreamExt, TryStreamExt, stream};
use scribe_document::file_names::PageNames;
use scribe_proto::v1;
use serde_json::json;

use super::{
    api::{Api, Connection},
    console::{Console, counted},
    format::{self, Format, download},
    items, jobs,
};

const PAGES_AT_ONCE: usize = 4;

/// Write out an item's text, with its corrections
#[derive(clap::Args)]
pub struct Export {
    /// The id or exact name of an item
    item: String,

    /// What to write
    #[arg(long, value_enum, default_value = "text", value_name = "FORMAT")]
    format: Format,

    /// A folder, for a file a page; or one file, ending in .txt for text, .pdf for pdf and .zip for hocr, alto and page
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
            print(&api, &console, self.format, &item).await?;
            return console.finish();
        };
        let is_file = !out.is_dir() && ["txt", "zip", "pdf"].iter().any(|extension| has_extension(out, extension));
        let files = if is_file {
            write_whole(&api, self.format, &item, out).await?;
            vec![out.clone()]
        } else {
            write_pages(&api, &console, self.format, &item, out).await?
        };
        console.note(format_args!("Wrote {} to {}", counted(item.images.len(), "page"), out.display()));
        if self.json {
            let files: Vec<_> = files.iter().map(|file| file.to_string_lossy()).collect();
            console.json(&json!({ "id": item.id, "name": item.name, "files": files }))?;
        }
        console.finish()
    }
}

pub(super) async fn print(api: &Api, console: &Console, kind: Format, item: &v1::Item) -> anyhow::Result<()> {
    let mut stdout = std::io::stdout();
    match kind.export() {
        Some(format) if kind == Format::Text => download(api, &item.id, &item.images, format, &mut stdout).await,
        Some(format) if kind == Format::Pdf || item.images.len() > 1 => {
            ensure!(!stdout.is_terminal(), "the result is no text; name a file or a folder with --out");
            download(api, &item.id, &item.images, format, &mut stdout).await
        }
        _ => {
            for image in &item.images {
                console.write(&kind.fetch(api, &item.id, image.id).await?)?;
            }
            Ok(())
        }
    }
}

pub(super) async fn write_whole(api: &Api, kind: Format, item: &v1::Item, out: &Path) -> anyhow::Result<()> {
    let Some(format) = kind.export() else { bail!("iiif is a file a page; name a folder with --out") };
    let extension = if kind.binds() { kind.extension() } else { "zip" };
    ensure!(has_extension(out, extension), "in this format, --out is a folder or a .{extension} file");

    // An export that breaks off must not look whole, nor replace an earlier one.
    let partial = out.with_added_extension("partial");
    let created = out.parent().map_or(Ok(()), std::fs::create_dir_all).and_then(|()| File::create(&partial));
    let mut file = created.with_context(|| format!("cannot write {}", out.display()))?;
    if let Err(error) = download(api, &item.id, &item.images, format, &mut file).await {
        let _ = std::fs::remove_file(&partial);
        return Err(error);
    }
    Ok(std::fs::rename(partial, out)?)
}

pub(super) async fn write_pages(
    api: &Api,
    console: &Console,
    kind: Format,
    item: &v1::Item,
    out: &Path,
) -> anyhow::Result<Vec<PathBuf>> {
    let bar = console.count_bar("Exporting", item.images.len());
    let mut names = PageNames::default();
    let stems =
        item.images.iter().map(|image| names.next(image.sequence, &image.label, item.source_type == "manifest"));
    let writes = stream::iter(item.images.iter().zip(stems)).map(async |(image, stem)| {
        let path = out.join(format!("{stem}.{}", kind.extension()));
        format::save(&path, &kind.fetch(api, &item.id, image.id).await?)?;
        bar.inc(1);
        Ok(path)
    });
    writes.buffered(PAGES_AT_ONCE).try_collect().await
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}
