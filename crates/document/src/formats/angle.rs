//! The angle that a file gives to text. A page keeps it as the way in which a line's baseline runs.

use crate::{
    geometry::{FileSpace, Point, Rotation, Size},
    layout::Line,
};

/// Gives a baseline to a line that has none and is not upright. `degrees` are anticlockwise, as all three formats count.
pub(super) fn keep(line: &mut Line<FileSpace>, degrees: Option<f64>) {
    let turn = Rotation::new((degrees.unwrap_or_default() / -90.0).round() as i64);
    let bounds = line.shape.bounds;
    let upright = turn.size(Size::<FileSpace>::new(bounds.width, bounds.height));
    // Some programs measure on the page as they turned it, where the line is upright.
    if turn == Rotation::NONE || !line.baseline.is_empty() || upright.width <= upright.height {
        return;
    }
    let end = |x| {
        let point = turn.point(Point::new(x, upright.height - upright.height / 5), upright);
        Point::new(bounds.x + point.x, bounds.y + point.y)
    };
    line.baseline = vec![end(0), end(upright.width)];
}
