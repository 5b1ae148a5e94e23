//! The tables of an item as one spreadsheet.

use scribe_actors::blocking;
use scribe_document::{
    formats::{Rows, RowsError},
    sheet::TableFormat,
};
use scribe_store::images::{Image, ImageState};

use super::ExportedPage;
use crate::{
    app::App,
    error::{ApiError, Reply},
};

/// Blocks.
pub fn of_page(format: TableFormat, image: &Image, exported: &ExportedPage) -> Reply<Vec<u8>> {
    let mut rows = Rows::default();
    rows.add(&image.label(), &exported.layout())
        .map_err(refusal)?;
    rows.write(format).map_err(refusal)
}

/// Whole, since the widest table sets the width of every row.
pub async fn of_pages(
    app: &App,
    format: TableFormat,
    reading_text: bool,
    pages: Vec<ImageState>,
) -> Reply<Vec<u8>> {
    let mut rows = Rows::default();
    for ImageState {
        image, revision, ..
    } in pages
    {
        let exported = ExportedPage::unless_withheld(app, &image, revision).await?;
        let layout = move || exported.with_reading_text(reading_text).layout();
        let added = blocking(move || rows.add(&image.label(), &layout()).map(|()| rows));
        rows = added.await?.map_err(refusal)?;
    }
    blocking(move || rows.write(format)).await?.map_err(refusal)
}

fn refusal(error: RowsError) -> ApiError {
    ApiError::failed_precondition(error.to_string())
}
