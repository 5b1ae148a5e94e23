//! The course of a line through its strip. It follows the band in which upright strokes are densest, the bodies of the
//! small letters, so neither ruled lines nor the colour of the ink matter.

use scribe_document::geometry::{ImageSpace, Point, Rect};

use crate::{Picture, picture::Planes, strip::Strip};

/// The strip is looked at in this many rows.
const ROWS: usize = 32;
const MAX_COLUMNS: usize = 2400;
/// In heights, from one knot of the course to the next.
const SPACING: f32 = 1.5;
/// Half the rows that the bodies of small letters are taken to fill.
const BODY: usize = 6;
/// The course keeps this many rows from the strip's edges.
const EDGE: usize = 6;
/// What a step of one row costs, and a distance of one row from the middle, where an ordinary word gains 1. Both grow
/// with the square.
const STIFFNESS: f32 = 0.02;
const CENTRING: f32 = 0.0015;
/// Straightening takes no more than this share off the height.
const MOST_SAVED: f32 = 0.3;

type Profile = [f32; ROWS];

#[derive(Clone, Debug)]
pub(crate) struct Track {
    strip: Strip,
    /// How far the course is below the strip's middle, at even distances from one end to the other.
    drops: Vec<f32>,
    /// How far the baseline is below the course.
    foot: f32,
}

impl Track {
    pub fn follow(picture: Picture, strip: &Strip) -> Self {
        let profiles = profiles(picture, strip);
        let rows = course(&profiles);
        let (row, last) = (strip.height / ROWS as f32, rows.len() - 1);
        let smooth = |knot: usize| {
            let sum = rows[knot.saturating_sub(1)] + 2 * rows[knot] + rows[last.min(knot + 1)];
            (sum as f32 / 4.0 + 0.5) * row - strip.height / 2.0
        };
        Self {
            strip: *strip,
            drops: (0..=last).map(smooth).collect(),
            foot: foot(&profiles, &rows) * row,
        }
    }

    /// Between the ends, at a share of the length. Beyond them the course goes on level.
    pub fn drop_at(&self, share: f32) -> f32 {
        let place = share.clamp(0.0, 1.0) * (self.drops.len() - 1) as f32;
        let knot = (place as usize).min(self.drops.len() - 2);
        self.drops[knot] + (self.drops[knot + 1] - self.drops[knot]) * (place - knot as f32)
    }

    /// The strip without the height that the line's bends added to it.
    pub fn straightened(&self) -> Strip {
        let drops = || self.drops.iter().copied();
        let range = drops().fold(f32::MIN, f32::max) - drops().fold(f32::MAX, f32::min);
        Strip {
            height: self.strip.height - (0.7 * range).min(MOST_SAVED * self.strip.height),
            ..self.strip
        }
    }

    /// Where the part between two shares of the length stands.
    pub fn part(&self, from: f32, to: f32) -> Strip {
        self.strip.part(from, to)
    }

    /// The straightened line in `width` by `height` pixels, with `margin` more on every side, as three planes.
    pub fn cut(
        &self,
        picture: Picture,
        [width, height]: [usize; 2],
        margin: usize,
        planes: &Planes,
    ) -> Vec<f32> {
        let (strip, columns, rows) = (self.straightened(), width + 2 * margin, height + 2 * margin);
        let wider = Strip {
            length: strip.length * columns as f32 / width as f32,
            height: strip.height * rows as f32 / height as f32,
            ..strip
        };
        let drop = |column| self.drop_at((column as f32 + 0.5 - margin as f32) / width as f32);
        let drops: Vec<_> = (0..columns).map(drop).collect();
        picture.cut_bent(&wider, &drops, rows, planes)
    }

    /// With a point wherever it bends.
    pub fn baseline(&self, within: Rect<ImageSpace>) -> Vec<Point<ImageSpace>> {
        let last = self.drops.len() - 1;
        let bends = |&knot: &usize| {
            let is_end = knot == 0 || knot == last;
            is_end
                || (self.drops[knot - 1] + self.drops[knot + 1] - 2.0 * self.drops[knot]).abs()
                    > 0.01
        };
        let point = |knot: usize| {
            let along = (knot as f32 / last as f32 - 0.5) * self.strip.length;
            let [x, y] = self.strip.at(along, self.drops[knot] + self.foot);
            Point::new(
                (x.round() as u32).clamp(within.x, within.right()),
                (y.round() as u32).clamp(within.y, within.bottom()),
            )
        };
        (0..=last).filter(bends).map(point).collect()
    }
}

