//! The calls to Poppler, each in a confined child.

use std::{
    io,
    path::{Path, PathBuf},
};

use crate::{Confined, ImageError, Limits, ProgramError, Scratch, document::Spool};

const MEMORY: u64 = 2 << 30;

/// Its programs write into a folder that goes when this does.
pub struct Poppler {
    file: PathBuf,
    folder: Scratch,
    pages: Vec<String>,
    limits: Limits,
}

impl Poppler {
    pub fn new(spool: &Spool, limits: Limits) -> io::Result<Self> {
        Ok(Self {
            file: std::path::absolute(spool.path())?,
            folder: Scratch::new()?,
            pages: Vec::new(),
            limits,
        })
    }

    pub fn on_page(self, index: usize) -> Self {
        let number = (index + 1).to_string();
        let pages = ["-f", &number, "-l", &number].map(String::from).into();
        Self { pages, ..self }
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Whether any text is drawn. That of OCR is not.
    pub async fn shows_text(&self) -> Result<bool, ImageError> {
        let options = ["-xml", "-i", "-nodrm", "-stdout"];
        let listing = self.run("pdftohtml", &options, &["page"]).await?;
        Ok(listing.windows(6).any(|tag| tag == b"<text "))
    }

    /// What the program prints. `output` stands after the file's name.
    pub async fn run(
        &self,
        program: &str,
        options: &[&str],
        output: &[&str],
    ) -> Result<Vec<u8>, ImageError> {
        let child = Confined::new(program, self.folder(), MEMORY, self.limits.timeout)
            .sandboxed(Some(self.file.clone()))
            .args(&self.pages)
            .args(options)
            .args([&self.file])
            .args(output);
        match child.output().await {
            Ok(output) => Ok(output),
            Err(ProgramError::Failed) => {
                self.folder.check_room().await?;
                Err(damaged())
            }
            Err(ProgramError::Missing) => Err(ImageError::PopplerMissing),
            Err(ProgramError::Io(error)) => Err(error.into()),
        }
    }
}

pub fn damaged() -> ImageError {
    ImageError::Document("the PDF is truncated or damaged; copy or export it again".into())
}
