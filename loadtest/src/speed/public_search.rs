//! Strangers' searches of 50,000 published pages, of which 5,000 are one item.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use rand::{SeedableRng, rngs::StdRng};
use scribe_proto::{rpc, v1 as pb};
use scribe_testkit::stdout;

use super::{
    growth::fill,
    memory::megabytes,
    pages::{Editor, TYPICAL_LINES, words},
    percentile, report,
};
use crate::lab::Lab;

/// So many pages are published through the API. The others are copies of them.
const DISTINCT: u64 = 250;
const QUERIES: usize = 60;
const COPY: &str = "
    DROP INDEX page_terms_by_term;
    INSERT INTO publications (image_id, workspace_id, item_id, revision, lines, lines_turn)
    SELECT m.id, 1, m.item_id, 1, b.lines, 0
    FROM item_images m JOIN publications b ON b.image_id = m.id % DISTINCT_PAGES + 1 WHERE m.id > DISTINCT_PAGES;
    INSERT INTO page_terms (image_id, workspace_id, item_id, revision, terms)
    SELECT m.id, 1, m.item_id, 1, ts_delete(t.terms, ARRAY['@item_' || t.item_id, '@@item_' || t.item_id])
           || array_to_tsvector(ARRAY['@item_' || m.item_id, '@@item_' || m.item_id])
    FROM item_images m JOIN page_terms t ON t.image_id = m.id % DISTINCT_PAGES + 1 WHERE m.id > DISTINCT_PAGES;
    CREATE INDEX page_terms_by_term ON page_terms USING gin (terms)";

pub async fn run(lab: &Lab) -> Result<()> {
    let server = lab.serve().await;
    for seed in 1..=DISTINCT {
        let page = Editor::of_seeded_page(lab.client(&server), TYPICAL_LINES, seed).await?;
        let request = pb::PublishItemImageEditsRequest {
            item_image_id: page.image,
            expected_revision: page.revision,
        };
        page.client
            .call(rpc::PublishItemImageEdits, request)
            .await?;
    }
    fill(lab, 1, 5000).await?;
    fill(lab, 450, 100).await?;
    lab.sql(&COPY.replace("DISTINCT_PAGES", &DISTINCT.to_string()))
        .await?;
    lab.sql("VACUUM ANALYZE").await?;
    let mut open = lab.scribe(&["site", "open"]);
    open.env("SCRIBE_URL", &server.url)
        .env("SCRIBE_API_KEY", &lab.key);
    let front = stdout(&mut open).await;
    let item = sqlx::query_scalar("SELECT item_id::text FROM item_images WHERE position = 5000");
    let item: String = item.fetch_one(&lab.db).await?;
    let site = format!("{}/search", front.trim().trim_end_matches('/'));
    let volume = format!("{}/presentation/v3/item-item_{item}/search/2", server.url);

    let any = words(&mut StdRng::seed_from_u64(0), 100 * QUERIES);
    let of_length = |is: fn(usize) -> bool| any.iter().filter(move |it| is(it.len())).take(QUERIES);
    let (common, rare) = (|| of_length(|it| it <= 3), || of_length(|it| it >= 7));
    let kinds: [(&str, Vec<String>); 5] = [
        ("a word on every page", common().cloned().collect()),
        ("a rare word", rare().cloned().collect()),
        (
            "any two words",
            any.chunks(2)
                .take(QUERIES)
                .map(|two| two.join(" "))
                .collect(),
        ),
        (
            "a phrase",
            any.chunks(2)
                .take(QUERIES)
                .map(|two| format!("\"{}\"", two.join(" ")))
                .collect(),
        ),
        (
            "a prefix",
            rare()
                .enumerate()
                .map(|(at, it)| format!("{}*", &it[..2 + at % 5]))
                .collect(),
        ),
    ];
    let stranger = reqwest::Client::new();
    for (name, url, hit) in [
        ("Content Search of 5,000 pages", volume, "xywh="),
        ("The site's search of 50,000 pages", site, "<mark"),
    ] {
        for (kind, queries) in &kinds {
            let (mut times, mut with_hits) = (Vec::<Duration>::new(), 0);
            for query in queries {
                let start = Instant::now();
                let answer = stranger.get(&url).query(&[("q", query)]).send().await?;
                with_hits += usize::from(answer.error_for_status()?.text().await?.contains(hit));
                times.push(start.elapsed());
            }
            ensure!(with_hits > 0, "nothing was found for {kind}");
            let (first, slow) = (times[0].as_millis(), percentile(&mut times, 95));
            let measured = format!("the first in {first} ms, 95% within {slow:.0} ms");
            report(
                &format!("{name} for {kind}"),
                measured,
                "100 ms",
                slow <= 100.0,
            );
        }
    }
    let peak = megabytes(&server, "VmHWM:")?;
    report(
        "Memory meanwhile",
        format!("{peak:.0} MB"),
        "400 MB",
        peak < 400.0,
    );
    Ok(())
}
