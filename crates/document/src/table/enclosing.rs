//! The rulings of a table that a file gives as cells, each with its own outline.

use super::{Cell, MAX_CELLS, Ruling, Span, Table};
use crate::geometry::{Point, Rect, Space};

pub struct DrawnCell<S> {
    pub span: Span,
    /// Empty when it is not known.
    pub outline: Vec<Point<S>>,
}

impl<S: Space> Table<S> {
    /// Rulings that run along the cells' edges or, if those make no grid, evenly over `bounds`. Of cells that overlap,
    /// the first keeps its span. `None` for a table over the limits, or of more cells than `room`.
    pub fn enclosing(cells: &[DrawnCell<S>], bounds: Rect<S>, room: usize) -> Option<Self> {
        let rows = cells.iter().map(|it| it.span.row + it.span.rows).max()?;
        let columns = cells
            .iter()
            .map(|it| it.span.column + it.span.columns)
            .max()?;
        if rows.saturating_mul(columns) > room || cells.len() > MAX_CELLS {
            return None;
        }
        let mut table = Self::even(bounds, rows, columns);
        table.check().ok()?;
        let tells_cells_apart = |fitted: &Self| {
            let mut cells = cells.iter().map(|it| it.span.first());
            cells.all(|cell| {
                fitted.cell_at(Rect::between(fitted.centre(cell), fitted.centre(cell))) == cell
            })
        };
        if let Some(fitted) = Self::fitted(cells, rows, columns).filter(tells_cells_apart) {
            table = fitted;
        }
        let mut taken = vec![false; rows * columns];
        let at = |cell: Cell| cell.row * columns + cell.column;
        for cell in cells {
            taken[at(cell.span.first())] = true;
        }
        for span in cells
            .iter()
            .map(|it| it.span)
            .filter(|it| it.rows * it.columns > 1)
        {
            if table.holder(span.first()) == span.first()
                && span.covered().skip(1).all(|cell| !taken[at(cell)])
            {
                span.covered().for_each(|cell| taken[at(cell)] = true);
                table.spans.push(span);
            }
        }
        table.spans.sort_by_key(|span| span.first());
        table.spans.dedup_by_key(|span| span.first());
        Some(table)
    }

    fn even(bounds: Rect<S>, rows: usize, columns: usize) -> Self {
        let part =
            |length: u32, n: usize, of: usize| (u64::from(length) * n as u64 / of as u64) as u32;
        let row = |n| {
            let y = bounds.y + part(bounds.height, n, rows);
            [bounds.x, y, bounds.right(), y].into()
        };
        let column = |n| {
            let x = bounds.x + part(bounds.width, n, columns);
            [x, bounds.y, x, bounds.bottom()].into()
        };
        Self::new(
            (0..=rows).map(row).collect(),
            (0..=columns).map(column).collect(),
        )
    }

    fn fitted(cells: &[DrawnCell<S>], rows: usize, columns: usize) -> Option<Self> {
        let axes = Axes::of(cells);
        let (mut on_rows, mut on_columns) =
            (vec![Vec::new(); rows + 1], vec![Vec::new(); columns + 1]);
        for DrawnCell { span, outline } in cells {
            for (row, down) in [(span.row, -1.0), (span.row + span.rows, 1.0)] {
                for (column, on) in [(span.column, -1.0), (span.column + span.columns, 1.0)] {
                    let outward = |[u, v]: &[f64; 2]| on * u + down * v;
                    let points = outline.iter().map(|&point| axes.measure(point));
                    if let Some([u, v]) = points.max_by(|a, b| outward(a).total_cmp(&outward(b))) {
                        on_rows[row].push([u, v]);
                        on_columns[column].push([v, u]);
                    }
                }
            }
        }
        let ruling = |ends: [[f64; 2]; 2]| Ruling {
            from: axes.point(ends[0]),
            to: axes.point(ends[1]),
        };
        let swapped = |ends: [[f64; 2]; 2]| ruling(ends.map(|[v, u]| [u, v]));
        Some(Self::new(
            lines_through(&on_rows)?.into_iter().map(ruling).collect(),
            lines_through(&on_columns)?
                .into_iter()
                .map(swapped)
                .collect(),
        ))
    }
}

