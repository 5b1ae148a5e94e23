//! Generated pages: lines are set in reading order, then broken, jittered, scaled, turned and shuffled.

use std::f32::consts::{FRAC_PI_2, PI};

use rand::{RngExt, SeedableRng, rngs::StdRng, seq::SliceRandom};

use super::*;

const PAGES: u64 = 100;

/// Measures are in the heights of an ordinary line.
struct Page {
    random: StdRng,
    lines: Vec<(Strip, Kind)>,
    /// From one line to the next.
    pitch: f32,
    /// How far an end of a line strays, and three times how far its middle does.
    jitter: f32,
    /// The share of lines that the detector finds in two pieces, and the widest gap between those.
    broken: (f32, f32),
    /// The share of lines that it runs into the next column.
    bridged: f32,
}

impl Page {
    fn between(&mut self, low: f32, high: f32) -> f32 {
        self.random.random_range(low..=high)
    }

    fn put(&mut self, kind: Kind, x: f32, y: f32, width: f32, height: f32) {
        let [left, right, down] = [(); 3].map(|()| self.between(-self.jitter, self.jitter));
        let (length, height) = (
            width + height / 2.0 + right - left,
            height * self.between(0.92, 1.08),
        );
        self.lines.push((
            Strip::upright(x + left - height / 4.0, y + down / 3.0, length, height),
            kind,
        ));
    }

    fn line(&mut self, x: f32, y: f32, width: f32) {
        self.put(Kind::Text, x, y, width, 1.0);
    }

    /// Indented paragraphs, whose lines fall short of the right edge by up to `ragged`. Answers where it ends.
    fn column(&mut self, x: f32, top: f32, width: f32, rows: usize, ragged: f32) -> f32 {
        let mut left_in_paragraph = 6;
        for row in 0..rows {
            let indent = if left_in_paragraph == 0 { 1.0 } else { 0.0 };
            if left_in_paragraph == 0 {
                left_in_paragraph = self.random.random_range(4..9);
            }
            left_in_paragraph -= 1;
            let short = self.between(
                0.0,
                if left_in_paragraph == 0 {
                    0.7 * width
                } else {
                    ragged
                },
            );
            self.line(
                x + indent,
                top + row as f32 * self.pitch,
                width - indent - short,
            );
        }
        top + rows as f32 * self.pitch
    }

    fn columns(&mut self, x: f32, top: f32, count: usize, rows: usize) -> f32 {
        let ends = (0..count).map(|index| {
            let lower = self.between(0.0, 0.4);
            self.column(x + index as f32 * 16.0, top + lower, 15.0, rows, 0.0)
        });
        ends.fold(top, f32::max)
    }

    /// With a space after each word.
    fn found(&mut self, strip: Strip) -> Found {
        let (mut blanks, mut at) = (Vec::new(), -strip.length / 2.0);
        loop {
            at += self.between(1.0, 4.0) * strip.height;
            if at > strip.length / 2.0 - strip.height {
                return Found { strip, blanks };
            }
            let space = self.between(0.25, 0.45) * strip.height;
            blanks.push([strip.at(at, 0.0), strip.at(at + space, 0.0)]);
        }
    }

    fn pieces(&mut self) -> Vec<Found> {
        let mut pieces = Vec::new();
        for (line, kind) in self.lines.clone() {
            // A heading that breaks just over a gutter cannot be told from two headings.
            if kind == Kind::Text
                && line.length > 7.0 * line.height
                && self.between(0.0, 1.0) < self.broken.0
            {
                let (at, gap) = (
                    self.between(0.3, 0.7),
                    self.between(-0.2, self.broken.1) * line.height / line.length,
                );
                pieces.extend([
                    line.part(0.0, at - gap / 2.0),
                    line.part(at + gap / 2.0, 1.0),
                ]);
            } else {
                pieces.push(line);
            }
        }
        let mut found: Vec<Found> = Vec::new();
        for piece in pieces {
            let (piece, may_bridge) = (self.found(piece), self.between(0.0, 1.0) < self.bridged);
            let start = piece.strip.at(0.25 - piece.strip.length / 2.0, 0.0);
            let end = |other: &Found| other.strip.at(other.strip.length / 2.0 - 0.25, 0.0);
            let adjoins = |other: &&mut Found| {
                (end(other)[0] - start[0]).abs() < 1.2 && (end(other)[1] - start[1]).abs() < 0.2
            };
            match found.iter_mut().find(adjoins).filter(|_| may_bridge) {
                Some(other) => {
                    other.blanks.push([end(other), start]);
                    other.blanks.extend(piece.blanks);
                    other.strip =
                        Strip::around([other.strip.corners(), piece.strip.corners()].concat(), 0.0);
                }
                None => found.push(piece),
            }
        }
        found.shuffle(&mut self.random);
        found
    }
}

