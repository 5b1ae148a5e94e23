//! Finds the long, straight strokes that run down and across a page: the rules of its tables, among others.

use crate::{Picture, layout::Stroke, picture::Planes, quantile::quantile, strip::Strip};

/// The page is looked at so that a line of text is this many pixels high, in at most `MAX_PIXELS`.
const HEIGHT: f32 = 16.0;
const MAX_PIXELS: f32 = 6e6;
const ROWS_AT_ONCE: usize = 64;
/// Of 255: how much darker a stroke is than the paper on both sides, which lies this many pixels away.
const CONTRAST: u8 = 20;
const PAPER: [usize; 2] = [2, 4];
/// In pixels: a stroke is followed over shorter breaks.
const BREAK: usize = 3;
/// In heights: parts of at least `PART` that line up within `HIDDEN` are one stroke, which must be `LONG`.
const PART: f32 = 1.25;
const HIDDEN: f32 = 1.5;
const LONG: f32 = 3.0;
const STEEPEST: f32 = 0.12;
/// The longest are kept, for each direction.
const MAX_PARTS: usize = 2000;

pub(crate) fn find(picture: Picture, pieces: &[Strip]) -> Vec<Stroke> {
    let heights = pieces.iter().map(|piece| (piece.height, piece.length));
    let Some(height) = quantile(heights, 0.5) else {
        return Vec::new();
    };
    let [across, down] = [picture.size().width, picture.size().height].map(|side| side as f32);
    let scale = (HEIGHT / height).min((MAX_PIXELS / (across * down)).sqrt());
    let [width, rows] = [across, down].map(|side| ((side * scale) as usize).max(1));
    let mut shades = Vec::with_capacity(width * rows);
    for top in (0..rows).step_by(ROWS_AT_ONCE) {
        let count = ROWS_AT_ONCE.min(rows - top);
        let [top, length, height] = [top, width, count].map(|side| side as f32 / scale);
        let area = Strip::upright(0.0, top, length, height);
        let planes = picture.cut(&area, width, count, &Planes::PLAIN);
        let green = &planes[width * count..2 * width * count];
        shades.extend(green.iter().map(|shade| (shade * 255.0) as u8));
    }
    let (height, place) = (height * scale, |at: f32| (at + 0.5) / scale);
    let level = follow(width, rows, height, |x, y| shades[y * width + x]);
    let upright = follow(rows, width, height, |y, x| shades[y * width + x]);
    let level = level.iter().map(|it| it.ends());
    let upright = upright.iter().map(|it| it.ends().map(|[y, x]| [x, y]));
    let strokes = level.chain(upright);
    strokes.map(|it| it.map(|end| end.map(place))).collect()
}

/// Sums over the points of a stroke, for its line of best fit.
#[derive(Clone, Copy, Default)]
struct Trace {
    first: usize,
    last: usize,
    /// How far aside it starts and ends. A long rule may be bent.
    tips: [usize; 2],
    count: f64,
    along: f64,
    aside: f64,
    along_squared: f64,
    product: f64,
}

impl Trace {
    fn point(along: usize, aside: usize) -> Self {
        let (x, y) = (along as f64, aside as f64);
        Self {
            first: along,
            last: along,
            tips: [aside; 2],
            count: 1.0,
            along: x,
            aside: y,
            along_squared: x * x,
            product: x * y,
        }
    }

    /// The other starts no earlier.
    fn with(self, other: Self) -> Self {
        let ending = if other.last > self.last { other } else { self };
        Self {
            first: self.first,
            last: ending.last,
            tips: [self.tips[0], ending.tips[1]],
            count: self.count + other.count,
            along: self.along + other.along,
            aside: self.aside + other.aside,
            along_squared: self.along_squared + other.along_squared,
            product: self.product + other.product,
        }
    }

    fn length(&self) -> f32 {
        (self.last - self.first) as f32
    }

    fn slope(&self) -> f64 {
        (self.count * self.product - self.along * self.aside)
            / (self.count * self.along_squared - self.along * self.along)
    }

