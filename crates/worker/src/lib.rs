//! The model worker and its engines. It keeps no page between requests, and is reached only over HTTP.
//!
//! To add an engine, give it a module beside [`tesseract`] that turns a `Raster` into a `Layout`, and a name in
//! [`engines`].

mod engines;
mod error;
mod form;
mod learning;
mod neural;
mod routes;
mod tesseract;

use std::{num::NonZeroUsize, time::Duration};

pub use neural::check_weights;
pub use routes::router;
use scribe_engines::HandModel;
use scribe_weights::Folder;
use secrecy::SecretString;

pub struct Options {
    /// If set, every request must carry it as a bearer token.
    pub token: Option<SecretString>,
    /// How many cores are used: by Tesseract for a page each, by the other engines together.
    pub concurrency: NonZeroUsize,
    /// For reading one page, not counting the wait for a turn.
    pub timeout: Duration,
    pub max_pixels: u64,
    pub weights: Folder,
    /// If set, `ppocr` reads with this learnt hand.
    pub hand: Option<HandModel>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            token: None,
            concurrency: std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN),
            timeout: Duration::from_secs(300),
            max_pixels: scribe_imaging::Limits::default().max_pixels,
            weights: Folder::default(),
            hand: None,
        }
    }
}