/// Every page that `set` makes on a sheet of this size must come back in its lines, their order and their kinds.
fn assert_read_as_set(sheet: [f32; 2], set: impl Fn(&mut Page)) {
    let is_misread = |&seed: &u64| {
        let random = StdRng::seed_from_u64(seed);
        let mut page = Page {
            random,
            lines: Vec::new(),
            pitch: 1.0,
            jitter: 0.12,
            broken: (0.1, 0.4),
            bridged: 0.0,
        };
        page.pitch = page.between(0.9, 1.4);
        set(&mut page);
        let direction = [0.0, FRAC_PI_2, PI][seed as usize % 3];
        let (scale, angle) = (
            page.between(12.0, 150.0),
            direction + page.between(-0.08, 0.08),
        );
        let [width, height] = if direction == FRAC_PI_2 {
            [sheet[1], sheet[0]]
        } else {
            sheet
        };
        let on_scan = |at: At| {
            let [x, y] = turn([0, 1].map(|axis| at[axis] - sheet[axis] / 2.0), angle);
            [(x + width / 2.0) * scale, (y + height / 2.0) * scale]
        };
        let scan = |strip: &Strip| Strip::around(strip.corners().map(on_scan), angle + strip.angle);
        let scanned = |Found { strip, blanks }| Found {
            strip: scan(&strip).facing(0.0),
            blanks: blanks.iter().map(|ends| ends.map(on_scan)).collect(),
        };
        let pieces: Vec<_> = page.pieces().into_iter().map(scanned).collect();

        let blocks = arrange(
            &pieces,
            &[],
            direction,
            Size::new((width * scale) as u32, (height * scale) as u32),
            Joining::default(),
        );

        let read = blocks
            .iter()
            .flat_map(|block| block.lines.iter().map(|line| (line, block.kind)));
        let place = |(line, kind): (&Strip, Kind)| {
            let is_it = |set: Strip| {
                (0..2).all(|axis| (set.centre[axis] - line.centre[axis]).abs() < scale / 3.0)
            };
            page.lines
                .iter()
                .position(|(set, set_kind)| is_it(scan(set)) && *set_kind == kind)
        };
        let places: Vec<_> = read.map(place).collect();
        let is_right = places.iter().copied().eq((0..page.lines.len()).map(Some));
        if !is_right {
            println!(
                "page {seed}: {:?}",
                places
                    .iter()
                    .map(|it| it.map_or(-1, |it| it as i32))
                    .collect::<Vec<_>>()
            );
        }
        !is_right
    };
    assert_eq!(
        (0..PAGES).filter(is_misread).collect::<Vec<_>>(),
        [0; 0],
        "these pages were misread"
    );
}

#[test]
fn an_empty_page_has_no_regions() {
    assert!(arrange(&[], &[], 0.0, Size::new(10, 10), Joining::default()).is_empty());
}

#[test]
fn the_pieces_of_one_column_are_joined_into_its_lines() {
    assert_read_as_set([40.0, 60.0], |page| {
        page.broken = (0.3, 0.8);
        page.line(4.0, 2.0, 1.0);
        page.line(14.0, 2.0, 12.0);
        page.column(4.0, 5.0, 30.0, 35, 0.0);
    });
}

#[test]
fn columns_are_read_one_after_another() {
    for count in 2..=6 {
        assert_read_as_set([count as f32 * 16.0 + 4.0, 120.0], |page| {
            page.columns(2.0, 2.0, count, 40);
        });
    }
}

