use scribe_domain::Role;
use serde_json::{Value, json};

use super::{run, write};
use crate::harness::{
    NO_JOBS, TestApp,
    fixtures::{blank, hocr, page_xml, sha256, vips},
    unzip,
};

struct Desk {
    app: TestApp,
    folder: tempfile::TempDir,
}

impl Desk {
    async fn new(settings: &[(&str, &str)]) -> Self {
        Self {
            app: TestApp::with(&[NO_JOBS, settings].concat()).await,
            folder: tempfile::tempdir().unwrap(),
        }
    }

    /// Images of different heights differ.
    fn scan(&self, name: &str, height: u32) {
        write(
            self.folder.path(),
            name,
            blank(900, height, name.rsplit('.').next().unwrap()),
        );
    }

    /// The words of `line` are its arguments.
    async fn try_to(&self, line: &str) -> (i32, String, String) {
        run(self
            .app
            .scribe(&line.split(' ').collect::<Vec<_>>())
            .current_dir(&self.folder))
        .await
    }

    async fn out(&self, line: &str) -> String {
        let (status, out, notes) = self.try_to(line).await;
        assert_eq!(status, 0, "{line}: {notes}");
        out
    }

    async fn json(&self, line: &str) -> Value {
        self.out(&format!("{line} --json")).await.parse().unwrap()
    }

    async fn labels(&self, item: &str) -> Vec<String> {
        self.out(&format!("page list {item}"))
            .await
            .lines()
            .map(|line| line.split('\t').nth(2).unwrap().into())
            .collect()
    }
}

#[tokio::test]
async fn a_second_ingest_adds_only_what_is_new_and_puts_it_in_its_place() {
    let desk = Desk::new(&[]).await;
    [
        ("papers/box/a/1.png", 1),
        ("papers/box/a/3.png", 3),
        ("papers/box/a/4.png", 4),
    ]
    .into_iter()
    .for_each(|(name, height)| desk.scan(name, height));
    desk.out("ingest papers").await;
    desk.out("page remove papers/box/a 3").await;
    [
        ("papers/box/a/2.png", 2),
        ("papers/box/a/5.png", 1),
        ("papers/box/b/1.png", 1),
    ]
    .into_iter()
    .for_each(|(name, height)| desk.scan(name, height));

    let forecast = desk.json("ingest papers --dry-run").await;
    desk.out("ingest papers").await;
    desk.out("ingest papers").await;

    assert_eq!(
        [
            &forecast["forecast"]["new_items"],
            &forecast["forecast"]["new_pages"]
        ],
        [1, 3]
    );
    assert_eq!(desk.labels("a").await, ["1.png", "2.png", "3.png", "5.png"]);
    let collections = desk.json("collections papers").await;
    assert_eq!(
        (
            &collections[1]["path"],
            &collections[1]["items"],
            &collections[1]["pages"]
        ),
        (&json!("papers/box"), &json!(2), &json!(5))
    );

    desk.scan("papers/box/a/3.png", 33);
    let (status, _, notes) = desk.try_to("ingest papers").await;
    assert!(
        status == 1 && notes.contains("has changed since it became page 3"),
        "{notes}"
    );
    desk.out("page replace a 3 papers/box/a/3.png").await;
    desk.out("ingest papers").await;
    desk.out("trash empty").await;
    desk.out("ingest papers").await;
    assert_eq!(desk.app.count("item_images").await, 5);
}

#[tokio::test]
async fn another_folder_with_the_same_name_is_another_item() {
    let desk = Desk::new(&[]).await;
    desk.scan("monday/scans/1.png", 1);
    desk.scan("tuesday/scans/1.png", 2);

    desk.out("ingest monday/scans").await;
    desk.out("ingest tuesday/scans").await;

    assert_eq!(desk.app.count("items").await, 2);
}

#[tokio::test]
async fn a_dry_run_names_unreadable_files_and_a_quota_that_is_too_small() {
    let desk = Desk::new(&[("quota.workspace.images", "1")]).await;
    desk.scan("box/1.png", 1);
    desk.scan("box/2.png", 2);
    write(
        desk.folder.path(),
        "box/3.png",
        blank(900, 400, "png").slice(..100),
    );

    let (status, table, notes) = desk.try_to("ingest box --dry-run").await;

    assert!(
        status == 1 && table.starts_with("box\t2 new pages\t"),
        "{table}{notes}"
    );
    assert!(
        notes.contains("box/3.png")
            && notes.contains("the quota images: 2 are needed, and 1 are free"),
        "{notes}"
    );
    assert_eq!(desk.app.count("items").await, 0);
}

