//! Carries a page's boxes along when its Canvas is turned, or gets an image of another size.

use super::{Canvas, Page, annotation::Item, target};
use crate::{
    geometry::{CanvasSpace, Point, Rect, Scale},
    layout::Shape,
};

impl Page {
    /// The page on another frame of its Canvas. Ids, text and order stay.
    pub fn reframed(&self, canvas: &Canvas) -> Self {
        let (from, turn) = (self.canvas.size(), canvas.turn() - self.canvas.turn());
        if turn.quarters() == 0 && from == canvas.size() {
            return self.clone();
        }
        let scale = Scale {
            from: turn.size(from),
            to: canvas.size(),
        };
        let point = |point| scale.point(turn.point(point, from));
        let points = |points: Vec<_>| points.into_iter().map(point).collect::<Vec<_>>();
        let rect = |rect: Rect<CanvasSpace>| {
            Rect::between(
                point(Point::new(rect.x, rect.y)),
                point(Point::new(rect.right(), rect.bottom())),
            )
            .clamped(canvas.size())
        };
        let moved = |item: &Item| {
            let mut edit = item.edit();
            let first = edit
                .tree
                .get("target")
                .and_then(|targets| targets.list().first());
            if first.is_none_or(|first| target::bounds(first, from) == Ok(None)) {
                // It is about the whole Canvas, and stays so.
                edit.header.bounds = rect(item.bounds);
                return edit.finish();
            }
            let (Shape { bounds, outline }, baseline) = item.drawing(&self.canvas);
            edit.shape(
                canvas,
                &Shape {
                    bounds: rect(bounds),
                    outline: points(outline),
                },
                &points(baseline),
            )
            .finish()
        };
        Self {
            canvas: canvas.clone(),
            deleted: self.deleted.iter().copied().map(rect).collect(),
            ..self.with_items(self.items.iter().map(moved))
        }
    }
}
