//! A marker lies in every private place, and a stranger who follows every link finds none.

use std::collections::BTreeMap;

use bytes::Bytes;
use scribe_imaging::Imaging;
use scribe_proto::{rpc, v1 as pb};
use scribe_testkit::Triplet;

use crate::{
    access::routes::OPEN,
    harness::{
        NO_JOBS, TestApp, Uploaded,
        fixtures::{annotated, blank, hocr, sha256},
        header, stdout,
    },
};

const MARK: &str = "SECRET of the donor";
const FORMATS: [&str; 7] = ["jpg", "png", "gif", "webp", "tif", "jp2", "heic"];
const PUBLIC_URL: &str = "https://scribe.example.org";

fn is_marked(bytes: &[u8]) -> bool {
    bytes
        .windows(6)
        .any(|text| text.eq_ignore_ascii_case(b"SECRET"))
}

impl TestApp {
    /// Leaves a private note on each line, and a comment as Transkribus makes them.
    async fn note(&self, item_image_id: u64, text: &str) {
        let page = self.page(item_image_id).await;
        let line = r#""textGranularity":"line""#;
        let noted = format!(
            r#"{line},"privateNotes":[{{"id":"1","text":"{text}","author":"{text}"}}],"marks":[{{"type":"comment","start":0,"end":1,"properties":{{"comment":"{text}"}}}}]"#
        );
        let request = pb::SaveAnnotationPageRequest {
            item_image_id,
            annotation_page_json: page.annotation_page_json.replace(line, &noted),
            expected_revision: page.revision,
        };
        self.client
            .call(rpc::SaveAnnotationPage, request)
            .await
            .unwrap();
        assert!(
            self.page(item_image_id)
                .await
                .annotation_page_json
                .contains(text)
        );
    }

    /// Every body that can be reached from these addresses, by its path.
    async fn crawl(&self, mut waiting: Vec<String>) -> BTreeMap<String, Bytes> {
        let (stranger, mut found) = (self.stranger(), BTreeMap::new());
        while let Some(url) = waiting.pop() {
            let path = url
                .trim_start_matches(PUBLIC_URL)
                .split('#')
                .next()
                .unwrap()
                .to_owned();
            if found.contains_key(&path) {
                continue;
            }
            let answer = stranger.get(&path).send().await.unwrap();
            assert!(
                !is_marked(format!("{:?}", answer.headers()).as_bytes()),
                "{path}"
            );
            waiting.extend(
                answer
                    .status()
                    .is_redirection()
                    .then(|| header(&answer, "location").to_owned()),
            );
            let body = answer.bytes().await.unwrap();
            let links = String::from_utf8_lossy(&body)
                .replace("href=\"/", &format!("\"{PUBLIC_URL}/"))
                .replace("src=\"/", &format!("\"{PUBLIC_URL}/"))
                .replace("&amp;", "&");
            let links = links
                .split(['\n', ' ', '"', '<', '>'])
                .filter(|text| text.starts_with(PUBLIC_URL));
            waiting.extend(links.map(|link| {
                if link.contains("/search/") || link.contains("/autocomplete/") {
                    format!("{}?q=s*", link.split(['?', '#']).next().unwrap())
                } else {
                    link.to_owned()
                }
            }));
            found.insert(path, body);
        }
        found
    }
}

