//! Scribe through its API: real server processes, real Postgres, real engines. One binary, to link once.

mod access;
mod cli;
mod core;
mod documents;
mod engines;
mod events;
mod harness;
mod identity;
mod ingest;
mod models;
mod operations;
mod pages;
mod project;
mod publishing;
mod rules;
mod search;
mod site;
