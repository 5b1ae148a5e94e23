//! A page's regions, tables and lines in the `body`.

use std::fmt::{self, Write};

use super::{TeiPage, Token, phrases};
use crate::{
    formats::{
        markup::Escaped,
        spelling::{Written, broken_stem},
    },
    geometry::Space,
    layout::{Line, Region},
    marks,
    table::Table,
};

pub(super) fn write<S: Space>(out: &mut String, tei_page: &TeiPage<'_, S>) -> fmt::Result {
    let (page, label) = (tei_page.number, Escaped(tei_page.label));
    writeln!(out, r##"    <pb n="{label}" facs="#p{page}"/>"##)?;
    for (number, region) in (1..).zip(&tei_page.layout.regions) {
        let zone = format!("#p{page}_r{number}");
        match &region.table {
            Some(grid) => table(out, region, grid, &zone)?,
            None => block(out, region, &zone)?,
        }
    }
    Ok(())
}

fn block<S>(out: &mut String, region: &Region<S>, zone: &str) -> fmt::Result {
    let kind = Token(&region.kind);
    let (name, attribute) = match &*region.kind {
        "image" if region.lines.is_empty() => {
            return writeln!(out, r#"    <figure facs="{zone}"/>"#);
        }
        "text" => ("p", String::new()),
        "marginalia" => ("note", r#" place="margin""#.into()),
        "footnote" => ("note", r#" place="bottom""#.into()),
        "header" | "footer" | "page-number" | "catch-word" | "signature-mark" => {
            ("fw", format!(r#" type="{kind}""#))
        }
        _ => ("ab", format!(r#" type="{kind}""#)),
    };
    write!(out, r#"    <{name}{attribute} facs="{zone}">"#)?;
    lines(out, &region.lines, zone, 1)?;
    writeln!(out, "</{name}>")
}

fn table<S: Space>(
    out: &mut String,
    region: &Region<S>,
    table: &Table<S>,
    zone: &str,
) -> fmt::Result {
    let (rows, columns) = (table.row_count(), table.column_count());
    writeln!(
        out,
        r#"    <table rows="{rows}" cols="{columns}" facs="{zone}">"#
    )?;
    let (mut cells, mut next_line) = (region.cells().peekable(), 1);
    for row in 0..rows {
        let role = if row < table.header_rows {
            r#" role="label""#
        } else {
            ""
        };
        writeln!(out, "     <row{role}>")?;
        // The schema wants a cell even in a row that those above it fill.
        if cells.peek().is_none_or(|(span, _)| span.row != row) {
            out.push_str("      <cell/>\n");
        }
        while let Some((span, own)) = cells.next_if(|(span, _)| span.row == row) {
            out.push_str("      <cell");
            if let Some(name) = table.names.get(span.column).filter(|it| !it.is_empty()) {
                write!(out, r#" n="{}""#, Escaped(name))?;
            }
            for (name, count) in [("rows", span.rows), ("cols", span.columns)] {
                if count > 1 {
                    write!(out, r#" {name}="{count}""#)?;
                }
            }
            out.push('>');
            lines(out, own, zone, next_line)?;
            next_line += own.len();
            out.push_str("</cell>\n");
        }
        out.push_str("     </row>\n");
    }
    out.write_str("    </table>\n")
}

/// `first` is the number of the first of them in its region.
fn lines<S>(out: &mut String, lines: &[Line<S>], zone: &str, first: usize) -> fmt::Result {
    let mut before = String::new();
    for (index, line) in (first..).zip(lines) {
        let Written { text, marks, .. } = Written::of(line);
        // White space before the break would part the halves of a word.
        if broken_stem(&before, &text).is_some() {
            out.push_str(r#"<lb break="no""#);
        } else {
            out.push_str(if index == first { "<lb" } else { "\n      <lb" });
        }
        if let Some(kind) = &line.kind {
            write!(out, r#" type="{}""#, Token(kind))?;
        }
        write!(out, r#" facs="{zone}_l{index}"/>"#)?;
        phrases::write(out, &marks::nest(&text, &marks))?;
        before = text;
    }
    Ok(())
}
