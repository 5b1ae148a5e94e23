//! ALTO: versions 1 to 4 in, 4.4 out.

mod halves;
mod marks;
mod read;
mod row;
mod write;

pub(super) use read::read;
pub(super) use write::write;
