//! The IIIF manifests and Canvases that Scribe writes.
