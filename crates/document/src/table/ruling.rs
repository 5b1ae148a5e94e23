//! The lines between rows and between columns, and on which side of them a box lies.

use serde::{Deserialize, Serialize};

use crate::geometry::{Point, Rect, Space};

/// The straight line through two points.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(bound = "S: Space", from = "[u32; 4]", into = "[u32; 4]")]
pub struct Ruling<S> {
    pub from: Point<S>,
    pub to: Point<S>,
}

impl<S: Space> Ruling<S> {
    /// Where two rulings meet. Parallel ones give this one's start.
    pub(super) fn crossing(self, other: Self) -> Point<S> {
        let (start, way) = (Doubled::of(self.from), self.way());
        let across = way.cross(other.way());
        if across == 0 {
            return self.from;
        }
        let share = (Doubled::of(other.from) - start).cross(other.way()) as f64 / across as f64;
        let along = |start: i128, way: i128| ((start as f64 + share * way as f64) / 2.0).round();
        Point::new(along(start.x, way.x) as u32, along(start.y, way.y) as u32)
    }

    fn way(self) -> Doubled {
        Doubled::of(self.to) - Doubled::of(self.from)
    }
}

impl<S: Space> From<[u32; 4]> for Ruling<S> {
    fn from([x1, y1, x2, y2]: [u32; 4]) -> Self {
        Self {
            from: Point::new(x1, y1),
            to: Point::new(x2, y2),
        }
    }
}

impl<S> From<Ruling<S>> for [u32; 4] {
    fn from(Ruling { from, to }: Ruling<S>) -> Self {
        [from.x, from.y, to.x, to.y]
    }
}

/// How many of the inner rulings the centre of the box lies on or beyond. The browser does the same sums.
pub(super) fn passed<S: Space>(rulings: &[Ruling<S>], bounds: Rect<S>) -> usize {
    let point = Doubled::between(
        Point::<S>::new(bounds.x, bounds.y),
        Point::new(bounds.right(), bounds.bottom()),
    );
    let [first, inner @ .., last] = rulings else {
        return 0;
    };
    let side = |ruling: &Ruling<S>, point: Doubled| {
        let side = ruling.way().cross(point - Doubled::of(ruling.from));
        let is_reversed = ruling.way().dot(first.way()) < 0;
        if is_reversed { -side } else { side }
    };
    let is_backward = side(first, Doubled::between(last.from, last.to)) < 0;
    let onward = if is_backward { -1 } else { 1 };
    let is_passed = |ruling: &&Ruling<S>| onward * side(ruling, point) >= 0;
    inner.iter().filter(is_passed).count()
}

/// A point or a direction in half pixels, so that a centre is exact.
#[derive(Clone, Copy)]
struct Doubled {
    x: i128,
    y: i128,
}

impl Doubled {
    fn of<S: Space>(point: Point<S>) -> Self {
        Self::between(point, point)
    }

    fn between<S>(a: Point<S>, b: Point<S>) -> Self {
        Self {
            x: i128::from(a.x) + i128::from(b.x),
            y: i128::from(a.y) + i128::from(b.y),
        }
    }

    fn cross(self, other: Self) -> i128 {
        self.x * other.y - self.y * other.x
    }

    fn dot(self, other: Self) -> i128 {
        self.x * other.x + self.y * other.y
    }
}

impl std::ops::Sub for Doubled {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self {
            x: self.x - other.x,
            y: self.y - other.y,
        }
    }
}
