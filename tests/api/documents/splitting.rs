use scribe_proto::{Code, rpc, v1 as pb};

use super::{tool, zip};
use crate::harness::{
    NO_JOBS, TestApp, code,
    fixtures::{blank, hocr, vips},
};

#[tokio::test]
async fn a_pdf_that_is_killed_half_way_goes_on_at_the_next_page() {
    let mut app = TestApp::with(NO_JOBS).await;
    let pdf = app
        .pdf_of(&["page one", "page two", "page three", "page four"])
        .await;
    let pdf = tool(&pdf, &["qpdf", "--rotate=+90:4", "in.pdf", "out.pdf"]).await;
    let mut third = app
        .pause_when("BEFORE INSERT ON item_images", "NEW.position = 3")
        .await;
    let item = app
        .send_document("k", "name=Book", pdf.clone())
        .await
        .unwrap();
    third.reached().await;
    assert_eq!(app.item(&item).await.progress.unwrap().splitting, 2);
    app.restart(&[]).await;
    third.resume().await;
    app.expire_leases().await;

    assert_eq!(app.document(&item).await.pages, 4);

    let images = app.item(&item).await.images;
    assert_eq!(
        futures::future::join_all(images.iter().map(|it| app.text(it.id))).await,
        ["page one", "page two", "page three", "page four"]
    );
    assert_eq!(
        (images[3].width, images[3].height),
        (images[0].height, images[0].width)
    );
    assert_eq!(
        app.send_document("k", "name=Book", pdf.clone())
            .await
            .unwrap(),
        item
    );
    let altered = [&pdf[..pdf.len() - 1], b" "].concat().into();
    assert_eq!(
        code(app.send_document("k", "name=Book", altered).await),
        Code::AlreadyExists
    );
    let request = pb::MovePageRequest {
        item_image_id: images[3].id,
        before_image_id: images[0].id,
    };
    app.client.call(rpc::MovePage, request).await.unwrap();
    let moved = app.item(&item).await.images;
    assert_eq!(moved[0].id, images[3].id);
    assert!(moved.iter().map(|it| &it.label).eq(["1", "2", "3", "4"]));
    app.assert_consistent().await;
    assert_eq!(
        [
            app.count("uploads").await,
            app.count("reservations").await,
            app.count("jobs").await
        ],
        [4, 0, 0]
    );

    app.document(
        &app.send_document("2", "ignore_existing_ocr=true", pdf)
            .await
            .unwrap(),
    )
    .await;
    assert_eq!(app.count("jobs").await, 4);
}

#[tokio::test]
async fn a_zip_gives_its_images_in_natural_order_with_their_ocr_and_names_what_it_left_out() {
    let app = TestApp::with(NO_JOBS).await;
    let (image, ocr) = (blank(900, 400, "png"), hocr(&["one two"]));
    let files: [(&str, &[u8]); 7] = [
        ("box/10.png", &image),
        ("box/2.PNG", &image),
        ("box/page/2.xml", ocr.as_bytes()),
        ("box/3.png", b"torn"),
        ("box/notes.txt", b"a note"),
        ("__MACOSX/box/._2.png", b"litter"),
        ("box\\Brév.png", &image),
    ];
    let item = app.send_document("k", "", zip(&files)).await.unwrap();

    let document = app.document(&item).await;

    assert!(
        matches!(&document.warnings[..], [one, two] if one.ends_with("box/notes.txt") && two.starts_with("box/3.png: ")),
        "{document:?}"
    );
    let images = app.item(&item).await.images;
    let shown: Vec<_> = images
        .iter()
        .map(|it| (it.sequence, &*it.label, it.job_id == 0))
        .collect();
    assert_eq!(
        (shown, document.pages_failed),
        (
            vec![
                (1, "2.PNG", true),
                (3, "10.png", false),
                (4, "Brév.png", false)
            ],
            1
        )
    );
    app.assert_consistent().await;
}

