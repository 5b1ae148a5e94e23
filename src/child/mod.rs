//! Child processes that Scribe keeps alive.

mod process;
mod supervisor;
mod worker;

pub(crate) use process::Process;
pub(crate) use supervisor::{Program, Supervisor};
pub use worker::EmbeddedWorker;
