//! A rectangle at any angle: where a piece of text stands, and which way it runs.

use std::f32::consts::FRAC_PI_2;

use scribe_document::{
    geometry::{ImageSpace, Point, Rect, Size},
    layout::Shape,
};

pub(crate) type At = [f32; 2];

/// How many of an outline's edges are tried as its direction.
const DIRECTIONS: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Strip {
    pub centre: At,
    /// Of the writing, clockwise from the x axis, in radians.
    pub angle: f32,
    pub length: f32,
    pub height: f32,
}

pub(crate) fn turn([x, y]: At, angle: f32) -> At {
    let (sin, cos) = angle.sin_cos();
    [x * cos - y * sin, x * sin + y * cos]
}

impl Strip {
    pub fn upright(left: f32, top: f32, length: f32, height: f32) -> Self {
        Self {
            centre: [left + length / 2.0, top + height / 2.0],
            angle: 0.0,
            length,
            height,
        }
    }

    /// The whole page, written in `direction`.
    pub fn sheet(page: Size<ImageSpace>, direction: f32) -> Self {
        Self::upright(0.0, 0.0, page.width as f32, page.height as f32).facing(direction)
    }

    /// The smallest strip at `angle` that holds the points.
    pub fn around(points: impl IntoIterator<Item = At>, angle: f32) -> Self {
        let (mut low, mut high) = ([f32::MAX; 2], [f32::MIN; 2]);
        let (sin, cos) = angle.sin_cos();
        for [x, y] in points {
            let turned = [x * cos + y * sin, y * cos - x * sin];
            low = [0, 1].map(|axis| low[axis].min(turned[axis]));
            high = [0, 1].map(|axis| high[axis].max(turned[axis]));
        }
        Self::upright(low[0], low[1], high[0] - low[0], high[1] - low[1]).turned(angle)
    }

    /// Where to read a line that anyone may have drawn. An outline from [`Self::shape`] keeps its direction.
    pub fn of(shape: &Shape<ImageSpace>) -> Self {
        let points: Vec<At> = shape
            .outline
            .iter()
            .map(|point| [point.x as f32, point.y as f32])
            .collect();
        let heading = |from: At, to: At| (to[1] - from[1]).atan2(to[0] - from[0]);
        if let [a, b, c, d] = points[..] {
            let strip = Self::around(
                [a, b, c, d],
                heading([a[0] + d[0], a[1] + d[1]], [b[0] + c[0], b[1] + c[1]]),
            );
            let clockwise = (b[0] - a[0]) * (d[1] - a[1]) > (b[1] - a[1]) * (d[0] - a[0]);
            if clockwise && strip.length >= strip.height {
                return strip;
            }
        }
        let edges = points.windows(2).step_by(points.len() / DIRECTIONS + 1);
        let level = |angle: f32| angle - (angle / FRAC_PI_2).round() * FRAC_PI_2;
        let fits = edges
            .map(|edge| Self::around(points.iter().copied(), level(heading(edge[0], edge[1]))));
        let tightest = fits.min_by(|a, b| (a.length * a.height).total_cmp(&(b.length * b.height)));
        tightest
            .filter(|strip| strip.length.min(strip.height) >= 1.0)
            .unwrap_or_else(|| {
                let Rect {
                    x,
                    y,
                    width,
                    height,
                    ..
                } = shape.bounds;
                // A bare box is drawn close to the ink, and the models have learnt from lines with a margin.
                Self::upright(x as f32, y as f32, width as f32, height as f32)
                    .grown(width.min(height) as f32 / 10.0)
            })
    }

    /// The point that is `along` the writing from the centre, and `down` from its middle line.
    pub fn at(&self, along: f32, down: f32) -> At {
        let [x, y] = turn([along, down], self.angle);
        [self.centre[0] + x, self.centre[1] + y]
    }

    /// How far a point is along the writing from the centre, and down from its middle line.
    pub fn place_of(&self, [x, y]: At) -> At {
        turn([x - self.centre[0], y - self.centre[1]], -self.angle)
    }

    /// Clockwise, from above the first letter.
    pub fn corners(&self) -> [At; 4] {
        [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)]
            .map(|(u, v)| self.at(u * self.length, v * self.height))
    }

    /// The part between two fractions of the length.
    pub fn part(&self, from: f32, to: f32) -> Self {
        Self {
            centre: self.at((from + to - 1.0) / 2.0 * self.length, 0.0),
            length: (to - from) * self.length,
            ..*self
        }
    }

    pub fn grown(self, margin: f32) -> Self {
        Self {
            length: self.length + 2.0 * margin,
            height: self.height + 2.0 * margin,
            ..self
        }
    }

    /// With the whole page turned about its origin.
    pub fn turned(self, angle: f32) -> Self {
        Self {
            centre: turn(self.centre, angle),
            angle: self.angle + angle,
            ..self
        }
    }

    /// The same area, written in the direction nearest to `angle` of the four that it could have.
    pub fn facing(self, angle: f32) -> Self {
        let quarters = ((angle - self.angle) / FRAC_PI_2).round();
        let (length, height) = if quarters % 2.0 == 0.0 {
            (self.length, self.height)
        } else {
            (self.height, self.length)
        };
        Self {
            angle: self.angle + quarters * FRAC_PI_2,
            length,
            height,
            ..self
        }
    }

    pub fn shape(&self, page: Size<ImageSpace>) -> Shape<ImageSpace> {
        let outline = self
            .corners()
            .map(|[x, y]| Point::new(x.round() as u32, y.round() as u32).clamped(page));
        let bounds = Rect::around(&outline)
            .expect("a strip has corners")
            .clamped(page);
        Shape {
            bounds,
            outline: outline.into(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PAGE: Size<ImageSpace> = Size::new(1000, 1000);

    fn assert_near(found: Strip, wanted: Strip) {
        let mut pairs = found
            .corners()
            .into_iter()
            .flatten()
            .zip(wanted.corners().into_iter().flatten());
        assert!(
            pairs.all(|(a, b)| (a - b).abs() < 2.0),
            "{found:?} is not {wanted:?}"
        );
    }

    #[test]
    fn an_outline_keeps_the_direction_of_its_writing() {
        for angle in [0.0, 0.2, -0.2, 1.6, 3.1, -1.5] {
            let strip = Strip {
                centre: [500.0, 500.0],
                angle,
                length: 600.0,
                height: 40.0,
            };
            assert_near(Strip::of(&strip.shape(PAGE)), strip);
        }
    }

    #[test]
    fn an_outline_of_any_other_make_is_read_left_to_right_along_its_slope() {
        let strip = Strip {
            centre: [500.0, 500.0],
            angle: -0.1,
            length: 600.0,
            height: 40.0,
        };
        let mut shape = strip.shape(PAGE);
        shape.outline.reverse();
        assert_near(Strip::of(&shape), strip);

        shape.outline.insert(1, Point::new(500, 510));
        assert_near(Strip::of(&shape), strip);
    }
}
