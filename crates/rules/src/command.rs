//! What can be asked of a page, and by whom. A command is data: whatever needs I/O is done before it is sent.

use std::{collections::HashMap, sync::Arc};

use scribe_document::{
    carry::Form,
    formats::{OcrPage, Provenance},
    geometry::{CanvasSpace, ImageSpace, Rotation, Size},
    page::{Changes, Page, Stretches},
};
use scribe_domain::{Author, ContextId, ImageId, JobId, MasterFile, PageState, Revision, RunId};

use crate::{
    image::Source,
    job::{Claim, JobOrder, Mandate, Segments},
    replacement::{Replaced, Replacement},
};

#[derive(Clone, Debug)]
pub enum Requester {
    Person(Person),
    Job(Box<Claim>),
    /// Work on pages that nobody has looked at one by one.
    Bulk(Mandate),
}

#[derive(Clone, Debug)]
pub struct Person {
    pub author: Author,
    pub may_approve: bool,
}

/// `expected` is the revision that the person saw.
#[derive(Debug, strum::EnumDiscriminants)]
#[strum_discriminants(name(PageCommandKind), derive(strum::VariantArray))]
pub enum PageCommand {
    /// The first command of every page. With a place, it is inserted among pages that were there before.
    Arrive {
        text: FirstText,
        place: Option<Place>,
    },
    Save {
        expected: Revision,
        draft: Draft,
    },
    Restore {
        expected: Revision,
        earlier: Page,
    },
    UpdateText {
        expected: Revision,
        text: ImportedText,
        replace_edits: bool,
    },
    SetState {
        expected: Revision,
        state: PageState,
        note: String,
    },
    MarkGroundTruth {
        expected: Revision,
        marked: bool,
    },

    /// Fits another page's table to this one.
    CarryTable {
        form: Arc<Form>,
        replace_tables: bool,
    },
    /// Only with `reopen` does it change an approved page.
    ReplaceText {
        replacement: Replacement,
        lines: Vec<Stretches>,
        reopen: bool,
    },
    /// With the page as it was just before that replacement, and just after.
    UndoReplacement {
        done: Replaced,
        revisions: [Page; 2],
    },

    /// Has a job read the page's lines, or find them if it has none.
    Transcribe(JobOrder),
    /// Puts these lines in place of the page's, and has a job read them.
    Reprocess {
        expected: Revision,
        lines: FoundLines,
        order: JobOrder,
    },
    /// Has a job replace the page's text when it ends.
    ReadAgain(JobOrder),
    /// Follows a failed or cancelled job with a new one. The orders are by that job's context.
    Retry(HashMap<ContextId, JobOrder>),
    /// Gives a failed job more attempts, so that it goes on from its checkpoints.
    Resume {
        attempts: i32,
    },
    CancelJob(JobId),
    CommitJob(JobResult),

    Publish {
        expected: Revision,
    },
    /// For each page of an item. Unless `seen` is empty, only those pages, at those revisions.
    PublishWithItem {
        seen: HashMap<ImageId, Revision>,
        approved_only: bool,
    },
    Unpublish,
    /// Without a reason, it lifts the withholding.
    Withhold {
        reason: Option<String>,
    },
    /// For each page of an item that has just been withheld.
    WithholdWithItem,

    Move(Place),
    /// `None` brings back the label that the page came with.
    Relabel(Option<String>),
    /// For each page of an item that has neither a label nor an imported one.
    LabelFromFileName,
    Turn {
        expected: Revision,
        by: Rotation,
        read_again: Option<JobOrder>,
    },
    ReplaceImage {
        expected: Revision,
        file: NewFile,
        /// That of the new file. `None` if the person did not say.
        turn: Option<Rotation>,
    },
    Remove {
        expected: Revision,
    },
}

#[derive(Debug)]
pub enum Draft {
    /// An AnnotationPage.
    Whole(String),
    Changes(Changes),
}

#[derive(Clone, Copy, Debug)]
pub enum Place {
    Before(ImageId),
    Last,
}

#[derive(Debug)]
pub enum FirstText {
    Imported(ImportedText),
    Job(JobOrder),
}

/// One page of an OCR file, or of a PDF's text layer.
#[derive(Clone, Debug)]
pub struct ImportedText {
    pub page: OcrPage,
    /// The size of the image that it was made from, if that is known.
    pub image: Option<Size<ImageSpace>>,
    pub provenance: Provenance,
    pub format: &'static str,
    pub sha256: Option<String>,
    /// For the baseline that it becomes.
    pub run: RunId,
}

/// The output of one model or file, and nothing else.
#[derive(Clone, Debug)]
pub struct Baseline {
    pub run: RunId,
    pub page: Page,
    pub context: Option<ContextId>,
    pub provider: String,
    pub model: String,
}

/// What a segmenter found while the person waited.
#[derive(Debug)]
pub struct FoundLines {
    pub baseline: Baseline,
    /// For the job, if the lines came with their text.
    pub checkpoint: Option<Vec<u8>>,
    /// The page's state when the person asked.
    pub state_seen: PageState,
}

/// Not yet merged with what people did meanwhile.
#[derive(Debug)]
pub struct JobResult {
    /// The page as the job found it.
    pub input: Page,
    /// That, or the lines that the job found itself, with what it read.
    pub result: Page,
    pub baseline: Baseline,
    pub segments: Segments,
}

#[derive(Clone, Debug)]
pub struct NewFile {
    pub filename: String,
    pub source: Source,
    /// Before any turn.
    pub size: Size<CanvasSpace>,
    pub master: Option<MasterFile>,
}
