//! `scribe export` of a collection, or of some pages only: one ZIP, for loading into a repository.

use std::path::Path;

use anyhow::Context;
use scribe_proto::{Code, ConnectError, rpc, v1};
use serde_json::json;

use crate::cli::client::{
    api::Api,
    console::{Console, counted},
    download::{self, Wanted},
    format::Format,
    jobs, output,
    selection::Selection,
};

#[derive(clap::Args)]
pub struct Many {
    /// Only pages that have changed since this day (in UTC) or RFC 3339 time
    #[arg(long, value_name = "TIME")]
    changed_since: Option<String>,
    /// Only pages that are approved or blank
    #[arg(long)]
    approved_only: bool,
    /// Measure boxes on the file that was ingested, or on its master, before any turn
    #[arg(long)]
    own_pixels: bool,
    /// Leave the scans out of the ZIP
    #[arg(long)]
    without_scans: bool,
}

impl Many {
    pub fn is_asked_for(&self) -> bool {
        self.changed_since.is_some() || self.approved_only || self.own_pixels || self.without_scans
    }

    pub async fn export(
        &self,
        api: &Api,
        console: &Console,
        selection: &Selection,
        wanted: Wanted,
        out: Option<&Path>,
    ) -> anyhow::Result<serde_json::Value> {
        let out = out
            .filter(|out| output::has_extension(out, "zip"))
            .context("this export needs --out FILE.zip")?;
        let format = wanted
            .format
            .export()
            .filter(|_| wanted.format != Format::Pdf && !wanted.format.is_by_item())
            .context("this export takes text, hocr, alto or page")?;
        let mut changed_since = self.changed_since.clone().unwrap_or_default();
        if changed_since.len() == "2000-01-01".len() {
            changed_since += "T00:00:00Z";
        }
        let selection = selection.resolve(api).await?;
        if let Some(selection) = &selection {
            jobs::note_unfinished(console, progress(api, selection).await?);
        }
        let request = v1::PrepareBulkExportRequest {
            selection,
            format: format.into(),
            reading_text: wanted.reading_text,
            changed_since,
            own_pixels: self.own_pixels,
            approved_only: self.approved_only,
            without_scans: self.without_scans,
        };
        let v1::PrepareBulkExportResponse {
            download_url,
            pages,
            skipped_withheld,
            as_of,
            ..
        } = api.call(rpc::PrepareBulkExport, request).await?;
        output::write_file(out, async |file| {
            download::follow(api, &download_url, file).await.map(drop)
        })
        .await?;
        console.note(format_args!(
            "Wrote {} to {}; left out {skipped_withheld} withheld",
            counted(pages as usize, "page"),
            out.display()
        ));
        console.note(format_args!(
            "For what changes from now on: --changed-since {as_of}"
        ));
        Ok(
            json!({ "files": [out.to_string_lossy()], "pages": pages, "skipped_withheld": skipped_withheld, "as_of": as_of }),
        )
    }
}

/// `None` for a key that may export, and not read items.
async fn progress(
    api: &Api,
    selection: &v1::Selection,
) -> Result<Option<v1::ItemProgress>, ConnectError> {
    let progress = if selection.item_id.is_empty() {
        let request = v1::ListCollectionsRequest {
            parent: selection.collection.clone(),
        };
        let listed = api.call(rpc::ListCollections, request).await;
        listed.map(|listed| listed.whole?.progress)
    } else {
        api.item(&selection.item_id).await.map(|item| item.progress)
    };
    match progress {
        Err(error) if error.code == Code::PermissionDenied => Ok(None),
        progress => progress,
    }
}
