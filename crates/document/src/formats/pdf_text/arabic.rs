//! Lam and alef are drawn as one glyph. Poppler lists its two letters as if they stood side by side, and so in the
//! wrong order, which looks the same as an alef before a lam.

use super::listing::Block;

const ALEFS: [char; 4] = ['ا', 'أ', 'إ', 'آ'];
const WARNING: &str = "its text layer does not tell the Arabic ligature لا from ال, so some words may have the two \
    letters swapped; ignore the existing OCR to have a model read it";

/// Mends the spellings that Arabic does not have. If there were any, others may be left, and this answers a warning.
pub fn mend_ligatures(blocks: &mut [Block]) -> Option<&'static str> {
    let runs = blocks.iter_mut().flat_map(|block| &mut block.runs);
    let pieces = runs.flat_map(|run| &mut run.pieces);
    let mut words = Vec::from_iter(pieces.map(|it| &mut it.text).filter(|it| it.contains('ل')));
    if words
        .iter()
        .any(|word| ALEFS.iter().any(|alef| word.contains(&format!("ل{alef}"))))
    {
        return None;
    }
    let mut is_swapped = false;
    for word in &mut words {
        let mended = mended(word);
        is_swapped |= mended != **word;
        **word = mended;
    }
    is_swapped.then_some(WARNING)
}

fn mended(word: &str) -> String {
    // No alef follows another, and the article is no word of its own.
    match word.trim_matches(|it: char| !it.is_alphabetic()) {
        "ال" | "وال" | "فال" => word.replace("ال", "لا"),
        _ => ALEFS.iter().fold(word.to_owned(), |word, alef| {
            word.replace(&format!("ا{alef}ل"), &format!("ال{alef}"))
        }),
    }
}
