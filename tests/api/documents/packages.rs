//! ZIPs and folders as other programs make them, and Scribe's own.

use std::{io::Cursor, path::Path};

use scribe_proto::{rpc, v1 as pb};

use super::zip;
use crate::harness::{
    NO_JOBS, TestApp,
    fixtures::{blank, hocr, page_xml, vips},
    stdout,
};

const METS: &str = r#"<mets xmlns:x="http://www.w3.org/1999/xlink"><fileSec>
<fileGrp USE="IMG"><file ID="a"><FLocat x:href="img/back.png"/></file><file ID="b"><FLocat x:href="img/front.png"/></file></fileGrp>
<fileGrp USE="OCR"><file ID="c"><FLocat x:href="out/x.xml"/></file><file ID="d"><FLocat x:href="out/y.xml"/></file></fileGrp>
</fileSec><structMap TYPE="PHYSICAL"><div>
<div ORDER="2"><fptr FILEID="a"/><fptr FILEID="c"/></div>
<div ORDER="1" ORDERLABEL="f. 1r &lt;&amp;&gt;"><fptr FILEID="b"/><fptr FILEID="d"/></div>
</div></structMap></mets>"#;

impl TestApp {
    /// Each page's label and text.
    async fn leaves(&self, item: &str) -> Vec<String> {
        let mut leaves = Vec::new();
        for image in self.item(item).await.images {
            leaves.push(format!("{}: {}", image.label, self.text(image.id).await));
        }
        leaves
    }

    /// The ids and names of the items.
    async fn ingest_path(&self, path: &Path) -> Vec<(String, String)> {
        let printed = stdout(self.scribe(&["ingest"]).arg(path)).await;
        let rows = printed.lines().map(|line| line.split_once('\t').unwrap());
        rows.map(|(id, name)| (id.to_owned(), name.to_owned()))
            .collect()
    }
}

fn unpack(zip: &[u8], to: &Path) {
    zip::ZipArchive::new(Cursor::new(zip))
        .unwrap()
        .extract(to)
        .unwrap();
}

fn diary() -> bytes::Bytes {
    let [last, first] = ["the last leaf", "the first leaf"].map(|line| page_xml("", &[line]));
    zip(&[
        ("Diary/mets.xml", METS.as_bytes()),
        ("Diary/img/back.png", &blank(900, 400, "png")),
        ("Diary/img/front.png", &blank(450, 200, "png")),
        ("Diary/out/x.xml", last.as_bytes()),
        ("Diary/out/y.xml", first.as_bytes()),
    ])
}

const DIARY: [&str; 2] = ["f. 1r <&>: the first leaf", "back.png: the last leaf"];

#[tokio::test]
async fn mets_gives_a_zip_and_its_folder_the_same_order_labels_and_text() {
    let (app, folder) = (TestApp::with(NO_JOBS).await, tempfile::tempdir().unwrap());
    unpack(&diary(), folder.path());

    let from_zip = app.send_document("k", "", diary()).await.unwrap();
    let from_folder = app.ingest_path(&folder.path().join("Diary")).await;

    assert_eq!(app.document(&from_zip).await.warnings, [""; 0]);
    assert_eq!(app.leaves(&from_zip).await, DIARY);
    let [(item, name)] = &from_folder[..] else {
        panic!("{from_folder:?}")
    };
    assert_eq!(
        (name.as_str(), app.leaves(item).await),
        ("Diary", DIARY.map(String::from).to_vec())
    );
    assert_eq!(
        app.ingest_path(&folder.path().join("Diary")).await,
        from_folder
    );
    assert_eq!(
        [app.count("item_images").await, app.count("jobs").await],
        [4, 0]
    );
}

