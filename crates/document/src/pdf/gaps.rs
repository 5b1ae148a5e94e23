//! The gaps between words, from which readers tell the spaces. Distances are in sizes of the font.

use super::frame::Word;

/// Poppler reads a smaller gap as none, and asks for more between single letters.
const GAP: f64 = 0.2;
const GAP_OF_LETTERS: f64 = 0.45;
/// It takes narrower glyphs for one that is printed twice.
const NARROWEST_GLYPH: f64 = 0.125;

/// Makes a gap wherever the text has a space, and nowhere else. Answers the largest size, up to this, that leaves room.
pub fn part(words: &mut [Word], mut size: f64) -> f64 {
    let mut order: Vec<_> = (0..words.len()).collect();
    order.sort_by(|&one, &other| words[one].centre().total_cmp(&words[other].centre()));
    let mut gaps = Vec::new();
    for pair in order.windows(2) {
        let (left, right) = (pair[0], pair[1]);
        let touches = left.abs_diff(right) == 1 && !words[left.min(right)].has_space;
        if words[left].end > words[right].start {
            let border = words[left]
                .end
                .midpoint(words[right].start)
                .min(words[right].centre());
            words[left].end = border.max(words[left].start + 1.0);
            words[right].start = words[left].end;
            words[right].end = words[right].end.max(words[right].start + 1.0);
        }
        if touches {
            words[left].end = words[right].start;
        } else {
            let are_letters = words[left].count() + words[right].count() == 2.0;
            gaps.push((left, right, if are_letters { GAP_OF_LETTERS } else { GAP }));
        }
    }
    let widths: Vec<_> = words.iter().map(|word| word.end - word.start).collect();
    for &(left, right, gap) in &gaps {
        // No word gives up more than a quarter of its width on either side.
        size = size.min(
            (words[right].start - words[left].end + (widths[left] + widths[right]) / 4.0) / gap,
        );
    }
    for (left, right, gap) in gaps {
        let lack = (gap * size - (words[right].start - words[left].end)).max(0.0)
            / (widths[left] + widths[right]);
        words[left].end -= lack * widths[left];
        words[right].start += lack * widths[right];
    }
    let glyphs = words.iter().filter(|word| word.count() > 1.0);
    glyphs
        .map(|word| word.advance() / NARROWEST_GLYPH)
        .fold(size, f64::min)
}
