//! Limits that are part of the API, and so are not settings.

pub const MIB: usize = 1 << 20;

/// One image, uploaded or fetched.
pub const IMAGE_BYTES: usize = 100 * MIB;
/// A PDF, a ZIP or another file that is split into pages.
pub const DOCUMENT_BYTES: u64 = 2 << 30;
/// One hOCR, ALTO or PAGE file.
pub const OCR_FILE_BYTES: usize = 10 * MIB;
/// A METS file, or all those of one ZIP or request.
pub const METS_BYTES: usize = 64 * MIB;
/// One AnnotationPage, as JSON.
pub const PAGE_BYTES: usize = 8 * MIB;
/// The default of `iiif.max_annotations`.
pub const DEFAULT_ANNOTATIONS: usize = 10_000;
/// The most that `iiif.max_annotations` can be and still fit [`PAGE_BYTES`].
pub const MAX_ANNOTATIONS: usize = 15_000;
/// A Presentation 3 manifest that is kept as provenance.
pub const MANIFEST_BYTES: usize = 20 * MIB;
pub const CANVAS_URI_BYTES: usize = 1024;
pub const BATCH_FILES: usize = 1000;
pub const ITEM_IMAGES: usize = 5000;
/// Members, keys, secrets, webhooks and rules: each, in one workspace.
pub const WORKSPACE_RECORDS: i64 = 100;
