//! Tables, and what only looks like one. Measures are in the heights of a line.

use scribe_document::geometry::Size;

use crate::{
    layout::{Block, Found, Joining, Kind, Stroke, arrange, runs_leftwards},
    strip::{Strip, turn},
};

const SCALE: f32 = 30.0;
const SKEW: f32 = 0.02;

#[derive(Default)]
struct Page {
    found: Vec<Found>,
    strokes: Vec<Stroke>,
}

fn on_scan([x, y]: [f32; 2]) -> [f32; 2] {
    turn([x * SCALE, y * SCALE], SKEW)
}

/// Between the two, and different from one row to the next.
fn ragged(row: usize, least: f32, most: f32) -> f32 {
    least + (most - least) * (row * 7 % 11) as f32 / 10.0
}

impl Page {
    fn put(&mut self, x: f32, y: f32, width: f32) -> &mut Found {
        let strip = Strip::upright((x - 0.25) * SCALE, y * SCALE, (width + 0.5) * SCALE, SCALE);
        self.found.push(Found {
            strip: strip.turned(SKEW),
            blanks: Vec::new(),
        });
        self.found.last_mut().unwrap()
    }

    fn prose(&mut self, x: f32, top: f32, width: f32, rows: usize) {
        for row in 0..rows {
            let short = if row % 7 == 6 { width / 2.0 } else { 0.0 };
            self.put(x, top + 1.2 * row as f32, width - short);
        }
    }

    fn rule(&mut self, from: [f32; 2], to: [f32; 2]) {
        self.strokes.push([from, to].map(on_scan));
    }

    fn arranged(&self, joining: Joining) -> Vec<Block> {
        arrange(
            &self.found,
            &self.strokes,
            0.0,
            Size::new(1500, 2000),
            joining,
        )
    }

    /// For each line of each table in its order, the number of the one of these columns that it starts in.
    fn tables(&self, columns: &[f32]) -> Vec<String> {
        let column = |line: &Strip| {
            let start = turn(line.at(-line.length / 2.0, 0.0), -SKEW)[0] / SCALE;
            columns.partition_point(|&x| x < start + 0.6).to_string()
        };
        let blocks = self.arranged(Joining::default());
        let tables = blocks.iter().filter(|block| block.kind == Kind::Table);
        tables
            .map(|it| it.lines.iter().map(column).collect())
            .collect()
    }
}

#[test]
fn a_table_beside_prose_and_under_it_takes_none_of_it() {
    let mut page = Page::default();
    page.prose(2.0, 2.0, 24.0, 5);
    page.prose(28.0, 2.0, 14.0, 20);
    for row in 0..6 {
        let y = 10.0 + 1.3 * row as f32;
        page.put(2.0, y, ragged(row, 5.0, 10.0));
        page.put(15.0, y, 2.5);
        page.put(23.0, y, 3.0);
    }

    assert_eq!(page.tables(&[2.0, 15.0, 23.0, 28.0]), ["123".repeat(6)]);
    let blocks = page.arranged(Joining::default());
    let kinds = Vec::from_iter(blocks.iter().map(|it| (it.kind, it.lines.len())));
    assert_eq!(
        kinds,
        [(Kind::Text, 5), (Kind::Table, 18), (Kind::Text, 20)]
    );
}

#[test]
fn a_register_has_a_row_for_each_entry_and_is_parted_at_its_rules() {
    let (mut page, mut y) = (Page::default(), 3.0);
    for x in [1.0, 4.0, 22.0, 26.0] {
        page.rule([x, 2.0], [x, 30.0]);
    }
    for lines in [3, 5, 2, 4] {
        let first = page.put(2.0, y, 19.5);
        first.blanks.push([3.8, 4.2].map(|x| on_scan([x, y + 0.5])));
        for _ in 1..lines {
            y += 1.1;
            page.put(4.3, y, 17.2);
        }
        page.put(23.0, y, 2.0);
        y += 1.3;
    }

    assert_eq!(page.tables(&[2.0, 4.2, 23.0]), ["1222312222231223122223"]);
    let blocks = page.arranged(Joining::default());
    let grid = blocks[0].grid.as_ref().unwrap();
    assert_eq!([grid.rows.len(), grid.columns.len()], [5, 4]);
}

