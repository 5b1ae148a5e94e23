//! The actors that run transcription jobs.

mod claimer;
mod job;
mod settle;

pub(crate) use claimer::Claimer;
