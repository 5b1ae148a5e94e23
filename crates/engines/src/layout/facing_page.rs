//! Finds the stubs of the facing page's lines, which a scan of a bound volume often shows along one edge.

use scribe_document::geometry::{ImageSpace, Size};

use crate::strip::Strip;

/// In heights: a stub ends within `TOUCHING` of the image's edge, and is shorter than `STUB`.
const TOUCHING: f32 = 0.5;
const STUB: f32 = 5.0;
/// Fewer may be page numbers or notes.
const STUBS: usize = 4;

/// Whether each strip is one. Where longer lines reach an edge too, the page itself is cropped closely, and has none.
pub(super) fn stubs(strips: &[Strip], direction: f32, page: Size<ImageSpace>) -> Vec<bool> {
    let sheet = Strip::sheet(page, direction);
    let mut are_stubs = vec![false; strips.len()];
    for side in [-1.0, 1.0] {
        let facing = strips.iter().map(|strip| strip.facing(direction));
        let touching = facing.enumerate().filter(|(_, strip)| {
            let reach = side * sheet.place_of(strip.centre)[0] + strip.length / 2.0;
            sheet.length / 2.0 - reach < TOUCHING * strip.height
        });
        let (short, long): (Vec<_>, Vec<_>) =
            touching.partition(|(_, strip)| strip.length < STUB * strip.height);
        if short.len() >= STUBS * (1 + long.len()) {
            short
                .into_iter()
                .for_each(|(index, _)| are_stubs[index] = true);
        }
    }
    are_stubs
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_lines_along_an_edge_are_stubs_unless_the_text_itself_reaches_that_edge() {
        let column = |left: f32, length: f32| {
            (0..6).map(move |row| Strip::upright(left, 30.0 * row as f32, length, 24.0))
        };
        let count = |text_starts: f32| {
            let strips: Vec<_> = column(0.0, 50.0)
                .chain(column(text_starts, 500.0))
                .collect();
            let are_stubs = stubs(&strips, 0.0, Size::new(800, 1000));
            are_stubs.into_iter().filter(|&is_stub| is_stub).count()
        };

        assert_eq!([count(150.0), count(5.0)], [6, 0]);
    }
}
