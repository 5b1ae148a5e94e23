//! Parts a typed line among the found lines that show it.

use unicode_normalization::char::is_combining_mark;

use super::likeness::distance;

/// How many characters after a cut are compared with the next lines.
const AHEAD: usize = 30;
/// In wrong characters, what speaks against a cut inside a word.
const INSIDE_WORD: f32 = 1.5;

/// One part for each reading. Together they are the whole text. `folded` has one character for each of the text's.
pub(super) fn part(text: &str, folded: &[char], readings: &[Vec<char>]) -> Vec<String> {
    let (signs, mut start) = (text.chars().collect::<Vec<_>>(), 0);
    let mut parts = Vec::new();
    for (index, reading) in readings.iter().enumerate() {
        let following = readings[index + 1..]
            .iter()
            .flat_map(|next| next.iter().chain(&[' ']));
        let ahead: Vec<_> = following.take(AHEAD).copied().collect();
        let cost = |&end: &usize| {
            let rest = &folded[end..folded.len().min(end + ahead.len())];
            let is_between_words = end == start || signs[end - 1] == ' ' || end == signs.len();
            let own = &folded[start..end];
            let wrong =
                distance(own.strip_suffix(&[' ']).unwrap_or(own), reading) + distance(rest, &ahead);
            wrong as f32 + if is_between_words { 0.0 } else { INSIDE_WORD }
        };
        let ends = start..=signs.len().min(start + 2 * reading.len() + 4);
        let ends = ends.filter(|&end| signs.get(end).is_none_or(|&sign| !is_combining_mark(sign)));
        let best = ends
            .map(|end| (end, cost(&end)))
            .min_by(|a, b| a.1.total_cmp(&b.1));
        let end = best
            .filter(|_| !ahead.is_empty())
            .map_or(signs.len(), |(end, _)| end);
        parts.push(
            signs[start..end]
                .iter()
                .collect::<String>()
                .trim()
                .to_owned(),
        );
        start = end;
    }
    parts
}
