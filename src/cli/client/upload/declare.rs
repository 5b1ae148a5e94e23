//! What a batch says of its files before the first is sent.

use std::path::{Path, PathBuf};

use futures::{StreamExt, stream};
use scribe_proto::v1;
use sha2::{Digest, Sha256};

use super::Uploader;
use crate::cli::client::files::{self, AT_ONCE, Measured, PageFiles};

/// What a batch declares of a page or of a document's part, and where those bytes are.
pub(super) struct Declared<'a> {
    pub files: &'a PageFiles,
    pub path: PathBuf,
    /// Where a part starts in its document.
    pub offset: Option<u64>,
    pub input: v1::UploadBatchFileInput,
    pub master: Option<v1::MasterFile>,
}

impl Uploader<'_> {
    /// Copies wait in `folder`, since a batch declares every digest before the first file is sent.
    pub(super) async fn declare<'a>(
        &self,
        pages: &[Measured<'a>],
        folder: &Path,
    ) -> Vec<Declared<'a>> {
        let bar = self
            .copier
            .as_ref()
            .map(|_| self.console.count_bar("Copying", pages.len()));
        let declarations = stream::iter(pages.iter().enumerate()).map(async |(index, page)| {
            let files = page.files;
            let Some(bar) = &bar else {
                return Some(Declared {
                    files,
                    path: files.image.clone(),
                    offset: None,
                    input: page.input.clone(),
                    master: None,
                });
            };
            let copied = async {
                let files::Contents {
                    filename,
                    bytes,
                    master,
                } = page.contents(self.copier.as_ref()).await?;
                let (size, content_sha256) =
                    (bytes.len() as u64, hex::encode(Sha256::digest(&bytes)));
                let path = folder.join(index.to_string());
                tokio::fs::write(&path, bytes).await?;
                anyhow::Ok(Declared {
                    files,
                    path,
                    offset: None,
                    input: v1::UploadBatchFileInput {
                        filename,
                        size,
                        content_sha256,
                    },
                    master,
                })
            };
            let copied = copied
                .await
                .inspect_err(|error| self.console.fail(files.image.display(), error));
            bar.inc(1);
            copied.ok()
        });
        declarations
            .buffered(AT_ONCE)
            .filter_map(std::future::ready)
            .collect()
            .await
    }
}
