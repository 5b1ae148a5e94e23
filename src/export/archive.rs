//! A ZIP file that is handed on as it grows.

use std::{
    io::{self, Write},
    sync::mpsc,
};

use zip::{
    ZipWriter,
    write::{SimpleFileOptions, StreamWriter},
};

use crate::error::{ApiError, Reply};

pub struct Archive {
    zip: ZipWriter<StreamWriter<Sink>>,
    written: mpsc::Receiver<Vec<u8>>,
}

struct Sink(mpsc::Sender<Vec<u8>>);

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0
            .send(bytes.to_vec())
            .map(|()| bytes.len())
            .map_err(io::Error::other)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Default for Archive {
    fn default() -> Self {
        let (sink, written) = mpsc::channel();
        Self {
            zip: ZipWriter::new_stream(Sink(sink)),
            written,
        }
    }
}

/// All block, and answer the next bytes of the file.
impl Archive {
    pub fn add(&mut self, name: &str, content: &[u8]) -> Reply<Vec<u8>> {
        self.add_with(name, content, SimpleFileOptions::default())
    }

    /// Packing gains little on a scan, but some readers refuse a streamed entry that is not packed.
    pub fn add_scan(&mut self, name: &str, content: &[u8]) -> Reply<Vec<u8>> {
        self.add_with(
            name,
            content,
            SimpleFileOptions::default().compression_level(Some(1)),
        )
    }

    fn add_with(
        &mut self,
        name: &str,
        content: &[u8],
        options: SimpleFileOptions,
    ) -> Reply<Vec<u8>> {
        self.zip
            .start_file(name, options)
            .map_err(|_| ApiError::internal())?;
        self.zip
            .write_all(content)
            .map_err(|_| ApiError::internal())?;
        Ok(self.written.try_iter().collect::<Vec<_>>().concat())
    }

    pub fn finish(self) -> Reply<Vec<u8>> {
        self.zip.finish().map_err(|_| ApiError::internal())?;
        Ok(self.written.try_iter().collect::<Vec<_>>().concat())
    }
}
