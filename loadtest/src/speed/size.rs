//! What a typical page takes in Postgres once it has been corrected, filed for search and published.

use anyhow::Result;
use scribe_proto::{rpc, v1 as pb};
use scribe_testkit::eventually;

use super::{
    pages::{Editor, TYPICAL_LINES},
    report,
};
use crate::lab::Lab;

const PAGES: u64 = 300;
const SAVES: usize = 10;
const TABLES: &str =
    "SELECT relname::text, pg_total_relation_size(relid) FROM pg_stat_user_tables ORDER BY 2 DESC";

pub async fn run(lab: &Lab) -> Result<()> {
    let server = lab.serve().await;
    for seed in 0..PAGES {
        let mut page = Editor::of_seeded_page(lab.client(&server), TYPICAL_LINES, seed).await?;
        for _ in 0..SAVES {
            page.save().await?;
        }
        let publish = pb::PublishItemImageEditsRequest {
            item_image_id: page.image,
            expected_revision: page.revision,
        };
        page.client
            .call(rpc::PublishItemImageEdits, publish)
            .await?;
    }
    let waiting = async || {
        lab.number("SELECT count(*) FROM pages WHERE NOT indexed")
            .await
            .ok()
    };
    eventually("every page to be filed", async || {
        waiting().await.filter(|&count| count == 0)
    })
    .await;
    lab.sql("VACUUM FULL").await?;

    let tables: Vec<(String, i64)> = sqlx::query_as(TABLES).fetch_all(&lab.db).await?;
    let each = |bytes: i64| format!("{:.0} KB", bytes as f64 / PAGES as f64 / 1000.0);
    let largest: Vec<_> = tables
        .iter()
        .take(6)
        .map(|(name, bytes)| format!("{name} {}", each(*bytes)))
        .collect();
    let total = tables.iter().map(|(_, bytes)| bytes).sum();
    report(
        &format!("A published page with {SAVES} saves, in Postgres"),
        format!("{}: {}", each(total), largest.join(", ")),
        "85 KB",
        total <= 85_000 * PAGES as i64,
    );
    Ok(())
}
