use std::fmt::{self, Write};

use indexmap::IndexSet;

use super::row::{Row, place};
use crate::{
    formats::{
        Source,
        markup::{CREATOR, Escaped},
    },
    geometry::{Rect, Space},
    layout::{Layout, Line, Region, Shape},
};

pub(in crate::formats) fn write<S: Space>(
    out: &mut String,
    layout: &Layout<S>,
    source: Source<'_>,
) -> fmt::Result {
    let mut body = Body::default();
    for (number, region) in (1..).zip(&layout.regions) {
        body.region(region, number)?;
    }
    let (image, width, height) = (Escaped(source.image), layout.size.width, layout.size.height);
    writeln!(
        out,
        r#"<?xml version="1.0" encoding="UTF-8"?>
<alto xmlns="http://www.loc.gov/standards/alto/ns-v4#" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:schemaLocation="http://www.loc.gov/standards/alto/ns-v4# http://www.loc.gov/standards/alto/v4/alto-4-4.xsd" SCHEMAVERSION="4.4">
 <Description>
  <MeasurementUnit>pixel</MeasurementUnit>
  <sourceImageInformation><fileName>{image}</fileName></sourceImageInformation>
  <Processing ID="export"><processingSoftware><softwareName>{CREATOR}</softwareName></processingSoftware></Processing>
 </Description>
 <Tags>"#
    )?;
    for (index, (what, kind)) in body.kinds.iter().enumerate() {
        writeln!(
            out,
            r#"  <OtherTag ID="kind_{index}" LABEL="{0}" DESCRIPTION="{what} type {0}"/>"#,
            Escaped(kind)
        )?;
    }
    let Body { blocks, tags, .. } = body;
    writeln!(
        out,
        r#"{tags} </Tags>
 <Layout>
  <Page ID="page_1" PHYSICAL_IMG_NR="1" WIDTH="{width}" HEIGHT="{height}">
   <PrintSpace HPOS="0" VPOS="0" WIDTH="{width}" HEIGHT="{height}">
{blocks}   </PrintSpace>
  </Page>
 </Layout>
</alto>"#
    )
}

/// The blocks, and the tags that they refer to, which come before them in the file.
#[derive(Default)]
struct Body<'a> {
    blocks: String,
    /// `block` or `line`, and its type.
    kinds: IndexSet<(&'static str, &'a str)>,
    /// Of marks.
    tags: String,
}

impl<'a> Body<'a> {
    /// A table is a block for each cell that has lines, row by row.
    fn region<S: Space>(&mut self, region: &'a Region<S>, number: usize) -> fmt::Result {
        let (name, more) = match &region.table {
            Some(_) => ("ComposedBlock", r#" TYPE="table""#),
            None if region.kind == "image" && region.lines.is_empty() => ("Illustration", ""),
            None => ("TextBlock", ""),
        };
        let (tag, _) = self.kinds.insert_full(("block", &region.kind));
        write!(
            self.blocks,
            r#"    <{name} ID="block_{number}"{more} TAGREFS="kind_{tag}""#
        )?;
        place(&mut self.blocks, &region.shape)?;
        self.blocks.push('\n');
        if let Some(table) = &region.table {
            for (span, lines) in region.cells().filter(|(_, lines)| !lines.is_empty()) {
                let id = format!("{number}_{}_{}", span.row, span.column);
                write!(self.blocks, r#"    <TextBlock ID="cell_{id}""#)?;
                let bounds = Rect::around(&table.corners(span)).unwrap_or(region.shape.bounds);
                place(&mut self.blocks, &Shape::from(bounds))?;
                self.blocks.push('\n');
                self.lines(lines, &id)?;
                self.blocks.push_str("    </TextBlock>\n");
            }
        } else {
            self.lines(&region.lines, &number.to_string())?;
        }
        writeln!(self.blocks, "    </{name}>")
    }

    fn lines<S: Space>(&mut self, lines: &'a [Line<S>], block: &str) -> fmt::Result {
        let mut rows: Vec<_> = lines.iter().map(Row::new).collect();
        for index in 1..rows.len() {
            let (above, below) = rows.split_at_mut(index);
            above[index - 1].hyphenate(&mut below[0]);
        }
        for (index, (row, line)) in (1..).zip(rows.iter().zip(lines)) {
            write!(self.blocks, r#"     <TextLine ID="line_{block}_{index}""#)?;
            if let Some(kind) = &line.kind {
                let (tag, _) = self.kinds.insert_full(("line", kind));
                write!(self.blocks, r#" TAGREFS="kind_{tag}""#)?;
            }
            row.write(
                &mut self.blocks,
                &format!("{block}_{index}"),
                &mut self.tags,
            )?;
        }
        Ok(())
    }
}
