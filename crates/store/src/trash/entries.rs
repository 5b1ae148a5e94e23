//! The list of what is in the trash.

use std::time::Duration;

use scribe_document::geometry::{Rotation, Size};
use scribe_domain::{Author, ImageId, ItemId, MasterFile, TrashId, UploadName, WorkspaceId};
use scribe_rules::{NewFile, Source};
use serde::{Deserialize, Serialize};
use sqlx::{PgExecutor, types::Json};

use crate::{Error, Result, Timestamp, Transaction};

const EXPIRED_AT_ONCE: i64 = 100;

pub struct Entry {
    pub id: TrashId,
    pub item: ItemId,
    pub thing: Thing,
    pub author: Author,
}

pub enum Thing {
    Item,
    Page {
        image: ImageId,
        position: i32,
        next: ImageId,
    },
    Image {
        image: ImageId,
        upload: UploadName,
        file: File,
    },
}

/// Its size is that before the turn.
#[derive(Debug, Serialize, Deserialize)]
pub struct File {
    pub(super) name: String,
    pub(super) width: u32,
    pub(super) height: u32,
    pub(super) quarter_turns: u8,
    pub(super) master: Option<MasterFile>,
}

impl File {
    pub fn with_turn(self, upload: UploadName) -> (NewFile, Rotation) {
        let file = NewFile {
            filename: self.name,
            source: Source::Upload(upload),
            size: Size::new(self.width, self.height),
            master: self.master,
        };
        (file, Rotation::new(self.quarter_turns.into()))
    }
}

pub(super) async fn add(
    tx: &mut Transaction,
    item: ItemId,
    thing: &Thing,
    author: &Author,
) -> Result<()> {
    let (kind, image, place, upload, file) = match thing {
        Thing::Item => ("item", None, None, None, None),
        Thing::Page {
            image,
            position,
            next,
        } => ("page", Some(image.0), Some((*position, next.0)), None, None),
        Thing::Image {
            image,
            upload,
            file,
        } => (
            "image",
            Some(image.0),
            None,
            Some(upload.as_str()),
            Some(Json(file)),
        ),
    };
    let (position, next) = place.unzip();
    sqlx::query!(
        "INSERT INTO trash (workspace_id, kind, item_id, image_id, position, next_id, upload_name, file, author)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)",
        tx.workspace().0, kind, item.0, image, position, next, upload, file as _, Json(author) as _
    ).execute(&mut **tx).await?;
    Ok(())
}

/// The fence between restoring and deleting.
pub(super) async fn remove(tx: &mut Transaction, id: TrashId) -> Result<bool> {
    let removed = sqlx::query!(
        "DELETE FROM trash WHERE workspace_id = $1 AND id = $2",
        tx.workspace().0,
        id.0
    );
    Ok(removed.execute(&mut **tx).await?.rows_affected() == 1)
}

pub async fn get(
    db: impl PgExecutor<'_>,
    workspace: WorkspaceId,
    id: TrashId,
) -> Result<Option<Entry>> {
    let row = sqlx::query!(
        r#"SELECT item_id, image_id, position, next_id, upload_name, file AS "file: Json<File>", author AS "author: Json<Author>"
           FROM trash WHERE workspace_id = $1 AND id = $2"#,
        workspace.0,
        id.0
    );
    let Some(row) = row.fetch_optional(db).await? else {
        return Ok(None);
    };
    let thing = match (
        row.image_id,
        row.position.zip(row.next_id),
        row.upload_name,
        row.file,
    ) {
        (None, ..) => Thing::Item,
        (Some(image), Some((position, next)), ..) => Thing::Page {
            image,
            position,
            next: ImageId(next),
        },
        (Some(image), None, Some(upload), Some(Json(file))) => Thing::Image {
            image,
            upload,
            file,
        },
        _ => return Err(Error::Corrupt("entry of the trash")),
    };
    Ok(Some(Entry {
        id,
        item: row.item_id,
        thing,
        author: row.author.0,
    }))
}

