//! Gives a line that has only a baseline the room that its letters are likely to take.

use crate::{
    geometry::{FileSpace, Point, Rect},
    layout::{Line, Shape},
};

/// Shares of the distance between baselines.
const ABOVE: f64 = 0.7;
const BELOW: f64 = 0.25;
/// Lines that lie further apart than this many letters' widths have empty room between them.
const WIDEST_PITCH: f64 = 3.5;
/// For a page with one line, and no text: the pitch as a share of the line's length.
const LONE_PITCH: f64 = 0.06;
/// How many baselines on each side are looked at, which allows for as many columns.
const NEIGHBOURS: usize = 64;

/// Whether the line's shape says no more than its baseline.
pub(super) fn lacks_height(line: &Line<FileSpace>) -> bool {
    let bounds = line.shape.bounds;
    line.baseline.len() > 1 && (bounds.area() == 0 || Rect::around(&line.baseline) == Some(bounds))
}

/// Shapes for the lines that [lack height](lacks_height). None reaches another line's baseline.
pub(super) fn estimate_shapes(lines: &mut [&mut Line<FileSpace>]) {
    let with_baselines = lines.iter_mut().filter(|line| line.baseline.len() > 1);
    let mut tracks: Vec<_> = with_baselines.map(|line| Track::of(line)).collect();
    tracks.sort_by(|a, b| a.tops.cmp(&b.tops).then(a.level().total_cmp(&b.level())));
    let rooms: Vec<_> = (0..tracks.len()).map(|at| room(&tracks, at)).collect();
    let between = median(rooms.iter().map(|[above, below]| above.min(*below)));
    let letter = median(tracks.iter().map(Track::letter_width));
    let pitch = between.min(WIDEST_PITCH * letter);
    for (track, [above, below]) in tracks.iter_mut().zip(rooms) {
        if lacks_height(track.line) {
            let pitch = Some(pitch).filter(|pitch| pitch.is_finite());
            let pitch = pitch.unwrap_or(LONE_PITCH * track.length());
            track.widen(ABOVE * above.min(pitch), BELOW * below.min(pitch));
        }
    }
}

/// Where the tops of a line's letters point.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Tops {
    Up,
    Left,
    Right,
}

struct Track<'a> {
    line: &'a mut Line<FileSpace>,
    tops: Tops,
    /// The baseline's ends: how far along the line, and how far towards the letters' feet.
    ends: [[f64; 2]; 2],
}

impl<'a> Track<'a> {
    fn of(line: &'a mut Line<FileSpace>) -> Self {
        let (first, last) = (line.baseline[0], line.baseline[line.baseline.len() - 1]);
        let tops = match first.y < last.y {
            _ if first.x.abs_diff(last.x) >= first.y.abs_diff(last.y) => Tops::Up,
            true => Tops::Right,
            false => Tops::Left,
        };
        let mut ends = [first, last].map(|point| {
            let (x, y) = (f64::from(point.x), f64::from(point.y));
            match tops {
                Tops::Up => [x, y],
                Tops::Left => [y, x],
                Tops::Right => [y, -x],
            }
        });
        ends.sort_by(|a, b| a[0].total_cmp(&b[0]));
        Self { line, tops, ends }
    }

    fn length(&self) -> f64 {
        self.ends[1][0] - self.ends[0][0]
    }

    fn level(&self) -> f64 {
        f64::midpoint(self.ends[0][1], self.ends[1][1])
    }

    fn level_at(&self, along: f64) -> f64 {
        let [start, end] = self.ends;
        start[1] + (end[1] - start[1]) * (along - start[0]) / self.length().max(1.0)
    }

    /// Infinite without text.
    fn letter_width(&self) -> f64 {
        self.length().max(1.0) / self.line.text.chars().count() as f64
    }

    /// How far below this baseline the other one runs, if they lie side by side for a stretch.
    fn distance_to(&self, other: &Self) -> Option<f64> {
        let start = self.ends[0][0].max(other.ends[0][0]);
        let end = self.ends[1][0].min(other.ends[1][0]);
        let middle = f64::midpoint(start, end);
        // The pieces of one broken line may overlap a little at their ends.
        let are_neighbours = 4.0 * (end - start) > self.length().min(other.length());
        (self.tops == other.tops && are_neighbours)
            .then(|| other.level_at(middle) - self.level_at(middle))
    }

    fn widen(&mut self, above: f64, below: f64) {
        let moved = |point: &Point<FileSpace>, down: f64| {
            let by = |at: u32, distance: f64| (f64::from(at) + distance).round() as u32;
            match self.tops {
                Tops::Up => Point::new(point.x, by(point.y, down)),
                Tops::Left => Point::new(by(point.x, down), point.y),
                Tops::Right => Point::new(by(point.x, -down), point.y),
            }
        };
        let baseline = &self.line.baseline;
        let tops = baseline.iter().map(|point| moved(point, -above.max(1.0)));
        let feet = baseline.iter().map(|point| moved(point, below.max(1.0)));
        let mut outline: Vec<_> = tops.chain(feet.rev()).collect();
        let bounds = Rect::around(&outline).unwrap_or(self.line.shape.bounds);
        if Rect::around(baseline).is_some_and(|rect| rect.area() == 0) {
            outline.clear();
        }
        self.line.shape = Shape { bounds, outline };
    }
}

/// The distances to the nearest baselines above and below, which are infinite where there is none.
fn room(tracks: &[Track<'_>], at: usize) -> [f64; 2] {
    let near = &tracks[at.saturating_sub(NEIGHBOURS)..tracks.len().min(at + NEIGHBOURS)];
    [-1.0, 1.0].map(|side| {
        let distances = near
            .iter()
            .filter_map(|other| tracks[at].distance_to(other));
        distances
            .map(|distance| side * distance)
            .filter(|&distance| distance > 1.0)
            .fold(f64::INFINITY, f64::min)
    })
}

/// Of the finite values. Infinite if there are none.
fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.filter(|value| value.is_finite()).collect();
    values.sort_by(f64::total_cmp);
    *values.get(values.len() / 2).unwrap_or(&f64::INFINITY)
}
