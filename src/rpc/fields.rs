//! Request fields that several RPCs share.

use std::collections::HashMap;

use scribe_domain::{BadCollection, CollectionPath, DocumentType, EventType, MasterFile};
use scribe_proto::v1::{self as pb, AnnotationExportFormat as Asked};
use serde::de::IgnoredAny;

use super::{ApiError, Reply};
use crate::export::Output;

/// An id field in which 0 means none.
pub fn optional_id<T: From<u64>>(id: u64) -> Option<T> {
    (id != 0).then(|| id.into())
}

/// A number field in which 0 asks for the default.
pub fn or_default(asked: u32, default: u32) -> u32 {
    if asked == 0 { default } else { asked }
}

/// Empty, or a JSON object.
pub fn check_metadata(metadata: &str) -> Reply<()> {
    match serde_json::from_str::<HashMap<String, IgnoredAny>>(metadata) {
        Err(error) if !metadata.is_empty() => {
            let (line, column) = (error.line(), error.column());
            Err(ApiError::invalid_argument(format!(
                "metadata is not a JSON object: line {line}, column {column}"
            )))
        }
        _ => Ok(()),
    }
}

/// `None` for an empty name.
pub fn document_type(name: &str) -> Reply<Option<DocumentType>> {
    (!name.is_empty())
        .then(|| name.parse())
        .transpose()
        .map_err(|_| {
            let known: Vec<_> = DocumentType::ALL.iter().map(|kind| kind.as_str()).collect();
            ApiError::invalid_argument(format!(
                "document_type must be empty or one of {}",
                known.join(", ")
            ))
        })
}

pub fn event_type(name: &str) -> Reply<EventType> {
    name.parse().map_err(|_| {
        let known: Vec<_> = EventType::ALL.iter().map(|kind| kind.as_str()).collect();
        ApiError::invalid_argument(format!("an event type must be one of {}", known.join(", ")))
    })
}

pub fn collection(path: &str) -> Reply<CollectionPath> {
    path.parse()
        .map_err(|error: BadCollection| ApiError::invalid_argument(error.to_string()))
}

pub fn master(file: Option<pb::MasterFile>) -> Option<MasterFile> {
    file.map(
        |pb::MasterFile {
             filename,
             sha256,
             width,
             height,
         }| MasterFile {
            filename,
            sha256,
            width,
            height,
        },
    )
}

pub fn export_format(asked: Asked, reading_text: bool) -> Reply<Output> {
    let output = Output::from(asked);
    if reading_text && !output.has_reading_text() {
        return Err(ApiError::invalid_argument(
            "a reading text comes only as plain text, CSV or XLSX",
        ));
    }
    Ok(output)
}
