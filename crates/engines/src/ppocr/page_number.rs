//! Finds a page number that is stamped or written in a top corner beside the text, and so became part of a line of it.

use scribe_document::{
    geometry::ImageSpace,
    layout::{Line, Word},
};

use crate::{quantile::median, strip::Strip};

/// It is in one of so many first lines, of a text that has at least `TEXT_LINES`.
const FIRST_LINES: usize = 2;
const TEXT_LINES: usize = 8;
const DIGITS: usize = 3;
/// In heights: it stands this far from the words before it, and no further than `CORNER` from the text's edge.
const APART: f32 = 0.35;
const CORNER: f32 = 1.0;

pub(super) struct PageNumber {
    /// Of its line.
    pub index: usize,
    /// Where the rest of that line is, if there is any.
    pub rest: Option<Strip>,
    pub number: Strip,
}

/// `lines` are those of the page's first region. Where other lines end in numbers too, it is a list.
pub(super) fn find(lines: &[Line<ImageSpace>]) -> Option<PageNumber> {
    let mut numbered = (0..lines.len()).filter_map(|index| number_of(lines, index));
    let first = numbered.next()?;
    (lines.len() >= TEXT_LINES && first.index <= FIRST_LINES && numbered.count() < 2)
        .then_some(first)
}

fn number_of(lines: &[Line<ImageSpace>], index: usize) -> Option<PageNumber> {
    let strip = Strip::of(&lines[index].shape);
    let (number, words) = lines[index].words.split_last()?;
    let ends = |corners: [[f32; 2]; 4]| {
        let along = corners.map(|corner| strip.place_of(corner)[0]);
        [f32::min, f32::max].map(|end| along.into_iter().reduce(end).unwrap_or(0.0))
    };
    let of_word = |word: &Word<ImageSpace>| {
        let bounds = word.shape.bounds;
        let [x, y, width, height] =
            [bounds.x, bounds.y, bounds.width, bounds.height].map(|it| it as f32);
        ends(Strip::upright(x, y, width, height).corners())
    };
    if number.text.len() > DIGITS || !number.text.bytes().all(|it| it.is_ascii_digit()) {
        return None;
    }
    let [start, end] = of_word(number);
    let others = lines
        .iter()
        .map(|line| ends(Strip::of(&line.shape).corners())[1]);
    let edge = median(others)?;
    if end < edge - CORNER * strip.height {
        return None;
    }
    let Some(last) = words.last() else {
        return Some(PageNumber {
            index,
            rest: None,
            number: strip,
        });
    };
    let gap = start - of_word(last)[1];
    let gaps = words
        .windows(2)
        .map(|pair| of_word(&pair[1])[0] - of_word(&pair[0])[1]);
    let usual = median(gaps)?;
    let share = |along: f32| (along / strip.length + 0.5).clamp(0.0, 1.0);
    let margin = (gap / 2.0).min(strip.height / 2.0);
    (gap > (APART * strip.height).max(2.0 * usual)).then(|| PageNumber {
        index,
        rest: Some(strip.part(0.0, share(start - gap + margin))),
        number: strip.part(share(start - margin), 1.0),
    })
}
