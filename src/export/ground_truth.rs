//! The approved pages as a ZIP for training or scoring a model. docs/programmer/formats.md describes its layout.

use scribe_actors::{blocking, publishing::manifest_page};
use scribe_document::{file_names::PageNames, formats::Format, page::Writer};
use scribe_domain::{ContextId, ItemId, limits::MIB};
use scribe_store::pages::{ground_truth, runs};
use serde::Serialize;

use super::{ExportedPage, archive::Archive, page_name};
use crate::{
    call::Call,
    error::{ApiError, Reply},
};

const MAX_BYTES: usize = 32 * MIB;
/// More than can fit, even if all are blank.
const MAX_PAGES: i64 = 50_000;

/// No cell starts with a person's text, so a spreadsheet takes none for a formula.
#[derive(Serialize)]
struct Row {
    ground_truth: String,
    segmentation: String,
    profile: &'static str,
    image: String,
    transcript: String,
}

pub async fn ground_truth(
    call: &Call,
    context: Option<ContextId>,
    item: Option<ItemId>,
) -> Reply<Vec<u8>> {
    let (db, site) = (call.app.store.pool(), &call.app.actors.site);
    let (mut archive, mut zip, mut table) = (
        Archive::default(),
        Vec::new(),
        csv::Writer::from_writer(Vec::new()),
    );
    for marked in ground_truth::list(
        db,
        call.workspace(),
        context,
        item.as_ref().map(std::slice::from_ref),
        MAX_PAGES,
    )
    .await?
    {
        let image = &marked.image;
        let Some(approved) = ground_truth::page(db, site, image).await? else {
            continue;
        };
        let approved = ExportedPage::new(image, approved, marked.marked_at);
        let original = match marked.run {
            Some(run) => runs::get(db, site, image, Some(run)).await?,
            None => None,
        };
        // A model that was not asked for people's lines cannot be scored on the whole page.
        let original = original
            .filter(|run| !run.baseline.has_lines_by(Writer::Person))
            .map(|run| ExportedPage::new(image, run.baseline, run.created_at));

        let name = format!(
            "{}-{}",
            image.key.image,
            page_name(&mut PageNames::default(), image)
        );
        let path = |folder, format: Format| format!("{folder}/{name}.{}", format.extension());
        let row = Row {
            ground_truth: path("truth", Format::Page),
            segmentation: original
                .as_ref()
                .map(|_| path("model", Format::Page))
                .unwrap_or_default(),
            profile: marked.document_type.unwrap_or_default().as_str(),
            image: call.app.actors.presenter.source_url(&manifest_page(image)?),
            transcript: path("text", Format::Text),
        };
        table.serialize(&row).map_err(|_| ApiError::internal())?;
        (archive, zip) = blocking(move || -> Reply<_> {
            let files = [
                (row.transcript, Some(&approved), Format::Text),
                (row.ground_truth, Some(&approved), Format::Page),
                (row.segmentation, original.as_ref(), Format::Page),
            ];
            for (name, exported, format) in files {
                if let Some(exported) = exported {
                    zip.extend(archive.add(&name, exported.write(format).as_bytes())?);
                }
            }
            Ok((archive, within_limit(zip)?))
        })
        .await??;
    }
    if zip.is_empty() {
        return Err(ApiError::failed_precondition(
            "no such page is marked as ground truth",
        ));
    }
    zip.extend(archive.add(
        "pages.csv",
        &table.into_inner().map_err(|_| ApiError::internal())?,
    )?);
    zip.extend(archive.finish()?);
    within_limit(zip)
}

fn within_limit(zip: Vec<u8>) -> Reply<Vec<u8>> {
    if zip.len() > MAX_BYTES {
        let limit = MAX_BYTES / MIB;
        return Err(ApiError::resource_exhausted(format!(
            "the export passes {limit} MiB; ask for one item or context at a time"
        )));
    }
    Ok(zip)
}
