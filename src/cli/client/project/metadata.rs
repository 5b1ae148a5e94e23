//! `scribe metadata`.

use std::path::PathBuf;

use anyhow::Context;
use scribe_domain::limits::MIB;
use scribe_proto::{rpc, v1};
use serde_json::json;

use crate::cli::client::{
    api::Connection,
    console::{Console, counted},
    files,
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
    /// Apply a CSV file with a row for each item. A file with any fault changes nothing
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
    /// Print a CSV file that can be edited and applied
    Export(Selection),
    /// Publish a free field in the whole workspace
    Public { field: String },
    /// Keep a free field from the public again
    Private { field: String },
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
            Action::Export(selection) => {
                let request = v1::ExportMetadataSheetRequest {
                    selection: selection.resolve(&api).await?,
                };
                Ok(console.write(&api.call(rpc::ExportMetadataSheet, request).await?.csv)?)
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
                for warning in &warnings {
                    console.note(format_args!("warning: {}: {warning}", file.display()));
                }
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
