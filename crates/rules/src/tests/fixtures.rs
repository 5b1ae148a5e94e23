use std::sync::LazyLock;

use scribe_document::{
    carry::Form,
    formats::{self, Provenance},
    geometry::Size,
    page::{Page, Reading, Site, Stretches},
    search::Literal,
    table::Table,
};
use scribe_domain::*;

use crate::*;

pub const REVISION: Revision = Revision(5);

pub struct Row {
    pub command: PageCommand,
    pub cells: &'static str,
    pub by: Requester,
    pub job: Option<LatestJob>,
    pub published: Option<Revision>,
}

pub fn row(command: PageCommand, cells: &'static str) -> Row {
    Row {
        command,
        cells,
        by: person(true),
        job: None,
        published: None,
    }
}

impl Row {
    pub fn by(self, by: Requester) -> Self {
        Self { by, ..self }
    }

    pub fn in_bulk(self) -> Self {
        self.by(Requester::Bulk(Mandate::Drafts))
    }

    pub fn published(self) -> Self {
        Self {
            published: Some(Revision::FIRST),
            ..self
        }
    }

    /// The page's latest job: for an outside model, and once allowed to replace anything.
    pub fn with_job(self, status: JobStatus, task: Task) -> Self {
        let job = LatestJob {
            id: JobId(1),
            status,
            order: order(false),
            task,
            mandate: Mandate::Page,
            input_revision: REVISION,
        };
        Self {
            job: Some(job),
            ..self
        }
    }
}

pub fn person(may_approve: bool) -> Requester {
    Requester::Person(Person {
        author: Author {
            user_id: UserId(1),
            name: "Tester".into(),
        },
        may_approve,
    })
}

pub fn job(task: Task, mandate: Mandate) -> Requester {
    Requester::Job(Box::new(Claim {
        job: JobId(1),
        image: image().key,
        context: order(true).context,
        task,
        mandate,
        needs: Vec::new(),
        input_revision: REVISION,
        attempt: 1,
        max_attempts: 1,
        token: LeaseToken::generate(),
    }))
}

pub fn order(in_house: bool) -> JobOrder {
    let models = ModelChoice {
        hand: None,
        segmentation_model: "lines".into(),
        transcription_provider: "reader".into(),
        transcription_model: String::new(),
        temperature: None,
        thinking: None,
        system_prompt: String::new(),
        document_type: DocumentType::Generic,
        languages: Vec::new(),
    };
    JobOrder {
        context: ContextSnapshot {
            id: ContextId(1),
            name: "A context".into(),
            models,
        },
        in_house,
        max_attempts: 1,
    }
}

pub fn scan() -> NewFile {
    NewFile {
        filename: "1.png".into(),
        source: Source::Upload(UploadName::generate("0", "png")),
        size: Size::new(900, 400),
        master: None,
    }
}

fn image() -> Image {
    let NewFile {
        filename,
        source,
        size,
        master,
    } = scan();
    Image {
        key: ImageKey {
            workspace: WorkspaceId(1),
            item: ItemId::generate(),
            image: ImageId(1),
        },
        position: 1,
        filename,
        given_label: None,
        canvas_uri: None,
        size,
        source,
        description: None,
        turn: Default::default(),
        canvas_turn: Default::default(),
        master,
    }
}

pub fn file(line: &str, provenance: Provenance) -> ImportedText {
    let hocr = format!(
        "<div class='ocr_page' title='bbox 0 0 900 400'><span class='ocr_line' title='bbox 9 9 500 50'>{line}</span></div>"
    );
    let page = formats::read(hocr.as_bytes(), 9)
        .unwrap()
        .single_page()
        .unwrap();
    ImportedText {
        page,
        image: None,
        provenance,
        format: "hocr",
        sha256: Some("digest".into()),
        run: RunId::generate(),
    }
}

pub fn page(line: &str) -> Page {
    Page::from_engine(
        &image().canvas(&Site::new("https://scribe.test")),
        file(line, Provenance::Machine).page.layout,
    )
    .unwrap()
}

/// What every page of the table says.
pub fn stored() -> Page {
    static STORED: LazyLock<Page> = LazyLock::new(|| page("a draft"));
    STORED.clone()
}

pub fn facts(standing: Standing) -> PageFacts {
    PageFacts {
        is_returned: false,
        image: image(),
        revision: REVISION,
        standing,
        is_withheld: false,
        item_is_withheld: false,
        published: None,
        ground_truth: None,
        job: None,
        text: Some(Text {
            page: stored(),
            baseline: Some(stored()),
        }),
    }
}

fn baseline(page: Page) -> Baseline {
    Baseline {
        run: RunId::generate(),
        page,
        context: None,
        provider: String::new(),
        model: String::new(),
    }
}

pub fn lines(state_seen: PageState) -> FoundLines {
    FoundLines {
        baseline: baseline(page("found")),
        checkpoint: None,
        state_seen,
    }
}

pub fn result() -> PageCommand {
    let reading = Reading {
        text: "read again".into(),
        ..Reading::default()
    };
    let result = stored()
        .with_readings([(stored().lines()[0].key, reading)])
        .unwrap();
    PageCommand::CommitJob(JobResult {
        input: stored(),
        baseline: baseline(result.clone()),
        result,
        segments: Segments::default(),
    })
}

/// A table of one cell, round the line that every page has.
pub fn carry() -> PageCommand {
    let rows = [5, 55].map(|y| [5, y, 510, y].into());
    let columns = [5, 510].map(|x| [x, 5, x, 55].into());
    let table = Table::new(rows.into(), columns.into());
    let form = Form::new(table, image().size, &stored().placed_lines());
    PageCommand::CarryTable {
        form: form.unwrap().into(),
        replace_tables: false,
    }
}

fn replacement() -> Replacement {
    Replacement {
        id: ReplacementId::generate(),
        find: "sketch".into(),
        replace_with: "draft".into(),
    }
}

fn matches(page: &Page, find: &str) -> Vec<Stretches> {
    let matches = page.matches(&Literal::new(find, false, false), 9);
    matches.into_iter().map(|it| it.stretches).collect()
}

pub fn replace(find: &str, reopen: bool) -> PageCommand {
    PageCommand::ReplaceText {
        replacement: Replacement {
            replace_with: "sketch".into(),
            ..replacement()
        },
        lines: matches(&stored(), find),
        reopen,
    }
}

/// Of the replacement that made the page's revision, when it was in this state.
pub fn undo(state: PageState) -> PageCommand {
    let replaced = |page: &Page, find, new| page.with_replaced(&matches(page, find), new).unwrap();
    let (before, _) = replaced(&stored(), "draft", "sketch");
    let (after, substitutions) = replaced(&before, "sketch", "draft");
    PageCommand::UndoReplacement {
        done: Replaced {
            replacement: replacement(),
            revision: REVISION,
            substitutions,
            state,
            corrected: false,
            worked_on: true,
        },
        revisions: [before, after],
    }
}
