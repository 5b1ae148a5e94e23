//! Finds drift: what foreign keys would have prevented, counters that differ from a recount, and stray or lost blobs.
//!
//! It may run beside servers. The rows are read from one snapshot, and a blob is reported only if a second look agrees.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use futures::TryStreamExt;
use scribe_domain::UploadName;
use sqlx::{AssertSqlSafe, PgConnection};

use crate::{Result, Store, blobs::Part};

/// A column that names a row of another table. The two rows must also agree on every other such column that both have.
const OWNERS: [(&str, &str); 6] = [
    ("workspace_id", "workspaces"),
    ("user_id", "users"),
    ("item_id", "items"),
    ("image_id", "item_images"),
    ("job_id", "jobs"),
    ("batch_id", "upload_batches"),
];

/// What is wrong with the rows after `FROM`.
const INVARIANTS: [(&str, &str); 9] = [
    (
        "pages that are hidden without being in the trash, or the other way round",
        "pages p JOIN item_images m ON m.id = p.image_id WHERE p.workspace_id <> m.workspace_id OR (m.workspace_id < 0) <>
            EXISTS (SELECT FROM trash WHERE item_id = m.item_id AND (kind = 'item' OR kind = 'page' AND image_id = m.id))",
    ),
    ("images without a page", "item_images m WHERE NOT EXISTS (SELECT FROM pages WHERE image_id = m.id)"),
    (
        "pages whose revisions do not form one chain",
        "pages p WHERE ARRAY[revision, revision] <>
            (SELECT ARRAY[count(*), max(revision)] FROM page_revisions WHERE image_id = p.image_id)",
    ),
    (
        "pages whose current OCR run is missing",
        "current_ocr_runs c WHERE NOT EXISTS (SELECT FROM ocr_runs WHERE (id, image_id) = (c.run_id, c.image_id))",
    ),
    (
        "publications, ground truth and OCR runs of a revision that does not exist",
        "(SELECT image_id, revision FROM publications UNION ALL SELECT image_id, revision FROM ground_truth
            UNION ALL SELECT image_id, revision FROM ocr_runs) b JOIN pages p USING (image_id) WHERE b.revision > p.revision",
    ),
    (
        "images whose upload is not recorded as attached, with their size",
        "item_images m WHERE upload_name IS NOT NULL AND NOT EXISTS (
            SELECT FROM uploads
            WHERE (name, workspace_id, bytes, state) = (m.upload_name, abs(m.workspace_id), m.storage_bytes, 'attached'))",
    ),
    (
        "uploads that no image names and nothing will remove",
        "uploads u WHERE NOT EXISTS (SELECT FROM named_uploads WHERE name = u.name)
            AND NOT EXISTS (SELECT FROM intents WHERE (kind, workspace_id, subject) = ('remove_upload', u.workspace_id, u.name))",
    ),
    (
        "workspaces whose events have a gap",
        "ledgers l WHERE event_cursor - pruned_cursor <>
            (SELECT count(*) FROM events WHERE workspace_id = l.workspace_id AND cursor > l.pruned_cursor)",
    ),
    (
        "jobs whose lease or attempt does not match their status",
        "jobs j WHERE (status = 'running') <> (lease_token IS NOT NULL)
            OR (status = 'running') <> EXISTS (SELECT FROM job_attempts WHERE job_id = j.id AND outcome = 'running')",
    ),
];

/// One sentence for each kind of drift. None means that the store is consistent.
pub async fn drift(store: &Store) -> Result<Vec<String>> {
    let mut moment = store.snapshot().await?;
    let mut rules = ownership_rules(&mut moment).await?;
    rules.extend(INVARIANTS.map(|(what, rows)| (what.to_owned(), rows.to_owned())));
    let mut found = Vec::new();
    for (what, rows) in rules {
        let count: i64 = sqlx::query_scalar(AssertSqlSafe(format!("SELECT count(*) FROM {rows}")))
            .fetch_one(&mut *moment)
            .await?;
        found.extend((count > 0).then(|| format!("{what}: {count}")));
    }
    found.extend(miscounts(&mut moment).await?);
    let uploads = sqlx::query!(
        r#"SELECT name AS "name!: UploadName", bytes, is_image AS "is_image!" FROM named_uploads JOIN uploads USING (name)"#
    );
    let uploads = uploads.fetch_all(&mut *moment).await?;
    moment.commit().await?;
    let uploads = uploads
        .into_iter()
        .map(|row| (row.name, (row.bytes.unsigned_abs(), row.is_image)));
    found.extend(blob_faults(store, uploads.collect()).await?);
    Ok(found)
}