#[test]
fn lines_that_were_run_across_a_narrow_gutter_are_parted() {
    for bridged in [0.2, 1.0] {
        assert_read_as_set([52.0, 50.0], |page| {
            (page.bridged, page.jitter) = (bridged, 0.05);
            for x in [2.0, 17.7, 33.4] {
                page.column(x, 2.0, 15.0, 30, 0.0);
            }
        });
    }
}

#[test]
fn ragged_columns_of_unequal_length_are_read_one_after_another() {
    assert_read_as_set([40.0, 60.0], |page| {
        page.column(2.0, 2.0, 16.0, 35, 3.0);
        let rows = page.random.random_range(2..30);
        page.column(19.0, 2.0, 16.0, rows, 3.0);
    });
}

#[test]
fn a_heading_across_columns_ends_them_and_starts_others() {
    assert_read_as_set([52.0, 80.0], |page| {
        page.put(Kind::Heading, 10.0, 1.0, 30.0, 2.2);
        let end = page.columns(2.0, 4.0, 3, 15);
        page.put(Kind::Heading, 12.0, end + 0.5, 27.0, 1.9);
        let end = page.columns(2.0, end + 3.0, 3, 12);
        page.column(2.0, end + 0.3, 47.0, 3, 0.0);
    });
}

#[test]
fn a_heading_over_some_columns_comes_after_those_to_its_left() {
    assert_read_as_set([52.0, 80.0], |page| {
        page.columns(2.0, 2.0, 1, 40);
        page.put(Kind::Heading, 20.0, 2.0, 27.0, 2.5);
        page.columns(18.0, 6.0, 2, 35);
    });
}

#[test]
fn a_running_head_and_a_foot_stay_outside_the_columns() {
    assert_read_as_set([36.0, 60.0], |page| {
        page.line(2.0, 1.0, 9.0);
        page.line(31.0, 1.0, 2.0);
        let end = page.columns(2.0, 1.0 + 3.0 * page.pitch, 2, 30);
        page.line(2.0, end + 2.0 * page.pitch, 1.0);
    });
}

#[test]
fn marginal_notes_follow_the_text_and_do_not_enter_its_lines() {
    for notes_at in [1.0, 33.0] {
        assert_read_as_set([40.0, 60.0], |page| {
            page.column(7.0, 2.0, 25.0, 35, 0.0);
            for note in 0..page.random.random_range(1..4) {
                let top = 2.0 + (note * 10) as f32 * page.pitch;
                for row in 0..page.random.random_range(1..5) {
                    let width = page.between(3.5, 5.0);
                    page.put(
                        Kind::Marginalia,
                        notes_at,
                        top + row as f32 * 0.8,
                        width,
                        0.8,
                    );
                }
            }
        });
    }
}

#[test]
fn a_narrow_column_beside_a_headline_and_a_picture_is_no_margin() {
    assert_read_as_set([52.0, 60.0], |page| {
        page.broken.0 = 0.0;
        page.column(2.0, 2.0, 10.0, 30, 0.0);
        page.put(Kind::Heading, 14.0, 2.0, 35.0, 3.0);
        page.line(14.0, 8.0, 34.0);
    });
}

#[test]
fn each_page_of_a_spread_is_read_whole_with_its_head_and_foot() {
    assert_read_as_set([80.0, 56.0], |page| {
        for x in [4.0, 43.0] {
            page.line(x + 8.0, 1.0, 15.0);
            let end = page.columns(x, 1.0 + 3.0 * page.pitch, 2, 28);
            page.line(x + 15.0, end + 3.0, 1.0);
        }
    });
}

#[test]
fn the_pages_of_a_spread_may_lean_apart() {
    assert_read_as_set([70.0, 50.0], |page| {
        page.column(3.0, 4.0, 28.0, 30, 0.0);
        page.column(38.0, 4.0, 28.0, 30, 0.0);
        let lean = page.between(-0.03, 0.03);
        page.lines[30..]
            .iter_mut()
            .for_each(|(line, _)| *line = line.turned(lean));
    });
}