#[tokio::test]
async fn an_access_copy_records_its_master_and_exports_in_its_pixels() {
    let desk = Desk::new(&[]).await;
    let master = blank(9000, 4000, "tif");
    write(desk.folder.path(), "box/1.tif", &master);
    write(desk.folder.path(), "box/1.hocr", hocr(&["one"]));

    let item = desk.json("ingest box --access-copy").await;
    desk.out("ingest box --access-copy").await;

    let [image] = &desk
        .app
        .item(item["items"][0]["id"].as_str().unwrap())
        .await
        .images[..]
    else {
        panic!()
    };
    let recorded = image.master.as_ref().unwrap();
    assert_eq!(
        (
            &*image.filename,
            image.width,
            &*recorded.filename,
            &*recorded.sha256
        ),
        ("1.jpg", 6000, "1.tif", &*sha256(&master))
    );
    desk.out("export box --format hocr --own-pixels --without-scans --out box.zip")
        .await;
    let files = unzip(&std::fs::read(desk.folder.path().join("box.zip")).unwrap());
    assert!(
        files["pages/box/1.hocr"].contains("bbox 0 0 9000 4000"),
        "{files:?}"
    );
}

#[tokio::test]
async fn a_project_is_run_from_a_script() {
    let desk = Desk::new(&[]).await;
    for name in ["box/a/1", "box/a/2", "box/b/1"] {
        desk.scan(&format!("{name}.png"), 400);
        write(desk.folder.path(), &format!("{name}.hocr"), hocr(&[name]));
    }
    desk.scan("missed.png", 9);
    write(desk.folder.path(), "sheet.csv", "folder,creator\na,Ada\n");
    desk.out("ingest box").await;

    assert_eq!(desk.json("metadata apply sheet.csv").await["changed"], 1);
    assert!(
        desk.out("metadata export --collection box")
            .await
            .contains("Ada")
    );
    let member = desk.app.member(Role::Transcriber).await;
    desk.out(&format!("assign b --to {}", member.email)).await;
    assert_eq!(
        desk.app.count("items WHERE assignee_id IS NOT NULL").await,
        1
    );
    for line in [
        "page insert a missed.png --before 2",
        "page move a 3 --before 1",
        "page label a 1 cover",
        "page turn a 1 90",
    ] {
        desk.out(line).await;
    }
    assert_eq!(desk.labels("a").await, ["cover", "1.png", "missed.png"]);
    assert_eq!(
        desk.json("jobs cancel --collection box").await["canceled"],
        1
    );
    assert_eq!(desk.json("jobs retry a").await["queued"], 1);
    assert_eq!(desk.json("jobs status --all").await["pending"], 1);
    for line in [
        "page mark a 1 approved",
        "page mark b 1 approved",
        "withhold b --reason private",
    ] {
        desk.out(line).await;
    }
    assert_eq!(
        desk.json("jobs reprocess --all --dry-run").await["skipped_edited"],
        2
    );
    let published = desk.json("publish --collection box --approved-only").await;
    assert_eq!(
        [
            &published["pages"],
            &published["skipped_unapproved"],
            &published["skipped_withheld"]
        ],
        [1, 2, 1]
    );
    assert_eq!(
        reqwest::get(published["collection_url"].as_str().unwrap())
            .await
            .unwrap()
            .status(),
        200
    );
    assert_eq!(
        desk.json("export --collection box --changed-since 2020-01-01 --out box.zip")
            .await["pages"],
        3
    );
    assert!(
        desk.try_to("jobs cancel --collection bxo")
            .await
            .2
            .contains("there is no collection")
    );
}

#[tokio::test]
async fn a_folder_that_was_renamed_or_rescanned_makes_no_second_item() {
    let desk = Desk::new(&[]).await;
    desk.scan("papers/box/3/1.png", 1);
    desk.scan("papers/box/4/1.png", 2);
    desk.out("ingest papers").await;

    desk.out("ingest papers/box").await;
    std::fs::rename(
        desk.folder.path().join("papers/box/3"),
        desk.folder.path().join("papers/box/03"),
    )
    .unwrap();
    desk.scan("papers/box/4/1.png", 22);
    let (status, _, notes) = desk.try_to("ingest papers").await;

    assert!(
        status == 1
            && notes.contains("came earlier as papers/box/3")
            && notes.contains("has changed"),
        "{notes}"
    );
    assert_eq!(
        [
            desk.app.count("items").await,
            desk.app.count("item_images").await
        ],
        [2, 2]
    );
}