#[tokio::test]
async fn nothing_private_is_found_by_a_stranger_in_the_mirror_or_in_a_pdf() {
    let (server, mirror) = Triplet::start(PUBLIC_URL).await;
    let settings = [
        ("triplet.url", &*server.url),
        ("triplet.token", "token"),
        ("SCRIBE_PUBLIC_URL", PUBLIC_URL),
    ];
    let app = TestApp::with(&[NO_JOBS, &settings].concat()).await;
    let (scans, text) = (
        FORMATS.map(|format| annotated(format, MARK)),
        hocr(&["open words"]),
    );
    let names = FORMATS.map(|format| format!("{MARK}.{format}"));
    let mut files = Vec::from_iter(
        names
            .iter()
            .zip(&scans)
            .map(|(name, scan)| (&**name, scan, &*text)),
    );
    assert!(scans.iter().all(|scan| is_marked(scan)));
    let (plain, closed) = (blank(900, 400, "png"), hocr(&["SECRET"]));
    files.extend([
        ("plain.png", &plain, &*text),
        ("closed.png", &plain, &*closed),
        ("removed.png", &plain, &*closed),
    ]);
    let pages = Uploaded::item(&app.client, 0, &files).await.unwrap();
    let item_id = pages[0].item.clone();
    let field = |label: &str, value: &str| pb::RecordField {
        label: label.into(),
        value: value.into(),
    };
    let describe = pb::DescribeItemRequest {
        item_id: item_id.clone(),
        title: Some("Letters".into()),
        collection: Some(format!("{MARK}/Papers")),
        external_reference_id: Some(MARK.into()),
        record: Some(pb::ItemRecord {
            fields: vec![
                field("dc:Creator", "Ada"),
                field("Donor terms", MARK),
                field("Shelf", "B 12"),
            ],
            ..Default::default()
        }),
        ..Default::default()
    };
    app.client.call(rpc::DescribeItem, describe).await.unwrap();
    app.member(scribe_domain::Role::Write).await;
    app.sql("UPDATE users SET name = 'SECRET', email = 'secret' || email")
        .await;
    app.sql("UPDATE workspaces SET name = 'SECRET'").await;
    // Revisions 2 and 4 are public in turn, and the one between them never is.
    let cited = pages[7].image;
    app.note(cited, MARK).await;
    app.publish(cited).await;
    app.correct(cited, "open words", "SECRET").await;
    app.correct(cited, "SECRET", "open text").await;
    let withhold = pb::WithholdRequest {
        item_image_id: pages[8].image,
        reason: MARK.into(),
        ..Default::default()
    };
    app.client.call(rpc::Withhold, withhold).await.unwrap();
    let turn = pb::TurnPageRequest {
        item_image_id: pages[1].image,
        expected_revision: 1,
        quarter_turns: 1,
        ..Default::default()
    };
    app.client.call(rpc::TurnPage, turn).await.unwrap();
    let url =
        stdout(&mut app.scribe(&["publish", "--collection", &format!("{MARK}/Papers")])).await;
    stdout(&mut app.scribe(&["metadata", "public", "shelf"])).await;
    let removed = app.publish(pages[9].image).await;
    stdout(&mut app.scribe(&["page", "remove", &item_id, "10"])).await;
    let trashed = app.page_with(&["SECRET"]).await;
    let in_trash = [
        removed,
        app.publish(trashed.image).await,
        app.item(&trashed.item).await.manifest_url,
    ];
    stdout(&mut app.scribe(&["trash", "put", &trashed.item])).await;
    let loose = app
        .letter(&format!("{MARK}/{MARK}"), &["open letter", "SECRET"])
        .await;
    app.publish(loose[0].image).await;
    let site = pb::UpdateSiteRequest {
        open: Some(true),
        logo: Some(scans[1].clone()),
        ..Default::default()
    };
    let front = app
        .client
        .call(rpc::UpdateSite, site)
        .await
        .unwrap()
        .site
        .unwrap()
        .url;
    let pdf = app.folder().join("item.pdf");
    stdout(
        app.scribe(&["export", &item_id, "--format", "pdf", "--out"])
            .arg(&pdf),
    )
    .await;
    assert!(!is_marked(&std::fs::read(pdf).unwrap()));
    app.correct(pages[0].image, "open", "SECRET").await;
    app.client
        .call(
            rpc::SetPageState,
            app.marking(&pages[2], pb::PageState::InProgress, MARK)
                .await,
        )
        .await
        .unwrap();
    // Half of the images are as an earlier release left them.
    app.sql("UPDATE uploads SET public_name = NULL, patches = NULL WHERE name ~ '(jpg|tif|webp)$'")
        .await;
    let item = app.item(&item_id).await;
    let guesses = item
        .images
        .iter()
        .flat_map(|image| [image.image_url.clone(), image.display_url.clone()]);

    let revisions = ["", "/r1", "/r2", "/r3", "/r4", "/r3/text.txt", "?q=secre*"];
    let on_site = pages.iter().chain(&loose).chain([&trashed]);
    let on_site = on_site.flat_map(|page| revisions.map(|it| format!("/p/{}{it}", page.image)));
    let searches = ["open", "secre*", "donor"].map(|it| format!("{front}/search?q={it}"));
    let guesses = guesses.chain(on_site).chain(searches);

    // The access test fails for a new route that answers a stranger, until it is among these.
    let open = OPEN.into_iter().chain([url.trim()]).map(str::to_owned);

    let found = app
        .crawl(guesses.chain(open).chain(in_trash).collect())
        .await;

    let leaks = found
        .iter()
        .filter(|(path, body)| is_marked(path.as_bytes()) || is_marked(body));
    assert_eq!(Vec::from_iter(leaks.map(|(path, _)| path)), [""; 0]);
    let reached = [
        "/sitemap.xml",
        "/logo",
        "/Papers",
        "/image.jpg",
        "/text.tei.xml",
        "/r2/text.pdf",
    ];
    for end in reached {
        let is_shown = |(path, body): (&String, &Bytes)| {
            path.ends_with(end)
                && !path.starts_with("/presentation")
                && !String::from_utf8_lossy(body).contains("Nothing is published")
        };
        assert!(found.iter().any(is_shown), "{end}");
    }
    app.until_count("intents WHERE kind = 'mirror'", 0).await;
    let mirrored = mirror.lock().unwrap().stored.clone();
    assert!(!mirrored.is_empty() && !mirrored.values().any(|body| is_marked(body)));
    let manifest = crate::harness::fetch(
        &app.stranger(),
        item.manifest_url.trim_start_matches(PUBLIC_URL),
    )
    .await;
    assert!(
        manifest.contains("Ada") && manifest.contains("B 12") && manifest.contains("Papers"),
        "{manifest}"
    );
    for (page, scan) in pages.iter().zip(&scans) {
        let moved = app.stranger().get(&page.image_url).send().await.unwrap();
        let path = header(&moved, "location");
        assert!(
            path.contains(&sha256(&found[path])) && manifest.contains(&path[16..]),
            "{path}"
        );
        let imaging = Imaging::default();
        let [original, copy] = [scan, &found[path]].map(|file| imaging.decode(file.clone()));
        let (original, copy) = (original.await.unwrap(), copy.await.unwrap());
        assert!(
            (original.size(), original.samples()) == (copy.size(), copy.samples()),
            "{path}"
        );
        let own = app.client.get(&page.image_url).send().await.unwrap();
        assert_eq!(header(&own, "cache-control"), "private, no-store");
        assert_eq!(own.bytes().await.unwrap(), *scan);
    }
    assert_eq!(
        found[&pages[7].image_url], plain,
        "it has nothing to remove"
    );
}

