//! OCR files that have changed since their images became pages.

use scribe_domain::limits::OCR_FILE_BYTES;
use scribe_proto::{Code, rpc, v1};

use super::{Ingest, earlier::Held};
use crate::cli::client::{
    api::Api,
    console::{Console, counted},
    files::{self, Measured},
};

/// Reports them, and with `--update-text` sends them.
pub async fn update(
    options: &Ingest,
    api: &Api,
    console: &Console,
    pages: &[Measured<'_>],
    held: &[Held<'_>],
) -> anyhow::Result<()> {
    let (mut updated, dry_run) = (0, options.dry_run || !options.update_text);
    for (page, held) in pages.iter().zip(held) {
        let (Some(path), Some(image)) = (&page.files.ocr, held.with_other_text(page)) else {
            continue;
        };
        let ocr = match files::read(path, OCR_FILE_BYTES).await {
            Ok(ocr) => ocr,
            Err(error) => {
                console.fail(path.display(), error);
                continue;
            }
        };
        let request = v1::UpdatePageTextRequest {
            item_image_id: image.id,
            expected_revision: image.revision,
            ocr,
            replace_edits: options.replace_edits,
            dry_run,
        };
        let (file, sequence) = (path.display(), image.sequence);
        let not_stored = |how| {
            console.note(format_args!(
                "warning: {file}: it has changed since page {sequence} got its text{how}"
            ))
        };
        match api.call(rpc::UpdatePageText, request).await {
            Ok(answer) if !answer.changed => {}
            Ok(_) if !options.update_text => not_stored("; --update-text stores it"),
            Ok(answer) => {
                console.warn(&file, &answer.warnings);
                if image.state() == v1::PageState::Approved && answer.image.is_some_and(|now| now.state() != image.state()) {
                    console.note(format_args!("warning: {file}: page {sequence} is no longer approved"));
                }
                updated += 1;
            }
            Err(error) => match error.code {
                Code::FailedPrecondition if options.update_text => console.fail(
                    &file,
                    format_args!("people have worked on page {sequence}, which keeps their text unless you add --replace-edits"),
                ),
                Code::FailedPrecondition => not_stored(", and people have worked on that; --update-text --replace-edits stores it"),
                Code::PermissionDenied if !options.update_text && image.ocr_sha256.is_empty() => {}
                Code::PermissionDenied if !options.update_text => not_stored(", and this key may not update it"),
                Code::InvalidArgument | Code::Aborted | Code::NotFound => console.fail(&file, error.message),
                _ => return Err(error.into()),
            },
        }
    }
    if updated > 0 {
        console.note(format_args!(
            "{} the text of {}",
            if dry_run { "Would update" } else { "Updated" },
            counted(updated, "page")
        ));
    }
    Ok(())
}
