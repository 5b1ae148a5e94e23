//! The `teiHeader`, from an item's description.

use std::fmt::Write;

use scribe_domain::{ItemRecord, is_language_tag};

use super::written;
use crate::formats::markup::{CREATOR, Escaped};

/// The file up to its first surface.
pub fn opening(title: &str, record: &ItemRecord) -> String {
    written(|out| {
        let title = Escaped(title);
        writeln!(
            out,
            r#"<?xml version="1.0" encoding="UTF-8"?>
<TEI xmlns="http://www.tei-c.org/ns/1.0">
 <teiHeader>
  <fileDesc>
   <titleStmt><title>{title}</title></titleStmt>
   <publicationStmt>
    <p>Exported from {CREATOR}.</p>"#
        )?;
        if !record.rights.is_empty() {
            writeln!(out, r#"    <p n="rights">{}</p>"#, Escaped(&record.rights))?;
        }
        writeln!(
            out,
            "   </publicationStmt>\n   <sourceDesc>\n    <bibl>\n     <title>{title}</title>"
        )?;
        if !record.identifier.is_empty() {
            writeln!(out, "     <idno>{}</idno>", Escaped(&record.identifier))?;
        }
        for field in &record.fields {
            let name = match &*field.label.to_lowercase() {
                "creator" | "author" => "author",
                "date" => "date",
                "publisher" => "publisher",
                "extent" => "extent",
                _ => "note",
            };
            let (label, value) = (Escaped(&field.label), Escaped(&field.value));
            writeln!(out, r#"     <{name} n="{label}">{value}</{name}>"#)?;
        }
        let (language, is_tag) = (Escaped(&record.language), is_language_tag(&record.language));
        if !is_tag && !record.language.is_empty() {
            writeln!(out, "     <textLang>{language}</textLang>")?;
        }
        out.push_str("    </bibl>\n   </sourceDesc>\n  </fileDesc>\n");
        if is_tag {
            writeln!(
                out,
                r#"  <profileDesc><langUsage><language ident="{language}"/></langUsage></profileDesc>"#
            )?;
        }
        out.write_str(" </teiHeader>\n <facsimile>\n")
    })
}
