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
    /// A model of a hand, or a checkpoint, that is damaged, too large, or made for something else.
    #[error("the {kind} cannot be used: {problem}")]
    Unusable { kind: &'static str, problem: String },
    /// A page that cannot be learnt from. The other lessons are unharmed.
    #[error("{0}")]
    Unfit(String),
    #[error(
        "there are {found} usable lines, and learning needs at least {needed}; transcribe more"
    )]
    TooFewLessons { found: usize, needed: usize },
    /// The page was not added. Those before it can still be learnt from.
    #[error("one model learns from at most {0} lines")]
    TooManyLessons(usize),
    #[error("the lines cannot be kept in a temporary file: {0}")]
    TemporaryFile(std::io::Error),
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