#[test]
fn a_letter_with_wide_gaps_and_a_loose_margin_is_read_from_the_top() {
    assert_read_as_set([18.0, 30.0], |page| {
        (page.jitter, page.broken) = (0.3, (0.3, 1.0));
        page.line(10.0, 1.0, 6.0);
        page.line(11.0, 2.2, 5.0);
        page.line(1.0, 4.0, 4.0);
        let end = page.column(1.0, 5.5, 15.0, 14, 2.5);
        page.line(9.0, end + 0.5, 6.0);
        page.line(1.0, end + 2.0, 5.0);
    });
}

#[test]
fn a_handwritten_spread_is_read_page_by_page() {
    assert_read_as_set([32.0, 22.0], |page| {
        (page.jitter, page.broken) = (0.3, (0.15, 0.8));
        page.column(1.0, 1.0, 14.0, 14, 2.0);
        page.column(16.5, 1.3, 14.0, 14, 2.0);
    });
}

#[test]
fn a_table_is_read_row_by_row() {
    assert_read_as_set([40.0, 60.0], |page| {
        for row in 0..25 {
            let (y, width) = (2.0 + row as f32 * page.pitch, page.between(6.0, 15.0));
            for (x, width) in [(2.0, 2.0), (8.0, width), (27.0, 2.5), (34.0, 1.5)] {
                page.put(Kind::Table, x, y, width, 1.0);
            }
        }
    });
}

#[test]
fn an_index_with_its_numbers_set_apart_is_read_column_by_column() {
    assert_read_as_set([40.0, 60.0], |page| {
        for x in [2.0, 20.0] {
            for row in 0..25 {
                let (y, width) = (2.0 + row as f32 * page.pitch, page.between(6.0, 11.0));
                page.line(x, y, width);
                page.line(x + 15.0, y, 1.5);
            }
        }
    });
}

#[test]
fn writing_along_the_edge_comes_last() {
    assert_read_as_set([40.0, 60.0], |page| {
        page.broken.0 = 0.0;
        page.column(5.0, 2.0, 30.0, 30, 0.0);
        page.lines.push((
            Strip {
                centre: [2.0, 20.0],
                angle: FRAC_PI_2,
                length: 20.0,
                height: 1.0,
            },
            Kind::Marginalia,
        ));
    });
}

#[test]
fn columns_of_a_hand_that_runs_from_right_to_left_are_read_from_the_right() {
    let line = |at: usize| Found {
        strip: Strip::upright(
            50.0 + 500.0 * (at / 6) as f32,
            50.0 + 30.0 * (at % 6) as f32,
            400.0,
            24.0,
        ),
        blanks: Vec::new(),
    };
    let pieces: Vec<_> = (0..12).map(line).collect();
    let joining = Joining {
        right_to_left: true,
        ..Joining::default()
    };

    let blocks = arrange(&pieces, &[], 0.0, Size::new(1100, 1400), joining);

    let centre = |strip: &Strip| strip.centre.map(f32::round);
    let read: Vec<_> = blocks
        .iter()
        .flat_map(|block| &block.lines)
        .map(centre)
        .collect();
    let wanted: Vec<_> = (6..12)
        .chain(0..6)
        .map(|at| centre(&pieces[at].strip))
        .collect();
    assert_eq!(read, wanted);
}

#[test]
fn a_note_that_was_run_into_the_lines_beside_it_is_parted_from_them() {
    let line = |row: usize| {
        let (top, has_note) = (50.0 + 30.0 * row as f32, (6..8).contains(&row));
        let left = if has_note { 40.0 } else { 200.0 };
        let blank = [[198.0, top + 12.0], [206.0, top + 12.0]];
        Found {
            strip: Strip::upright(left, top, 900.0 - left, 24.0),
            blanks: Vec::from_iter(has_note.then_some(blank)),
        }
    };
    let pieces: Vec<_> = (0..16).map(line).collect();

    let blocks = arrange(&pieces, &[], 0.0, Size::new(1000, 1400), Joining::default());

    let kinds = Vec::from_iter(blocks.iter().map(|it| (it.kind, it.lines.len())));
    assert_eq!(kinds, [(Kind::Text, 16), (Kind::Marginalia, 2)]);
}