/// How a table lies on the page: measured so, its columns follow each other along `u`, and its rows along `v`.
#[derive(Clone, Copy)]
struct Axes {
    is_sideways: bool,
    signs: [f64; 2],
}

impl Axes {
    fn of<S: Space>(cells: &[DrawnCell<S>]) -> Self {
        let trend = |index: fn(Span) -> usize| {
            [
                |it: Rect<S>| it.x.midpoint(it.right()),
                |it: Rect<S>| it.y.midpoint(it.bottom()),
            ]
            .map(|middle| {
                let placed = cells.iter().filter_map(|cell| {
                    Some([
                        index(cell.span) as f64,
                        middle(Rect::around(&cell.outline)?).into(),
                    ])
                });
                regression(&placed.collect::<Vec<_>>()).map_or(0.0, |line| line.slope)
            })
        };
        let (across, down) = (
            trend(|it| 2 * it.column + it.columns),
            trend(|it| 2 * it.row + it.rows),
        );
        let is_sideways = across[1].abs() + down[0].abs() > across[0].abs() + down[1].abs();
        let ways = if is_sideways {
            [across[1], down[0]]
        } else {
            [across[0], down[1]]
        };
        Self {
            is_sideways,
            signs: ways.map(|way| if way < 0.0 { -1.0 } else { 1.0 }),
        }
    }

    fn measure<S>(self, Point { x, y, .. }: Point<S>) -> [f64; 2] {
        let [u, v] = if self.is_sideways { [y, x] } else { [x, y] };
        [self.signs[0] * f64::from(u), self.signs[1] * f64::from(v)]
    }

    fn point<S: Space>(self, [u, v]: [f64; 2]) -> Point<S> {
        let [u, v] = [self.signs[0] * u, self.signs[1] * v].map(|it| it.round() as u32);
        if self.is_sideways {
            Point::new(v, u)
        } else {
            Point::new(u, v)
        }
    }
}

/// The ends of a straight line through each set of points. One without points lies evenly between its neighbours.
fn lines_through(sets: &[Vec<[f64; 2]>]) -> Option<Vec<[[f64; 2]; 2]>> {
    let along = || sets.iter().flatten().map(|point| point[0]);
    let ends = [along().reduce(f64::min)?, along().reduce(f64::max)?];
    let known: Vec<_> = sets
        .iter()
        .enumerate()
        .filter_map(|(n, points)| Some((n, regression(points)?)))
        .collect();
    let line = |n: usize| {
        let (before, one) = known[known.partition_point(|&(at, _)| at <= n).checked_sub(1)?];
        let &(after, other) = known.get(known.partition_point(|&(at, _)| at < n))?;
        let share = (n - before) as f64 / (after - before).max(1) as f64;
        Some(ends.map(|end| [end, one.at(end) + share * (other.at(end) - one.at(end))]))
    };
    (0..sets.len()).map(line).collect()
}

#[derive(Clone, Copy)]
struct Straight {
    through: [f64; 2],
    slope: f64,
}

impl Straight {
    fn at(self, x: f64) -> f64 {
        self.through[1] + self.slope * (x - self.through[0])
    }
}

/// By least squares.
fn regression(points: &[[f64; 2]]) -> Option<Straight> {
    points.first()?;
    let sum = |term: &dyn Fn(&[f64; 2]) -> f64| points.iter().map(term).sum::<f64>();
    let [x, y] = [0, 1].map(|axis| sum(&|point| point[axis]) / points.len() as f64);
    let spread = sum(&|point| (point[0] - x).powi(2));
    Some(Straight {
        through: [x, y],
        slope: sum(&|point| (point[0] - x) * (point[1] - y)) / spread.max(1e-6),
    })
}
