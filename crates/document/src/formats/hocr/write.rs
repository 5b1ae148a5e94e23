use std::fmt::{self, Write};

use crate::{
    formats::{
        Source,
        markup::{CREATOR, Escaped, Points, fraction},
        spelling::{Written, spell},
    },
    geometry::Space,
    layout::{Layout, Line, Shape},
    text,
};

pub(in crate::formats) fn write<S: Space>(
    out: &mut String,
    layout: &Layout<S>,
    source: Source<'_>,
) -> fmt::Result {
    // A quoted hOCR property has no escape for its own quote.
    let image = source.image.replace('"', "%22");
    let (image, width, height) = (Escaped(&image), layout.size.width, layout.size.height);
    writeln!(
        out,
        r#"<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE html>
<html xmlns="http://www.w3.org/1999/xhtml">
 <head>
  <title>{image}</title>
  <meta http-equiv="Content-Type" content="text/html; charset=utf-8"/>
  <meta name="ocr-system" content="{CREATOR}"/>
  <meta name="ocr-capabilities" content="ocr_page ocr_carea ocr_photo ocr_par ocr_line ocrx_word ocrp_poly ocrp_dir ocrp_wconf"/>
 </head>
 <body>
  <div class="ocr_page" id="page_1" title="image &quot;{image}&quot;; bbox 0 0 {width} {height}; ppageno 0">"#
    )?;
    for (number, region) in (1..).zip(&layout.regions) {
        let class = if region.kind == "image" && region.lines.is_empty() {
            "ocr_photo"
        } else {
            "ocr_carea"
        };
        write!(
            out,
            r#"   <div class="{class}" id="block_{number}" data-kind="{}" title=""#,
            Escaped(&region.kind)
        )?;
        properties(out, &region.shape, None)?;
        out.push_str("\">\n");
        if !region.lines.is_empty() {
            // Tools built for Tesseract's output look for lines inside a paragraph.
            write!(out, r#"    <p class="ocr_par" id="par_{number}" title=""#)?;
            properties(out, &Shape::from(region.shape.bounds), None)?;
            out.push_str("\">\n");
            for (index, each) in (1..).zip(&region.lines) {
                line(out, each, &format!("{number}_{index}"))?;
            }
            out.push_str("    </p>\n");
        }
        out.push_str("   </div>\n");
    }
    out.write_str("  </div>\n </body>\n</html>\n")
}

/// `xml:space` tells a reader that the gaps between the words are the line's own, and not indentation.
fn line<S: Space>(out: &mut String, line: &Line<S>, id: &str) -> fmt::Result {
    let Written {
        text, direction, ..
    } = Written::of(line);
    let direction = direction.map_or_else(String::new, |name| format!(r#" dir="{name}""#));
    write!(
        out,
        r#"     <span class="ocr_line" id="line_{id}" xml:space="preserve"{direction} title=""#
    )?;
    properties(out, &line.shape, line.confidence)?;
    baseline(out, line)?;
    out.push_str("\">");
    let words = spell(&text, &line.words);
    let before_words = if words.is_empty() {
        &text
    } else {
        text::indentation(&text)
    };
    write!(out, "{}", Escaped(before_words))?;
    for (index, each) in (1..).zip(words) {
        write!(
            out,
            r#"<span class="ocrx_word" id="word_{id}_{index}" title=""#
        )?;
        properties(out, &each.word.shape, each.word.confidence)?;
        write!(
            out,
            r#"">{}</span>{}"#,
            Escaped(each.text),
            Escaped(each.gap)
        )?;
    }
    out.write_str("</span>\n")
}

fn properties<S: Space>(
    out: &mut String,
    shape: &Shape<S>,
    confidence: Option<f32>,
) -> fmt::Result {
    let bounds = shape.bounds;
    write!(
        out,
        "bbox {} {} {} {}",
        bounds.x,
        bounds.y,
        bounds.right(),
        bounds.bottom()
    )?;
    if shape.outline.len() > 2 {
        write!(out, "; poly {}", Points(&shape.outline, ' '))?;
    }
    fraction(confidence).map_or(Ok(()), |value| {
        write!(out, "; x_wconf {:.0}", value * 100.0)
    })
}

/// hOCR's baseline is a slope and an offset from the box's bottom left corner, so the points go beside it.
fn baseline<S: Space>(out: &mut String, line: &Line<S>) -> fmt::Result {
    let [first, .., last] = line.baseline[..] else {
        return Ok(());
    };
    if first.x != last.x {
        let bounds = line.shape.bounds;
        let slope =
            (f64::from(last.y) - f64::from(first.y)) / (f64::from(last.x) - f64::from(first.x));
        let left = f64::from(first.y) + slope * (f64::from(bounds.x) - f64::from(first.x));
        write!(
            out,
            "; baseline {slope:.4} {}",
            (left - f64::from(bounds.bottom())).round() as i64
        )?;
    }
    write!(out, "; x_polyline {}", Points(&line.baseline, ' '))
}
