use std::{fmt::Display, path::Path};

pub type Result<T> = std::result::Result<T, EngineError>;

/// No text holds anything that was read from a page.
#[derive(Debug, thiserror::Error)]
pub enum EngineError {
    #[error("{file} cannot be used: {problem}")]
    Weights { file: String, problem: String },
    #[error("the model failed: {0}")]
    Model(String),
    #[error("the page has more than {0} pieces of text; split it")]
    TooManyLines(usize),
    #[error("nobody waits for the result any more")]
    Stopped,
}

impl EngineError {
    pub(crate) fn weights(file: &Path, problem: impl Display) -> Self {
        Self::Weights {
            file: file
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned(),
            problem: problem.to_string(),
        }
    }

    pub(crate) fn model(problem: impl Display) -> Self {
        Self::Model(problem.to_string())
    }
}
