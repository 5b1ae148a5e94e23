//! Addresses. The service fetches images and manifests; the command fetches only what the service would not take, to
//! see whether it is a Collection.

use std::collections::HashSet;

use anyhow::bail;
use scribe_document::manifest::{Collection, Member, MemberKind};
use scribe_domain::limits::IMAGE_BYTES;
use scribe_proto::{Code, ConnectError, rpc, v1};
use scribe_remote::fetch::{Download, FetchSettings, Fetcher};
use url::Url;

use super::{Ingested, Run};
use crate::cli::client::{console::counted, scans, upload::fingerprint};

/// Manifests and Collections below one address.
const MEMBERS: usize = 10_000;
const IIIF_OR_IMAGE: Download = Download {
    limit: IMAGE_BYTES,
    accept: "application/ld+json, application/json, */*;q=0.1",
    budget: None,
};

impl Run<'_> {
    pub(super) async fn link(&mut self, address: &str) -> anyhow::Result<()> {
        let url = match Url::parse(address) {
            Ok(url) => url,
            Err(error) => {
                self.console
                    .fail(address, format_args!("not a valid address: {error}"));
                return Ok(());
            }
        };
        if scans::has_image_extension(url.path().as_ref()) {
            let outcome = self.image(address).await;
            return self.settle(address, outcome).await;
        }

        let outcome = self.manifest(address, self.options.name.as_deref()).await;
        let is_something_else = matches!(&outcome, Err(e) if matches!(e.code, Code::InvalidArgument | Code::ResourceExhausted));
        if is_something_else
            && let Some(fetcher) = fetcher_for(&url)
            && let Ok(fetched) = fetcher.get(address, IIIF_OR_IMAGE).await
        {
            if scribe_imaging::Format::sniff(&fetched.bytes).is_ok() {
                let outcome = self.image(address).await;
                return self.settle(address, outcome).await;
            }
            if let Ok(Collection { members, .. }) = Collection::read(&fetched.bytes) {
                return self.collection(&fetcher, address, members).await;
            }
        }
        self.settle(address, outcome).await
    }

    async fn collection(
        &mut self,
        fetcher: &Fetcher,
        address: &str,
        mut members: Vec<Member>,
    ) -> anyhow::Result<()> {
        // The whole tree is read first, so that one which is too large is refused before anything is imported.
        let mut manifests = Vec::new();
        let mut seen = HashSet::from([address.to_owned()]);
        members.reverse();
        while let Some(Member { url, kind, .. }) = members.pop() {
            if !seen.insert(url.clone()) {
                continue;
            }
            if seen.len() > MEMBERS {
                let cause = format_args!(
                    "the Collection has more than {MEMBERS} members; ingest its parts one by one"
                );
                self.console.fail(address, cause);
                return Ok(());
            }
            match kind {
                MemberKind::Manifest => manifests.push(url),
                MemberKind::Collection => {
                    let read = async {
                        anyhow::Ok(Collection::read(
                            &fetcher.get(&url, IIIF_OR_IMAGE).await?.bytes,
                        )?)
                    };
                    match read.await {
                        Ok(inner) => members.extend(inner.members.into_iter().rev()),
                        Err(error) => self.console.fail(url, error),
                    }
                }
            }
        }
        if manifests.is_empty() {
            self.console
                .fail(address, "the Collection has no manifests");
            return Ok(());
        }

        let before = self.items.len();
        let bar = self.console.count_bar("Importing", manifests.len());
        for url in &manifests {
            let outcome = self.manifest(url, None).await;
            self.settle(url, outcome).await?;
            bar.inc(1);
        }
        let items = &self.items[before..];
        let pages = counted(items.iter().map(|item| item.pages).sum(), "page");
        let kept: usize = items.iter().map(|item| item.pages_with_ocr).sum();
        let items = counted(items.len(), "item");
        self.console.note(format_args!(
            "The Collection gave {items} with {pages}, of which {kept} kept their OCR"
        ));
        Ok(())
    }

    async fn manifest(&self, url: &str, name: Option<&str>) -> Result<Ingested, ConnectError> {
        let mut request = v1::ImportManifestRequest {
            manifest_url: url.to_owned(),
            name: name.unwrap_or_default().to_owned(),
            context_id: self.context_id,
            ignore_existing_ocr: self.options.ignore_existing_ocr,
            skip_unusable_canvases: self.options.skip_unusable_canvases,
            ..Default::default()
        };
        request.idempotency_key = fingerprint(&request, "");
        let response = self.api.import(rpc::ImportManifest, request).await?;
        self.console.warn(url, &response.warnings);
        Ok(self.imported(
            response.item.unwrap_or_default(),
            response.pages_with_ocr as usize,
        ))
    }

    async fn image(&self, url: &str) -> Result<Ingested, ConnectError> {
        let mut request = v1::ProcessImageUrlRequest {
            image_url: url.to_owned(),
            context_id: self.context_id,
            ..Default::default()
        };
        request.idempotency_key = fingerprint(&request, "");
        let response = self.api.import(rpc::ProcessImageUrl, request).await?;
        if let Some(name) = self.options.name.clone() {
            self.api
                .call(
                    rpc::RenameItem,
                    v1::RenameItemRequest {
                        expected_version: 0,
                        item_id: response.item_id.clone(),
                        name,
                    },
                )
                .await?;
        }
        // A key that may only create cannot read the item's name back.
        let name = self
            .api
            .item(&response.item_id)
            .await
            .map_or_else(|_| url.to_owned(), |item| item.name);
        Ok(Ingested {
            editor_url: self
                .api
                .editor_url(&response.item_id, response.item_image_id),
            id: response.item_id,
            name,
            pages: 1,
            pages_with_ocr: 0,
            jobs: vec![(response.transcription_job_id, url.to_owned())],
        })
    }

    /// A refused key would refuse every other address too, and ends the run.
    async fn settle(
        &mut self,
        url: &str,
        outcome: Result<Ingested, ConnectError>,
    ) -> anyhow::Result<()> {
        match outcome {
            Ok(item) => {
                self.file_under(
                    &item.id,
                    self.options.collection.clone().unwrap_or_default().as_str(),
                )
                .await;
                return self.record(item);
            }
            Err(error) if matches!(error.code, Code::Unauthenticated | Code::PermissionDenied) => {
                bail!(error)
            }
            Err(error) => self.console.fail(url, error.message),
        }
        Ok(())
    }
}

/// The origin that the person typed may be private. Any other that a Collection leads to may not.
fn fetcher_for(url: &Url) -> Option<Fetcher> {
    let origin = url.origin().ascii_serialization().parse().ok()?;
    Fetcher::new(&FetchSettings {
        allow_origins: vec![origin],
        ..Default::default()
    })
    .ok()
}
