//! `scribe export`.

use std::{
    io::IsTerminal,
    path::{Path, PathBuf},
};

use anyhow::{bail, ensure};
use futures::{StreamExt, TryStreamExt, stream};
use scribe_document::file_names::PageNames;
use scribe_proto::v1;
use serde_json::json;

use super::{
    api::{Api, Connection},
    console::{Console, counted},
    export_file::{has_extension, write_file},
    export_many::Many,
    format::{self, Format, download_item},
    items, jobs,
    selection::Selection,
};

const PAGES_AT_ONCE: usize = 4;

/// Write out the text of an item or a collection, with its corrections
#[derive(clap::Args)]
pub struct Export {
    #[command(flatten)]
    selection: Selection,

    /// What to write
    #[arg(long, value_enum, default_value = "text", value_name = "FORMAT")]
    format: Format,

    /// A folder, for a file a page; or one file, ending in .txt for text, .pdf for pdf and .zip for hocr, alto and page
    #[arg(long, value_name = "PATH")]
    out: Option<PathBuf>,

    #[command(flatten)]
    many: Many,

    /// Export the pages as they are, even while some are still being split or transcribed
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
        let Some(name) = self
            .selection
            .item
            .as_ref()
            .filter(|_| !self.many.is_asked_for())
        else {
            let written = self
                .many
                .export(
                    &api,
                    &console,
                    &self.selection,
                    self.format,
                    self.out.as_deref(),
                )
                .await?;
            return if self.json {
                console.json(&written)
            } else {
                Ok(())
            };
        };
        let mut item = items::find(&api, name).await?;
        ensure!(
            item.withheld.is_none(),
            "{:?} is withheld; `scribe withhold --lift` ends that",
            item.name
        );
        if !self.no_wait {
            item = jobs::settled(&api, &console, item).await?;
        }
        jobs::note_unfinished(&console, item.progress);
        ensure!(!item.images.is_empty(), "{:?} has no pages", item.name);
        jobs::note_failed(&console, &item);
        let pages = item
            .images
            .iter()
            .filter(|image| image.withheld.is_none())
            .count();
        if pages < item.images.len() {
            console.note(format_args!(
                "Left out {}",
                counted(item.images.len() - pages, "withheld page")
            ));
        }

        let Some(out) = &self.out else {
            print(&api, &console, self.format, &item).await?;
            return console.finish();
        };
        let is_file = !out.is_dir()
            && ["txt", "zip", "pdf"]
                .iter()
                .any(|extension| has_extension(out, extension));
        let files = if is_file {
            write_whole(&api, &console, self.format, &item, out).await?;
            vec![out.clone()]
        } else {
            write_pages(&api, &console, self.format, &item, out).await?
        };
        console.note(format_args!(
            "Wrote {} to {}",
            counted(pages, "page"),
            out.display()
        ));
        if self.json {
            let files: Vec<_> = files.iter().map(|file| file.to_string_lossy()).collect();
            console.json(&json!({ "id": item.id, "name": item.name, "files": files }))?;
        }
        console.finish()
    }
}

pub(super) async fn print(
    api: &Api,
    console: &Console,
    kind: Format,
    item: &v1::Item,
) -> anyhow::Result<()> {
    let mut stdout = std::io::stdout();
    match kind.export() {
        Some(format) if kind == Format::Text => {
            download_item(api, console, &item.id, format, &mut stdout).await
        }
        Some(format) if kind == Format::Pdf || item.images.len() > 1 => {
            ensure!(
                !stdout.is_terminal(),
                "the result is no text; name a file or a folder with --out"
            );
            download_item(api, console, &item.id, format, &mut stdout).await
        }
        _ => {
            for image in item.images.iter().filter(|image| image.withheld.is_none()) {
                console.write(&kind.fetch(api, console, &item.id, image.id).await?)?;
            }
            Ok(())
        }
    }
}

pub(super) async fn write_whole(
    api: &Api,
    console: &Console,
    kind: Format,
    item: &v1::Item,
    out: &Path,
) -> anyhow::Result<()> {
    let Some(format) = kind.export() else {
        bail!("iiif is a file a page; name a folder with --out")
    };
    let extension = if kind.binds() {
        kind.extension()
    } else {
        "zip"
    };
    ensure!(
        has_extension(out, extension),
        "in this format, --out is a folder or a .{extension} file"
    );

    write_file(out, async |file| {
        download_item(api, console, &item.id, format, file).await
    })
    .await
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
    let stems = item.images.iter().map(|image| {
        names.next(
            image.sequence,
            &image.filename,
            item.source_type == "manifest",
        )
    });
    let writes = stream::iter(
        item.images
            .iter()
            .zip(stems)
            .filter(|(image, _)| image.withheld.is_none()),
    )
    .map(async |(image, stem)| {
        let path = out.join(format!("{stem}.{}", kind.extension()));
        format::save(&path, &kind.fetch(api, console, &item.id, image.id).await?)?;
        bar.inc(1);
        Ok(path)
    });
    writes.buffered(PAGES_AT_ONCE).try_collect().await
}
