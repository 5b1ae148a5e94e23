//! Carries a page's boxes along when its Canvas is turned, or gets an image of another size.

use super::{Canvas, Page, annotation::Item, tables::Tables, target};
use crate::{
    geometry::{CanvasSpace, Rect, Scale},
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
        let rect = |rect: Rect<CanvasSpace>| rect.mapped(point).clamped(canvas.size());
        let tables = self.tables();
        let moved_tables: Tables = tables
            .iter()
            .map(|(&key, table)| (key, table.clone().map(point)))
            .collect();
        let moved = |item: &Item| {
            let mut edit = item.edit().table(moved_tables.get(&item.key));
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
            let edit = edit.shape(
                canvas,
                &Shape {
                    bounds: rect(bounds),
                    outline: points(outline),
                },
                &points(baseline),
            );
            let in_table = |key| tables.get(&key).zip(moved_tables.get(&key));
            match item.parent.and_then(in_table) {
                // Rounding must not put a line into the next cell.
                Some((table, moved)) => edit.cell(moved, item.cell_in(table)).finish(),
                None => edit.finish(),
            }
        };
        Self {
            canvas: canvas.clone(),
            deleted: self.deleted.iter().copied().map(rect).collect(),
            ..self.with_items(self.items.iter().map(moved))
        }
    }
}
