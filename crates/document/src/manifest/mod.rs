//! The reader of IIIF manifests.
