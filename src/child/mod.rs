//! Child processes that Scribe keeps alive.

mod process;
mod supervisor;

pub(crate) use process::Process;
pub(crate) use supervisor::{Program, Supervisor};
