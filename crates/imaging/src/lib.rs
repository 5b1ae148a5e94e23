//! Probes, normalises and crops images.
