//! The invisible text of a page. Each word is stretched to its box.

use std::fmt::Write;

use super::font::{ASCENT, Font, WIDTH};
use crate::{
    geometry::{CanvasSpace, Rect},
    page::PlacedLine,
    text::visual_order,
};

/// A box in the line's own frame: `along` it, and `across` it towards the next line's side.
struct Frame {
    along: (f64, f64),
    middle: f64,
    thickness: f64,
}

impl Frame {
    fn of(bounds: Rect<CanvasSpace>, runs_downward: bool) -> Self {
        let [x, y, width, height] =
            [bounds.x, bounds.y, bounds.width, bounds.height].map(f64::from);
        match runs_downward {
            false => Self {
                along: (x, x + width),
                middle: y + height / 2.0,
                thickness: height,
            },
            true => Self {
                along: (y, y + height),
                middle: x + width / 2.0,
                thickness: width,
            },
        }
    }

    fn centre(&self) -> f64 {
        self.along.0.midpoint(self.along.1)
    }
}

/// `scale` is in points to a Canvas pixel, and `top` is the page's height in points.
pub fn write(content: &mut String, lines: &[PlacedLine], font: &mut Font, scale: f64, top: f64) {
    content.push_str("BT 3 Tr /Text 1 Tf\n");
    for line in lines {
        // Readers expect glyphs in the order that they stand in, and put right-to-left text in order themselves.
        let mut words: Vec<_> = line
            .words
            .iter()
            .map(|word| {
                (
                    word.range.clone(),
                    Frame::of(word.bounds, line.runs_downward),
                )
            })
            .collect();
        words.sort_by(|(_, one), (_, other)| one.centre().total_cmp(&other.centre()));
        // One size and one straight middle, or readers would see a new line at every word without an ascender.
        let size = words
            .iter()
            .map(|(_, frame)| frame.thickness)
            .fold(1.0, f64::max);
        let middle_at = straight_middle(words.iter().map(|(_, frame)| frame));
        for (at, (range, frame)) in words.iter().enumerate() {
            let touching = words
                .get(at + 1)
                .filter(|(next, _)| next.start == range.end || next.end == range.start);
            // A gap would be read as a space where the text has none.
            let end = touching
                .map_or(frame.along.1, |(_, next)| next.along.0)
                .max(frame.along.0 + 1.0);
            // The line's direction decides on which side of a word its punctuation stands.
            let word = line.direction.imposed_on(&line.text[range.clone()]);
            let glyphs = visual_order(&word)
                .replace(line.direction.mark(), "")
                .replace(char::is_control, " ");
            let stretch =
                scale * (end - frame.along.0) / (WIDTH * glyphs.chars().count().max(1) as f64);
            let (start, height) = (scale * frame.along.0, scale * size);
            let (middle, drop) = (scale * middle_at(frame.centre()), height * (ASCENT - 0.5));
            let _ = match line.runs_downward {
                false => write!(
                    content,
                    "{stretch:.3} 0 0 {height:.3} {start:.2} {:.2} Tm <",
                    top - middle - drop
                ),
                true => write!(
                    content,
                    "0 {:.3} {height:.3} 0 {:.2} {:.2} Tm <",
                    -stretch,
                    middle - drop,
                    top - start
                ),
            };
            let space = (touching.is_none() && at + 1 < words.len()).then_some(' ');
            for glyph in glyphs.chars().chain(space) {
                let _ = write!(content, "{:04X}", font.code(glyph));
            }
            content.push_str("> Tj\n");
        }
    }
    content.push_str("ET");
}

/// The least-squares line through the middles of the words.
fn straight_middle<'a>(words: impl Iterator<Item = &'a Frame> + Clone) -> impl Fn(f64) -> f64 {
    let mean = |value: &dyn Fn(&Frame) -> f64| {
        words.clone().map(value).sum::<f64>() / words.clone().count() as f64
    };
    let (centre, middle) = (mean(&Frame::centre), mean(&|word| word.middle));
    let spread = mean(&|word| (word.centre() - centre).powi(2)).max(1.0);
    let slope = mean(&|word| (word.centre() - centre) * (word.middle - middle)) / spread;
    move |along| middle + slope * (along - centre)
}
