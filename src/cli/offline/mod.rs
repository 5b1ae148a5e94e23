//! Commands that work on files, without a service.

mod convert;
mod eval;
mod input;
mod inspect;

use std::io::{self, Write};

pub use convert::Convert;
pub use eval::Eval;
pub use inspect::Inspect;

/// A reader that stops early, as `head` does, is not a failure.
fn print(output: impl AsRef<[u8]>) -> anyhow::Result<()> {
    match io::stdout().lock().write_all(output.as_ref()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}
