//! The ZIP file that a workbook is. The library reads it without limits, so it is measured first.

use std::io::{Cursor, Read};

use quick_xml::{Reader, events::Event};
use scribe_domain::limits::MIB;

use crate::sheet::SheetError;

const MAX_FILES: usize = 1000;
const MAX_UNPACKED_BYTES: usize = 64 * MIB;
/// What the library keeps for the styles of an `.xlsx` file, each of which may copy the longest.
const MAX_STYLE_BYTES: usize = 256 * MIB;
const STYLE_BYTES: usize = 400;

/// Answers the `content.xml` of an `.ods` file.
pub fn measure(bytes: &[u8]) -> Result<Option<Vec<u8>>, SheetError> {
    let mut zip = zip::ZipArchive::new(Cursor::new(bytes)).or(Err(SheetError::Unreadable))?;
    if zip.len() > MAX_FILES {
        return Err(SheetError::TooLarge(format!("{MAX_FILES} files inside")));
    }
    let (mut room, mut ods_content) = (MAX_UNPACKED_BYTES, None);
    for index in 0..zip.len() {
        let mut file = zip.by_index(index).or(Err(SheetError::Unreadable))?;
        let mut content = Vec::new();
        // Not by the size that it declares, which may be false.
        let unpacked = file
            .by_ref()
            .take(room as u64 + 1)
            .read_to_end(&mut content);
        room = room
            .checked_sub(unpacked.or(Err(SheetError::Unreadable))?)
            .ok_or_else(|| {
                SheetError::TooLarge(format!("{} MiB once unpacked", MAX_UNPACKED_BYTES / MIB))
            })?;
        let name = file.name_raw().to_ascii_lowercase();
        if name.ends_with(b"styles.xml") {
            check_styles(&content)?;
        } else if file.name_raw() == b"content.xml" {
            ods_content = Some(content);
        }
    }
    Ok(ods_content)
}

fn check_styles(xml: &[u8]) -> Result<(), SheetError> {
    let (mut reader, mut count, mut longest) = (Reader::from_reader(xml), 0_usize, STYLE_BYTES);
    loop {
        match reader.read_event().or(Err(SheetError::Unreadable))? {
            Event::Start(tag) | Event::Empty(tag) => {
                // The root is long with its namespaces, and is not kept.
                longest = longest.max(if count == 0 { 0 } else { tag.len() });
                count += 1;
            }
            Event::Eof if count.saturating_mul(longest) > MAX_STYLE_BYTES => {
                return Err(SheetError::TooLarge(format!(
                    "{} MiB of styles",
                    MAX_STYLE_BYTES / MIB
                )));
            }
            Event::Eof => return Ok(()),
            _ => {}
        }
    }
}
