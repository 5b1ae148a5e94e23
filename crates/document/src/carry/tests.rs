//! A made-up register: a number and a day on an entry's first line, its text on several, and a fee on the last.

use scribe_domain::ImageId;

use crate::{
    geometry::{CanvasSpace, Point, Rect, Size},
    layout::{Layout, Line, Region, Word},
    page::{AnnotationKey, Page, Site},
    table::{Ruling, Table},
};

const EDGES: [f32; 5] = [200.0, 320.0, 480.0, 1300.0, 1500.0];
const NAMES: [&str; 4] = ["Number", "Dated", "Parties", "Duty"];
const PITCH: f32 = 60.0;
const TEXT: [&str; 6] = ["sale", "between", "of", "widow", "mortgage", "and"];

#[derive(Clone, Copy)]
struct Scan {
    shift: [f32; 2],
    scale: f32,
    angle: f32,
    has_heading: bool,
    is_mirrored: bool,
}

const PLAIN: Scan = Scan {
    shift: [0.0; 2],
    scale: 1.0,
    angle: 0.0,
    has_heading: true,
    is_mirrored: false,
};

impl Scan {
    fn point(&self, x: f32, y: f32) -> Point<CanvasSpace> {
        let x = if self.is_mirrored { 1700.0 - x } else { x };
        let ((sin, cos), x, y) = (self.angle.sin_cos(), x - 850.0, y - 1000.0);
        Point::new(
            ((x * cos - y * sin + 850.0 + self.shift[0]) * self.scale) as u32,
            ((x * sin + y * cos + 1000.0 + self.shift[1]) * self.scale) as u32,
        )
    }

    /// Each word with where it starts.
    fn line(&self, y: f32, words: &[(f32, String)]) -> Line<CanvasSpace> {
        let word = |(x, text): &(f32, String)| Word {
            shape: Rect::between(
                self.point(*x, y - 20.0),
                self.point(x + 18.0 * text.len() as f32, y + 20.0),
            )
            .into(),
            text: text.clone(),
            confidence: None,
        };
        let words: Vec<_> = words.iter().map(word).collect();
        let bounds = words.iter().map(|it| it.shape.bounds).reduce(Rect::union);
        let text = Vec::from_iter(words.iter().map(|it| &*it.text)).join(" ");
        Line {
            words,
            ..Line::new(bounds.unwrap().into(), text)
        }
    }

    /// Each line runs across all the columns. `entries` says how many lines each has.
    fn lines(&self, entries: &[usize]) -> Vec<Line<CanvasSpace>> {
        let at = |column: usize, text: String| (EDGES[column] + 10.0, text);
        let heading = Vec::from_iter((0..4).map(|column| at(column, NAMES[column].into())));
        let mut lines = Vec::from_iter(self.has_heading.then(|| self.line(230.0, &heading)));
        let mut y = 300.0;
        for (number, &count) in entries.iter().enumerate() {
            for line in 0..count {
                let mut words = Vec::new();
                if line == 0 {
                    words.extend([at(0, (101 + number).to_string()), at(1, "17".into())]);
                }
                let (mut x, end) = (
                    EDGES[2] + 12.0,
                    if line + 1 == count { 900.0 } else { 1140.0 },
                );
                while x < end {
                    let word = TEXT[(words.len() + lines.len() * 5) % TEXT.len()];
                    words.push((x, word.into()));
                    x += 18.0 * (word.len() + 1) as f32;
                }
                words.extend((line + 1 == count).then(|| at(3, "2.20".into())));
                lines.push(self.line(y, &words));
                y += PITCH;
            }
        }
        lines
    }

    fn page(&self, lines: Vec<Line<CanvasSpace>>, table: Option<Table<CanvasSpace>>) -> Page {
        let size = Size::new((2000.0 * self.scale) as u32, (2600.0 * self.scale) as u32);
        let bounds = Rect::new(0, 0, size.width, size.height);
        let regions = vec![Region {
            table,
            ..Region::new("text", bounds.into(), lines)
        }];
        let canvas = Site::new("https://scribe.test").canvas(ImageId(1), None, size);
        Page::from_engine(&canvas, Layout { size, regions }).unwrap()
    }

    /// With the grid that a person would draw.
    fn form(&self) -> super::Form {
        let entries = [3, 1, 4, 2, 3, 2];
        let ends = entries.iter().scan(270.0, |y, &count| {
            *y += count as f32 * PITCH;
            Some(*y)
        });
        let rows: Vec<_> = [200.0, 270.0].into_iter().chain(ends).collect();
        let ruling = |[a, b, c, d]: [f32; 4]| Ruling {
            from: self.point(a, b),
            to: self.point(c, d),
        };
        let table = Table {
            names: NAMES.map(String::from).into(),
            header_rows: 1,
            ..Table::new(
                Vec::from_iter(rows.iter().map(|&y| ruling([EDGES[0], y, EDGES[4], y]))),
                EDGES.map(|x| ruling([x, 200.0, x, rows[7]])).into(),
            )
        };
        let page = self.page(self.lines(&entries), Some(table));
        let json: serde_json::Value = page.to_json().parse().unwrap();
        let key = AnnotationKey::of(json["items"][0]["id"].as_str().unwrap());
        page.form(key).unwrap()
    }
}

