//! Ids, roles, limits, contexts, and the states of jobs and batches. Nothing here does I/O.

mod access;
mod batch;
mod collection;
mod context;
mod event;
mod failure;
pub mod hand;
mod ids;
mod item;
mod job;
pub mod limits;
mod name;
pub mod network;
mod patch;
mod quota;
mod record;
mod retry;
mod rule;
mod site;
mod word_enum;

pub use access::{Role, Scope, ScopeSet, UnknownScope};
pub use batch::{BatchStatus, DeclaredFile, FileStatus};
pub use collection::{BadCollection, CollectionPath, Selection};
pub use context::{ContextSnapshot, DocumentType, InHouseModels, ModelChoice, Thinking};
pub use event::{Event, EventType};
pub use failure::Failure;
pub use hand::HandStatus;
pub use ids::*;
pub use item::{
    Author, IntentKind, OperationKind, PageState, RevisionCause, SourceType, TextOrigin, UploadName,
};
pub use job::{Advice, AttemptOutcome, JobStatus};
pub use name::name_key;
pub use patch::{Patcher, Patches};
pub use quota::{Quotas, Resource, Usage};
pub use record::{Described, ItemRecord, MasterFile, RecordField, is_language_tag};
pub use retry::RetryPolicy;
pub use rule::{Condition, Operator};
pub use site::{SiteProfile, TextStatus};
