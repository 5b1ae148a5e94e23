//! `scribe search`.

use scribe_proto::{rpc, v1};
use serde_json::json;

use super::{
    api::Connection,
    console::{Console, counted, printable},
    items,
};

/// Find words in the pages of a running service
#[derive(clap::Args)]
pub struct Search {
    /// Words that a page must all have. Put "a phrase" in double quotes, and end a prefix with *
    #[arg(required = true, value_name = "WORD")]
    words: Vec<String>,
    /// Also find words that are one OCR error away
    #[arg(long)]
    fuzzy: bool,
    /// Only in the item with this id or name
    #[arg(long, value_name = "ITEM")]
    item: Option<String>,
    /// Only in this collection or below it
    #[arg(long, value_name = "PATH", conflicts_with = "item")]
    collection: Option<String>,
    /// The most pages to show
    #[arg(long, default_value_t = 50, value_name = "N")]
    limit: usize,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    connection: Connection,
}

impl Search {
    pub async fn run(self) -> anyhow::Result<()> {
        let (console, api) = (Console::default(), self.connection.open().await?);
        let item_id = match &self.item {
            Some(item) => items::find(&api, item).await?.id,
            None => String::new(),
        };
        let mut request = v1::SearchRequest {
            query: self.words.join(" "),
            fuzzy: self.fuzzy,
            item_id,
            collection: self.collection.clone().unwrap_or_default(),
            page_size: 50,
            ..Default::default()
        };
        let mut hits = Vec::new();
        loop {
            let page = api.call(rpc::Search, request.clone()).await?;
            hits.extend(page.hits);
            request.page_token = page.next_page_token;
            if request.page_token.is_empty() || hits.len() > self.limit {
                break;
            }
        }
        let more = if hits.len() > self.limit {
            "; there are more, which --limit shows"
        } else {
            ""
        };
        hits.truncate(self.limit);
        let mut pages = Vec::new();
        for v1::SearchHit {
            item_name,
            image,
            lines,
            ..
        } in hits
        {
            let image = image.unwrap_or_default();
            let lines: Vec<String> = lines
                .into_iter()
                .map(|line| line.pieces.into_iter().map(|piece| piece.text).collect())
                .collect();
            for line in lines.iter().filter(|_| !self.json) {
                console.line(format_args!(
                    "{}\t{}\t{}",
                    printable(&item_name),
                    image.sequence,
                    printable(line)
                ))?;
            }
            let editor_url = api.editor_url(&image.item_id, image.id);
            pages.push(json!({ "id": image.item_id, "name": item_name, "page": image.sequence, "lines": lines, "editor_url": editor_url }));
        }
        console.note(format_args!("Found {}{more}", counted(pages.len(), "page")));
        if self.json {
            console.json(&pages)
        } else {
            Ok(())
        }
    }
}