#[tokio::test]
async fn a_download_ends_when_one_of_its_pages_is_withheld() {
    let app = TestApp::with(NO_JOBS).await;
    let (image, open, closed) = (blank(900, 400, "png"), hocr(&["open"]), hocr(&["SECRET"]));
    let pages = Uploaded::item(
        &app.client,
        0,
        &[("1.png", &image, &open), ("2.png", &image, &closed)],
    )
    .await
    .unwrap();
    let revisions = pages.iter().map(|page| pb::ItemImageRevision {
        item_image_id: page.image,
        revision: 1,
    });
    let request = pb::PrepareItemExportRequest {
        item_id: pages[0].item.clone(),
        format: 1,
        expected_revisions: revisions.collect(),
        ..Default::default()
    };
    let url = app
        .client
        .call(rpc::PrepareItemExport, request)
        .await
        .unwrap()
        .download_url;
    // The first page's text cannot be read while this is locked.
    app.sql(&format!(
        "CREATE TABLE gate (); ALTER FUNCTION revision_steps RENAME TO ungated;
         CREATE FUNCTION revision_steps(bigint, bigint) RETURNS bytea[] LANGUAGE plpgsql AS
         'BEGIN IF $1 = {} THEN PERFORM FROM gate; END IF; RETURN ungated($1, $2); END'",
        pages[0].image
    ))
    .await;
    let mut lock = app.db.begin().await.unwrap();
    sqlx::raw_sql("LOCK gate")
        .execute(&mut *lock)
        .await
        .unwrap();
    let download = tokio::spawn({
        let request = app.client.get(&url);
        async { request.send().await?.text().await }
    });
    app.until_count(
        "pg_locks WHERE relation = 'gate'::regclass AND NOT granted",
        1,
    )
    .await;

    let withhold = pb::WithholdRequest {
        item_image_id: pages[1].image,
        reason: "Private".into(),
        ..Default::default()
    };
    app.client.call(rpc::Withhold, withhold).await.unwrap();
    lock.commit().await.unwrap();

    assert!(download.await.unwrap().is_err());
}
