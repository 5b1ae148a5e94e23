//! The command line.

pub mod client;
pub mod offline;
pub mod worker;
