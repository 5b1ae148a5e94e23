//! Whole volumes in, and searchable PDFs out. Poppler and qpdf judge the PDFs.

mod fitting;
mod incomplete;
mod packages;
mod parts;
mod pdf;
mod scans;
mod splitting;

use std::io::{Cursor, Write};

use bytes::Bytes;
use scribe_proto::{rpc, v1 as pb};
use tokio::process::Command;
use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

use crate::harness::{
    TestApp, Uploaded, eventually,
    fixtures::{blank, hocr},
    stdout,
};

impl TestApp {
    /// Once it has been split.
    async fn document(&self, item_id: &str) -> pb::GetDocumentResponse {
        let get = async || {
            self.client
                .call(
                    rpc::GetDocument,
                    pb::GetDocumentRequest {
                        item_id: item_id.into(),
                        ..Default::default()
                    },
                )
                .await
                .unwrap()
        };
        eventually("the last page", async || {
            Some(get().await).filter(|it| it.pages_done == it.pages)
        })
        .await
    }

    async fn pdf(&self, item: &str) -> Bytes {
        self.scribe(&["export", item, "--format", "pdf"])
            .output()
            .await
            .unwrap()
            .stdout
            .into()
    }

    /// A PDF whose pages are blank scans with these lines as their text.
    async fn pdf_of(&self, pages: &[&str]) -> Bytes {
        let (image, files) = (
            blank(900, 400, "png"),
            pages.iter().map(|line| hocr(&[line])).collect::<Vec<_>>(),
        );
        let files: Vec<_> = files
            .iter()
            .map(|ocr| ("page.png", &image, ocr.as_str()))
            .collect();
        let item = Uploaded::item(&self.client, 0, &files)
            .await
            .unwrap()
            .remove(0)
            .item;
        let pdf = self.pdf(&item).await;
        self.delete(&item).await;
        pdf
    }
}

/// Runs a program on `in.pdf`. Gives what it wrote to `out.pdf`, or else what it printed.
async fn tool(pdf: &[u8], command: &[&str]) -> Bytes {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("in.pdf"), pdf).unwrap();
    let printed = stdout(
        Command::new(command[0])
            .args(&command[1..])
            .current_dir(&folder),
    )
    .await;
    std::fs::read(folder.path().join("out.pdf"))
        .unwrap_or(printed.into_bytes())
        .into()
}

fn zip(files: &[(&str, &[u8])]) -> Bytes {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        let method = if name.ends_with(".bin") {
            CompressionMethod::Stored
        } else {
            CompressionMethod::default()
        };
        zip.start_file(
            *name,
            SimpleFileOptions::default().compression_method(method),
        )
        .unwrap();
        zip.write_all(content).unwrap();
    }
    zip.finish().unwrap().into_inner().into()
}
