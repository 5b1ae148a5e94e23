//! Commands that are clients of a service.

mod client_file;

pub use client_file::{ClientFile, default_data_dir};
