use serde::Serialize;

use crate::word_enum::word_enum;

word_enum! {
    pub enum BatchStatus { InProgress, Completed, Canceled }
}

word_enum! {
    pub enum FileStatus { Pending, Processing, Completed, Failed, Canceled }
}

/// What a client promises about a file before it sends the bytes.
#[derive(Clone, Debug, Serialize)]
pub struct DeclaredFile {
    pub filename: String,
    pub size: i64,
    /// Lowercase hex.
    pub sha256: String,
}
