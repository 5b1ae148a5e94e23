use super::*;
use crate::file_names::{is_image, natural_path_key};

/// Each file is its path, or its path, `=` and its contents.
fn arranged(listing: &[&str]) -> (Vec<String>, Vec<String>) {
    let file = |entry: &&str| {
        let (path, contents) = entry.split_once('=').unwrap_or((entry, "<PcGts/>"));
        let kind = match path {
            _ if path.ends_with(".pdf") => Kind::Document,
            _ if is_image(path) => Kind::Image,
            _ => Kind::of_text(path, contents.as_bytes()).unwrap(),
        };
        File {
            path: path.into(),
            size: contents.len() as u64,
            kind,
        }
    };
    let mut files: Vec<_> = listing.iter().map(file).collect();
    files.sort_by_cached_key(|file| natural_path_key(&file.path));
    let package = arrange(&files);
    let path = |file: usize| &files[file].path;
    let pages = package.pages.iter().map(|page| {
        let ocr = page
            .ocr
            .map_or(String::new(), |ocr| format!(" + {}", path(ocr)));
        let label = page
            .label
            .as_ref()
            .map_or(String::new(), |label| format!(" [{label}]"));
        format!("{}: {}{ocr}{label}", page.folder, path(page.scan))
    });
    let left_out = package
        .left_out
        .iter()
        .map(|(file, reason)| format!("{reason:?} {}", path(*file)));
    let faults = package
        .faults
        .iter()
        .map(|(file, fault)| format!("{}: {fault}", path(*file)));
    (pages.collect(), left_out.chain(faults).collect())
}

/// Groups of files, of which the nth of each makes the page with the nth attributes.
fn mets(path: &str, groups: &[(&str, &[&str])], pages: &[&str]) -> String {
    let mut text =
        format!("{path}=<m:mets><m:dmdSec><m:xmlData><div/></m:xmlData></m:dmdSec><m:fileSec>");
    for (group, locations) in groups {
        text += &format!("<m:fileGrp USE='{group}'>");
        for (at, location) in locations.iter().enumerate() {
            text += &format!("<m:file ID='{group}{at}'><m:FLocat x:href='{location}'/></m:file>");
        }
        text += "</m:fileGrp>";
    }
    text += "</m:fileSec><m:structMap TYPE='LOGICAL'><m:div/></m:structMap><m:structMap><m:div>";
    for (at, attributes) in pages.iter().enumerate() {
        let pointers = groups
            .iter()
            .map(|(group, _)| format!("<m:fptr><m:area FILEID='{group}{at}'/></m:fptr>"));
        text += &format!(
            "<m:div {attributes}>{}</m:div>",
            pointers.collect::<String>()
        );
    }
    text + "</m:div></m:structMap></m:mets>"
}

#[test]
fn ocr_is_found_beside_below_and_in_a_sibling_folder_but_never_in_another_work() {
    let (pages, rest) = arranged(&[
        "a/1.TIF",
        "a/1.hocr",
        "a/page/1.XML",
        "a/2.jpg",
        "a/2.jpg.alto.xml",
        "a/3.jpg",
        "a/3.xml=<mods/>",
        "a/3_hocr.html=<p class='ocr_page'>",
        "b/images/1.png",
        "b/alto/1.xml",
        "c/photos/1.png",
        "c/checked/1.xml",
        "d/one/1.png",
        "d/two/1.png",
        "d/alto/1.xml",
        "e/one/1.png",
        "e/two/2.png",
        "e/two/1.xml",
        "f/Caf\u{e9}.png",
        "f/Cafe\u{301}.xml",
    ]);
    assert_eq!(
        pages,
        [
            "a: a/1.TIF + a/1.hocr",
            "a: a/2.jpg + a/2.jpg.alto.xml",
            "a: a/3.jpg + a/3_hocr.html",
            "b: b/images/1.png + b/alto/1.xml",
            "c/photos: c/photos/1.png + c/checked/1.xml",
            "d/one: d/one/1.png",
            "d/two: d/two/1.png",
            "e/one: e/one/1.png",
            "e/two: e/two/2.png",
            "f: f/Caf\u{e9}.png + f/Cafe\u{301}.xml",
        ]
    );
    assert_eq!(
        rest,
        [
            "Unrelated a/3.xml",
            "SpareOcr a/page/1.XML",
            "Unrelated d/alto/1.xml",
            "Unrelated e/two/1.xml"
        ]
    );
}

