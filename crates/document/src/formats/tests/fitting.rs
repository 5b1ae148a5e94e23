use super::*;
use crate::{
    formats::OcrPage,
    frame::{Frame, Orientation},
    geometry::{Rect, Size},
};

/// Two lines of two words on an upright page of 300×200.
const WORDS: [[u32; 4]; 4] = [
    [10, 20, 90, 40],
    [110, 20, 200, 40],
    [10, 60, 70, 80],
    [90, 60, 150, 80],
];

/// The page as a program sees it that ignores this EXIF orientation, by the standard's table of first row and column.
fn measured(exif: u32, words: &[[u32; 4]]) -> OcrPage {
    let stored = |x: u32, y: u32| match exif {
        2 => (300 - x, y),
        3 => (300 - x, 200 - y),
        4 => (x, 200 - y),
        5 => (y, x),
        6 => (y, 300 - x),
        7 => (200 - y, 300 - x),
        8 => (200 - y, x),
        _ => (x, y),
    };
    let word = |&[left, top, right, bottom]: &[u32; 4]| {
        let ((x1, y1), (x2, y2)) = (stored(left, top), stored(right, bottom));
        format!(
            "<Word><Coords points='{x1},{y1} {x2},{y2}'/><TextEquiv><Unicode>ink</Unicode></TextEquiv></Word>"
        )
    };
    let line = |words: &[[u32; 4]]| {
        let words: String = words.iter().map(word).collect();
        format!("<TextLine>{words}</TextLine>")
    };
    let lines: String = words.chunks(2).map(line).collect();
    let Size { width, height, .. } = frame(exif).stored;
    let file = format!(
        "<PcGts><Page imageWidth='{width}' imageHeight='{height}'><TextRegion>{lines}</TextRegion></Page></PcGts>"
    );
    accepted(&file).single_page().unwrap()
}

fn frame(exif: u32) -> Frame {
    let (upright, orientation) = (Size::new(300, 200), Orientation::from_exif(exif));
    Frame {
        upright,
        stored: orientation.size(upright),
        orientation,
    }
}

#[test]
fn boxes_lie_on_the_ink_whether_they_were_measured_before_or_after_any_exif_orientation() {
    for exif in 0..=9 {
        for mut page in [measured(exif, &WORDS), measured(1, &WORDS)] {
            assert_eq!(page.fit(frame(exif)), None, "{exif}");
            assert_eq!(page, measured(1, &WORDS), "{exif}");
        }
    }
}

#[test]
fn a_page_that_does_not_show_how_it_lay_is_left_and_named() {
    let mut page = measured(3, &WORDS[..1]);
    assert!(page.fit(frame(3)).unwrap().contains("EXIF orientation"));
    assert_eq!(page, measured(3, &WORDS[..1]));
}

#[test]
fn another_shape_is_named_with_both_sizes_and_another_scale_is_not() {
    let warning = |width, height| measured(1, &WORDS).fit(Size::new(width, height).into());
    assert_eq!(warning(1001, 667), None);
    for (width, height) in [(150, 200), (200, 300), (300, 190)] {
        let warning = warning(width, height).unwrap();
        assert!(warning.contains("300×200") && warning.contains(&format!("{width}×{height}")));
    }
}

#[test]
fn a_page_measured_on_pixels_that_are_not_square_is_stretched_with_them() {
    let fax = Frame {
        upright: Size::new(300, 400),
        ..frame(1)
    };
    let mut page = measured(1, &WORDS);
    assert_eq!(page.fit(fax), None);
    let layout = page.on_canvas(fax.upright.cast(), None);
    assert_eq!(
        layout.regions[0].lines[0].shape.bounds,
        Rect::new(10, 40, 190, 40)
    );
}

#[test]
fn lines_with_only_a_baseline_get_room_that_reaches_no_other() {
    let boxes = |baselines: &[&str]| {
        let line = |points| {
            format!(
                "<TextLine><Baseline points='{points}'/><TextEquiv><Unicode>twenty letters of ink</Unicode></TextEquiv></TextLine>"
            )
        };
        let body: String = baselines.iter().map(line).collect();
        let file = format!(
            "<PcGts><Page imageWidth='900' imageHeight='900'><TextRegion>{body}</TextRegion></Page></PcGts>"
        );
        assert!(matches!(&accepted(&file).warnings[..], [only] if only.contains("estimated")));
        let lines = lines(&file).into_iter();
        lines.map(|line| line.shape.bounds).collect::<Vec<_>>()
    };
    let rows = [
        "0,100 420,100",
        "0,160 420,160",
        "0,180 420,180",
        "0,240 420,240",
        "0,300 420,300",
    ];
    assert_eq!(
        boxes(&rows)
            .iter()
            .map(|rect| (rect.y, rect.bottom()))
            .collect::<Vec<_>>(),
        [(58, 115), (118, 165), (166, 195), (198, 255), (258, 315)]
    );
    assert_eq!(boxes(&["0,30 420,40"]), [Rect::new(0, 0, 420, 58)]);
    assert_eq!(boxes(&["100,420 100,0"]), [Rect::new(51, 0, 67, 420)]);
}
