use std::{
    io,
    path::{Path, PathBuf},
};

pub type Result<T> = std::result::Result<T, WeightsError>;

#[derive(Debug, thiserror::Error)]
pub enum WeightsError {
    #[error("{}: {error}", path.display())]
    File { path: PathBuf, error: io::Error },
    #[error("another process is installing {0}; wait for it to end")]
    Busy(&'static str),
    #[error("{0}")]
    Setting(&'static str),
    #[error(
        "the hub answered {status} for {file}; if it needs a token or a mirror, set HF_TOKEN or HF_ENDPOINT, or \
         else fetch the files another way and run `scribe models add FOLDER`"
    )]
    Refused { file: String, status: u16 },
    #[error(
        "the download of {file} broke off ({cause}); run the command again, and it goes on from there"
    )]
    Interrupted { file: String, cause: String },
    #[error("{0} from the hub does not have the pinned size and SHA-256, and was removed")]
    Altered(String),
    #[error("both {} and {} could be {name}; name a folder that has only one", one.display(), other.display())]
    Ambiguous {
        name: &'static str,
        one: PathBuf,
        other: PathBuf,
    },
}

/// For `map_err`.
pub(crate) fn at(path: &Path) -> impl Fn(io::Error) -> WeightsError {
    move |error| WeightsError::File {
        path: path.to_owned(),
        error,
    }
}