    fn at(&self, along: usize) -> f32 {
        ((self.aside + self.slope() * (along as f64 * self.count - self.along)) / self.count) as f32
    }

    fn ends(&self) -> Stroke {
        [self.first, self.last].map(|along| [along as f32, self.at(along)])
    }
}

/// The strokes that run along the first axis.
fn follow(
    length: usize,
    breadth: usize,
    height: f32,
    shade: impl Fn(usize, usize) -> u8,
) -> Vec<Trace> {
    let (mut open, mut ended) = (vec![None::<Trace>; breadth + 1], Vec::new());
    let mut end = |trace: Option<Trace>| {
        let is_part = |it: &Trace| {
            it.length() >= PART * height
                && it.count as f32 > 0.85 * it.length()
                && (it.slope() as f32).abs() < STEEPEST
        };
        ended.extend(trace.filter(is_part));
    };
    for along in 0..length {
        for aside in PAPER[1]..breadth.saturating_sub(PAPER[1]) {
            let here = shade(along, aside);
            let paper = |away: usize| shade(along, aside - away).min(shade(along, aside + away));
            if here > shade(along, aside - 1)
                || here >= shade(along, aside + 1)
                || (PAPER.iter()).all(|&away| paper(away).saturating_sub(here) < CONTRAST)
            {
                continue;
            }
            let goes_on = |it: &Trace| it.last < along && along - it.last <= BREAK;
            let near = [aside, aside - 1, aside + 1].into_iter();
            let near = near.filter_map(|at| Some((at, open[at].filter(goes_on)?.first)));
            let earlier = near.min_by_key(|&(_, first)| first);
            let point = Trace::point(along, aside);
            let earlier = earlier.and_then(|(at, _)| open[at].take());
            end(open[aside].replace(earlier.map_or(point, |it| it.with(point))));
        }
    }
    open.into_iter().for_each(end);

    ended.sort_by(|a, b| b.length().total_cmp(&a.length()));
    ended.truncate(MAX_PARTS);
    ended.sort_by_key(|part| part.first);
    let mut strokes: Vec<Trace> = Vec::new();
    for part in ended {
        let lines_up = |stroke: &&mut Trace| {
            let gap = part.first as f32 - stroke.last as f32;
            let aside = stroke.tips[1] as f32 + stroke.slope() as f32 * gap;
            gap < HIDDEN * height && (aside - part.tips[0] as f32).abs() < height / 4.0
        };
        match strokes.iter_mut().find(lines_up) {
            Some(stroke) => *stroke = stroke.with(part),
            None => strokes.push(part),
        }
    }
    strokes.retain(|stroke| stroke.length() >= LONG * height);
    strokes
}

#[cfg(test)]
mod tests {
    use scribe_document::geometry::Size;

    use super::*;

    #[test]
    fn a_leaning_rule_is_one_stroke_through_a_blot_and_letters_are_none() {
        let is_ink = |x: usize, y: usize| {
            let is_rule = (20..380).contains(&y) && (x + y / 40).abs_diff(200) < 2;
            let is_blot = (170..230).contains(&x) && (150..165).contains(&y);
            is_rule || is_blot || (40..120).contains(&x) && x % 10 < 2 && y % 32 < 18
        };
        let shade = |at: usize| if is_ink(at % 300, at / 300) { 40 } else { 220 };
        let samples: Vec<u8> = (0..300 * 400).map(shade).collect();
        let picture = Picture::new(Size::new(300, 400), &samples);

        let strokes = find(picture, &[Strip::upright(40.0, 0.0, 80.0, 30.0)]);

        let [[from, to]] = strokes[..] else {
            panic!("{strokes:?}")
        };
        let misses = [
            from[0] - 200.0,
            from[1] - 20.0,
            to[0] - 191.0,
            to[1] - 380.0,
        ];
        assert!(misses.iter().all(|it| it.abs() < 3.0), "{strokes:?}");
    }
}