#[test]
fn long_cells_are_read_row_by_row_where_rules_or_gaps_show_the_rows() {
    for is_ruled in [true, false] {
        let (mut page, mut y) = (Page::default(), 2.0);
        for row in [[2, 3], [3, 1], [1, 2], [2, 2]] {
            for (x, lines) in [2.0, 20.0].into_iter().zip(row) {
                for line in 0..lines {
                    let width = if line + 1 == lines { 9.0 } else { 15.0 };
                    page.put(x, y + line as f32, width);
                }
            }
            y += row[0].max(row[1]) as f32 + if is_ruled { 0.2 } else { 0.8 };
            if is_ruled {
                page.rule([1.0, y - 0.1], [36.0, y - 0.1]);
            }
        }

        assert_eq!(page.tables(&[2.0, 20.0]), ["1122211121221122"]);
    }
}

#[test]
fn ruled_prose_verse_lists_and_lined_paper_are_no_tables() {
    let [mut newspaper, mut verse, mut list, mut notebook] = [(); 4].map(|()| Page::default());
    for x in [2.0, 17.0, 32.0] {
        newspaper.prose(x, 2.0, 14.0, 25);
        newspaper.rule([x - 0.5, 1.0], [x - 0.5, 33.0]);
    }
    notebook.prose(7.0, 2.0, 25.0, 20);
    for x in [1.0, 6.5, 33.0] {
        notebook.rule([x, 1.0], [x, 28.0]);
    }
    for row in 0..20 {
        let y = 2.0 + 1.2 * row as f32;
        verse.put(2.0, y, ragged(row, 8.0, 14.0));
        verse.put(20.0, y, ragged(row + 3, 8.0, 14.0));
        list.put(2.0, y, 1.0);
        list.put(4.5, y, ragged(row, 8.0, 20.0));
        notebook.rule([1.0, y - 0.1], [33.0, y - 0.1]);
        if row % 5 == 0 {
            notebook.put(2.0, y, 3.0);
        }
    }

    for (number, page) in [newspaper, verse, list, notebook].iter().enumerate() {
        assert_eq!(page.tables(&[]), [""; 0], "page {number}");
    }
}

#[test]
fn digits_that_were_found_as_one_piece_go_to_their_rows() {
    let mut page = Page::default();
    let blank =
        |row: usize| [-0.25, 0.25].map(|half| on_scan([2.5, 2.0 + 1.2 * row as f32 + half]));
    page.found.push(Found {
        strip: Strip::upright(2.0 * SCALE, 2.0 * SCALE, SCALE, 6.0 * SCALE).turned(SKEW),
        blanks: (1..5).map(blank).collect(),
    });
    for row in 0..5 {
        page.put(6.0, 2.1 + 1.2 * row as f32, 3.0);
        page.put(12.0, 2.1 + 1.2 * row as f32, 2.0);
    }

    assert_eq!(page.tables(&[2.0, 6.0, 12.0]), ["123".repeat(5)]);
}

#[test]
fn paragraphs_that_end_at_the_right_show_a_script_that_runs_leftwards() {
    let [mut latin, mut arabic] = [(); 2].map(|()| Page::default());
    latin.prose(2.0, 2.0, 20.0, 22);
    for row in 0..22 {
        let short = if row % 7 == 6 { 10.0 } else { 0.0 };
        arabic.put(2.0 + short, 2.0 + 1.2 * row as f32, 20.0 - short);
    }
    let strips = |page: &Page| Vec::from_iter(page.found.iter().map(|it| it.strip));

    assert!(runs_leftwards(&strips(&arabic), 0.0) && !runs_leftwards(&strips(&latin), 0.0));
}
