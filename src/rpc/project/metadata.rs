use scribe_actors::blocking;
use scribe_document::{
    file_names,
    sheet::{self, TableFormat},
};
use scribe_domain::{ItemRecord, RecordField, Selection};
use scribe_proto::v1 as pb;
use scribe_store::descriptions::{self, Amendment};

use crate::rpc::{ApiError, Call, Reply, collection};

const WARNINGS: usize = 100;

pub async fn describe(
    call: Call,
    request: pb::DescribeItemRequest,
) -> Reply<pb::DescribeItemResponse> {
    let item = call.item(&request.item_id).await?;
    let amendment = Amendment {
        title: request.title.map(trimmed),
        collection: request.collection.as_deref().map(collection).transpose()?,
        external_reference_id: request.external_reference_id.map(trimmed),
        record: request.record.map(record).transpose()?,
    };
    if amendment.title.as_ref().is_some_and(String::is_empty) {
        return Err(ApiError::invalid_argument("title must not be blank"));
    }
    let changed = call
        .describe(item.id, amendment, request.expected_version)
        .await?;
    Ok(pb::DescribeItemResponse { changed })
}

pub async fn apply_sheet(
    call: Call,
    request: pb::ApplyMetadataSheetRequest,
) -> Reply<pb::ApplyMetadataSheetResponse> {
    let selection = if request.selection.is_some() {
        call.selection(request.selection).await?
    } else {
        Selection::ALL
    };
    let applied = call
        .app
        .actors
        .apply_sheet(
            call.workspace(),
            &selection,
            request.csv,
            request.dry_run,
            &request.expected_digest,
            call.author(),
        )
        .await?;
    let (notices, digest) = (applied.preview.notices(), applied.preview.digest());
    let changes = applied
        .preview
        .changes
        .into_iter()
        .map(|change| pb::SheetChange {
            item_id: change.item.to_string(),
            item_title: change.title,
            column: change.column,
            before: change.before,
            after: change.after,
        });
    Ok(pb::ApplyMetadataSheetResponse {
        notices,
        digest,
        changes: changes.collect(),
        changed: applied.changed as u32,
        unchanged: applied.unchanged as u32,
        unmatched: applied.unmatched.len() as u32,
        warnings: applied.unmatched.into_iter().take(WARNINGS).collect(),
    })
}

pub async fn export_sheet(
    call: Call,
    request: pb::ExportMetadataSheetRequest,
) -> Reply<pb::ExportMetadataSheetResponse> {
    let selection = call.existing(request.selection).await?;
    let items = descriptions::list(call.app.store.pool(), call.workspace(), &selection).await?;
    let (format, extension) = match request.xlsx {
        true => (TableFormat::Xlsx, "xlsx"),
        false => (TableFormat::Csv, "csv"),
    };
    let file = blocking(move || sheet::write(&items, format))
        .await?
        .map_err(|error| ApiError::failed_precondition(error.to_string()))?;
    let filename = match selection {
        Selection::Collection(path) if !path.is_top() => {
            format!("{} metadata.{extension}", file_names::safe(path.name()))
        }
        _ => format!("metadata.{extension}"),
    };
    let mut response = pb::ExportMetadataSheetResponse {
        filename,
        ..Default::default()
    };
    match format {
        TableFormat::Csv => response.csv = file.into(),
        TableFormat::Xlsx => response.xlsx = file.into(),
    }
    Ok(response)
}

fn trimmed(text: String) -> String {
    text.trim().to_owned()
}

fn record(given: pb::ItemRecord) -> Reply<ItemRecord> {
    let field = |field: pb::RecordField| RecordField {
        label: field.label.split_whitespace().collect::<Vec<_>>().join(" "),
        value: trimmed(field.value),
    };
    let record = ItemRecord {
        identifier: trimmed(given.identifier),
        rights: trimmed(given.rights),
        language: trimmed(given.language),
        fields: given
            .fields
            .into_iter()
            .map(field)
            .filter(|field| !field.value.is_empty())
            .collect(),
    };
    if record.bytes() > ItemRecord::MAX_BYTES {
        return Err(ApiError::invalid_argument(format!(
            "a record has at most {} KiB",
            ItemRecord::MAX_BYTES >> 10
        )));
    }
    Ok(record)
}