#[tokio::test]
async fn a_document_is_known_by_its_bytes_long_after_its_key_is_forgotten() {
    let desk = Desk::new(&[]).await;
    let tiff = vips(
        &[
            &["black", "tall.v", "40", "80"],
            &["tiffsave", "tall.v", "2.tif", "--page-height", "40"],
        ],
        "2.tif",
    );
    write(desk.folder.path(), "box/volume.tif", tiff);
    desk.out("ingest box").await;
    desk.app.sql("DELETE FROM operations").await;

    assert_eq!(
        desk.json("ingest box --dry-run").await["forecast"]["new_items"],
        0
    );
    desk.out("ingest box --ignore-existing-ocr").await;

    assert_eq!(
        [
            desk.app.count("documents").await,
            desk.app.count("item_images").await
        ],
        [1, 2]
    );
}

#[tokio::test]
async fn a_sheet_for_one_collection_leaves_a_namesake_in_another_alone() {
    let desk = Desk::new(&[]).await;
    desk.scan("papers/1/letter/1.png", 1);
    desk.scan("papers/2/note/1.png", 2);
    write(
        desk.folder.path(),
        "sheet.csv",
        "folder,title\nletter,Not yet scanned\nnote,A note\n",
    );
    desk.out("ingest papers").await;

    let applied = desk
        .json("metadata apply sheet.csv --collection papers/2")
        .await;

    assert_eq!([&applied["changed"], &applied["unmatched"]], [1, 1]);
}

#[tokio::test]
async fn a_changed_ocr_file_is_reported_and_stored_only_when_asked() {
    let desk = Desk::new(&[]).await;
    for (scan, sidecar, source) in [
        ("Box/1.png", "Box/page/1.xml", "Box"),
        ("alone.png", "alone.xml", "alone.png"),
    ] {
        let export = |text| write(desk.folder.path(), sidecar, page_xml("DONE", &[text]));
        let ingest = async |flags: &str| {
            let (status, _, notes) = desk.try_to(format!("ingest {source} {flags}").trim()).await;
            (status, notes)
        };
        desk.scan(scan, 400);
        export("first");
        let item = desk.json(&format!("ingest {source}")).await["items"][0]["id"].take();
        let page = desk.app.item(item.as_str().unwrap()).await.images[0].id;
        assert!(!ingest("").await.1.contains("changed"));

        export("second");
        let (status, notes) = ingest("").await;
        assert!(
            status == 0 && notes.contains("--update-text stores it"),
            "{notes}"
        );
        assert!(
            ingest("--update-text --dry-run")
                .await
                .1
                .contains("Would update the text of 1 page")
        );
        assert_eq!(desk.app.text(page).await, "first");
        assert!(
            ingest("--update-text")
                .await
                .1
                .contains("Updated the text of 1 page")
        );
        assert_eq!(desk.app.text(page).await, "second");

        desk.app.correct(page, "second", "mine").await;
        assert_eq!(ingest("--update-text").await.0, 0, "the file is as it was");
        export("third");
        let (status, notes) = ingest("--update-text").await;
        assert!(status == 1 && notes.contains("--replace-edits"), "{notes}");
        assert_eq!(desk.app.text(page).await, "mine");
        assert_eq!(ingest("--update-text --replace-edits").await.0, 0);
        assert_eq!(desk.app.text(page).await, "third");
    }
    assert_eq!(desk.app.count("item_images").await, 2);
}

#[tokio::test]
async fn replace_shows_the_matches_changes_them_when_told_to_and_undoes_that() {
    let desk = Desk::new(&[]).await;
    let page = desk.app.page_with(&["to tbe tbe sea"]).await;
    let replace = format!("replace text tbe the {}", page.item);

    assert!(
        desk.out(&replace)
            .await
            .ends_with("\t1\tto [tbe] [tbe] sea\n")
    );
    assert_eq!(desk.app.text(page.image).await, "to tbe tbe sea");
    desk.out(&format!("{replace} --yes")).await;
    assert_eq!(desk.app.text(page.image).await, "to the the sea");

    let listed = desk.out("replace list").await;
    desk.out(&format!("replace undo {}", &listed[..36])).await;
    assert_eq!(desk.app.text(page.image).await, "to tbe tbe sea");
}