pub struct Listed {
    pub id: TrashId,
    pub kind: String,
    pub item_id: ItemId,
    pub item_name: String,
    /// Of the page, or of the replaced file.
    pub name: String,
    /// It was published. A page also needs an item that has not been withheld or unpublished meanwhile.
    pub returns_public: bool,
    pub author: Json<Author>,
    pub created_at: Timestamp,
}

/// The newest first. What lies inside another entry is left out until that is restored.
pub async fn list(
    db: impl PgExecutor<'_>,
    workspace: WorkspaceId,
    before: Option<TrashId>,
    limit: i64,
) -> Result<Vec<Listed>> {
    let found = sqlx::query_as!(
        Listed,
        r#"SELECT t.id, kind, t.item_id, i.name AS item_name, author AS "author: _", t.created_at,
                  coalesce(file ->> 'name', m.given_label, nullif(m.label, ''), 'Page ' || t.position, '') AS "name!",
                  kind <> 'image' AND EXISTS (
                      SELECT FROM publications b JOIN item_images o ON o.id = b.image_id
                      WHERE b.item_id = t.item_id AND (o.id = t.image_id OR kind = 'item' AND o.position > 0))
                  AND (kind = 'item' OR i.withheld IS NULL AND (
                      EXISTS (SELECT FROM publications WHERE workspace_id = $1 AND item_id = t.item_id)
                      OR NOT EXISTS (SELECT FROM pages WHERE workspace_id = $1 AND item_id = t.item_id))) AS "returns_public!"
           FROM trash t JOIN items i ON i.id = t.item_id LEFT JOIN item_images m ON m.id = t.image_id
           WHERE t.workspace_id = $1 AND t.id < $2
             AND CASE kind WHEN 'item' THEN true WHEN 'page' THEN i.workspace_id > 0 ELSE m.workspace_id > 0 END
           ORDER BY t.id DESC LIMIT $3"#,
        workspace.0,
        before.map_or(i64::MAX, |id| id.0),
        limit
    );
    Ok(found.fetch_all(db).await?)
}

pub(super) async fn returns_public(tx: &mut Transaction, id: TrashId) -> Result<bool> {
    let workspace = tx.workspace();
    let listed = list(&mut **tx, workspace, Some(TrashId(id.0 + 1)), 1).await?;
    Ok(listed.iter().any(|it| it.id == id && it.returns_public))
}

/// Some that are older than `keep`. What lies inside an item in the trash waits for that.
pub async fn expired(
    db: impl PgExecutor<'_>,
    keep: Duration,
) -> Result<Vec<(WorkspaceId, TrashId)>> {
    let found = sqlx::query!(
        "SELECT t.workspace_id, t.id FROM trash t JOIN items i ON i.id = t.item_id
         WHERE t.created_at < now() - make_interval(secs => $1) AND (kind = 'item' OR i.workspace_id > 0)
         ORDER BY t.created_at LIMIT $2",
        keep.as_secs_f64(), EXPIRED_AT_ONCE
    );
    Ok(found
        .map(|row| (row.workspace_id, row.id))
        .fetch_all(db)
        .await?)
}

/// Whether a page in the trash has the same bytes, and is withheld by itself or with its item.
pub async fn holds_withheld(tx: &mut Transaction, upload: &UploadName) -> Result<bool> {
    let found = sqlx::query_scalar!(
        r#"SELECT EXISTS (
               SELECT FROM item_images m JOIN pages p ON p.image_id = m.id JOIN items i ON i.id = m.item_id
               WHERE m.workspace_id = $1 AND starts_with(m.upload_name, $2) AND coalesce(p.withheld, i.withheld) IS NOT NULL
           ) AS "found!""#,
        -tx.workspace().0,
        upload.sha256()
    );
    Ok(found.fetch_one(&mut **tx).await?)
}
