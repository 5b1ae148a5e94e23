//! Writes new revisions: each page's standing, its content and its index rows, in one statement. For saves, that is the
//! whole transaction.

mod saves;

pub(crate) use saves::Saves;
use scribe_domain::{Event, ImageKey, Resource};
use sqlx::{PgExecutor, types::Json};

use crate::{Error, Result, Timestamp, ledger::sent_by_default};

/// A revision as the SQL function `write_revisions` takes it.
pub(crate) struct Entry {
    pub image: ImageKey,
    pub json: String,
    pub content: Vec<u8>,
}

/// What a transaction for each revision would post to the ledger when it commits.
struct Postings<'a> {
    pub events: Vec<&'a [Event]>,
    pub most_bytes: i64,
}

pub(crate) struct Committed {
    pub updated_at: Timestamp,
    /// What the workspace is to be charged, unless that was posted.
    pub bytes: i64,
    pub deliveries: bool,
}

/// Compares and swaps. `None` means that the page is no longer at its version, and nothing was written.
pub(crate) async fn write(db: impl PgExecutor<'_>, entry: &Entry) -> Result<Option<Committed>> {
    Ok(write_all(db, &[entry], None).await?.pop().flatten())
}

/// The same for each. All are written before the first ledger is locked.
async fn write_all(
    db: impl PgExecutor<'_>,
    entries: &[&Entry],
    postings: Option<Postings<'_>>,
) -> Result<Vec<Option<Committed>>> {
    let (json, contents): (Vec<_>, Vec<_>) = (entries.iter())
        .map(|entry| (&entry.json[..], &entry.content[..]))
        .unzip();
    let events = postings.as_ref().map(|it| &it.events);
    let written = sqlx::query!(
        r#"SELECT place AS "place!", written_at AS "written_at!", bytes AS "bytes!",
                  CASE WHEN $3::jsonb IS NULL THEN false
                       ELSE (post_to_ledger(workspace, 0, bytes, 0, 0, 0, $3 -> (place - 1), $4, $5)).deliveries END AS "deliveries!"
           FROM write_revisions($1::text::json, $2)"#,
        format!("[{}]", json.join(",")),
        &contents as _,
        events.map(Json) as _,
        events.map(|it| sent_by_default(it.iter().copied().flatten())) as _,
        postings.as_ref().map(|it| it.most_bytes)
    );
    // Only all of the answer shows that a statement outside a transaction has committed.
    let written = match written.fetch_all(db).await {
        Err(sqlx::Error::Database(error)) if error.code().as_deref() == Some("SQ001") => {
            return Err(Error::Quota {
                scope: "workspace",
                resource: Resource::DatabaseBytes,
            });
        }
        rows => rows?,
    };
    let mut outcomes = Vec::from_iter(entries.iter().map(|_| None));
    for row in written {
        outcomes[row.place as usize - 1] = Some(Committed {
            updated_at: row.written_at,
            bytes: row.bytes,
            deliveries: row.deliveries,
        });
    }
    Ok(outcomes)
}