/// The table, and for each of its rows the lines of each cell.
fn carried(form: &super::Form, page: &Page) -> (Table<CanvasSpace>, Vec<Vec<Vec<String>>>) {
    let page = page.with_table(&page.fitted(form).unwrap()).unwrap();
    let mut regions = page.to_layout().regions.into_iter();
    let region = regions.find(|it| it.table.is_some()).unwrap();
    let table = region.table.unwrap();
    let mut rows = vec![vec![Vec::new(); table.column_count()]; table.row_count()];
    for line in region.lines {
        let cell = line.cell.unwrap();
        rows[cell.row][cell.column].push(line.text);
    }
    (table, rows)
}

fn assert_has_entries(rows: &[Vec<Vec<String>>], entries: &[usize], case: &str) {
    let summary = |row: &Vec<Vec<String>>| {
        let [number, day, _, fee] = [0, 1, 2, 3].map(|at| row[at].concat());
        format!("{number} {day} {} {fee}", row[2].len())
    };
    let wanted = (101..).zip(entries);
    let wanted = wanted.map(|(number, lines)| format!("{number} 17 {lines} 2.20"));
    assert_eq!(
        Vec::from_iter(rows.iter().map(summary)),
        Vec::from_iter(wanted),
        "{case}"
    );
}

#[test]
fn a_grid_fits_scans_that_are_shifted_scaled_and_turned_and_have_other_rows() {
    let (form, entries) = (PLAIN.form(), [1, 1, 5, 2, 2, 6, 1, 3, 4]);
    for (shift, scale, angle) in [
        ([-150.0, 90.0], 1.0, 0.0),
        ([380.0, -60.0], 1.0, 0.025),
        ([40.0, 200.0], 1.07, -0.03),
        ([0.0, 0.0], 0.5, 0.01),
    ] {
        let scan = Scan {
            shift,
            scale,
            angle,
            ..PLAIN
        };

        let (table, rows) = carried(&form, &scan.page(scan.lines(&entries), None));

        assert_eq!(rows[0].concat(), NAMES);
        assert_eq!(
            (table.header_rows, table.names),
            (1, NAMES.map(String::from).into())
        );
        assert_has_entries(&rows[1..], &entries, &format!("{shift:?} {scale} {angle}"));
    }
}

#[test]
fn a_page_without_the_heading_has_no_header_row() {
    let scan = Scan {
        has_heading: false,
        shift: [60.0, -150.0],
        ..PLAIN
    };

    let (table, rows) = carried(&PLAIN.form(), &scan.page(scan.lines(&[2, 3, 1]), None));

    assert_eq!(table.header_rows, 0);
    assert_has_entries(&rows, &[2, 3, 1], "");
}

#[test]
fn columns_that_run_from_the_right_stay_so() {
    let first = Scan {
        is_mirrored: true,
        ..PLAIN
    };
    let scan = Scan {
        shift: [120.0, 30.0],
        ..first
    };

    let (_, rows) = carried(&first.form(), &scan.page(scan.lines(&[2, 4, 1, 3]), None));

    assert_has_entries(&rows[1..], &[2, 4, 1, 3], "");
}

#[test]
fn a_line_that_a_person_wrote_stays_whole() {
    let page = PLAIN.page(PLAIN.lines(&[2, 3, 2]), None);
    let typed = page.lines()[1].text.replace("101", "100");
    let draft = page.to_json().replace(&page.lines()[1].text, &typed);

    let (_, rows) = carried(&PLAIN.form(), &page.revise(&draft).unwrap());

    assert!(rows.concat().concat().contains(&typed), "{rows:?}");
}

#[test]
fn the_lines_of_a_cell_come_from_the_top_down() {
    let read = |lines| carried(&PLAIN.form(), &PLAIN.page(lines, None)).1;
    let mut backwards = PLAIN.lines(&[2, 3, 2]);
    backwards.reverse();

    assert_eq!(read(backwards), read(PLAIN.lines(&[2, 3, 2])));
}

#[test]
fn prose_and_a_title_page_do_not_fit() {
    let words = |line: usize, from: f32, count: usize| {
        let word = |at: usize| {
            (
                from + 130.0 * at as f32 + (line * 37 % 90) as f32,
                "letter".into(),
            )
        };
        PLAIN.line(
            300.0 + PITCH * line as f32,
            &Vec::from_iter((0..count).map(word)),
        )
    };
    let prose = Vec::from_iter((0..20).map(|line| words(line, 200.0, 10)));
    let title = Vec::from_iter((0..3).map(|line| words(3 * line, 650.0, 3)));

    for lines in [prose, title] {
        assert_eq!(PLAIN.page(lines, None).fitted(&PLAIN.form()), None);
    }
}
