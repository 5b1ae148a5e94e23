use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::{MalformedId, UserId, word_enum::word_enum};

word_enum! {
    pub enum SourceType { Url, Upload, Manifest, Hocr }
}

word_enum! {
    /// What made a revision of a page.
    pub enum RevisionCause { Ingest, Job, Save, Restore, Reprocess, Turn, Replace, Blank, Import, Table, ReplaceText, UndoReplace }
}

word_enum! {
    /// How far a page has come.
    pub enum PageState { Untranscribed, MachineDraft, InProgress, NeedsReview, Approved, Blank }
}

impl PageState {
    /// Whether nothing is left to do.
    pub fn is_settled(self) -> bool {
        matches!(self, Self::Approved | Self::Blank)
    }

    /// Whether a person has vouched for the whole page as it stands.
    pub fn is_vouched_for(self) -> bool {
        self.is_settled() || self == Self::NeedsReview
    }
}

word_enum! {
    /// Where a page's text came from, before any corrections in Scribe.
    pub enum TextOrigin {
        /// One of the deployment's models, or nowhere yet.
        Scribe,
        /// A file that an engine made, or that nobody had worked on.
        ImportedDraft,
        /// A file that people had worked on.
        ImportedWork,
        /// A file that does not say.
        ImportedUnknown,
    }
}

word_enum! {
    /// Work outside the database that a transaction can promise.
    pub enum IntentKind { RemoveUpload, Mirror, Webhook, SplitDocument, LearnHand, CleanCopy }
}

word_enum! {
    /// The calls that take an idempotency key. Each has its own keys.
    pub enum OperationKind { ProcessImageUrl, ProcessHocr, ImportManifest, Reprocess, Document, InsertPage, ReplaceImage, ReprocessPages }
}

/// Who made a change. A reviewer acts under a service user, so the name is kept beside the id.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Author {
    pub user_id: UserId,
    pub name: String,
}

/// The name of an immutable upload: `<sha256>-<uuid>.<extension>`. No name is ever used twice.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "sqlx", derive(sqlx::Type), sqlx(transparent))]
pub struct UploadName(String);

impl UploadName {
    pub fn generate(sha256: &str, extension: &str) -> Self {
        Self(format!("{sha256}-{}.{extension}", Uuid::new_v4()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn sha256(&self) -> &str {
        self.0.split('-').next().unwrap_or_default()
    }

    pub fn extension(&self) -> &str {
        self.0.rsplit('.').next().unwrap_or_default()
    }

    /// Where the bytes are served, relative to the public address.
    pub fn path(&self) -> String {
        format!("/static/uploads/{self}")
    }

    /// Where a preview (`display.jpg` or `thumb.jpg`) is served, relative to the public address.
    pub fn preview_path(&self, file: &str) -> String {
        format!("/static/previews/{self}/{file}")
    }
}

impl FromStr for UploadName {
    type Err = MalformedId;

    fn from_str(name: &str) -> Result<Self, MalformedId> {
        let (digest, rest) = name.split_once('-').ok_or(MalformedId)?;
        let (id, extension) = rest.split_once('.').ok_or(MalformedId)?;
        let sound = digest.len() == 64
            && digest.bytes().all(|byte| byte.is_ascii_hexdigit())
            && Uuid::try_parse(id).is_ok()
            && (1..=8).contains(&extension.len())
            && extension.bytes().all(|byte| byte.is_ascii_alphanumeric());
        if sound {
            Ok(Self(name.to_owned()))
        } else {
            Err(MalformedId)
        }
    }
}

impl fmt::Display for UploadName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
