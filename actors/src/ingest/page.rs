//! One image for an item that exists: as a new page, or in place of a page's own.

use bytes::Bytes;
use scribe_document::geometry::Rotation;
use scribe_domain::{ContextId, ImageId, ItemId, MasterFile, OperationKind, WorkspaceId};
use scribe_rules::{FirstText, NewFile, PageCommand, Person, Place, Requester, Source};
use scribe_store::{facts::Detail, ledger::Hold};

use crate::{
    Actors, Error, Result,
    arrival::Digested,
    item::{ForOnePage, NewPage, Receipt, Write},
    keys::{HeldKey, Key, fingerprint},
    pages::Edit,
};

pub struct Scan {
    pub filename: String,
    pub bytes: Bytes,
    pub master: Option<MasterFile>,
}

pub struct Insertion {
    pub workspace: WorkspaceId,
    pub item: ItemId,
    pub place: Place,
    pub context: Option<ContextId>,
    /// An OCR file to use instead of a job.
    pub ocr: Option<Bytes>,
    pub label: Option<String>,
    pub idempotency_key: String,
    pub by: Person,
}

impl Actors {
    /// Also answers what was repaired in the OCR file.
    pub async fn insert_page(
        &self,
        insertion: Insertion,
        scan: Scan,
    ) -> Result<(ImageId, Vec<String>)> {
        let Insertion {
            workspace,
            item,
            place,
            context,
            ocr,
            label,
            idempotency_key: key,
            by,
        } = insertion;
        let source = Digested::of(scan.bytes.clone()).await?;
        let (text, warnings) = match ocr {
            Some(bytes) => {
                let mut ocr = self.read_ocr(bytes).await??;
                let image = self.imaging.frame(scan.bytes.clone()).await?;
                ocr.warnings.extend(ocr.text.page.fit(image));
                (Some(ocr.text), ocr.warnings)
            }
            None => (None, Vec::new()),
        };
        let before = if let Place::Before(page) = place {
            Some(page)
        } else {
            None
        };
        let files = source.sha256.clone()
            + text
                .as_ref()
                .and_then(|text| text.sha256.as_deref())
                .unwrap_or_default();
        let request_sha256 =
            fingerprint(&(item, before, context, &scan.filename, files, &scan.master));
        let hold = Hold {
            upload_bytes: source.bytes.len() as i64,
            items: 0,
            images: 1,
        };
        let key = Key {
            workspace,
            item: Some(item),
            kind: OperationKind::InsertPage,
            key,
            request_sha256,
            hold,
        };
        let inserted = self.once(key, |key| async move {
            let text = match text {
                Some(text) => FirstText::Imported(text),
                None => FirstText::Job(self.order_for(workspace, item, context).await?),
            };
            let insert = |file, key| {
                self.write(workspace, item, move |reply| {
                    Write::Insert(
                        NewPage {
                            file,
                            label: label.as_deref().and_then(super::label::label),
                            text,
                            place,
                            by,
                            key,
                        },
                        reply,
                    )
                })
            };
            self.with_file(key, scan, source, insert).await
        });
        Ok((inserted.await?, warnings))
    }

    /// The image and the expected revision are the idempotency key.
    pub async fn replace_image(
        &self,
        edit: Edit,
        scan: Scan,
        keep_turn: Option<bool>,
        turn: Option<Rotation>,
    ) -> Result<Receipt> {
        let (
            Edit {
                image,
                expected,
                by,
            },
            source,
        ) = (edit, Digested::of(scan.bytes.clone()).await?);
        let key = Key {
            workspace: image.workspace,
            item: Some(image.item),
            kind: OperationKind::ReplaceImage,
            key: format!("{}@{expected}:{}", image.image, source.sha256),
            request_sha256: match turn {
                None => fingerprint(&(&scan.filename, &scan.master, keep_turn)),
                Some(turn) => fingerprint(&(&scan.filename, &scan.master, turn.quarters())),
            },
            hold: Hold {
                upload_bytes: source.bytes.len() as i64,
                ..Hold::default()
            },
        };
        self.once(key, |key| async move {
            let page = self.stored_page(image, Detail::WithoutText).await?;
            let kept = |keep| {
                if keep {
                    page.facts().image.turn
                } else {
                    Rotation::NONE
                }
            };
            let turn = turn.or(keep_turn.map(kept));
            page.facts().may_get_a_file(expected, turn)?;
            let replace = |file, key| {
                let write = ForOnePage::new(
                    image,
                    Requester::Person(by),
                    PageCommand::ReplaceImage {
                        expected,
                        file,
                        turn,
                    },
                );
                self.send(ForOnePage {
                    key: Some(key),
                    ..write
                })
            };
            Ok(self.with_file(key, scan, source, replace).await?.receipt)
        })
        .await
    }

    /// Decodes and stores the bytes, and has `commit` attach them.
    async fn with_file<T, F: Future<Output = Result<T>>>(
        &self,
        key: HeldKey,
        Scan {
            filename, master, ..
        }: Scan,
        source: Digested,
        commit: impl FnOnce(NewFile, HeldKey) -> F,
    ) -> Result<T> {
        let (workspace, quota) = (key.lease.workspace, key.lease.reservation());
        let _admission = key.lease.guard(self.admit(workspace)).await?;
        let image = key
            .lease
            .guard(async {
                self.imaging
                    .ingest(source.bytes.clone())
                    .await
                    .map_err(Error::from)
            })
            .await?;
        let size = image.size.cast();
        let attach = |name| {
            commit(
                NewFile {
                    filename,
                    source: Source::Upload(name),
                    size,
                    master,
                },
                key,
            )
        };
        self.with_upload(workspace, quota, source, image, attach)
            .await
    }
}
