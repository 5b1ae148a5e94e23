use std::{
    collections::VecDeque,
    fmt::{self, Write},
    iter::once,
};

use super::{
    custom::{self, Group},
    tags,
};
use crate::{
    formats::{
        Source,
        markup::{CREATOR, Escaped, Points, fraction},
        spelling::{Written, spell},
    },
    geometry::Space,
    layout::{Layout, Line, Region, Shape},
    marks,
    table::{Span, Table},
    text::Direction,
};

const NAMESPACE: &str = "http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15";

/// The values of a `TextRegion`'s `type`. Any other kind goes only into `custom`.
const TYPES: &str = "heading caption header footer page-number drop-capital credit floating signature-mark catch-word \
    marginalia footnote footnote-continued endnote TOC-entry list-label";

pub(in crate::formats) fn write<S: Space>(
    out: &mut String,
    layout: &Layout<S>,
    source: Source<'_>,
) -> fmt::Result {
    let (image, modified) = (Escaped(source.image), Escaped(source.modified));
    let (width, height) = (layout.size.width, layout.size.height);
    writeln!(
        out,
        r#"<?xml version="1.0" encoding="UTF-8"?>
<PcGts xmlns="{NAMESPACE}" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:schemaLocation="{NAMESPACE} {NAMESPACE}/pagecontent.xsd">
 <Metadata>
  <Creator>{CREATOR}</Creator>
  <Created>{modified}</Created>
  <LastChange>{modified}</LastChange>
 </Metadata>
 <Page imageFilename="{image}" imageWidth="{width}" imageHeight="{height}">"#
    )?;
    if !layout.regions.is_empty() {
        out.push_str("  <ReadingOrder>\n   <OrderedGroup id=\"order\">\n");
        for index in 0..layout.regions.len() {
            writeln!(
                out,
                r#"    <RegionRefIndexed index="{index}" regionRef="block_{}"/>"#,
                index + 1
            )?;
        }
        out.push_str("   </OrderedGroup>\n  </ReadingOrder>\n");
    }
    let mut writer = Writer {
        out,
        following: layout
            .lines()
            .filter(|it| !it.text.trim().is_empty())
            .collect(),
    };
    for (number, region) in (1..).zip(&layout.regions) {
        match &region.table {
            Some(table) => writer.table(region, table, number)?,
            None => writer.region(region, number)?,
        }
    }
    out.write_str(" </Page>\n</PcGts>\n")
}

struct Writer<'a, S> {
    out: &'a mut String,
    /// The lines with text that are yet to be written.
    following: VecDeque<&'a Line<S>>,
}

