use std::fmt::{self, Write};

use super::{corners, custom};
use crate::{
    formats::{
        Source,
        markup::{CREATOR, Escaped, Points, fraction},
        spelling::{Written, spell},
    },
    geometry::Space,
    layout::{Layout, Line, Region, Shape},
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
    for (number, each) in (1..).zip(&layout.regions) {
        region(out, each, number)?;
    }
    out.write_str(" </Page>\n</PcGts>\n")
}

fn region<S: Space>(out: &mut String, region: &Region<S>, number: usize) -> fmt::Result {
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
    write!(out, r#"  <{name} id="block_{number}""#)?;
    if let Some(text_type) = text_type {
        write!(out, r#" type="{text_type}""#)?;
    }
    write!(
        out,
        r#" custom="structure {{type:{};}}">"#,
        Escaped(&custom::escape(&region.kind))
    )?;
    coords(out, &region.shape)?;
    for (index, each) in (1..).zip(&region.lines) {
        line(out, each, &format!("{number}_{index}"))?;
    }
    writeln!(out, "\n  </{name}>")
}

fn line<S: Space>(out: &mut String, line: &Line<S>, id: &str) -> fmt::Result {
    let Written { text, direction } = Written::of(line);
    let direction = match direction {
        Some(Direction::RightToLeft) => r#" readingDirection="right-to-left""#,
        Some(Direction::LeftToRight) => r#" readingDirection="left-to-right""#,
        None => "",
    };
    write!(out, "\n   <TextLine id=\"line_{id}\"{direction}>")?;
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

fn coords<S: Space>(out: &mut String, shape: &Shape<S>) -> fmt::Result {
    let corners = corners(shape.bounds);
    let points = if shape.outline.len() > 2 {
        &shape.outline[..]
    } else {
        &corners[..]
    };
    write!(out, r#"<Coords points="{}"/>"#, Points(points, ','))
}

fn text_equiv(out: &mut String, text: &str, confidence: Option<f32>) -> fmt::Result {
    out.push_str("<TextEquiv");
    if let Some(confidence) = fraction(confidence) {
        write!(out, r#" conf="{confidence}""#)?;
    }
    write!(out, "><Unicode>{}</Unicode></TextEquiv>", Escaped(text))
}
