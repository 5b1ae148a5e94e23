#![no_main]

use scribe_document::{
    formats::{Format, mets},
    package::{File, Kind, arrange},
};

// Whatever a METS file says, each scan is a page or is named as left out, once.
libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let files = [
        ("w/1.png", Kind::Image),
        ("w/1.tif", Kind::Image),
        ("w/img/é 2.png", Kind::Image),
        ("w/w.pdf", Kind::Document),
        ("w/page/1.xml", Kind::Ocr(Format::Page)),
        ("w/mets.xml", Kind::Mets(mets::read(input))),
    ];
    let package = arrange(&files.map(|(path, kind)| File {
        path: path.into(),
        size: 1,
        kind,
    }));
    let used = package
        .pages
        .iter()
        .flat_map(|page| page.ocr.into_iter().chain([page.scan]));
    let mut placed: Vec<_> = used
        .chain(package.left_out.iter().map(|(file, _)| *file))
        .collect();
    placed.sort_unstable();
    assert_eq!(placed, [0, 1, 2, 3, 4]);
});
