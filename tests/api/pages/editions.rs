//! Marks, notes and tables from an import to everything that leaves the workspace.

use scribe_proto::{
    Code, rpc,
    v1::{self as pb, AnnotationExportFormat as Format},
};
use serde_json::{Value, json};

use crate::harness::{NO_JOBS, TestApp, Uploaded, code, fetch, fixtures::blank, stdout, unzip};

const NOTE: &str = "Ask the owner first";

/// A table that is stored by column, and a line below it.
fn register(name: &str) -> String {
    let line = |x: u32, y: u32, custom: &str, text: &str| {
        format!(
            "<TextLine custom='{custom}'><Coords points='{x},{y} {},{}'/><TextEquiv><Unicode>{text}</Unicode></TextEquiv></TextLine>",
            x + 300,
            y + 50
        )
    };
    let cell = |row: u32, column: u32, custom: &str, text: &str| {
        let line = line(400 * column, 100 * row, custom, text);
        format!("<TableCell row='{row}' col='{column}'>{line}</TableCell>")
    };
    let cells = [
        cell(0, 0, "person {offset:0; length:3;}", name),
        cell(1, 0, "", "=1+1"),
        cell(
            0,
            1,
            "abbrev {offset:0; length:3; expansion:baptised;}",
            "bp. May",
        ),
        cell(
            1,
            1,
            "textStyle {offset:0; length:4; strikethrough:true;}",
            "five six",
        ),
    ];
    let below = line(
        0,
        300,
        "comment {offset:0; length:3; comment:doubtful;}",
        "The end",
    );
    format!(
        "<PcGts><Page imageWidth='900' imageHeight='400'><TableRegion>{}</TableRegion>\
         <TextRegion>{below}</TextRegion></Page></PcGts>",
        cells.concat()
    )
}

pub async fn two_pages(app: &TestApp) -> Vec<Uploaded> {
    let image = blank(900, 400, "png");
    let files = [
        ("1.png", &image, &*register("Ida")),
        ("2.png", &image, &*register("Tom")),
    ];
    Uploaded::item(&app.client, 0, &files).await.unwrap()
}

pub async fn add_note(app: &TestApp, item_image_id: u64) -> u64 {
    let page = app.page(item_image_id).await;
    let mut draft: Value = serde_json::from_str(&page.annotation_page_json).unwrap();
    draft["items"][1]["privateNotes"] = json!([{"id": "1", "text": NOTE}]);
    let request = pb::SaveAnnotationPageRequest {
        item_image_id,
        expected_revision: page.revision,
        annotation_page_json: draft.to_string(),
    };
    let saved = app.client.call(rpc::SaveAnnotationPage, request).await;
    saved.unwrap().revision
}

#[tokio::test]
async fn an_item_is_exported_as_written_as_read_as_rows_and_as_tei() {
    let app = TestApp::with(NO_JOBS).await;
    let pages = two_pages(&app).await;
    let (item, folder) = (&*pages[0].item, tempfile::tempdir().unwrap());
    let export = async |more: &[&str]| {
        let mut command = app.scribe(&[&["export"], more].concat());
        stdout(command.current_dir(&folder)).await
    };
    let read = |path: &str| std::fs::read(folder.path().join(path)).unwrap();

    assert!(
        export(&[item])
            .await
            .starts_with("Ida\nbp. May\n=1+1\nfive six\n")
    );
    let reading = export(&[item, "--reading-text"]).await;
    assert!(reading.starts_with("Ida\nbaptised May\n=1+1\nsix\n"));
    assert_eq!(
        export(&[item, "--format", "csv", "--reading-text"]).await,
        "\u{feff}1.png,Ida,baptised May\n1.png,'=1+1,six\n2.png,Tom,baptised May\n2.png,'=1+1,six\n"
    );

    export(&[item, "--format", "xlsx", "--out", "rows.xlsx"]).await;
    let workbook = unzip(&read("rows.xlsx"));
    assert!(workbook["xl/sharedStrings.xml"].contains("<t>=1+1</t>"));
    assert!(!workbook["xl/worksheets/sheet1.xml"].contains("<f>"));

    let tei = export(&[item, "--format", "tei"]).await;
    let parts = [
        "<teiHeader>",
        "<surface xml:id=\"p2\"",
        "<pb n=\"1.png\"",
        "<del>five</del>",
        "<persName>Tom",
        "</TEI>",
    ];
    let places = parts.map(|part| tei.find(part).expect(part));
    assert!(places.is_sorted(), "{tei}");
    let listed = export(&["--all", "--format", "tei", "--out", "all", "--json"]).await;
    let listed: Value = serde_json::from_str(&listed).unwrap();
    assert_eq!(read(listed["files"][0].as_str().unwrap()), tei.as_bytes());

    let one_page = async |format: Format, reading_text| {
        let request = pb::ExportAnnotationPageRequest {
            item_image_id: pages[1].image,
            expected_revision: 1,
            format: format.into(),
            reading_text,
        };
        app.client.call(rpc::ExportAnnotationPage, request).await
    };
    let rows = one_page(Format::Csv, false).await.unwrap();
    assert_eq!(
        rows.content,
        "\u{feff}2.png,Tom,bp. May\n2.png,'=1+1,five six\n"
    );
    assert_eq!(
        one_page(Format::Tei, false).await.unwrap().filename,
        "2.tei.xml"
    );
    assert_eq!(
        code(one_page(Format::AltoXml, true).await),
        Code::InvalidArgument
    );

    std::fs::write(folder.path().join("in.xml"), register("Eva")).unwrap();
    let mut convert = app.scribe(&["convert", "in.xml", "--to", "csv", "--reading-text"]);
    assert_eq!(
        stdout(convert.current_dir(&folder)).await,
        "\u{feff}1,Eva,baptised May\n1,'=1+1,six\n"
    );
}

