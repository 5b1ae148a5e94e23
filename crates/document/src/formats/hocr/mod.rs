//! hOCR 1.2, as XHTML.

mod element;
mod line;
mod read;
mod write;

pub(super) use read::read;
pub(super) use write::write;
