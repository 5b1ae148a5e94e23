//! How far items have come.

use std::{iter::Sum, ops::Add};

use scribe_domain::{ItemId, WorkspaceId};

use crate::{Result, Store};

macro_rules! counts {
    ($($(#[$meta:meta])* $count:ident),* $(,)?) => {
        /// Counts of images.
        #[derive(Clone, Copy, Default)]
        pub struct Progress {
            $($(#[$meta])* pub $count: i64),*
        }

        impl Add for Progress {
            type Output = Self;

            fn add(self, other: Self) -> Self {
                Self { $($count: self.$count + other.$count),* }
            }
        }
    };
}

counts! {
    images, transcribing, failed, corrected, published, withheld,
    untranscribed, machine_draft, in_progress, needs_review, approved, blank,
    /// Still in their document.
    splitting,
    /// Declared, and yet to arrive. A document counts as one.
    awaited_files,
}

impl Sum for Progress {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), Add::add)
    }
}

/// One for each of `items`, in their order.
pub async fn of(store: &Store, workspace: WorkspaceId, items: &[ItemId]) -> Result<Vec<Progress>> {
    let counts = sqlx::query_as!(
        Progress,
        r#"SELECT p.images AS "images!", latest.transcribing AS "transcribing!", latest.failed AS "failed!",
                  p.corrected AS "corrected!", p.untranscribed AS "untranscribed!", p.machine_draft AS "machine_draft!",
                  p.in_progress AS "in_progress!", p.needs_review AS "needs_review!", p.approved AS "approved!",
                  p.blank AS "blank!",
                  CASE WHEN (SELECT withheld IS NULL FROM items WHERE id = i.id) THEN p.withheld ELSE p.images END
                      AS "withheld!",
                  (SELECT count(*) FILTER (WHERE workspace_id = $1) FROM publications WHERE item_id = i.id) AS "published!",
                  coalesce((SELECT pages - pages_done FROM documents WHERE workspace_id = $1 AND item_id = i.id), 0)::bigint
                      AS "splitting!",
                  (SELECT coalesce(sum(CASE WHEN b.document_keeps_text IS NOT NULL THEN 1 ELSE (
                              SELECT count(*) FROM upload_batch_files
                              WHERE workspace_id = $1 AND batch_id = b.id AND status <> 'completed') END), 0)::bigint
                   FROM upload_batches b WHERE b.workspace_id = $1 AND b.item_id = i.id AND b.status = 'in_progress')
                      AS "awaited_files!"
           FROM unnest($2::uuid[]) WITH ORDINALITY AS i (id, place), LATERAL (
               SELECT count(*) AS images, count(*) FILTER (WHERE corrected) AS corrected, count(withheld) AS withheld,
                      count(*) FILTER (WHERE state = 'untranscribed') AS untranscribed,
                      count(*) FILTER (WHERE state = 'machine_draft') AS machine_draft,
                      count(*) FILTER (WHERE state = 'in_progress') AS in_progress,
                      count(*) FILTER (WHERE state = 'needs_review') AS needs_review,
                      count(*) FILTER (WHERE state = 'approved') AS approved,
                      count(*) FILTER (WHERE state = 'blank') AS blank
               FROM (SELECT workspace_id, corrected, withheld, state FROM pages WHERE item_id = i.id OFFSET 0) own
               WHERE workspace_id = $1
           ) p, LATERAL (
               SELECT count(*) FILTER (WHERE status IN ('pending', 'running')) AS transcribing,
                      count(*) FILTER (WHERE status = 'failed') AS failed
               FROM (SELECT DISTINCT ON (image_id) workspace_id, status FROM jobs WHERE item_id = i.id
                     ORDER BY image_id DESC, id DESC) j
               WHERE workspace_id = $1
           ) latest
           ORDER BY i.place"#,
        workspace.0,
        items as _
    );
    let mut moment = store.snapshot().await?;
    let counts = counts.fetch_all(&mut *moment).await?;
    moment.commit().await?;
    Ok(counts)
}
