//! PAGE XML: versions 2010 to 2019 in, 2019 out.

mod blackening;
mod custom;
mod line;
mod read;
mod table;
mod tags;
mod write;

pub(super) use read::read;
pub(super) use write::write;

use crate::geometry::{Point, Rect, Space};

/// PAGE has only polygons. These four points stand for a plain box.
fn corners<S: Space>(bounds: Rect<S>) -> [Point<S>; 4] {
    let (left, top, right, bottom) = (bounds.x, bounds.y, bounds.right(), bounds.bottom());
    [
        Point::new(left, top),
        Point::new(right, top),
        Point::new(right, bottom),
        Point::new(left, bottom),
    ]
}
