//! `scribe trash`.

use scribe_proto::{rpc, v1};

use crate::cli::client::{
    api::{Api, Connection},
    console::{Console, printable},
    items,
};

/// List, restore and delete for good the items, pages and images in the trash
#[derive(clap::Args)]
pub struct Trash {
    #[command(subcommand)]
    action: Option<Action>,
    #[command(flatten)]
    connection: Connection,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Put an item in the trash
    Put {
        /// The id or exact name of an item
        item: String,
    },
    /// Bring an entry back, with its history and addresses. What was published is public again
    Restore { id: u64 },
    /// Delete an entry for good
    Delete { id: u64 },
    /// Delete everything in the trash for good
    Empty,
}

impl Trash {
    pub async fn run(self) -> anyhow::Result<()> {
        let (console, api) = (Console::default(), self.connection.open().await?);
        let delete = |entry_id| {
            api.call(
                rpc::DeleteFromTrash,
                v1::DeleteFromTrashRequest { entry_id },
            )
        };
        match self.action {
            None => show(&console, &entries(&api).await?)?,
            Some(Action::Put { item }) => {
                let item_id = items::find(&api, &item).await?.id;
                api.call(rpc::TrashItem, v1::TrashItemRequest { item_id })
                    .await?;
                console.note("It is in the trash, which `scribe trash` lists");
            }
            Some(Action::Restore { id: entry_id }) => {
                let restored = api.call(
                    rpc::RestoreFromTrash,
                    v1::RestoreFromTrashRequest { entry_id },
                );
                console.line(restored.await?.item_id)?;
            }
            Some(Action::Delete { id }) => {
                delete(id).await?;
                console.note("Deleted for good");
            }
            Some(Action::Empty) => {
                for entry in entries(&api).await? {
                    delete(entry.id).await?;
                }
                console.note("The trash is empty");
            }
        }
        Ok(())
    }
}

async fn entries(api: &Api) -> anyhow::Result<Vec<v1::TrashEntry>> {
    let request = |page_token| v1::ListTrashRequest {
        page_token,
        page_size: 0,
    };
    let pages = api.pages(rpc::ListTrash, request, |it| &it.next_page_token);
    Ok(pages.await?.into_iter().flat_map(|it| it.entries).collect())
}

fn show(console: &Console, entries: &[v1::TrashEntry]) -> std::io::Result<()> {
    if entries.is_empty() {
        console.note("The trash is empty");
        return Ok(());
    }
    console.line(format_args!(
        "{:>6}  KIND   KEPT UNTIL  RETURNS  NAME",
        "ID"
    ))?;
    entries.iter().try_for_each(
        |v1::TrashEntry {
             id,
             kind,
             expires_at,
             item_name,
             name,
             published,
             ..
         }| {
            let name = if name.is_empty() {
                item_name.clone()
            } else {
                format!("{item_name}: {name}")
            };
            console.line(format_args!(
                "{id:>6}  {kind:5}  {expires_at:.10}  {:7}  {}",
                if *published { "public" } else { "private" },
                printable(&name)
            ))
        },
    )
}
