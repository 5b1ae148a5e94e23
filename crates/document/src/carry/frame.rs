//! A table's own coordinates: x runs along its rows in the order of reading, y down its columns, from its middle.

use crate::{
    geometry::{CanvasSpace, Point, Rect, Size},
    table::{Ruling, Span, Table},
};

pub(super) type At = [f32; 2];

/// How those coordinates lie on one page.
#[derive(Clone, Copy, Debug)]
pub(super) struct Frame {
    origin: At,
    /// One step of each coordinate, in pixels.
    along: At,
    down: At,
}

/// A ruling: the y of a row's for each x, or the x of a column's for each y.
#[derive(Clone, Copy, Debug)]
pub(super) struct Rule {
    pub offset: f32,
    pub slope: f32,
}

impl Rule {
    pub fn at(self, along: f32) -> f32 {
        self.offset + self.slope * along
    }

    pub fn moved(self, by: f32) -> Self {
        Self {
            offset: self.offset + by,
            ..self
        }
    }

    /// `None` if it runs more across its axis than along it.
    fn through([from, to]: [At; 2]) -> Option<Self> {
        let slope = (to[1] - from[1]) / (to[0] - from[0]);
        (slope.abs() < 0.9).then(|| Self {
            offset: from[1] - slope * from[0],
            slope,
        })
    }
}

/// Between which two rules a place lies. `None` outside them all.
pub(super) fn slot(rules: &[Rule], place: f32, along: f32) -> Option<usize> {
    let passed = rules.partition_point(|rule| rule.at(along) <= place);
    passed.checked_sub(1).filter(|_| passed < rules.len())
}

fn dot(a: At, b: At) -> f32 {
    a[0] * b[0] + a[1] * b[1]
}

fn pixels(point: Point<CanvasSpace>) -> At {
    [point.x as f32, point.y as f32]
}

impl Frame {
    pub fn of(table: &Table<CanvasSpace>) -> Option<Self> {
        let whole = Span {
            row: 0,
            column: 0,
            rows: table.row_count(),
            columns: table.column_count(),
        };
        let [a, b, c, d] = table.corners(whole).map(pixels);
        let down = [0, 1].map(|axis| c[axis] + d[axis] - a[axis] - b[axis]);
        let length = Some(dot(down, down).sqrt()).filter(|&length| length > 0.0)?;
        let down = down.map(|step| step / length);
        let way = dot([down[1], -down[0]], [b[0] - a[0], b[1] - a[1]]).signum();
        Some(Self {
            origin: [0, 1].map(|axis| (a[axis] + b[axis] + c[axis] + d[axis]) / 4.0),
            along: [way * down[1], -way * down[0]],
            down,
        })
    }

    /// On a page that is `scale` times as large, and turned about the table's middle.
    pub fn rescanned(self, scale: f32, angle: f32) -> Self {
        let (sin, cos) = angle.sin_cos();
        let turned = |[x, y]: At| [scale * (x * cos - y * sin), scale * (x * sin + y * cos)];
        Self {
            origin: self.origin.map(|at| at * scale),
            along: turned(self.along),
            down: turned(self.down),
        }
    }

    /// With its origin at this place.
    pub fn moved(self, to: At) -> Self {
        Self {
            origin: self.on_page(to),
            ..self
        }
    }

    /// The centre of a box, and its length and height.
    pub fn measure(&self, bounds: Rect<CanvasSpace>) -> (At, At) {
        let [width, height] = [bounds.width, bounds.height].map(|side| side as f32);
        let sides = match self.along[0].abs() > self.along[1].abs() {
            true => [width, height],
            false => [height, width],
        };
        let centre = [
            bounds.x as f32 + width / 2.0,
            bounds.y as f32 + height / 2.0,
        ];
        let scale = dot(self.down, self.down).sqrt();
        (self.place(centre), sides.map(|side| side / scale))
    }

    /// Those of the rows, and of the columns.
    pub fn rules(&self, table: &Table<CanvasSpace>) -> Option<[Vec<Rule>; 2]> {
        let ends = |ruling: &Ruling<_>| [ruling.from, ruling.to].map(|it| self.place(pixels(it)));
        let row = |ruling| Rule::through(ends(ruling));
        let column = |ruling| Rule::through(ends(ruling).map(|[x, y]| [y, x]));
        Some([
            table.rows.iter().map(row).collect::<Option<_>>()?,
            table.columns.iter().map(column).collect::<Option<_>>()?,
        ])
    }

    pub fn table(
        &self,
        rows: &[Rule],
        columns: &[Rule],
        size: Size<CanvasSpace>,
    ) -> Table<CanvasSpace> {
        let crossing = |row: Rule, column: Rule| {
            let y = row.at(column.offset) / (1.0 - row.slope * column.slope);
            self.on_page([column.at(y), y])
        };
        let outer = |rules: &[Rule]| [rules[0], rules[rules.len() - 1]];
        let row = |&row: &Rule| clipped(outer(columns).map(|it| crossing(row, it)), size);
        let column = |&column: &Rule| clipped(outer(rows).map(|it| crossing(it, column)), size);
        Table::new(
            rows.iter().map(row).collect(),
            columns.iter().map(column).collect(),
        )
    }

    fn place(&self, [x, y]: At) -> At {
        let from_origin = [x - self.origin[0], y - self.origin[1]];
        [self.along, self.down].map(|step| dot(from_origin, step) / dot(step, step))
    }

    fn on_page(&self, [x, y]: At) -> At {
        [0, 1].map(|axis| self.origin[axis] + x * self.along[axis] + y * self.down[axis])
    }
}

/// A ruling that leaves the page is shortened, so that it keeps its slope.
fn clipped([from, to]: [At; 2], size: Size<CanvasSpace>) -> Ruling<CanvasSpace> {
    let long = usize::from((to[1] - from[1]).abs() > (to[0] - from[0]).abs());
    let side = [size.width, size.height][long] as f32;
    let [from, to] = [from, to].map(|end| {
        let share = (end[long].clamp(0.0, side) - from[long]) / (to[long] - from[long]);
        let [x, y] = [0, 1].map(|axis| from[axis] + share * (to[axis] - from[axis]));
        Point::new(x.round() as u32, y.round() as u32).clamped(size)
    });
    Ruling { from, to }
}
