use scribe_document::{
    geometry::{ImageSpace, Rect, Size},
    layout::{Line, Region},
};

use super::*;

const READ: [&str; 5] = [
    "17",
    "Tlie sbip left the liarbour at dawm,",
    "and hy noon we liad lost siglit",
    "of tbe coast. Tlie captain kept",
    "to lus cahin all the afternoom.",
];

fn aligned(read: &[&str], transcript: &str) -> Result<(Vec<String>, Vec<usize>)> {
    let shape = || Rect::<ImageSpace>::new(0, 0, 10, 10).into();
    let line = |text: &&str| Line {
        confidence: Some(0.5),
        ..Line::new(shape(), text.to_string())
    };
    let layout = Layout {
        size: Size::new(10, 10),
        regions: vec![Region::new(
            "text",
            shape(),
            read.iter().map(line).collect(),
        )],
    };
    let Aligned { layout, unplaced } = align(layout, transcript)?;
    Ok((
        layout.lines().map(|line| line.text.clone()).collect(),
        unplaced.iter().map(|line| line.number).collect(),
    ))
}

#[test]
fn typed_lines_find_their_places_and_one_that_is_not_on_the_page_is_reported() {
    let transcript = "The ship left the harbour at dawn,\nand by noon we had lost sight\n\n\
        [a sketch of a lighthouse follows]\nto his cabin all the afternoon.\n17\n";

    let (texts, unplaced) = aligned(&READ, transcript).unwrap();

    let lines: Vec<_> = transcript.lines().collect();
    assert_eq!(texts, [lines[5], lines[0], lines[1], "", lines[4]]);
    assert_eq!(unplaced, [4]);
}

#[test]
fn a_paragraph_is_parted_among_the_lines_that_show_it() {
    let lines = [
        "",
        "The ship left the harbour at dawn,",
        "and by noon we had lost sight",
        "of the coast. The captain kept",
        "to his cabin all the afternoon.",
    ];

    assert_eq!(
        aligned(&READ, &lines.join(" ")).unwrap(),
        (lines.map(String::from).into(), vec![])
    );
}

#[test]
fn a_transcript_of_another_page_or_of_a_whole_book_is_refused() {
    let other = "We reached the mountains in the spring\nand stayed there until the snow had gone.";
    let refusal = |transcript: &str| aligned(&READ, transcript).unwrap_err().to_string();

    assert!(refusal(other).contains("too unlike"));
    assert!(refusal(" \n").contains("empty"));
    assert!(refusal(&other.repeat(400)).contains("more than 30000 characters"));
}
