//! Contexts, and reading pages with providers that are strict stand-ins.

mod contexts;
mod failures;
mod reading;
pub mod vendor;
mod vision;