#[tokio::test]
async fn a_repository_package_is_read_back_with_its_labels_turns_and_items() {
    let (app, folder) = (TestApp::with(NO_JOBS).await, tempfile::tempdir().unwrap());
    let item = app.send_document("k", "name=Diary", diary()).await.unwrap();
    app.document(&item).await;
    let other = app.page_with(&["another item"]).await;
    let turn = pb::TurnPageRequest {
        item_image_id: other.image,
        expected_revision: 1,
        quarter_turns: 1,
        ..Default::default()
    };
    app.client.call(rpc::TurnPage, turn).await.unwrap();
    let package = folder.path().join("package.zip");
    stdout(
        app.scribe(&["export", "--all", "--format", "alto", "--out"])
            .arg(&package),
    )
    .await;
    let (package, elsewhere) = (
        std::fs::read(package).unwrap(),
        TestApp::with(NO_JOBS).await,
    );
    unpack(&package, &folder.path().join("unpacked"));

    let items = elsewhere.ingest_path(&folder.path().join("unpacked")).await;
    let whole = elsewhere
        .send_document("k", "", package.into())
        .await
        .unwrap();

    let (diary, turned): (Vec<_>, Vec<_>) = items.iter().partition(|(_, name)| name == "Diary");
    assert_eq!(elsewhere.leaves(&diary[0].0).await, DIARY);
    let turned = elsewhere.item(&turned[0].0).await.images.remove(0);
    assert_eq!(
        (
            turned.width,
            turned.height,
            &*elsewhere.text(turned.id).await
        ),
        (400, 900, "another item")
    );
    let document = elsewhere.document(&whole).await;
    assert!(
        matches!(&document.warnings[..], [only] if only.contains("2 works")),
        "{document:?}"
    );
    assert_eq!((document.pages, elsewhere.count("jobs").await), (3, 0));
}

#[tokio::test]
async fn a_zip_gives_the_pages_of_its_documents_and_one_page_for_a_scan_and_its_copies() {
    let app = TestApp::with(NO_JOBS).await;
    let two_leaves = vips(
        &[
            &["black", "b.v", "40", "60"],
            &["tiffsave", "b.v", "t.tif", "--page-height", "30"],
        ],
        "t.tif",
    );
    let (ocr, single) = (hocr(&["from the file"]), app.pdf_of(&["a copy"]).await);
    let files = zip(&[
        ("1.jpg", &blank(450, 200, "jpg")),
        ("1.tif", &blank(900, 400, "tif")),
        ("1.pdf", &single),
        ("1.xml", b"<mods/>"),
        ("1.hocr", ocr.as_bytes()),
        ("2.tif", &two_leaves),
        ("3.pdf", b"%PDF-1.4 torn"),
        ("4.pdf", &single),
    ]);

    let item = app.send_document("k", "", files).await.unwrap();

    let document = app.document(&item).await;
    let [copies, record, torn] = &document.warnings[..] else {
        panic!("{document:?}")
    };
    assert!(
        copies.contains("1.jpg")
            && copies.contains("1.pdf")
            && record.ends_with("1.xml")
            && torn.starts_with("3.pdf"),
        "{document:?}"
    );
    let leaves = app.leaves(&item).await;
    assert_eq!(
        leaves[..3],
        ["1.tif: from the file", "2 page 1: ", "2 page 2: "]
    );
    assert!(
        leaves.len() == 4 && leaves[3].starts_with("4.pdf"),
        "{leaves:?}"
    );
    app.assert_consistent().await;
}

#[tokio::test]
async fn deflate64_is_read_and_names_in_a_legacy_code_page_stay_apart() {
    let app = TestApp::with(NO_JOBS).await;
    let image = blank(90, 40, "png");
    let mut bytes = zip(&[("1_QQa.png", &image), ("2_QQa.png", &image)]).to_vec();
    for at in 0..bytes.len() - 5 {
        match bytes[at..at + 4] {
            // In Shift JIS, this character ends in the byte of a backslash.
            [_, b'_', b'Q', b'Q'] => bytes[at + 2..at + 4].copy_from_slice(b"\x95\\"),
            // A Deflate stream without a match of the greatest length is also one of Deflate64.
            [b'P', b'K', 3, 4] => bytes[at + 8] = 9,
            [b'P', b'K', 1, 2] => bytes[at + 10] = 9,
            _ => {}
        }
    }

    let item = app.send_document("k", "", bytes.into()).await.unwrap();

    let document = app.document(&item).await;
    assert!(
        matches!(&document.warnings[..], [only] if only.contains("not UTF-8")),
        "{document:?}"
    );
    let leaves = app.leaves(&item).await;
    assert!(
        leaves[0].starts_with("1_") && leaves[1].starts_with("2_"),
        "{leaves:?}"
    );
}
