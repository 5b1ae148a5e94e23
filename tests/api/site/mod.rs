//! The public site, as a stranger without a browser reads it.

mod citations;
mod opening;
mod reading;
mod searching;

use scribe_proto::{rpc, v1 as pb};

use crate::harness::{TestApp, Uploaded, fetch, status, stdout};

impl TestApp {
    async fn read(&self, address: &str) -> String {
        fetch(&self.stranger(), address.trim_start_matches(self.url())).await
    }

    async fn answer_to(&self, address: &str) -> u16 {
        status(&self.stranger(), address.trim_start_matches(self.url())).await
    }

    /// Answers the path of the front page.
    async fn open_site(&self) -> String {
        let url = stdout(&mut self.scribe(&["site", "open", "--title", "Harbour Archive"])).await;
        url.trim().strip_prefix(self.url()).unwrap().to_owned()
    }

    async fn give_fields(&self, page: &Uploaded, fields: &[(&str, &str)]) {
        let fields = fields.iter().map(|&(label, value)| pb::RecordField {
            label: label.into(),
            value: value.into(),
        });
        let request = pb::DescribeItemRequest {
            item_id: page.item.clone(),
            record: Some(pb::ItemRecord {
                fields: fields.collect(),
                ..Default::default()
            }),
            ..Default::default()
        };
        self.client.call(rpc::DescribeItem, request).await.unwrap();
    }
}

fn item_path(page: &Uploaded) -> String {
    format!("/i/{}", page.item.trim_start_matches("item_"))
}

/// Each stretch that lies between the two.
fn between<'a>(html: &'a str, start: &str, end: &str) -> Vec<&'a str> {
    let pieces = html.split(start).skip(1);
    pieces.map(|it| it.split_once(end).unwrap().0).collect()
}

/// The addresses of a page's lines.
fn lines(html: &str) -> Vec<&str> {
    between(html, r#"class="number" href=""#, "\"")
}

#[track_caller]
fn assert_has(html: &str, parts: &[&str]) {
    for part in parts {
        assert!(html.contains(part), "{part} is not in {html}");
    }
}