#[tokio::test]
async fn marks_are_published_and_found_and_notes_stay_in_the_workspace() {
    let app = TestApp::with(NO_JOBS).await;
    let Uploaded { item, image, .. } = two_pages(&app).await.remove(0);
    let approve = pb::SetPageStateRequest {
        item_image_id: image,
        expected_revision: 1,
        state: pb::PageState::Approved.into(),
        ..Default::default()
    };
    app.client.call(rpc::SetPageState, approve).await.unwrap();
    add_note(&app, image).await;
    assert_eq!(
        app.item(&item).await.images[0].state(),
        pb::PageState::Approved
    );
    assert!(app.page(image).await.annotation_page_json.contains(NOTE));

    let url = app.publish(image).await;
    let public = fetch(&app.client, &url).await;
    assert!(public.contains("baptised") && public.contains("\"table\":"));
    assert!(!public.contains("doubtful"));
    let line: Value = serde_json::from_str(&public).unwrap();
    let line = line["items"][1]["id"].as_str().unwrap();
    let line = fetch(&app.client, &line[line.find("/presentation").unwrap()..]).await;
    let mut leaving = vec![public, line];
    let folder = tempfile::tempdir().unwrap();
    for format in ["text", "hocr", "alto", "page"] {
        let package = [
            "export",
            "--all",
            "--without-scans",
            "--format",
            format,
            "--out",
            "a.zip",
        ];
        stdout(app.scribe(&package).current_dir(&folder)).await;
        leaving.extend(unzip(&std::fs::read(folder.path().join("a.zip")).unwrap()).into_values());
    }
    leaving.push(stdout(&mut app.scribe(&["export", &item, "--format", "tei"])).await);
    assert!(leaving.iter().all(|file| !file.contains(NOTE)));

    let found = async |query: &str| {
        let request = pb::SearchRequest {
            query: query.into(),
            ..Default::default()
        };
        let answer = app.client.call(rpc::Search, request).await;
        answer.unwrap().hits.len()
    };
    assert_eq!(
        [
            found("baptised").await,
            found("bp").await,
            found("owner").await
        ],
        [2, 2, 0]
    );
}

#[tokio::test]
async fn whatever_drops_a_grid_names_it_and_an_export_without_rows_says_so() {
    let app = TestApp::with(NO_JOBS).await;
    let pages = two_pages(&app).await;
    let (item, folder) = (&*pages[0].item, tempfile::tempdir().unwrap());
    let notes = async |arguments: &[&str]| {
        let output = app
            .scribe(arguments)
            .current_dir(&folder)
            .output()
            .await
            .unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stderr).unwrap()
    };
    let workbook = ["export", item, "--format", "xlsx", "--out", "rows.xlsx"];
    assert!(!notes(&workbook).await.contains("no rows"));
    let reprocess = ["jobs", "reprocess", item, "--include-edited", "--dry-run"];
    assert!(notes(&reprocess).await.contains("table grids"));

    for (page, dry_run) in [(&pages[0], true), (&pages[0], false), (&pages[1], false)] {
        let request = pb::UpdatePageTextRequest {
            item_image_id: page.image,
            expected_revision: app.page(page.image).await.revision,
            ocr: register("Ida")
                .replace("TableCell", "TextRegion")
                .replace(" row=", " id=")
                .into(),
            replace_edits: true,
            dry_run,
        };
        let updated = app.client.call(rpc::UpdatePageText, request).await;
        let warnings = updated.unwrap().warnings.join("\n");
        assert!(
            warnings.contains("table grids are dropped: the page has 1 and the file 0"),
            "{warnings}"
        );
    }
    assert!(notes(&workbook).await.contains("no rows"));
}