#[tokio::test]
async fn the_command_sends_a_tiff_of_several_pages_and_a_master_too_large_for_a_batch() {
    let (app, folder) = (TestApp::with(NO_JOBS).await, tempfile::tempdir().unwrap());
    let leaves = vips(
        &[
            &["black", "b.v", "40", "90"],
            &["tiffsave", "b.v", "t.tif", "--page-height", "30"],
        ],
        "t.tif",
    );
    std::fs::write(folder.path().join("leaves.tif"), leaves).unwrap();
    std::fs::write(
        folder.path().join("master.tif"),
        vips(
            &[&["black", "m.tif", "6000", "6000", "--bands", "3"]],
            "m.tif",
        ),
    )
    .unwrap();

    let printed = crate::harness::stdout(app.scribe(&["ingest"]).arg(folder.path())).await;

    let mut sizes = Vec::new();
    for line in printed.lines() {
        let item = app.item(line.split('\t').next().unwrap()).await;
        sizes.push((
            item.name,
            item.images
                .iter()
                .map(|image| (image.width, image.height))
                .collect::<Vec<_>>(),
        ));
    }
    assert_eq!(
        sizes,
        [
            ("leaves".to_owned(), vec![(40, 30); 3]),
            ("master".to_owned(), vec![(6000, 6000)])
        ]
    );
    app.assert_consistent().await;
}

#[tokio::test]
async fn a_file_that_cannot_be_split_or_paid_for_is_refused_by_name_and_leaves_nothing() {
    let app = TestApp::with(
        &[
            NO_JOBS,
            &[
                ("quota.workspace.images", "2"),
                ("quota.workspace.upload_bytes", "1000000"),
            ],
        ]
        .concat(),
    )
    .await;
    let (pdf, image) = (app.pdf_of(&["one"]).await, blank(30, 20, "png"));
    let mut bomb = zip(&[("1.png", &image)]).to_vec();
    let directory = bomb
        .windows(4)
        .rposition(|mark| mark == b"PK\x01\x02")
        .unwrap();
    bomb[directory + 24..][..4].copy_from_slice(&0xf000_0000_u32.to_le_bytes());
    let cases = [
        (
            tool(
                &pdf,
                &[
                    "qpdf",
                    "--encrypt",
                    "user",
                    "owner",
                    "256",
                    "--",
                    "in.pdf",
                    "out.pdf",
                ],
            )
            .await,
            "the PDF is encrypted",
        ),
        (pdf.slice(..200), "truncated or damaged"),
        ("<html>".into(), "not a PDF"),
        (zip(&[("notes.txt", b"a note")]), "no page"),
        (bomb.into(), "expands to more than"),
        (
            zip(&[("1.png", &image), ("2.png", &image), ("3.png", &image)]),
            "quota.workspace.images",
        ),
    ];
    for (key, (file, cause)) in cases.into_iter().enumerate() {
        let refusal = app
            .send_document(&key.to_string(), "", file)
            .await
            .unwrap_err();
        assert!(refusal.message.contains(cause), "{cause}: {refusal}");
    }
    app.assert_consistent().await;
    assert_eq!(app.usage().await.used.unwrap(), Default::default());
}

#[tokio::test]
async fn a_delete_stops_the_splitting_and_removes_the_file() {
    let app = TestApp::with(NO_JOBS).await;
    let image = blank(30, 20, "png");
    let mut second = app
        .pause_when("BEFORE INSERT ON uploads", "NEW.name LIKE '%.jpg'")
        .await;
    let item = app
        .send_document(
            "k",
            "",
            zip(&[
                ("1.png", &image),
                ("2.jpg", &blank(30, 20, "jpg")),
                ("3.png", &image),
            ]),
        )
        .await
        .unwrap();
    second.reached().await;

    app.delete(&item).await;
    second.resume().await;

    crate::harness::eventually("every blob to go", async || {
        app.expire_leases().await;
        (app.count("uploads").await + app.count("pg_locks WHERE locktype = 'advisory' AND database = (SELECT oid FROM pg_database WHERE datname = current_database())").await == 0).then_some(())
    })
    .await;
    assert_eq!(
        [
            app.count("item_images").await,
            app.count("documents").await,
            app.count("reservations").await
        ],
        [0; 3]
    );
}
