#![no_main]

use std::io::{Cursor, Write};

use scribe_document::sheet::Sheet;
use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

fn zipped(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    for (name, content) in files {
        zip.start_file(*name, stored).unwrap();
        zip.write_all(content).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

// A changed ZIP file fails its checksum, so the input is also tried as the parts inside a sound one.
libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let ods = zipped(&[
        (
            "mimetype",
            b"application/vnd.oasis.opendocument.spreadsheet",
        ),
        ("META-INF/manifest.xml", b"<manifest/>"),
        ("content.xml", input),
    ]);
    let xlsx = zipped(&[
        (
            "_rels/.rels",
            b"<Relationships><Relationship Type='http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument' Target='xl/workbook.xml'/></Relationships>",
        ),
        (
            "xl/_rels/workbook.xml.rels",
            b"<Relationships><Relationship Id='a' Type='http://schemas.openxmlformats.org/officeDocument/2006/relationships/worksheet' Target='worksheets/a.xml'/></Relationships>",
        ),
        ("xl/workbook.xml", b"<workbook><sheets><sheet name='a' r:id='a'/></sheets></workbook>"),
        ("xl/styles.xml", input),
        ("xl/worksheets/a.xml", input),
    ]);
    for file in [input, &ods, &xlsx] {
        drop(Sheet::read(file).and_then(|sheet| sheet.match_with(&[])));
    }
});
