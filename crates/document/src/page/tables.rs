//! A region's grid in its JSON, the cell of each of its lines, and their order.

use std::{
    collections::{HashMap, HashSet},
    iter::once,
};

use super::{
    AnnotationKey, Granularity, Page, PageError,
    annotation::{Annotation, Edit, Item},
    json::Json,
};
use crate::{
    geometry::{CanvasSpace, Point, Rect, Size},
    table::{Cell, MAX_CELLS, Table},
};

const TABLE: &str = "table";
/// For a line that belongs to another cell than the one where its centre lies.
pub const CELL_POINT: &str = "cellPoint";

pub type Tables = HashMap<AnnotationKey, Table<CanvasSpace>>;

/// `None` where there is no grid. A client's own property of that name, in another shape, is none of Scribe's.
fn stated(tree: &Json<'_>) -> Option<Result<Table<CanvasSpace>, String>> {
    let table = tree.get(TABLE)?;
    let is_list = |name| matches!(table.get(name), Some(Json::Array(_)));
    (is_list("rows") || is_list("columns")).then(|| {
        let table: Table<_> = table.decode(TABLE)?;
        table.check().map(|()| table)
    })
}

impl Annotation {
    pub fn table(&self) -> Option<Table<CanvasSpace>> {
        let may_have = self.is(Granularity::Block) && self.json.contains("\"table\":");
        may_have.then(|| stated(&self.tree())?.ok())?
    }

    pub fn cell_point(&self) -> Option<Point<CanvasSpace>> {
        let point = || self.tree().get(CELL_POINT)?.decode(CELL_POINT).ok();
        let [x, y] = self.json.contains(CELL_POINT).then(point)??;
        Some(Point::new(x, y))
    }

    pub fn cell_in(&self, table: &Table<CanvasSpace>) -> Cell {
        let point = self.cell_point().map(|point| Rect::between(point, point));
        table.cell_at(point.unwrap_or(self.bounds))
    }
}

impl Edit<'_> {
    pub fn table(mut self, table: Option<&Table<CanvasSpace>>) -> Self {
        if let Some(table) = table {
            self.tree.set(TABLE, Json::encode(table));
        }
        self
    }

    pub fn cell_point(self, point: Option<Point<CanvasSpace>>) -> Self {
        self.put(CELL_POINT, point.map(|it| Json::encode(&[it.x, it.y])))
    }

    /// Holds a line to its cell, unless it lies there.
    pub fn cell(self, table: &Table<CanvasSpace>, cell: Cell) -> Self {
        let lies_there = table.cell_at(self.header.bounds) == cell;
        self.cell_point((!lies_there).then(|| table.centre(cell)))
    }

    pub fn check_table(&self, size: Size<CanvasSpace>) -> Result<(), String> {
        let Some(table) = stated(&self.tree).transpose()? else {
            return Ok(());
        };
        let rulings = table.rows.iter().chain(&table.columns);
        let mut points = rulings.flat_map(|ruling| [ruling.from, ruling.to]);
        match points.all(|point| point.clamped(size) == point) {
            true => Ok(()),
            false => Err(format!(
                "its table's rulings must lie inside the {} by {} Canvas",
                size.width, size.height
            )),
        }
    }

    pub fn check_cell_point(&self) -> Result<(), String> {
        let point = self.tree.get(CELL_POINT);
        point.map_or(Ok(()), |it| it.decode::<[u32; 2]>(CELL_POINT).map(drop))
    }
}

impl Page {
    /// By the key of their region.
    pub(super) fn tables(&self) -> Tables {
        self.all(Granularity::Block)
            .filter_map(|block| Some((block.key, block.table()?)))
            .collect()
    }

    pub(super) fn check_cells(&self) -> Result<(), PageError> {
        match self.tables().values().map(Table::cell_count).sum() {
            ..=MAX_CELLS => Ok(()),
            _ => Err(PageError::TooManyCells),
        }
    }

    /// With the lines of each table together, where its first stood, and row by row.
    pub(super) fn arranged(self) -> Self {
        let tables = self.tables();
        if tables.is_empty() {
            return self;
        }
        let table_of = |line: &Item| tables.get_key_value(&line.parent?);
        let mut members = HashMap::<_, Vec<_>>::new();
        for line in self.all(Granularity::Line) {
            if let Some((region, table)) = table_of(line) {
                let cell = line.cell_in(table);
                members.entry(region).or_default().push((cell, line));
            }
        }
        let mut items = Vec::with_capacity(self.items.len());
        for item in self.items.iter() {
            let line = match item.granularity {
                Some(Granularity::Line) => Some(item),
                Some(Granularity::Word) => item.parent.and_then(|key| self.line(key)),
                _ => None,
            };
            let Some((region, _)) = line.and_then(table_of) else {
                items.push(item.clone());
                continue;
            };
            let mut lines = members.remove(region).unwrap_or_default();
            lines.sort_by_key(|(cell, _)| *cell);
            for (_, line) in lines {
                items.extend(once(line).chain(self.words(line.key)).cloned());
            }
        }
        self.with_items(items)
    }

    /// Puts the lines that a job has added to `before` into the tables that people had drawn where they lie.
    pub(super) fn with_detections_in_tables(self, before: &Self) -> Self {
        let drawn: Vec<_> = before
            .all(Granularity::Block)
            .filter(|block| block.table().is_some())
            .collect();
        let (mut left, mut kept) = (HashSet::new(), HashSet::new());
        let adopted = |item: &Item| {
            let is_detected = item.is(Granularity::Line) && before.get(item.key).is_none();
            let holds = |table: &&&Item| 2 * table.bounds.overlap(item.bounds) > item.bounds.area();
            match drawn.iter().filter(|_| is_detected).find(holds) {
                Some(table) => {
                    left.extend(item.parent);
                    let edit = item.edit().parent(Some(table.key));
                    edit.cell_point(None).finish()
                }
                None => {
                    kept.extend(item.parent);
                    item.clone()
                }
            }
        };
        let mut items: Vec<_> = self.items.iter().map(adopted).collect();
        items.retain(|item| !left.contains(&item.key) || kept.contains(&item.key));
        self.with_items(items).arranged()
    }
}
