//! The lines that a search reads.

use std::collections::{HashMap, HashSet};

use scribe_document::{
    geometry::{CanvasSpace, Rect},
    page::AnnotationKey,
    search::{Hints, PAGES_AHEAD, Text},
};
use scribe_domain::{ImageId, WorkspaceId};
use sqlx::PgExecutor;

use crate::Result;

pub struct Line {
    pub key: AnnotationKey,
    pub text: String,
    pub hints: Hints,
    pub bounds: Rect<CanvasSpace>,
}

pub fn text_of(lines: &[Line]) -> Text {
    Text::of(lines.iter().map(|line| (&*line.text, &line.hints)))
}

/// The lines of these pages, each page's in reading order. One without text is left out.
pub async fn lines(
    db: impl PgExecutor<'_>,
    images: &[ImageId],
) -> Result<HashMap<ImageId, Vec<Line>>> {
    let rows = sqlx::query!(
        "SELECT image_id, key, next, text, hints, x, y, width, height FROM page_lines WHERE image_id = ANY ($1)",
        images as _
    );
    let mut pages: HashMap<_, HashMap<_, _>> = HashMap::new();
    for row in rows.fetch_all(db).await? {
        pages
            .entry(ImageId(row.image_id))
            .or_default()
            .insert(row.key, row);
    }
    let in_order = pages.into_iter().map(|(image, mut rows)| {
        let followers: HashSet<_> = rows.values().filter_map(|row| row.next).collect();
        let (mut next, mut lines) = (
            rows.keys().copied().find(|key| !followers.contains(key)),
            Vec::new(),
        );
        while let Some(row) = next.and_then(|key| rows.remove(&key)) {
            let [x, y, width, height] =
                [row.x, row.y, row.width, row.height].map(i32::unsigned_abs);
            next = row.next;
            lines.push(Line {
                key: AnnotationKey(row.key),
                text: row.text,
                hints: row
                    .hints
                    .and_then(|json| serde_json::from_str(&json).ok())
                    .unwrap_or_default(),
                bounds: Rect::new(x, y, width, height),
            });
        }
        (image, lines)
    });
    Ok(in_order.collect())
}

/// For each of these pages, those on which a word that it breaks may end, the nearest first.
pub async fn pages_after(
    db: impl PgExecutor<'_>,
    workspace: WorkspaceId,
    images: &[ImageId],
) -> Result<HashMap<ImageId, Vec<ImageId>>> {
    let rows = sqlx::query!(
        r#"SELECT id AS "image: ImageId", ARRAY (
               SELECT id FROM item_images WHERE (workspace_id, item_id) = (m.workspace_id, m.item_id)
                 AND position > m.position AND position <= m.position + $3 ORDER BY position) AS "following!"
           FROM item_images m WHERE workspace_id = $1 AND id = ANY ($2)"#,
        workspace.0,
        images as _,
        PAGES_AHEAD
    );
    let rows = rows.fetch_all(db).await?.into_iter();
    Ok(rows
        .map(|row| (row.image, row.following.into_iter().map(ImageId).collect()))
        .collect())
}
