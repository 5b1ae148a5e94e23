//! Random marks and tables through edits, merges, turns and PAGE.

use std::collections::BTreeSet;

use proptest::{prelude::*, sample::Index};

use super::*;
use crate::{
    formats::{self, Format, Source, tests::marked_page},
    geometry::{Point, Rotation, Space},
    marks::Mark,
    table::Cell,
};

/// What is said of each marked letter. The fixture's letters all differ, so they can be followed anywhere.
fn said<S: Space>(layout: &Layout<S>) -> BTreeSet<(Option<char>, String)> {
    let mut said = BTreeSet::new();
    for line in layout.lines() {
        for mark in &line.marks {
            let what = format!("{:?} {:?} {:?}", mark.kind, mark.value, mark.properties);
            let letters = line.text.chars().take(mark.end).skip(mark.start);
            let letters = letters.filter(|letter| !letter.is_ascii()).map(Some);
            let gap = mark.is_empty().then_some(None);
            said.extend(letters.chain(gap).map(|letter| (letter, what.clone())));
        }
    }
    said
}

fn cells<S: Space>(layout: &Layout<S>) -> Vec<(String, Option<String>, Option<Cell>)> {
    let line = |line: &Line<S>| (line.text.clone(), line.kind.clone(), line.cell);
    layout.lines().map(line).collect()
}

fn step(page: &Page, operation: u8, picks: [Index; 3]) -> Result<Page, PageError> {
    let pick = |granularity| {
        let keys: Vec<_> = page.all(granularity).map(|item| item.key).collect();
        let picks = picks.iter().filter(|_| !keys.is_empty());
        picks.map(|pick| *pick.get(&keys)).collect::<Vec<_>>()
    };
    let line = pick(Granularity::Line)[0];
    match operation {
        0 => page.split_page_into_words(),
        1 => page.split_line_at(line, picks[1].index(12)),
        2 => page.join_lines(&pick(Granularity::Line)),
        3 => page.join_words_into_line(&pick(Granularity::Word)),
        // A client that knows nothing of marks types before and after them.
        4 => Ok(saved(page, |items| {
            let text = &mut items[page.position(line).unwrap()]["body"][0]["value"];
            *text = format!("x{} {} y{0}", picks[1].index(1000), text.as_str().unwrap()).into();
        })),
        // A job that began before anybody's work finds lines everywhere.
        5 => {
            let found = Page::from_engine(page.canvas(), layout(&["!found"; 8]))?;
            let merged = page.merge_job(&Page::empty(page.canvas()), &found, Overwrite::Drafts)?;
            Ok(merged.unwrap_or_else(|| page.clone()))
        }
        _ => {
            let (from, turn) = (page.canvas(), Rotation::ALL[picks[1].index(4)]);
            let size = turn.size(from.size());
            let size = Size::new(size.width + picks[2].index(99) as u32, size.height);
            let turned =
                Page::from_stored(&from.framed(size, from.turn() + turn), &page.to_stored())?;
            assert_eq!(cells(&turned.to_layout()), cells(&page.to_layout()));
            Ok(turned)
        }
    }
}

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn marks_and_tables_come_back_from_edits_merges_turns_and_page(
        start in marked_page(),
        steps in prop::collection::vec((0..7_u8, any::<[Index; 3]>()), 0..8),
    ) {
        let mut page = Page::from_import(&canvas(), start.clone()).unwrap();
        prop_assert_eq!(cells(&page.to_layout()), cells(&start));
        for (operation, picks) in steps {
            page = match step(&page, operation, picks) {
                Err(PageError::Impossible(_)) => continue,
                edited => edited.unwrap(),
            };
            prop_assert_eq!(said(&page.to_layout()), said(&start), "operation {}", operation);
            let saved = Page::empty(page.canvas()).revise(&page.to_json()).unwrap();
            prop_assert_eq!(saved.to_layout(), page.to_layout());
            prop_assert_eq!(page.text(), Vec::from_iter(page.to_layout().lines().map(|it| &*it.text)).join("\n"));
        }

        let layout = page.to_layout();
        let written = Format::Page.write(&layout, Source { image: "", modified: "" });
        let mut file = formats::read(written.as_bytes(), usize::MAX).unwrap();
        prop_assert_eq!(&file.warnings, &[""; 0]);
        let back = Page::from_import(page.canvas(), file.single_page().unwrap().layout).unwrap().to_layout();
        prop_assert_eq!(cells(&back), cells(&layout));
        let stretches = |layout: &Layout<_>| {
            let marks = layout.lines().flat_map(|line| line.marks.clone());
            Vec::from_iter(marks.map(|mark| Mark { continues: false, ..mark }))
        };
        prop_assert_eq!(stretches(&back), stretches(&layout));
        let tables = |layout: &Layout<_>| Vec::from_iter(layout.regions.iter().filter_map(|it| it.table.clone()));
        let (back, sent, first) = (&tables(&back)[0], &tables(&layout)[0], start.regions[0].table.as_ref().unwrap());
        prop_assert_eq!((&back.names, back.header_rows, back.cells()), (&first.names, first.header_rows, first.cells()));
        for span in sent.cells() {
            // One row or column does not show from which side it is read, so the corners may come in any order.
            let is_near = |one: Point<_>| {
                let mut corners = sent.corners(span).into_iter();
                corners.any(|other| one.x.abs_diff(other.x).max(one.y.abs_diff(other.y)) <= 2)
            };
            prop_assert!(back.corners(span).into_iter().all(is_near), "{:?} {:?}", back, sent);
        }
    }
}
