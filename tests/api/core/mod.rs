//! The main path: batches, jobs, and what crashes and stops do to them.

mod actors;
mod atomicity;
mod batches;
mod crashes;
mod jobs;
mod serving;
mod together;
