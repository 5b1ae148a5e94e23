//! Stops the server at a chosen statement, from inside the database: a trigger waits for a lock that the test holds.

use std::sync::atomic::{AtomicI32, Ordering};

use sqlx::{Connection, PgConnection};

use super::{TestApp, eventually};

pub struct Pause {
    key: i32,
    holder: PgConnection,
}

impl TestApp {
    /// `moment` is a trigger's timing, such as `BEFORE INSERT ON item_images`. It holds for each row of every server.
    pub async fn pause(&self, moment: &str) -> Pause {
        self.pause_when(moment, "true").await
    }

    /// Only for rows that meet `condition`, such as `NEW.status = 'completed'`.
    pub async fn pause_when(&self, moment: &str, condition: &str) -> Pause {
        static NEXT: AtomicI32 = AtomicI32::new(1);
        let key = NEXT.fetch_add(1, Ordering::Relaxed);
        let mut holder = self.db.acquire().await.unwrap().detach();
        sqlx::query("SELECT pg_advisory_lock(1, $1)")
            .bind(key)
            .execute(&mut holder)
            .await
            .unwrap();
        self.sql(&format!(
            "CREATE FUNCTION pause_{key}() RETURNS trigger LANGUAGE plpgsql AS
                 $$ BEGIN PERFORM pg_advisory_xact_lock_shared(1, {key}); RETURN coalesce(NEW, OLD); END $$;
             CREATE TRIGGER pause_{key} {moment} FOR EACH ROW WHEN ({condition}) EXECUTE FUNCTION pause_{key}()"
        ))
        .await;
        Pause { key, holder }
    }
}

impl Pause {
    /// Resolves once a transaction stands at the statement.
    pub async fn reached(&mut self) {
        let waiting = "SELECT 1 FROM pg_locks WHERE locktype = 'advisory' AND classid = 1 AND database = (SELECT oid FROM pg_database WHERE datname = current_database()) AND objid = $1::oid AND NOT granted";
        eventually("the pause to be reached", async || {
            sqlx::query(waiting)
                .bind(self.key)
                .fetch_optional(&mut self.holder)
                .await
                .unwrap()
                .map(drop)
        })
        .await
    }

    pub async fn resume(self) {
        self.holder.close().await.unwrap();
    }
}
