//! Writes the index of published text. The lines lie in the publication's own row, and the terms with the workspace's.

use std::collections::HashMap;

use scribe_document::{page::Site, presentation::PublishedLine};
use scribe_domain::{ImageId, ItemId, WorkspaceId};
use sqlx::PgExecutor;

use super::{checked::PAGES_AT_ONCE, public::Snapshot};
use crate::{
    Result, Store,
    images::image_from_row,
    pages::{codec::compress, decode, off_thread},
    search::{public_term, quoted, terms_of},
};

/// `ts_rank` gains next to nothing from more occurrences than these.
const COUNTED: usize = 8;
const LONGEST_TERM: usize = 2000;

/// Files some pages that wait: those of an item, or else any that whoever published them has left. Answers whether it
/// filed one.
pub async fn file_some(
    store: &Store,
    site: &Site,
    of_item: Option<(WorkspaceId, ItemId)>,
) -> Result<bool> {
    let (workspace, item) = of_item.unzip();
    let rows = sqlx::query!(
        r#"SELECT m.id, m.workspace_id, m.item_id, m.position, m.label, m.canvas_uri, coalesce(b.width, m.width) AS "width!",
                  coalesce(b.height, m.height) AS "height!", m.upload_name, m.remote_url, m.given_label, m.turn,
                  coalesce(b.canvas_turn, m.canvas_turn) AS "canvas_turn!", m.master, m.description, b.revision, b.published_at,
                  revision_steps(m.id, b.revision) AS "steps!"
           FROM publications b JOIN item_images m ON (m.workspace_id, m.id) = (b.workspace_id, b.image_id)
           WHERE b.lines IS NULL AND b.workspace_id > 0
             AND ((b.workspace_id, b.item_id) = ($1, $2) OR $1 IS NULL AND b.published_at < now() - interval '20 seconds')
           LIMIT $3"#,
        workspace.map(|it| it.0),
        item.map(|it| it.0),
        PAGES_AT_ONCE as i64
    );
    let snapshots = rows.map(|row| Snapshot {
        revision: row.revision,
        published_at: row.published_at,
        steps: row.steps,
        image: image_from_row!(row),
    });
    file(store.pool(), site, snapshots.fetch_all(store.pool()).await?).await
}

/// A page that has been published again meanwhile, or is being written, is left as it is.
pub(super) async fn file(
    db: impl PgExecutor<'_>,
    site: &Site,
    snapshots: Vec<Snapshot>,
) -> Result<bool> {
    if snapshots.is_empty() {
        return Ok(false);
    }
    let images: Vec<ImageId> = snapshots.iter().map(|it| it.image.key.image).collect();
    let revisions: Vec<_> = snapshots.iter().map(|it| it.revision).collect();
    let turns: Vec<_> = snapshots
        .iter()
        .map(|it| i16::from(it.image.canvas_turn.quarters()))
        .collect();
    let site = site.clone();
    let filed = off_thread(move || {
        snapshots
            .iter()
            .map(|it| entry(it, &site))
            .collect::<Result<_>>()
    });
    let (terms, lines): (Vec<String>, Vec<Vec<u8>>) = filed.await?;
    let written = sqlx::query!(
        "WITH filed AS (SELECT * FROM unnest($1::bigint[], $2::bigint[], $3::text[], $4::bytea[], $5::smallint[])
                            AS f (image_id, revision, terms, lines, turn)),
              unchanged AS (
                  SELECT image_id FROM publications b JOIN filed USING (image_id, revision) JOIN pages p USING (image_id)
                  FOR UPDATE OF p, b SKIP LOCKED),
              written AS (
                  UPDATE publications b SET lines = f.lines, lines_turn = f.turn
                  FROM filed f JOIN unchanged USING (image_id) WHERE b.image_id = f.image_id
                  RETURNING b.workspace_id, b.item_id, b.image_id, b.revision, f.terms::tsvector)
         INSERT INTO page_terms (workspace_id, item_id, image_id, revision, terms) TABLE written
         ON CONFLICT (image_id, revision) DO UPDATE SET terms = excluded.terms",
        &images as _,
        &revisions as _,
        &terms,
        &lines,
        &turns
    );
    Ok(written.execute(db).await?.rows_affected() > 0)
}

/// A `tsvector` whose positions only count how often a word occurs, and the lines. A damaged page has no text.
fn entry(snapshot: &Snapshot, site: &Site) -> Result<(String, Vec<u8>)> {
    // With its comments. No line takes their words, but a replacement must find the page by having them.
    let lines = decode(&snapshot.image.canvas(site), &snapshot.steps)
        .map_or(Vec::new(), |page| PublishedLine::all_of(&page));
    let (text, key, mut counts) = (
        PublishedLine::text_of(&lines),
        snapshot.image.key,
        HashMap::<_, usize>::new(),
    );
    text.suggestions()
        .for_each(|word| *counts.entry(word).or_default() += 1);
    let mut terms = terms_of(&text, key.workspace, key.item);
    terms.extend([public_term(key.workspace), public_term(key.item)]);
    let spelt = terms
        .iter()
        .filter(|term| (1..=LONGEST_TERM).contains(&term.len()))
        .map(|term| match counts.get(&**term) {
            Some(&count @ 2..) => {
                let positions: Vec<_> = (1..=count.min(COUNTED)).map(|it| it.to_string()).collect();
                format!("{}:{} ", quoted(term), positions.join(","))
            }
            _ => quoted(term) + " ",
        });
    Ok((
        spelt.collect(),
        compress(&serde_json::to_vec(&lines).expect("every key is a string"))?,
    ))
}
