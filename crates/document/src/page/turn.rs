//! How a line lies on the page: upright, sideways or upside down.

use std::ops::Range;

use unicode_bidi::{Level, ParagraphBidiInfo};

use super::{annotation::Annotation, flow::Flow};
use crate::{
    geometry::{CanvasSpace, Point, Rect, Rotation, Size},
    text::Direction,
};

/// Where it starts in the text, and its box.
type Word = (usize, Rect<CanvasSpace>);
type Step = (i64, i64);

/// Clockwise from upright. The order of its own `words` tells best, then its baseline, then the shape of its box.
pub fn of(line: &Annotation, words: &[Word], baseline: &[Point<CanvasSpace>]) -> Rotation {
    let is_rightward = line.direction() == Direction::LeftToRight;
    let by_baseline = || {
        let (first, last) = (baseline.first()?, baseline.last()?);
        let turn = along(step((first.x, first.y), (last.x, last.y)))?;
        // Some draw the baseline of an upright line from the right.
        let is_high = first.y.midpoint(last.y) < line.bounds.y + line.bounds.height / 2;
        Some(if turn.quarters() == 2 && !(is_high && is_rightward) {
            Rotation::NONE
        } else {
            turn
        })
    };
    let by_shape = || match Flow::of(line) {
        Flow::Downward => Rotation::new(if is_rightward { 1 } else { 3 }),
        _ => Rotation::NONE,
    };
    by_words(line, words)
        .or_else(by_baseline)
        .unwrap_or_else(by_shape)
}

fn by_words(line: &Annotation, words: &[Word]) -> Option<Rotation> {
    let level = match line.direction() {
        Direction::LeftToRight => Level::ltr(),
        Direction::RightToLeft => Level::rtl(),
    };
    let levels = ParagraphBidiInfo::new(line.text(), Some(level)).levels;
    let levels: Vec<_> = words.iter().map(|&(start, _)| levels[start]).collect();
    let centre = |(_, it): Word| (it.x.midpoint(it.right()), it.y.midpoint(it.bottom()));
    let mut votes = [0_usize; 4];
    for pair in ParagraphBidiInfo::reorder_visual(&levels).windows(2) {
        if let Some(turn) = along(step(centre(words[pair[0]]), centre(words[pair[1]]))) {
            votes[usize::from(turn.quarters())] += 1;
        }
    }
    let all: usize = votes.iter().sum();
    Rotation::ALL
        .into_iter()
        .zip(votes)
        .find(|&(_, votes)| 2 * votes > all)
        .map(|(turn, _)| turn)
}

fn step(from: (u32, u32), to: (u32, u32)) -> Step {
    (
        i64::from(to.0) - i64::from(from.0),
        i64::from(to.1) - i64::from(from.1),
    )
}

/// The turn of a line whose left end leads to its right end by this step.
fn along((x, y): Step) -> Option<Rotation> {
    let quarters = if x.abs() >= y.abs() {
        1 - x.signum()
    } else {
        2 - y.signum()
    };
    ((x, y) != (0, 0)).then(|| Rotation::new(quarters))
}

/// Boxes for the words at `spans` of a line that has none, by their lengths. They follow the slope of its baseline.
pub fn divide(
    line: &Annotation,
    turn: Rotation,
    baseline: &[Point<CanvasSpace>],
    spans: &[Range<usize>],
) -> Vec<Rect<CanvasSpace>> {
    let own = Size::new(line.bounds.width, line.bounds.height);
    let size = turn.size(own);
    let flow = match line.direction() {
        Direction::LeftToRight => Flow::Rightward,
        Direction::RightToLeft => Flow::Leftward,
    };
    let slope = baseline
        .first()
        .zip(baseline.last())
        .map_or(0.0, |(first, last)| {
            match (
                step((first.x, first.y), (last.x, last.y)),
                turn.quarters() % 2,
            ) {
                ((x, y), 0) if x != 0 => y as f64 / x as f64,
                ((x, y), 1) if y != 0 => -x as f64 / y as f64,
                _ => 0.0,
            }
        });
    let (width, height) = (f64::from(size.width), f64::from(size.height));
    let rise = (slope * width).clamp(-0.9 * height, 0.9 * height);
    let place = |part: Rect<CanvasSpace>| {
        let centre = f64::from(part.x).midpoint(part.right().into());
        let top = (rise * centre / width - rise.min(0.0)) as u32;
        let bottom = top + (height - rise.abs()).ceil() as u32;
        let corner = |x, y| {
            let point = turn.point(Point::<CanvasSpace>::new(x, y), size);
            Point::new(line.bounds.x + point.x, line.bounds.y + point.y)
        };
        Rect::between(corner(part.x, top), corner(part.right(), bottom))
    };
    let parts = flow.divide(Rect::new(0, 0, size.width, size.height), line.text(), spans);
    parts.into_iter().map(place).collect()
}
