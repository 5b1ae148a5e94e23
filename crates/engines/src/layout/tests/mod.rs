//! Kinds of page, and the order in which each is read.

mod generated;

use std::f32::consts::FRAC_PI_2;

use generated::assert_read_as_set;
use rand::RngExt;
use scribe_document::geometry::Size;

use crate::{
    layout::{Found, Joining, Kind, arrange},
    strip::Strip,
};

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
