//! A font whose one glyph is blank, so that no script is missing from it. A table says which character each code means.

use indexmap::IndexSet;

use super::{FONT, Pdf, utf16};

/// Of the font's size: the width of every glyph, and how far it reaches above the baseline. The rest is below.
pub const WIDTH: f64 = 0.5;
pub const ASCENT: f64 = 0.8;

#[derive(Default)]
pub struct Font(IndexSet<char>);

impl Font {
    /// Codes are given out from 1, as characters are first met. Past the 65,535th there is only the empty 0.
    pub fn code(&mut self, character: char) -> u16 {
        u16::try_from(self.0.insert_full(character).0 + 1).unwrap_or(0)
    }

    pub fn write(mut self, pdf: &mut Pdf) {
        self.0.truncate(u16::MAX.into());
        let entries: Vec<_> = (1..)
            .zip(&self.0)
            .map(|(code, it): (u32, _)| format!("<{code:04X}> <{}>\n", utf16(&it.to_string())))
            .collect();
        let blocks: String = entries
            .chunks(100)
            .map(|block| format!("{} beginbfchar\n{}endbfchar\n", block.len(), block.concat()))
            .collect();
        let meanings = format!(
            "/CIDInit /ProcSet findresource begin 12 dict begin begincmap\n\
             /CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def\n\
             /CMapName /Adobe-Identity-UCS def /CMapType 2 def\n\
             1 begincodespacerange <0000> <FFFF> endcodespacerange\n\
             {blocks}endcmap CMapName currentdict /CMap defineresource pop end end"
        );
        let meanings = pdf.add_packed("", meanings.as_bytes());
        let (glyphs, program) = (
            pdf.add_packed("", &[0, 1].repeat(self.0.len() + 1)),
            true_type(),
        );
        let program = pdf.add_packed(&format!("/Length1 {}", program.len()), &program);
        let descriptor = pdf.add(&format!(
            "/Type /FontDescriptor /FontName /Blank /Flags 5 /FontBBox [0 -200 500 800] /ItalicAngle 0 /Ascent 800 \
             /Descent -200 /CapHeight 800 /StemV 80 /FontFile2 {program} 0 R"
        ));
        let face = pdf.add(&format!(
            "/Type /Font /Subtype /CIDFontType2 /BaseFont /Blank /DW 500 /FontDescriptor {descriptor} 0 R \
             /CIDToGIDMap {glyphs} 0 R /CIDSystemInfo << /Registry (Adobe) /Ordering (Identity) /Supplement 0 >>"
        ));
        pdf.set(FONT, &format!("/Type /Font /Subtype /Type0 /BaseFont /Blank /Encoding /Identity-H /DescendantFonts [{face} 0 R] /ToUnicode {meanings} 0 R"));
    }
}

/// The tables that a PDF needs of a TrueType font, for two empty glyphs of 500 by 1,000 units.
fn true_type() -> Vec<u8> {
    const DESCENT: u16 = (-200_i16).cast_unsigned();
    let tables: [(&[u8; 4], &[u16]); 6] = [
        (b"glyf", &[0, 0]),
        (
            b"head",
            &[
                1, 0, 1, 0, 0, 0, 0x5f0f, 0x3cf5, 3, 1000, 0, 0, 0, 0, 0, 0, 0, 0, 0, DESCENT, 500,
                800, 0, 3, 2, 0, 0,
            ],
        ),
        (
            b"hhea",
            &[
                1, 0, 800, DESCENT, 0, 500, 0, 0, 500, 1, 0, 0, 0, 0, 0, 0, 0, 2,
            ],
        ),
        (b"hmtx", &[500, 0, 500, 0]),
        (b"loca", &[0, 0, 0]),
        (b"maxp", &[1, 0, 2, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0]),
    ];
    let bytes = |words: &[u16]| {
        words
            .iter()
            .flat_map(|word| word.to_be_bytes())
            .collect::<Vec<_>>()
    };
    let (mut directory, mut body) = (bytes(&[1, 0, 6, 64, 2, 32]), Vec::new());
    for (tag, words) in tables {
        let (offset, mut table) = (12 + 16 * tables.len() + body.len(), bytes(words));
        table.resize(table.len().next_multiple_of(4), 0);
        let checksum = table.as_chunks().0.iter().fold(0_u32, |sum, word| {
            sum.wrapping_add(u32::from_be_bytes(*word))
        });
        directory.extend(
            tag.iter().copied().chain(
                [checksum, offset as u32, 2 * words.len() as u32]
                    .into_iter()
                    .flat_map(u32::to_be_bytes),
            ),
        );
        body.extend(table);
    }
    [directory, body].concat()
}
