//! Scribe through its API: real server processes, real Postgres, real engines. One binary, to link once.

mod cli;
mod core;
mod events;
mod harness;
mod identity;
mod models;
mod pages;
mod publishing;
