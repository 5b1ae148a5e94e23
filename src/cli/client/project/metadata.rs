//! `scribe metadata`.

use std::{io::IsTerminal, path::PathBuf};

use anyhow::Context;
use scribe_domain::limits::MIB;
use scribe_proto::{rpc, v1};
use serde_json::json;

use crate::cli::client::{
    api::Connection,
    console::{Console, counted},
    files,
    output::{self, has_extension},
    selection::Selection,
};

const SHEET_BYTES: usize = 16 * MIB;

/// Describe items from a spreadsheet, or write one
#[derive(clap::Args)]
pub struct Metadata {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    connection: Connection,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Apply a CSV, .xlsx or .ods file with a row for each item. A file with any fault changes nothing
    Apply {
        file: PathBuf,
        /// Let rows name only the items in this collection or below it
        #[arg(long, value_name = "PATH", value_parser = clap::builder::NonEmptyStringValueParser::new())]
        collection: Option<String>,
        /// Only say what would change
        #[arg(long)]
        dry_run: bool,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Write a sheet that can be edited and applied
    Export {
        #[command(flatten)]
        selection: Selection,
        /// A spreadsheet leaves the cells of xlsx as text [default: by the ending of --out, or else csv]
        #[arg(long, value_enum)]
        format: Option<SheetFormat>,
        /// The file to write, in place of standard output
        #[arg(long, value_name = "FILE")]
        out: Option<PathBuf>,
    },
    /// Publish a free field in the whole workspace
    Public { field: String },
    /// Keep a free field from the public again
    Private { field: String },
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum SheetFormat {
    Csv,
    Xlsx,
}

impl Metadata {
    pub async fn run(self) -> anyhow::Result<()> {
        let (console, api) = (Console::default(), self.connection.open().await?);
        let mark = async |label, is_public| {
            api.call(
                rpc::SetFieldPublic,
                v1::SetFieldPublicRequest { label, is_public },
            )
            .await?;
            Ok(())
        };
        match self.action {
            Action::Public { field } => mark(field, true).await,
            Action::Private { field } => mark(field, false).await,
            Action::Export {
                selection,
                format,
                out,
            } => {
                let is_named_xlsx = out.as_ref().is_some_and(|it| has_extension(it, "xlsx"));
                let xlsx = format.map_or(is_named_xlsx, |it| it == SheetFormat::Xlsx);
                if xlsx && out.is_none() && std::io::stdout().is_terminal() {
                    anyhow::bail!("a workbook is not for a terminal; name a file with --out");
                }
                let selection = selection.resolve(&api).await?;
                let request = v1::ExportMetadataSheetRequest { selection, xlsx };
                let sheet = api.call(rpc::ExportMetadataSheet, request).await?;
                let bytes = if xlsx { sheet.xlsx } else { sheet.csv };
                match out {
                    Some(out) => output::save(&out, &bytes).await,
                    None => Ok(console.write(&bytes)?),
                }
            }
            Action::Apply {
                file,
                collection,
                dry_run,
                json,
            } => {
                let selection = Selection {
                    item: None,
                    all: collection.is_none(),
                    collection,
                }
                .resolve(&api)
                .await?;
                let applied = async {
                    let csv = files::read(&file, SHEET_BYTES).await?;
                    anyhow::Ok(
                        api.call(
                            rpc::ApplyMetadataSheet,
                            v1::ApplyMetadataSheetRequest {
                                csv,
                                dry_run,
                                selection,
                                expected_digest: String::new(),
                            },
                        )
                        .await?,
                    )
                };
                let v1::ApplyMetadataSheetResponse {
                    changed,
                    unchanged,
                    unmatched,
                    warnings,
                    changes,
                    notices,
                    ..
                } = applied.await.with_context(|| file.display().to_string())?;
                for change in changes.iter().filter(|_| dry_run) {
                    console.note(format_args!(
                        "{}: {}: {:?} becomes {:?}",
                        change.item_title, change.column, change.before, change.after
                    ));
                }
                for notice in &notices {
                    console.note(notice);
                }
                console.warn(file.display(), &warnings);
                console.note(format_args!(
                    "{} {}; {unchanged} unchanged, {} with no item",
                    if dry_run { "Would change" } else { "Changed" },
                    counted(changed as usize, "item"),
                    counted(unmatched as usize, "row"),
                ));
                if json {
                    console.json(&json!({ "changed": changed, "unchanged": unchanged, "unmatched": unmatched, "warnings": warnings }))?;
                }
                Ok(())
            }
        }
    }
}
