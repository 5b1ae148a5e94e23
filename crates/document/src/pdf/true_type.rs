//! The program of the blank font.

/// The tables that a PDF needs of a TrueType font, for glyphs of 500 by 1,000 units: none, any letter, and any mark.
pub fn program() -> Vec<u8> {
    const DESCENT: u16 = (-200_i16).cast_unsigned();
    let tables: [(&[u8; 4], &[u16]); 6] = [
        // One stroke from corner to corner, which fills nothing. PDFium drops a lone glyph that has no extent.
        (
            b"glyf",
            &[1, 0, DESCENT, 500, 800, 1, 0, 0x0101, 0, 500, DESCENT, 1000],
        ),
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
                1, 0, 800, DESCENT, 0, 500, 0, 0, 500, 1, 0, 0, 0, 0, 0, 0, 0, 3,
            ],
        ),
        (b"hmtx", &[500, 0, 500, 0, 0, 0]),
        (b"loca", &[0, 0, 12, 12]),
        (b"maxp", &[1, 0, 3, 2, 1, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0]),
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