/// For each of two or more knots, how much of the strokes around it is in each row.
fn profiles(picture: Picture, strip: &Strip) -> Vec<Profile> {
    let columns = ((ROWS as f32 * strip.length / strip.height) as usize).clamp(4, MAX_COLUMNS);
    let (planes, area) = (
        picture.cut(strip, columns, ROWS, &Planes::PLAIN),
        columns * ROWS,
    );
    let shade = |at: usize| planes[at] + planes[area + at] + planes[2 * area + at];
    let contrast = |at: usize| match at % columns {
        0 => 0.0,
        _ => (shade(at) - shade(at - 1)).abs(),
    };
    let contrasts: Vec<_> = (0..area).map(contrast).collect();
    let grain = contrasts.iter().sum::<f32>() / area as f32;

    let gaps = ((columns as f32 / ROWS as f32 / SPACING) as usize).max(1);
    let spacing = columns as f32 / gaps as f32;
    let reach = 1.5 * spacing.max(SPACING * ROWS as f32);
    let profile = |knot: usize| {
        let middle = knot as f32 * spacing;
        let around = (middle - reach) as usize..columns.min((middle + reach) as usize);
        std::array::from_fn(|row| {
            let stroke = |column: usize| {
                let nearness = 1.0 - (column as f32 - middle).abs() / reach;
                nearness * (contrasts[row * columns + column] - grain).max(0.0)
            };
            around.clone().map(stroke).sum()
        })
    };
    (0..=gaps).map(profile).collect()
}

/// The row at each knot, on the way that gathers most strokes for least bending.
fn course(profiles: &[Profile]) -> Vec<usize> {
    let body = |profile: &Profile| -> Profile {
        let nearness = |a: usize, b: usize| (BODY + 1).saturating_sub(a.abs_diff(b)) as f32;
        std::array::from_fn(|row| {
            (0..ROWS)
                .map(|other| nearness(row, other) * profile[other])
                .sum()
        })
    };
    let bodies: Vec<_> = profiles.iter().map(body).collect();
    let peaks = bodies
        .iter()
        .map(|body| body.iter().copied().fold(1e-6, f32::max));
    let usual = peaks.sum::<f32>() / bodies.len() as f32;

    let best_before = |gains: &Profile, row: Option<usize>| {
        let bend =
            |from: usize| row.map_or(0.0, |row| STIFFNESS * row.abs_diff(from).pow(2) as f32);
        let ways = (EDGE..ROWS - EDGE).map(|from| (from, gains[from] - bend(from)));
        ways.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default()
    };
    let mut gains = vec![[0.0; ROWS]];
    for (knot, body) in bodies.iter().enumerate() {
        gains.push(std::array::from_fn(|row| {
            let aside = CENTRING * (row as f32 - ROWS as f32 / 2.0).powi(2);
            best_before(&gains[knot], Some(row)).1 + body[row] / usual - aside
        }));
    }
    let mut rows = Vec::new();
    for gains in gains[1..].iter().rev() {
        rows.push(best_before(gains, rows.last().copied()).0);
    }
    rows.reverse();
    rows
}

/// How many rows below the course the strokes have thinned to half.
fn foot(profiles: &[Profile], rows: &[usize]) -> f32 {
    let strokes = |below: usize| -> f32 {
        let knots = profiles.iter().zip(rows);
        knots
            .filter_map(|(profile, row)| profile.get(row + below))
            .sum()
    };
    let half = strokes(0) / 2.0;
    let thinned = (1..ROWS / 2).find(|&below| strokes(below) < half);
    thinned.unwrap_or(BODY) as f32 - 0.5
}

#[cfg(test)]
mod tests {
    use scribe_document::geometry::Size;

    use super::*;

    #[test]
    fn a_curved_line_gets_a_baseline_along_its_feet_and_is_cut_out_straight() {
        let feet = |x: usize| 56.0 + 12.0 * (x as f32 / 150.0).sin();
        let is_ink = |x: usize, y: f32| x % 8 < 3 && (feet(x) - 18.0..feet(x)).contains(&y);
        let shade = |at: usize| {
            if is_ink(at % 900, (at / 900) as f32) {
                30
            } else {
                220
            }
        };
        let samples: Vec<u8> = (0..900 * 100).map(shade).collect();
        let picture = Picture::new(Size::new(900, 100), &samples);

        let track = Track::follow(picture, &Strip::upright(0.0, 15.0, 900.0, 64.0));

        let baseline = track.baseline(Rect::new(0, 0, 900, 100));
        let is_at_feet = |point: &Point<_>| (point.y as f32 - feet(point.x as usize)).abs() <= 6.0;
        assert!(
            baseline.len() > 4 && baseline.iter().all(is_at_feet),
            "{baseline:?}"
        );
        let cut = track.cut(picture, [45, 9], 0, &Planes::PLAIN);
        let rows: Vec<_> = cut.chunks(45).collect();
        assert!(rows[4].iter().all(|&shade| shade < 0.7), "{:?}", rows[4]);
        assert!(rows[0].iter().chain(rows[8]).all(|&shade| shade > 0.8));
    }
}