#[test]
fn a_master_and_its_copies_are_one_page() {
    let (pages, rest) = arranged(&[
        "a/1.jpg",
        "a/1.tif",
        "a/1.dng",
        "a/2_master.tif",
        "a/2_access.jpg",
        "a/title.jpg",
        "a/title_page.jpg",
        "b/Access copies/1.jpg",
        "b/Access copies/2.jpg",
        "b/Access copies/3.jpg",
        "b/Masters/1.tif",
        "b/Masters/3.tif",
        "b/pdf/1.pdf",
    ]);
    assert_eq!(
        pages,
        [
            "a: a/1.tif",
            "a: a/2_master.tif",
            "a: a/title.jpg",
            "a: a/title_page.jpg",
            "b: b/Masters/1.tif",
            "b: b/Access copies/2.jpg",
            "b: b/Masters/3.tif",
        ]
    );
    assert!(
        rest.len() == 6 && rest.iter().all(|it| it.starts_with("Copy")),
        "{rest:?}"
    );
}

#[test]
fn mets_gives_order_and_labels_and_what_it_omits_comes_last() {
    let images: &[&str] = &["back%20cover.png", "./front.png", "lost.png", "front.jpg"];
    let listing = mets(
        "Diary/mets.xml",
        &[("IMG", images), ("XML", &["page\\b.xml"])],
        &[
            "ORDER='10' ORDERLABEL=' - ' LABEL='back.png'",
            "ORDER='1' ORDERLABEL='f. 1r &amp; v'",
            "ORDER='2'",
            "ORDER='3'",
        ],
    );
    let (pages, rest) = arranged(&[
        &listing,
        "Diary/a.png",
        "Diary/back cover.png",
        "Diary/front.png",
        "Diary/front.jpg",
        "Diary/page/b.xml",
        "Diary/Diary.pdf",
    ]);
    assert_eq!(
        pages,
        [
            "Diary: Diary/front.png [f. 1r & v]",
            "Diary: Diary/front.jpg",
            "Diary: Diary/back cover.png + Diary/page/b.xml",
            "Diary: Diary/a.png",
        ]
    );
    assert_eq!(
        rest,
        [
            "Copy Diary/Diary.pdf",
            "Diary/mets.xml: these of its 4 pages have no scan here: 2",
            "Diary/a.png: it is not in the METS file, so it comes last",
        ]
    );
}

#[test]
fn of_a_workflow_the_first_image_and_the_fullest_text_are_used() {
    let listing = mets(
        "mets.xml",
        &[
            ("OCR-D-IMG", &["OCR-D-IMG/a.jpg"]),
            ("OCR-D-BIN", &["OCR-D-BIN/b.tif"]),
            ("OCR-D-OCR", &["OCR-D-OCR/c.xml"]),
            ("OCR-D-SEG", &["OCR-D-SEG/d.xml"]),
        ],
        &[""],
    );
    let (pages, _) = arranged(&[
        &listing,
        "OCR-D-IMG/a.jpg",
        "OCR-D-BIN/b.tif",
        "OCR-D-OCR/c.xml=<PcGts>the words</PcGts>",
        "OCR-D-SEG/d.xml",
    ]);
    assert_eq!(pages, [": OCR-D-IMG/a.jpg + OCR-D-OCR/c.xml"]);
}

#[test]
fn works_that_list_their_files_at_a_viewer_do_not_take_each_others() {
    let of = |id: &str| {
        let at = |page| format!("file:///opt/viewer/media/{id}/{page}.tif");
        mets(
            &format!("out/{id}.xml"),
            &[("PRESENTATION", &[&at(1), &at(2)])],
            &["ORDERLABEL='uncounted'", "ORDERLABEL='II'"],
        )
    };
    let (pages, rest) = arranged(&[
        &of("P1"),
        "out/P1_media/1.jpg",
        "out/P1_alto/1.xml",
        "out/P1_txt/1.txt",
        "out/master_P1_media/1.tif",
        &of("P2"),
        "out/P2_media/1.jpg",
        "out/P2_media/2.jpg",
    ]);
    assert_eq!(
        pages,
        [
            "out/P1: out/P1_media/1.jpg + out/P1_alto/1.xml",
            "out/P2: out/P2_media/1.jpg",
            "out/P2: out/P2_media/2.jpg [II]"
        ]
    );
    assert_eq!(
        rest,
        [
            "Copy out/master_P1_media/1.tif",
            "out/P1.xml: these of its 2 pages have no scan here: 2"
        ]
    );
}

#[test]
fn a_damaged_mets_file_is_named_and_loses_no_page() {
    let (pages, rest) = arranged(&["mets.xml=<mets>\n<fileSec>", "2.png", "1.png"]);
    assert_eq!(pages, [": 1.png", ": 2.png"]);
    assert!(
        matches!(&rest[..], [only] if only.starts_with("mets.xml: it is not used") && only.contains("line 2")),
        "{rest:?}"
    );
}
