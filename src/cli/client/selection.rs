//! The items that a command works on.

use scribe_proto::{rpc, v1};

use super::{api::Api, items};

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
pub struct Selection {
    /// The id or exact name of an item
    pub item: Option<String>,
    /// Every item in this collection or below it
    #[arg(long, value_name = "PATH", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    pub collection: Option<String>,
    /// Every item of the workspace
    #[arg(long)]
    pub all: bool,
}

impl Selection {
    /// A collection with no items is taken for a typing error.
    pub async fn resolve(&self, api: &Api) -> anyhow::Result<Option<v1::Selection>> {
        let (mut item_id, collection) =
            (String::new(), self.collection.clone().unwrap_or_default());
        if let Some(item) = &self.item {
            item_id = items::find(api, item).await?.id;
        } else if !self.all {
            let request = v1::ListItemsRequest {
                collection: collection.clone(),
                page_size: 1,
                ..Default::default()
            };
            let is_empty = api.call(rpc::ListItems, request).await?.items.is_empty();
            anyhow::ensure!(
                !is_empty,
                "there is no collection {collection:?}; `scribe collections` lists them"
            );
        }
        Ok(Some(v1::Selection {
            item_id,
            collection,
            all: self.all,
        }))
    }
}
