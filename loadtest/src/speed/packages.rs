//! How the time to take in a ZIP with METS grows with its pages.

use std::{fs::File, io::Write, time::Instant};

use anyhow::{Result, ensure};
use scribe_document::formats::mets::{Listed, ListedPage, Writer};
use scribe_testkit::{fixtures, stdout};
use zip::{ZipWriter, write::SimpleFileOptions};

use super::report;
use crate::lab::Lab;

const SIZES: [i32; 2] = [300, 3000];

pub async fn run(lab: &Lab) -> Result<()> {
    let (server, mut seconds) = (lab.serve().await, Vec::new());
    for pages in SIZES {
        let path = lab.folder().join(format!("{pages}.zip"));
        write_zip(File::create(&path)?, pages)?;
        let mut ingest = lab.scribe(&["ingest"]);
        ingest
            .arg(path)
            .env("SCRIBE_URL", &server.url)
            .env("SCRIBE_API_KEY", &lab.key);
        let start = Instant::now();
        stdout(&mut ingest).await;
        seconds.push(start.elapsed().as_secs_f64());
    }
    let labelled = lab
        .number("SELECT count(given_label) FROM item_images")
        .await?;
    ensure!(
        labelled == i64::from(SIZES.iter().sum::<i32>()),
        "only {labelled} pages have their label"
    );
    let ratio = seconds[1] / seconds[0];
    let measured = format!("{:.1} s, {:.1} s: {ratio:.1}×", seconds[0], seconds[1]);
    report(
        "Take in a ZIP with METS of 300 and 3,000 pages",
        measured,
        "12×",
        ratio <= 12.0,
    );
    Ok(())
}

fn write_zip(file: File, pages: i32) -> Result<()> {
    let (mut zip, mut mets, mut listed) = (ZipWriter::new(file), Writer::default(), Vec::new());
    let mut add = |path: &str, bytes: &[u8]| {
        zip.start_file(path, SimpleFileOptions::default())?;
        zip.write_all(bytes)?;
        anyhow::Ok(Listed::at_path(path))
    };
    let image = fixtures::blank(225, 100, "png");
    for position in 1..=pages {
        let text = fixtures::page_xml("", &[&format!("Leaf {position}")]);
        listed.push(ListedPage {
            position,
            label: Some(format!("f. {position}")),
            scan: add(&format!("scans/{}.png", pages - position), &image)?,
            text: add(&format!("text/leaf-{position}.xml"), text.as_bytes())?,
        });
    }
    mets.add_item("Ledger", listed);
    add(
        "mets.xml",
        mets.finish(Listed::at_path("pages.csv")).as_bytes(),
    )?;
    zip.finish()?;
    Ok(())
}