impl<S: Space> Writer<'_, S> {
    fn region(&mut self, region: &Region<S>, number: usize) -> fmt::Result {
        let (name, text_type) = match region.kind.as_str() {
            "image" if region.lines.is_empty() => ("ImageRegion", None),
            "table" if region.lines.is_empty() => ("TableRegion", None),
            "text" => ("TextRegion", Some("paragraph")),
            kind => (
                "TextRegion",
                TYPES
                    .split(' ')
                    .find(|known| *known == kind)
                    .or(Some("other")),
            ),
        };
        write!(self.out, r#"  <{name} id="block_{number}""#)?;
        if let Some(text_type) = text_type {
            write!(self.out, r#" type="{text_type}""#)?;
        }
        end_tag(self.out, &[structure(&region.kind)])?;
        coords(self.out, &region.shape)?;
        for (index, line) in (1..).zip(&region.lines) {
            self.line(line, &format!("{number}_{index}"))?;
        }
        writeln!(self.out, "\n  </{name}>")
    }

    fn table(&mut self, region: &Region<S>, table: &Table<S>, number: usize) -> fmt::Result {
        let (rows, columns) = (table.row_count(), table.column_count());
        write!(
            self.out,
            r#"  <TableRegion id="block_{number}" rows="{rows}" columns="{columns}""#
        )?;
        let name = |(index, name): (usize, &String)| {
            Group::new(
                "column",
                [("index", index.to_string()), ("name", name.clone())],
            )
        };
        let names = table.names.iter().enumerate().map(name);
        end_tag(
            self.out,
            &Vec::from_iter(once(structure(&region.kind)).chain(names)),
        )?;
        coords(self.out, &region.shape)?;
        let mut indexes = 1..;
        for (span, lines) in region.cells() {
            let Span {
                row,
                column,
                rows,
                columns,
            } = span;
            let header = if row < table.header_rows {
                r#" header="true""#
            } else {
                ""
            };
            write!(
                self.out,
                r#"
  <TextRegion id="cell_{number}_{row}_{column}"><Coords points="{}"/><Roles><TableCellRole rowIndex="{row}" columnIndex="{column}" rowSpan="{rows}" colSpan="{columns}"{header}/></Roles>"#,
                Points(&table.corners(span), ',')
            )?;
            for (line, index) in lines.iter().zip(&mut indexes) {
                self.line(line, &format!("{number}_{index}"))?;
            }
            self.out.push_str("</TextRegion>");
        }
        self.out.write_str("\n  </TableRegion>\n")
    }

    fn line(&mut self, line: &Line<S>, id: &str) -> fmt::Result {
        let out = &mut *self.out;
        let Written {
            text,
            direction,
            marks,
        } = Written::of(line);
        let direction = match direction {
            Some(Direction::RightToLeft) => r#" readingDirection="right-to-left""#,
            Some(Direction::LeftToRight) => r#" readingDirection="left-to-right""#,
            None => "",
        };
        write!(out, "\n   <TextLine id=\"line_{id}\"{direction}")?;
        if !line.text.trim().is_empty() {
            self.following.pop_front();
        }
        let next = self.following.front().map_or(&[][..], |next| &next.marks);
        let mut continued = marks::at_end(&marks, &text);
        continued.retain(|mark| next.iter().any(|it| it.continues && it.is_like(mark)));
        let tags = marks
            .iter()
            .map(|mark| tags::tag(mark, &text, mark.continues || continued.contains(&mark)));
        end_tag(
            out,
            &Vec::from_iter(line.kind.as_deref().map(structure).into_iter().chain(tags)),
        )?;
        coords(out, &line.shape)?;
        if line.baseline.len() > 1 {
            write!(
                out,
                r#"<Baseline points="{}"/>"#,
                Points(&line.baseline, ',')
            )?;
        }
        for (index, each) in (1..).zip(spell(&text, &line.words)) {
            write!(out, "\n    <Word id=\"word_{id}_{index}\">")?;
            coords(out, &each.word.shape)?;
            text_equiv(out, each.text, each.word.confidence)?;
            out.push_str("</Word>");
        }
        out.push_str("\n    ");
        text_equiv(out, &text, line.confidence)?;
        out.write_str("\n   </TextLine>")
    }
}

fn structure(kind: &str) -> Group {
    Group::new("structure", [("type", kind.to_owned())])
}

/// Ends an open tag, after its `custom` attribute if it needs one.
fn end_tag(out: &mut String, custom: &[Group]) -> fmt::Result {
    if !custom.is_empty() {
        write!(out, r#" custom="{}""#, Escaped(&custom::spelled(custom)))?;
    }
    out.write_char('>')
}

fn coords<S: Space>(out: &mut String, shape: &Shape<S>) -> fmt::Result {
    write!(
        out,
        r#"<Coords points="{}"/>"#,
        Points(&shape.polygon(), ',')
    )
}

fn text_equiv(out: &mut String, text: &str, confidence: Option<f32>) -> fmt::Result {
    out.push_str("<TextEquiv");
    if let Some(confidence) = fraction(confidence) {
        write!(out, r#" conf="{confidence}""#)?;
    }
    write!(out, "><Unicode>{}</Unicode></TextEquiv>", Escaped(text))
}
