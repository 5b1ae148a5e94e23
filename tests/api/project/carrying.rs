use pb::CarryOutcome::{Carried, Finished, HasTable, NoFit, NotRead};
use scribe_proto::{rpc, v1 as pb};
use serde_json::{Value, json};

use crate::harness::{NO_JOBS, TestApp, Uploaded, annotations, fixtures};

/// hOCR with a number and a name in each row, `shift` pixels to the right.
fn register(rows: usize, shift: usize) -> String {
    let line = |row: usize, [left, right]: [usize; 2], text: String| {
        let (left, right, top, bottom) =
            (left + shift, right + shift, 40 + row * 60, 80 + row * 60);
        format!("<span class='ocr_line' title='bbox {left} {top} {right} {bottom}'>{text}</span>")
    };
    let row = |row| line(row, [40, 140], format!("{row}.")) + &line(row, [300, 600], "Reed".into());
    fixtures::hocr(&[]).replace(
        "</div>",
        &((0..rows).map(row).collect::<String>() + "</div>"),
    )
}

impl TestApp {
    /// Draws a table of three rows and two columns over the first lines of [`fixtures::hocr`], and gives its id.
    async fn draw_table(&self, image: u64) -> String {
        let page = self.page(image).await;
        let mut draft: Value = page.annotation_page_json.parse().unwrap();
        let rows = [30, 90, 150, 210].map(|y| [20, y, 700, y]);
        let columns = [20, 220, 700].map(|x| [x, 30, x, 210]);
        draft["items"].as_array_mut().unwrap().push(json!({
            "textGranularity": "block", "body": [{"type": "TextualBody", "value": ""}],
            "target": format!("{}#xywh=20,30,680,180", page.canvas_uri),
            "table": {"rows": rows, "columns": columns, "names": ["No.", "Name"]},
        }));
        let request = pb::SaveAnnotationPageRequest {
            item_image_id: image,
            annotation_page_json: draft.to_string(),
            expected_revision: page.revision,
        };
        let saved = self.client.call(rpc::SaveAnnotationPage, request).await;
        let block = annotations(&saved.unwrap().annotation_page_json, "block").pop();
        block.unwrap()["id"].as_str().unwrap().into()
    }
}

#[tokio::test]
async fn a_table_is_carried_to_the_pages_that_it_fits_and_that_are_open_to_it() {
    let app = TestApp::with(NO_JOBS).await;
    let texts = [
        register(3, 0),
        register(5, 130),
        register(4, 0),
        fixtures::hocr(&["Title"]),
        String::new(),
    ];
    let image = fixtures::blank(900, 400, "png");
    let names = ["1.png", "2.png", "3.png", "4.png", "5.png"];
    let files = Vec::from_iter(
        names
            .iter()
            .zip(&texts)
            .map(|(name, ocr)| (*name, &image, &**ocr)),
    );
    let pages = Uploaded::item(&app.client, 0, &files).await.unwrap();
    app.mark(&pages[2], pb::PageState::Approved).await;
    let table_id = app.draw_table(pages[0].image).await;
    let carry = async |replace_tables| {
        let request = pb::CarryTableRequest {
            item_image_id: pages[0].image,
            table_id: table_id.clone(),
            to_image_ids: pages[1..].iter().map(|page| page.image).collect(),
            replace_tables,
        };
        let carried = app.client.call(rpc::CarryTable, request).await.unwrap();
        Vec::from_iter(carried.pages.iter().map(|page| page.outcome()))
    };

    assert_eq!(carry(false).await, [Carried, Finished, NoFit, NotRead]);
    assert_eq!(carry(false).await[0], HasTable);
    assert_eq!(carry(true).await[0], Carried);

    let json = app.page(pages[1].image).await.annotation_page_json;
    let [block] = &annotations(&json, "block")[..] else {
        panic!("not one region")
    };
    let table = &block["table"];
    assert_eq!(table["names"], json!(["No.", "Name"]));
    assert_eq!(table["rows"].as_array().unwrap().len(), 6);
    assert!((270..430).contains(&table["columns"][1][0].as_i64().unwrap()));
    assert_eq!(annotations(&json, "line").len(), 10);
    app.assert_consistent().await;
}
