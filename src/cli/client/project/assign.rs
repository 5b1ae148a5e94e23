//! `scribe assign`.

use scribe_proto::{rpc, v1};

use crate::cli::client::{
    api::Connection,
    console::{Console, counted},
    selection::Selection,
};

/// Give items to one member to correct
#[derive(clap::Args)]
pub struct Assign {
    #[command(flatten)]
    selection: Selection,
    /// The member's email address
    #[arg(long, value_name = "EMAIL", required_unless_present = "nobody", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    to: Option<String>,
    /// Take the assignment back
    #[arg(long, conflicts_with = "to")]
    nobody: bool,
    #[command(flatten)]
    connection: Connection,
}

impl Assign {
    pub async fn run(self) -> anyhow::Result<()> {
        let api = self.connection.open().await?;
        let (selection, email) = (
            self.selection.resolve(&api).await?,
            self.to.clone().unwrap_or_default(),
        );
        let request = v1::AssignItemsRequest {
            selection,
            user_id: 0,
            email,
        };
        let items = counted(
            api.call(rpc::AssignItems, request).await?.items as usize,
            "item",
        );
        Console::default().note(format_args!(
            "Assigned {items} to {}",
            self.to.as_deref().unwrap_or("nobody")
        ));
        Ok(())
    }
}
