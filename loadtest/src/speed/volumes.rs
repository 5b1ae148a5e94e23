//! Search in a large workspace, and a book that goes in as a PDF and comes out searchable.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use rand::{SeedableRng, rngs::StdRng};
use scribe_proto::{rpc, v1 as pb};
use scribe_testkit::{fixtures, stdout};
use tokio::{process::Command, time::sleep};

use super::{
    growth::fill,
    memory::megabytes,
    pages::{Editor, TYPICAL_LINES, words},
    percentile, report,
};
use crate::lab::Lab;

const PAGES: i64 = 50_000;
const QUERIES: usize = 60;

type NthQuery<'a> = &'a dyn Fn(usize) -> String;

pub async fn search(lab: &Lab) -> Result<()> {
    let server = lab.serve().await;
    let client = Editor::of_new_page(lab.client(&server), 1).await?.client;
    fill(lab, PAGES / 100, 100).await?;
    lab.sql("TRUNCATE page_lines").await?;
    let mut random = StdRng::seed_from_u64(1);
    for first in (2..PAGES + 2).step_by(1000) {
        let lines: Vec<_> = (0..1000 * TYPICAL_LINES)
            .map(|_| words(&mut random, 10).join(" "))
            .collect();
        let insert = "INSERT INTO page_lines
            SELECT 1, id, lpad((n % $3)::text, 32, '0')::uuid, lpad(nullif(n % $3 + 1, $3)::text, 32, '0')::uuid, 1, 1, 9, 9, text
            FROM (SELECT text, ordinality - 1 AS n FROM unnest($2::text[]) WITH ORDINALITY text) l JOIN item_images ON id = $1 + n / $3";
        sqlx::query(insert)
            .bind(first)
            .bind(lines)
            .bind(TYPICAL_LINES as i64)
            .execute(&lab.db)
            .await?;
        lab.sql(&format!(
            "UPDATE pages SET indexed = false WHERE image_id BETWEEN {first} AND {first} + 999"
        ))
        .await?;
    }
    while lab
        .number("SELECT count(*) FROM pages WHERE NOT indexed")
        .await?
        > 0
    {
        sleep(Duration::from_secs(1)).await;
    }
    lab.sql("VACUUM ANALYZE").await?;

    let any = words(&mut random, 100 * QUERIES);
    let (common, rare) = (
        any.iter().filter(|it| it.len() <= 3).collect::<Vec<_>>(),
        any.iter().filter(|it| it.len() >= 9).collect::<Vec<_>>(),
    );
    let kinds: [(&str, bool, NthQuery); 7] = [
        ("a word on every page", false, &|at| common[at].clone()),
        ("a rare word", false, &|at| rare[at].clone()),
        ("any two words", false, &|at| {
            format!("{} {}", any[at], any[at + QUERIES])
        }),
        ("a phrase of common words", false, &|at| {
            format!("\"{} {} {}\"", common[at], common[at + 1], common[at + 2])
        }),
        ("a phrase of any words", false, &|at| {
            format!("\"{} {}\"", any[at], any[at + 1])
        }),
        ("a prefix", false, &|at| {
            format!("{}*", &rare[at][..2 + at % 6])
        }),
        ("a fuzzy word", true, &|at| rare[at].clone()),
    ];
    for (kind, fuzzy, query) in kinds {
        let (mut times, mut hits) = (Vec::new(), 0);
        for at in 0..QUERIES {
            let start = Instant::now();
            hits += client
                .call(
                    rpc::Search,
                    pb::SearchRequest {
                        query: query(at),
                        fuzzy,
                        ..Default::default()
                    },
                )
                .await?
                .hits
                .len();
            times.push(start.elapsed());
        }
        ensure!(hits > 0, "nothing was found for {kind}");
        let slow = percentile(&mut times, 95);
        report(
            &format!("Search 50,000 pages for {kind}"),
            format!("95% within {slow:.0} ms"),
            "100 ms",
            slow <= 100.0,
        );
    }
    Ok(())
}

pub async fn book(lab: &Lab) -> Result<()> {
    let mut server = lab.serve().await;
    let scribe = |server: &scribe_testkit::Server, arguments: &[&str]| {
        let mut command = lab.scribe(arguments);
        command
            .env("SCRIBE_URL", &server.url)
            .env("SCRIBE_API_KEY", &lab.key)
            .current_dir(lab.folder());
        command
    };
    std::fs::write(
        lab.folder().join("leaf.png"),
        fixtures::scan("The harbour opens at dawn"),
    )?;
    stdout(&mut scribe(
        &server,
        &["ingest", "leaf.png", "--context", "tesseract"],
    ))
    .await;
    stdout(&mut scribe(
        &server,
        &["export", "leaf", "--format", "pdf", "--out", "leaf.pdf"],
    ))
    .await;
    let bind = [
        "--empty",
        "--pages",
        "leaf.pdf",
        &["1"; 300].join(","),
        "--",
        "book.pdf",
    ];
    stdout(Command::new("qpdf").args(bind).current_dir(lab.folder())).await;

    let (start, ingest) = (
        Instant::now(),
        [
            "ingest",
            "book.pdf",
            "--context",
            "tesseract",
            "--ignore-existing-ocr",
        ],
    );
    let mut cut_off = scribe(&server, &ingest).spawn()?;
    while lab.number("SELECT count(*) FROM item_images").await? <= 150 {
        sleep(Duration::from_millis(200)).await;
    }
    let before = megabytes(&server, "VmHWM:")?;
    server.kill().await;
    cut_off.kill().await?;
    server = lab.serve().await;
    stdout(&mut scribe(&server, &ingest)).await;
    stdout(&mut scribe(
        &server,
        &["export", "book", "--format", "pdf", "--out", "out.pdf"],
    ))
    .await;

    let text = stdout(
        Command::new("pdftotext")
            .args(["out.pdf", "-"])
            .current_dir(lab.folder()),
    )
    .await;
    let (read, peak) = (
        text.matches("harbour opens").count(),
        megabytes(&server, "VmHWM:")?.max(before),
    );
    let measured = format!(
        "{read} pages searchable in {:.0} s; {peak:.0} MB",
        start.elapsed().as_secs_f64()
    );
    report(
        "A PDF of 300 pages, with a kill half way",
        measured,
        "400 MB",
        read == 300 && peak < 400.0,
    );
    Ok(())
}
