//! Lays a table over the lines of a page.

use std::{collections::HashSet, iter::once};

use super::{
    AnnotationKey, Granularity, Page, PageError, Writer,
    annotation::{Edit, Item},
};
use crate::{
    geometry::{CanvasSpace, Rect},
    table::{Cell, Table},
};

impl Page {
    pub(crate) fn table(&self, key: AnnotationKey) -> Option<Table<CanvasSpace>> {
        self.get(key)?.table()
    }

    pub(crate) fn grids(&self) -> Vec<Table<CanvasSpace>> {
        self.all(Granularity::Block)
            .filter_map(|block| block.table())
            .collect()
    }

    pub fn has_table_under(&self, table: &Table<CanvasSpace>) -> bool {
        let area = self.area_of(table);
        self.items.iter().any(|item| is_table_under(item, area))
    }

    /// The table takes the place of those under it, and of the regions that it empties. A model's line is parted where
    /// its words lie in different cells. Any other stays whole.
    pub fn with_table(&self, table: &Table<CanvasSpace>) -> Result<Self, PageError> {
        let area = self.area_of(table);
        let block = Edit::new(&self.canvas, Granularity::Block, &area.into(), &[]);
        let block = block.kind("table").table(Some(table)).finish();
        let is_inside = |line: &Item| {
            line.is(Granularity::Line) && 2 * area.overlap(line.bounds) > line.bounds.area()
        };
        let (inside, outside): (Vec<_>, Vec<_>) =
            self.all(Granularity::Line).partition(|it| is_inside(it));
        let parents = |lines: &[&Item]| HashSet::<_>::from_iter(lines.iter().map(|it| it.parent));
        let (left, kept) = (parents(&inside), parents(&outside));
        let is_emptied = |item: &Item| {
            let key = Some(item.key);
            item.is(Granularity::Block)
                && item.is_blank()
                && left.contains(&key)
                && !kept.contains(&key)
        };
        let blocks = self.all(Granularity::Block);
        let gone = blocks.filter(|it| is_table_under(it, area) || is_emptied(it));
        let gone: HashSet<_> = gone.map(|block| block.key).collect();

        let mut parts = Vec::new();
        for line in inside {
            let line = line.edit().parent(Some(block.key)).cell_point(None);
            parts.extend(self.parted(line.finish(), table)?);
        }
        let lines = self.with_items(parts).downwards(table);
        let (mut items, mut unplaced) = (Vec::new(), Some(once(block).chain(lines)));
        for item in self.items.iter().filter(|item| !gone.contains(&item.key)) {
            if is_inside(item) {
                items.extend(unplaced.take().into_iter().flatten());
            } else if item.parent.is_some_and(|key| gone.contains(&key)) {
                items.push(item.edit().parent(None).cell_point(None).finish());
            } else if !item
                .parent
                .and_then(|key| self.line(key))
                .is_some_and(is_inside)
            {
                items.push(item.clone());
            }
        }
        let page = self
            .with_items(items.into_iter().chain(unplaced.into_iter().flatten()))
            .arranged();
        page.check(self.room())?;
        page.check_cells().map(|()| page)
    }

    /// The line or its parts, each followed by its words.
    fn parted(&self, line: Item, table: &Table<CanvasSpace>) -> Result<Vec<Item>, PageError> {
        let words = self.words(line.key).iter().cloned();
        let mut alone = self.with_items(once(line.clone()).chain(words));
        if line.written_by() == Some(Writer::Model) {
            let row = table.cell_at(line.bounds).row;
            let cell_of = |bounds| {
                let column = table.column_at(bounds);
                table.holder(Cell { row, column })
            };
            let (words, _) = self.placed_words(&line);
            let cells: Vec<_> = words.iter().map(|word| cell_of(word.bounds)).collect();
            for at in (1..cells.len())
                .rev()
                .filter(|&at| cells[at] != cells[at - 1])
            {
                alone = alone.split_line_in_two(line.key, at)?;
            }
        }
        Ok(alone.items.to_vec())
    }

    /// Cell by cell. A line keeps its place in its cell unless it stands clearly above the one before it.
    fn downwards(&self, table: &Table<CanvasSpace>) -> Vec<Item> {
        let lines = self.all(Granularity::Line);
        let mut lines: Vec<_> = lines.map(|it| (it.cell_in(table), it)).collect();
        lines.sort_by_key(|(cell, _)| *cell);
        for at in 1..lines.len() {
            let (cell, Rect { y, height, .. }) = (lines[at].0, lines[at].1.bounds);
            let earlier = lines[..at].iter().rev();
            let lower =
                earlier.take_while(|(it, line)| *it == cell && line.bounds.y > y + height / 2);
            let first = at - lower.count();
            lines[first..=at].rotate_right(1);
        }
        let with_words = lines
            .into_iter()
            .flat_map(|(_, it)| once(it).chain(self.words(it.key)));
        with_words.cloned().collect()
    }

    fn area_of(&self, table: &Table<CanvasSpace>) -> Rect<CanvasSpace> {
        let ends = table.columns.iter().flat_map(|it| [it.from, it.to]);
        let area = Rect::around(&Vec::from_iter(ends));
        area.unwrap_or(Rect::new(0, 0, 1, 1))
            .clamped(self.canvas.size())
    }
}

fn is_table_under(item: &Item, area: Rect<CanvasSpace>) -> bool {
    4 * item.bounds.overlap(area) > item.bounds.area().min(area.area()) && item.table().is_some()
}
