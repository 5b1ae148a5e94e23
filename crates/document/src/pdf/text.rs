//! The invisible text of a page. Each word is stretched to its place.

use pdf_writer::{Content, Name, Str, TextStr, types::TextRenderingMode};

use super::{
    fitting::Line,
    font::{self, ASCENT, Font, MARKED_SPACE, WIDTH},
    frame::Word,
};

/// Of the font's size.
const SPACE_WIDTH: f64 = 0.15;
/// PDFium sorts what stands within half a glyph's width of one height from left to right. A space that is raised by this
/// share of the width keeps it from mixing wide lines, and from reversing those that are upside down.
const SPACE_RISE: f64 = 0.6;

struct Pen<'a> {
    content: &'a mut Content,
    line: &'a Line,
    /// In points to a Canvas pixel.
    scale: f64,
    /// The page's height in points.
    top: f64,
}

pub fn write(content: &mut Content, lines: &[Line], font: &mut Font, scale: f64, top: f64) {
    content
        .begin_text()
        .set_text_rendering_mode(TextRenderingMode::Invisible);
    for (number, line) in lines.iter().enumerate() {
        content.set_font(font::NAME, rounded(line.size * scale).max(0.01));
        let mut pen = Pen {
            content,
            line,
            scale,
            top,
        };
        for (at, word) in line.words.iter().enumerate() {
            pen.word(
                word,
                line.words.get(at + 1).filter(|_| word.has_space),
                font,
            );
        }
        if let Some(next) = lines.get(number + 1).filter(|next| next.turn == line.turn) {
            pen.end_line(&line.words[line.words.len() - 1], &next.words[0], font);
        }
    }
    content.end_text();
}

pub fn rounded(points: f64) -> f32 {
    ((points * 100.0).round() / 100.0) as f32
}

impl Pen<'_> {
    /// `next` is the word after its space, if it has one.
    fn word(&mut self, word: &Word, next: Option<&Word>, font: &mut Font) {
        let (glyphs, space) = (font.codes(&word.glyphs), font.codes(" "));
        let (advance, width) = (word.advance(), SPACE_WIDTH * self.line.size);
        let is_upside_down = self.line.turn.quarters() == 2;
        let is_plain =
            |next: &Word| next.start > word.start && !word.is_right_to_left && !is_upside_down;
        if next.is_some_and(is_plain) {
            return self.show(&[glyphs, space].concat(), word.start, word.middle, advance);
        }
        self.show(&glyphs, word.start, word.middle, advance);
        let Some(next) = next else { return };
        let middle = word.middle
            - if is_upside_down {
                self.rise(word, next)
            } else {
                0.0
            };
        if next.start > word.start {
            return self.show(&space, next.start - width, middle, width);
        }
        // pdf.js reads a space only from a gap to the right. It gets the mark, and other readers get the plain space.
        let start = if word.is_right_to_left {
            word.start - width
        } else {
            next.end
        };
        (self
            .content
            .begin_marked_content_with_properties(Name(b"Span"))
            .properties())
        .actual_text(TextStr(" "));
        self.show(&MARKED_SPACE, start, middle, width);
        self.content.end_marked_content();
    }

    fn end_line(&mut self, last: &Word, next: &Word, font: &mut Font) {
        let (size, rise) = (self.line.size, self.rise(last, next));
        if (size / 2.0..rise).contains(&(next.middle - last.middle).abs()) {
            let middle = last.middle.min(next.middle) - rise;
            self.show(&font.codes(" "), last.end, middle, SPACE_WIDTH * size);
        }
    }

    fn rise(&self, word: &Word, next: &Word) -> f64 {
        SPACE_RISE * word.advance().max(next.advance()).max(self.line.size)
    }

    fn show(&mut self, codes: &[u8], start: f64, middle: f64, advance: f64) {
        let Self {
            line, scale, top, ..
        } = *self;
        let baseline = middle + line.size * (ASCENT - 0.5);
        let (cos, sin) =
            [(1.0, 0.0), (0.0, 1.0), (-1.0, 0.0), (0.0, -1.0)][usize::from(line.turn.quarters())];
        let (x, y) = (start * cos - baseline * sin, start * sin + baseline * cos);
        let stretch = (1000.0 * advance / (WIDTH * line.size)).round().max(1.0) / 10.0;
        self.content
            .set_horizontal_scaling(stretch as f32)
            .set_text_matrix([cos, -sin, sin, cos, x * scale, top - y * scale].map(rounded))
            .show(Str(codes));
    }
}
