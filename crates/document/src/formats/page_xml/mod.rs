//! PAGE XML: versions 2010 to 2019 in, 2019 out.

mod blackening;
mod custom;
mod line;
mod read;
mod recount;
mod table;
mod tags;
mod write;

pub(super) use read::read;
pub(super) use write::write;
