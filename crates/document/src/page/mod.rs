//! The canonical page.
