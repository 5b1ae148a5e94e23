//! Reads pages as strictly as a client's before they are published. That is most of the work, so for a whole item it is
//! done before anything is locked.

use std::collections::HashMap;

use scribe_document::page::{Page, Site};
use scribe_domain::{ImageId, ItemId, Revision, WorkspaceId, limits::MAX_ANNOTATIONS};

use crate::{
    Error, Result, Store,
    images::{Image, image_from_row},
    pages::{decode, off_thread},
};

/// How many pages of an item are in memory at once.
pub(super) const PAGES_AT_ONCE: usize = 32;

/// The revisions that have passed, with how many annotations each has.
#[derive(Default)]
pub struct Checked(pub(super) HashMap<(ImageId, Revision), usize>);

impl Checked {
    /// A page that fails is left out: it may not be among those that are published.
    pub async fn ahead(
        store: &Store,
        site: &Site,
        workspace: WorkspaceId,
        item: ItemId,
        approved_only: bool,
    ) -> Result<Self> {
        let (mut checked, mut after) = (Self::default(), 0);
        loop {
            let rows = sqlx::query!(
                r#"SELECT m.id, m.workspace_id, m.item_id, m.position, m.label, m.canvas_uri, m.width, m.height, m.upload_name,
                        m.remote_url, m.given_label, m.turn, m.canvas_turn, m.master, m.description, p.revision,
                        revision_steps(m.id, p.revision) AS "steps!"
                 FROM item_images m JOIN pages p ON (p.workspace_id, p.image_id) = (m.workspace_id, m.id)
                 WHERE m.workspace_id = $1 AND m.item_id = $2 AND m.position > $3 AND (NOT $4 OR p.state IN ('approved', 'blank'))
                   AND NOT EXISTS (SELECT FROM publications WHERE (image_id, revision) = (m.id, p.revision))
                 ORDER BY m.position LIMIT $5"#,
                workspace.0,
                item.0,
                after,
                approved_only,
                PAGES_AT_ONCE as i64
            );
            let (rows, site) = (rows.fetch_all(store.pool()).await?, site.clone());
            let Some(last) = rows.last() else {
                return Ok(checked);
            };
            after = last.position;
            let passed = off_thread(move || {
                Vec::from_iter(rows.into_iter().filter_map(|row| {
                    let (page, steps) = ((row.id, row.revision), row.steps);
                    Some((page, check(&image_from_row!(row), &steps, &site).ok()?))
                }))
            });
            checked.0.extend(passed.await);
        }
    }
}

/// Answers how many annotations it has.
pub(super) fn check(image: &Image, steps: &[Vec<u8>], site: &Site) -> Result<usize> {
    // A limit that was lowered since the page was saved is no reason to keep it private.
    let page = decode(
        &image.canvas(&site.clone().with_max_annotations(MAX_ANNOTATIONS)),
        steps,
    )?;
    let position = image.position;
    Page::empty(page.canvas())
        .revise(&page.for_the_public().to_json())
        .map_err(|cause| Error::Unpublishable { position, cause })?;
    Ok(page.annotation_count())
}
