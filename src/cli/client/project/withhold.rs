//! `scribe withhold`.

use scribe_proto::{rpc, v1};

use super::page::numbered;
use crate::cli::client::{
    api::Connection,
    console::{Console, counted},
    items,
};

/// Unpublish an item or a page, and keep it out of publication and exports
#[derive(clap::Args)]
pub struct Withhold {
    /// The id or exact name of an item
    item: String,
    /// Only the page with this number
    #[arg(long, value_name = "N")]
    page: Option<u32>,
    /// Why. Only the workspace's members see it
    #[arg(long, value_name = "TEXT", required_unless_present = "lift")]
    reason: Option<String>,
    /// End the withholding. It publishes nothing
    #[arg(long, conflicts_with = "reason")]
    lift: bool,
    #[command(flatten)]
    connection: Connection,
}

impl Withhold {
    pub async fn run(self) -> anyhow::Result<()> {
        let (console, api) = (Console::default(), self.connection.open().await?);
        let item = items::find(&api, &self.item).await?;
        let (item_id, item_image_id) = match self.page {
            Some(number) => (String::new(), numbered(&item, number)?.id),
            None => (item.id, 0),
        };
        if let Some(reason) = self.reason {
            let withheld = api
                .call(
                    rpc::Withhold,
                    v1::WithholdRequest {
                        item_id,
                        item_image_id,
                        reason,
                    },
                )
                .await?;
            console.note(format_args!(
                "Withheld, and {} unpublished",
                counted(withheld.unpublished_images as usize, "page")
            ));
        } else {
            api.call(
                rpc::LiftWithholding,
                v1::LiftWithholdingRequest {
                    item_id,
                    item_image_id,
                },
            )
            .await?;
            console.note("Lifted");
        }
        Ok(())
    }
}
