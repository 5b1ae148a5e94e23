//! A font whose glyphs are blank, so that no script is missing from it. A table says which character each code means.

use indexmap::IndexSet;
use pdf_writer::{
    Name, Rect, Ref, Str,
    types::{CidFontType, FontFlags, SystemInfo, UnicodeCmap},
};
use unicode_normalization::char::canonical_combining_class;

use super::{file::File, true_type};

pub const NAME: Name<'_> = Name(b"Blank");
/// Of the font's size: the width of every glyph but a mark, and how far it reaches above the baseline. The rest is below.
pub const WIDTH: f64 = 0.5;
pub const ASCENT: f64 = 0.8;
/// The code of a right-to-left mark with a space.
pub const MARKED_SPACE: [u8; 2] = [0, 1];
const FIRST_CODE: usize = 2;

/// It stands on the letter before it, and takes no room.
pub fn is_mark(character: char) -> bool {
    canonical_combining_class(character) != 0
}

pub struct Font {
    pub id: Ref,
    characters: IndexSet<char>,
}

impl Font {
    pub fn new(id: Ref) -> Self {
        Self {
            id,
            characters: [char::REPLACEMENT_CHARACTER].into(),
        }
    }

    /// Codes are given out as characters are first met. Once all are taken, a new one reads as U+FFFD.
    pub fn codes(&mut self, text: &str) -> Vec<u8> {
        let code = |character| {
            if FIRST_CODE + self.characters.len() < u16::MAX.into() {
                self.characters.insert(character);
            }
            (FIRST_CODE + self.characters.get_index_of(&character).unwrap_or(0)) as u16
        };
        text.chars().map(code).flat_map(u16::to_be_bytes).collect()
    }

    pub fn write(&self, file: &mut File) {
        let system = |ordering| SystemInfo {
            registry: Str(b"Adobe"),
            ordering: Str(ordering),
            supplement: 0,
        };
        let mut meanings = UnicodeCmap::new(Name(b"Adobe-Identity-UCS"), system(b"UCS"));
        meanings.pair_with_multiple(u16::from_be_bytes(MARKED_SPACE), ['\u{200f}', ' ']);
        for (&character, code) in self.characters.iter().zip(FIRST_CODE as u16..) {
            meanings.pair(code, character);
        }
        let meanings = file.add_packed(&meanings.finish(), |_| {});
        let marks = self.characters.iter().map(|&it| is_mark(it));
        let marks: Vec<_> = [false; FIRST_CODE].into_iter().chain(marks).collect();
        let glyphs: Vec<_> = marks.iter().flat_map(|&it| [0, 1 + u8::from(it)]).collect();
        let glyphs = file.add_packed(&glyphs, |_| {});
        let program = true_type::program();
        let program = file.add_packed(&program, |it| {
            _ = it.pair(Name(b"Length1"), program.len() as i32)
        });
        let descriptor = file.add(|chunk, id| {
            (chunk.font_descriptor(id))
                .name(NAME)
                .flags(FontFlags::FIXED_PITCH | FontFlags::SYMBOLIC)
                .bbox(Rect::new(0.0, -200.0, 500.0, 800.0))
                .italic_angle(0.0)
                .ascent(800.0)
                .descent(-200.0)
                .cap_height(800.0)
                .stem_v(80.0)
                .font_file2(program);
        });
        let face = file.add(|chunk, id| {
            let mut face = chunk.cid_font(id);
            face.subtype(CidFontType::Type2)
                .base_font(NAME)
                .system_info(system(b"Identity"))
                .default_width(500.0)
                .font_descriptor(descriptor)
                .cid_to_gid_map_stream(glyphs);
            let mut widths = face.widths();
            for (_, code) in marks.iter().zip(0..).filter(|(is_mark, _)| **is_mark) {
                widths.same(code, code, 0.0);
            }
        });
        file.set(self.id, |chunk, id| {
            (chunk.type0_font(id))
                .base_font(NAME)
                .encoding_predefined(Name(b"Identity-H"))
                .descendant_font(face)
                .to_unicode(meanings);
        });
    }
}
