//! The machine's own trouble, through which a published page must stay readable.

use std::time::Duration;

use anyhow::{Result, ensure};
use scribe_proto::{Client, Code, rpc, v1 as pb};
use scribe_testkit::{Server, eventually, fixtures};
use sqlx::AssertSqlSafe;

use super::world::{World, free_bytes};

/// The key of the page that no client touches.
pub const WITNESS: &str = "witness";

/// The public addresses of that page.
pub struct Witness(pub [String; 2]);

pub fn new_page(world: &World, key: &str) -> pb::ProcessHocrRequest {
    pb::ProcessHocrRequest {
        hocr: fixtures::hocr(&["witness"]),
        image_data: world.scan.clone(),
        idempotency_key: key.into(),
        ..Default::default()
    }
}

impl Witness {
    pub async fn publish(world: &World, replica: &Server) -> Result<Self> {
        let client = world.lab.client(replica);
        let page = client
            .call(rpc::ProcessHocr, new_page(world, WITNESS))
            .await?;
        let request = pb::PublishItemImageEditsRequest {
            item_image_id: page.item_image_id,
            expected_revision: 1,
        };
        client.call(rpc::PublishItemImageEdits, request).await?;
        Ok(Self([
            format!(
                "/presentation/v3/item-image-{}/manifest",
                page.item_image_id
            ),
            page.image_url,
        ]))
    }

    /// What a stranger gets. A redirect to the scan's clean copy counts as the scan.
    pub async fn is_readable(&self, server: &Server) -> bool {
        let stranger = Client::anonymous(&server.url);
        let answers =
            futures::future::join_all(self.0.iter().map(|path| stranger.get(path).send())).await;
        answers.into_iter().all(|answer| {
            answer.is_ok_and(|it| it.status().is_success() || it.status().is_redirection())
        })
    }

    async fn outlasts(&self, length: Duration, replicas: &[Server]) {
        tokio::time::sleep(length).await;
        for replica in replicas {
            eventually("the published page", async || {
                self.is_readable(replica).await.then_some(())
            })
            .await;
        }
    }

    pub async fn worker_killed(&self, world: &World, replicas: &[Server], length: Duration) {
        world.kill_worker(self.outlasts(length, replicas)).await;
    }

    pub async fn full_disk(
        &self,
        world: &World,
        replicas: &[Server],
        length: Duration,
    ) -> Result<()> {
        let ballast = tempfile::tempfile_in(world.lab.folder())?;
        let bytes = free_bytes(world.lab.folder())?.saturating_sub(world.reserve) + (256 << 20);
        nix::fcntl::posix_fallocate(&ballast, 0, bytes.try_into()?)?;
        let refused = world
            .lab
            .client(&replicas[0])
            .call(rpc::ProcessHocr, new_page(world, "too much"))
            .await;
        ensure!(
            refused.is_err_and(|error| error.code == Code::Unavailable),
            "an ingest was not told to wait for room on the disk"
        );
        self.outlasts(length, replicas).await;
        Ok(())
    }

    pub async fn read_only(
        &self,
        world: &World,
        replicas: &[Server],
        length: Duration,
    ) -> Result<()> {
        let mut operator = world.lab.db.acquire().await?.detach();
        let mut set = async |is_read_only| {
            let statements = format!(
                "DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET default_transaction_read_only = {is_read_only}', current_database()); END $$;
                 COMMIT;
                 SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()"
            );
            sqlx::raw_sql(AssertSqlSafe(statements))
                .execute(&mut operator)
                .await
        };
        set(true).await?;
        self.outlasts(length, replicas).await;
        set(false).await?;
        Ok(())
    }
}
