//! A word is replaced on 1,000 typical pages, in ten items.

use std::time::Instant;

use anyhow::{Result, ensure};
use scribe_proto::{rpc, v1 as pb};

use super::{
    growth,
    pages::{Editor, TYPICAL_LINES},
    report,
};
use crate::lab::Lab;

/// A page without its index entry is read by every search, and the copies get none.
const ARRANGE: &str = "
    UPDATE items SET collection = 'Volumes' WHERE name LIKE 'Volume %';
    UPDATE pages SET indexed = false;";

pub async fn run(lab: &Lab) -> Result<()> {
    let server = lab.serve().await;
    let client = lab.client(&server);
    Editor::of_new_page(client.clone(), TYPICAL_LINES).await?;
    growth::fill(lab, 10, 100).await?;
    lab.sql(ARRANGE).await?;
    let unindexed = "SELECT count(*) FROM pages WHERE NOT indexed";
    while lab.number(unindexed).await? > 0 {
        tokio::time::sleep(std::time::Duration::from_millis(200)).await;
    }
    let timed = |work: &str, start: Instant, target: f64| {
        let seconds = start.elapsed().as_secs_f64();
        let (measured, limit) = (format!("{seconds:.1} s"), format!("{target} s"));
        report(work, measured, &limit, seconds <= target);
    };

    let (start, find) = (Instant::now(), "edit000000");
    let request = pb::PreviewReplacementRequest {
        selection: Some(pb::Selection {
            collection: "Volumes".into(),
            ..Default::default()
        }),
        find: find.into(),
        ..Default::default()
    };
    let found = client.call(rpc::PreviewReplacement, request).await?.pages;
    ensure!(found.len() == 1000, "{} pages were found", found.len());
    timed("Preview a replacement on 1,000 pages", start, 2.0);

    let (start, replacement_id) = (Instant::now(), format!("{:032x}", rand::random::<u128>()));
    let chosen = |page: pb::MatchedPage| pb::ChosenPage {
        item_image_id: page.image.unwrap_or_default().id,
        lines: page.lines,
        reopen: false,
    };
    let request = pb::ReplaceTextRequest {
        replacement_id: replacement_id.clone(),
        find: find.into(),
        replace_with: "edited".into(),
        pages: found.into_iter().map(chosen).collect(),
    };
    let pages = client.call(rpc::ReplaceText, request).await?.pages;
    ensure!(pages == 1000, "{pages} pages were changed");
    timed("Make it", start, 30.0);

    let (start, request) = (
        Instant::now(),
        pb::UndoReplacementRequest { replacement_id },
    );
    let pages = client.call(rpc::UndoReplacement, request).await?.pages;
    ensure!(pages == 1000, "{pages} pages were restored");
    timed("Undo it", start, 30.0);
    Ok(())
}
