//! The METS file of a package, written as its pages pass.

use std::fmt::Write;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use sha2::{Digest, Sha256};

use crate::formats::markup::{CREATOR, Escaped};

const IN_PATH: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_');

/// A file of the package, or a scan that is kept elsewhere.
pub struct Listed(String);

impl Listed {
    pub fn packed(path: &str, media_type: &str, bytes: &[u8]) -> Self {
        Self(format!(
            r#" MIMETYPE="{}" SIZE="{}" CHECKSUMTYPE="SHA-256" CHECKSUM="{}"{}"#,
            Escaped(media_type),
            bytes.len(),
            hex::encode(Sha256::digest(bytes)),
            Self::at_path(path).0
        ))
    }

    pub fn at_path(path: &str) -> Self {
        Self::at_url(&utf8_percent_encode(path, IN_PATH).to_string())
    }

    pub fn at_url(url: &str) -> Self {
        Self(format!(
            r#"><FLocat LOCTYPE="URL" xlink:href="{}"/>"#,
            Escaped(url)
        ))
    }
}

pub struct ListedPage {
    pub position: i32,
    pub label: Option<String>,
    pub scan: Listed,
    pub text: Listed,
}

/// Holds the three parts of the file that grow.
#[derive(Default)]
pub struct Writer {
    scans: String,
    texts: String,
    items: String,
    pages: usize,
}

impl Writer {
    pub fn add_item(&mut self, title: &str, pages: Vec<ListedPage>) {
        let Self {
            scans,
            texts,
            items,
            ..
        } = self;
        let _ = writeln!(items, r#"<div TYPE="item" LABEL="{}">"#, Escaped(title));
        for page in pages {
            self.pages += 1;
            let (id, order) = (self.pages, page.position);
            let label = page.label.map_or(String::new(), |label| {
                format!(r#" ORDERLABEL="{}""#, Escaped(&label))
            });
            let _ = writeln!(scans, r#"<file ID="scan-{id}"{}</file>"#, page.scan.0);
            let _ = writeln!(texts, r#"<file ID="text-{id}"{}</file>"#, page.text.0);
            let _ = writeln!(
                items,
                r#"<div ID="page-{id}" TYPE="page" ORDER="{order}"{label}><fptr FILEID="scan-{id}"/><fptr FILEID="text-{id}"/></div>"#
            );
        }
        items.push_str("</div>\n");
    }

    /// `table` lists the same pages.
    pub fn finish(self, table: Listed) -> String {
        let Self {
            scans,
            texts,
            items,
            ..
        } = self;
        format!(
            r#"<?xml version="1.0" encoding="UTF-8"?>
<mets xmlns="http://www.loc.gov/METS/" xmlns:xlink="http://www.w3.org/1999/xlink">
<metsHdr><agent ROLE="CREATOR" TYPE="OTHER" OTHERTYPE="SOFTWARE"><name>{CREATOR}</name></agent></metsHdr>
<fileSec>
<fileGrp USE="DEFAULT">
{scans}</fileGrp>
<fileGrp USE="FULLTEXT">
{texts}</fileGrp>
<fileGrp USE="METADATA">
<file ID="table"{}</file>
</fileGrp>
</fileSec>
<structMap TYPE="PHYSICAL">
<div TYPE="collection">
{items}</div>
</structMap>
</mets>
"#,
            table.0
        )
    }
}
