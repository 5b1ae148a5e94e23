//! `scribe export`.

mod each;
mod many;

use std::{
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
    download::Wanted,
    format::Format,
    items, jobs,
    output::{self, has_extension, write_file},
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

    /// Drop what is marked as deleted, expand abbreviations and correct errors (text, csv and xlsx)
    #[arg(long)]
    reading_text: bool,

    /// A folder; or one file with the format's extension, which is .zip for hocr, alto and page
    #[arg(long, value_name = "PATH")]
    out: Option<PathBuf>,

    #[command(flatten)]
    many: many::Many,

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
        let wanted = Wanted {
            format: self.format,
            reading_text: self.reading_text,
        };
        wanted.check()?;
        let api = self.connection.open().await?;
        if self.format.is_by_item() && self.selection.item.is_none() && !self.many.is_asked_for() {
            let folder = self.out.as_deref().filter(|out| !is_file(out));
            let folder =
                folder.context("this export is a file for each item; name a folder with --out")?;
            let selection = self.selection.resolve(&api).await?.unwrap_or_default();
            let files = each::export(&api, &console, selection, wanted, folder).await?;
            console.note(format_args!(
                "Wrote {} to {}",
                counted(files.len(), "file"),
                folder.display()
            ));
            if self.json {
                let files: Vec<_> = files.iter().map(|file| file.to_string_lossy()).collect();
                console.json(&json!({ "files": files }))?;
            }
            return console.finish();
        }
        let Some(name) = self
            .selection
            .item
            .as_ref()
            .filter(|_| !self.many.is_asked_for())
        else {
            let written = self
                .many
                .export(&api, &console, &self.selection, wanted, self.out.as_deref())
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
            print(&api, &console, wanted, &item).await?;
            return console.finish();
        };
        let files = if is_file(out) {
            write_whole(&api, &console, wanted, &item, out).await?;
            vec![out.clone()]
        } else if self.format.is_by_item() {
            let stem = out.join(each::stem(&item));
            vec![each::write(&api, &console, wanted, &item, &stem).await?]
        } else {
            write_pages(&api, &console, wanted, &item, out).await?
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

fn is_file(out: &Path) -> bool {
    let extensions = ["txt", "zip", "pdf", "xml", "csv", "xlsx"];
    !out.is_dir() && extensions.iter().any(|it| has_extension(out, it))
}

pub(super) async fn print(
    api: &Api,
    console: &Console,
    wanted: Wanted,
    item: &v1::Item,
) -> anyhow::Result<()> {
    let (format, mut stdout) = (wanted.format, std::io::stdout());
    let is_zip = !format.binds() && format != Format::Iiif && item.images.len() > 1;
    if format.binds() || is_zip {
        ensure!(
            !(stdout.is_terminal() && (is_zip || format.is_binary())),
            "the result is no text; name a file or a folder with --out"
        );
        return wanted
            .download_item(api, console, &item.id, &mut stdout)
            .await;
    }
    for image in item.images.iter().filter(|image| image.withheld.is_none()) {
        console.write(&wanted.fetch(api, console, &item.id, image.id).await?)?;
    }
    Ok(())
}

pub(super) async fn write_whole(
    api: &Api,
    console: &Console,
    wanted: Wanted,
    item: &v1::Item,
    out: &Path,
) -> anyhow::Result<()> {
    let extension = match wanted.format {
        Format::Iiif => bail!("iiif is a file a page; name a folder with --out"),
        Format::Tei => "xml",
        format if format.binds() => format.extension(),
        _ => "zip",
    };
    ensure!(
        has_extension(out, extension),
        "in this format, --out is a folder or a .{extension} file"
    );

    write_file(out, async |file| {
        wanted.download_item(api, console, &item.id, file).await
    })
    .await
}

pub(super) async fn write_pages(
    api: &Api,
    console: &Console,
    wanted: Wanted,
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
        let path = out.join(format!("{stem}.{}", wanted.format.extension()));
        output::save(
            &path,
            &wanted.fetch(api, console, &item.id, image.id).await?,
        )
        .await?;
        bar.inc(1);
        anyhow::Ok(path)
    });
    writes.buffered(PAGES_AT_ONCE).try_collect().await
}