/// Made from the schema itself, so that a new table is checked without being listed. Events outlive their items.
async fn ownership_rules(db: &mut PgConnection) -> Result<Vec<(String, String)>> {
    let columns = sqlx::query!(
        r#"SELECT quote_ident(table_name) AS "table!", column_name::text AS "column!"
           FROM information_schema.columns JOIN information_schema.tables USING (table_schema, table_name)
           WHERE table_schema = current_schema() AND table_type = 'BASE TABLE' AND table_name <> 'events'"#
    );
    let mut tables: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for row in columns.fetch_all(db).await? {
        tables.entry(row.table).or_default().insert(row.column);
    }
    let mut rules = Vec::new();
    for (table, columns) in &tables {
        for (key, owner) in OWNERS.into_iter().filter(|(key, _)| columns.contains(*key)) {
            let shared = ["workspace_id", "item_id", "image_id"].into_iter();
            let shared =
                shared.filter(|&column| columns.contains(column) && tables[owner].contains(column));
            let agree: String = shared
                .map(|column| format!(" AND {} = {}", owner_in("o", column), owner_in("t", column)))
                .collect();
            rules.push((
                format!("rows of {table} that match no row of {owner}"),
                format!("{table} t WHERE {key} IS NOT NULL AND NOT EXISTS (SELECT FROM {owner} o WHERE o.id = {}{agree})", owner_in("t", key)),
            ));
        }
    }
    Ok(rules)
}

/// A row in the trash still belongs to its workspace.
fn owner_in(table: &str, column: &str) -> String {
    match column {
        "workspace_id" => format!("abs({table}.{column})"),
        _ => format!("{table}.{column}"),
    }
}

async fn miscounts(db: &mut PgConnection) -> Result<Vec<String>> {
    let rows = sqlx::query!(
        r#"SELECT abs(workspace_id) AS "workspace!", resource AS "resource!", sum(counted)::bigint AS "counted!",
                  sum(actual)::bigint AS "actual!"
           FROM (
               SELECT workspace_id, resource, amount AS counted, 0 AS actual FROM ledgers, LATERAL (VALUES
                   ('upload_bytes', upload_bytes), ('database_bytes', database_bytes), ('items', items),
                   ('images', images), ('active_jobs', active_jobs)) AS v (resource, amount)
               UNION ALL SELECT workspace_id, resource, 0, amount FROM reservations, LATERAL (VALUES
                   ('upload_bytes', upload_bytes), ('items', items), ('images', images)) AS v (resource, amount)
               UNION ALL SELECT workspace_id, 'upload_bytes', 0, bytes FROM uploads
               UNION ALL SELECT workspace_id, 'database_bytes', 0, bytes FROM item_database_bytes
               UNION ALL SELECT workspace_id, 'items', 0, 1 FROM items
               UNION ALL SELECT workspace_id, 'images', 0, 1 FROM item_images
               UNION ALL SELECT workspace_id, 'active_jobs', 0, 1 FROM jobs WHERE status IN ('pending', 'running')
           ) amounts GROUP BY 1, 2 HAVING sum(counted) <> sum(actual) ORDER BY 1, 2"#
    );
    let miscounts = rows.map(|row| {
        format!(
            "workspace {} is charged {} {}, but a recount gives {}",
            row.workspace, row.counted, row.resource, row.actual
        )
    });
    Ok(miscounts.fetch_all(db).await?)
}

/// `named` has the size of each upload that a row named before the blobs were listed, and whether it has previews.
async fn blob_faults(
    store: &Store,
    named: BTreeMap<UploadName, (u64, bool)>,
) -> Result<Vec<String>> {
    let mut stored: HashMap<UploadName, Vec<(Part, u64)>> = HashMap::new();
    let mut listing = store.blobs().list();
    while let Some((name, part, size)) = listing.try_next().await? {
        stored.entry(name).or_default().push((part, size));
    }
    let mut found = Vec::new();
    for (name, (size, is_image)) in named {
        let parts = stored.remove(&name).unwrap_or_default();
        let is_whole =
            (!is_image || parts.len() == Part::ALL.len()) && parts.contains(&(Part::Source, size));
        if !is_whole && recorded(store, &name).await?.named {
            found.push(format!(
                "the blob {name} is missing, incomplete or of the wrong size"
            ));
        }
    }
    for (name, parts) in stored {
        if !recorded(store, &name).await?.known
            && store
                .blobs()
                .stream(&name, parts[0].0, true)
                .await?
                .is_some()
        {
            found.push(format!(
                "the blob {name} belongs to no upload, and can be moved out of the blob store"
            ));
        }
    }
    Ok(found)
}

struct Recorded {
    known: bool,
    named: bool,
}

async fn recorded(store: &Store, name: &UploadName) -> Result<Recorded> {
    let recorded = sqlx::query_as!(
        Recorded,
        r#"SELECT EXISTS (SELECT FROM uploads WHERE name = $1) AS "known!",
                  EXISTS (SELECT FROM named_uploads WHERE name = $1) AS "named!""#,
        name.as_str()
    );
    Ok(recorded.fetch_one(store.pool()).await?)
}
