//! Every command against every state of a page.

mod fixtures;

use std::collections::HashMap;

use fixtures::*;
use scribe_document::{formats::Provenance, geometry::Rotation};
use scribe_domain::{ContextId, JobId, JobStatus, PageState, TextOrigin};
use strum::VariantArray;

use crate::*;

/// One page in each state, then pages that differ in where their text came from, and withheld ones.
fn columns() -> Vec<(String, PageFacts)> {
    let in_state = |&state: &PageState| {
        let worked_on = match state {
            PageState::Untranscribed | PageState::MachineDraft => false,
            PageState::InProgress
            | PageState::NeedsReview
            | PageState::Approved
            | PageState::Blank => true,
        };
        (
            state.to_string(),
            facts(Standing {
                state,
                worked_on,
                ..Standing::NEW
            }),
        )
    };
    let imported = |&origin: &TextOrigin| {
        let state = match origin {
            TextOrigin::Scribe => return None,
            TextOrigin::ImportedDraft | TextOrigin::ImportedUnknown => PageState::MachineDraft,
            TextOrigin::ImportedWork => PageState::InProgress,
        };
        Some((
            origin.to_string(),
            facts(Standing {
                state,
                origin,
                ..Standing::NEW
            }),
        ))
    };
    let draft = in_state(&PageState::MachineDraft).1;
    let withheld = [
        (
            "withheld".to_owned(),
            PageFacts {
                is_withheld: true,
                ..draft.clone()
            },
        ),
        (
            "item withheld".to_owned(),
            PageFacts {
                item_is_withheld: true,
                ..draft
            },
        ),
    ];
    PageState::ALL
        .iter()
        .map(in_state)
        .chain(TextOrigin::ALL.iter().filter_map(imported))
        .chain(withheld)
        .collect()
}

/// A cell is `.` for no change, a refusal, or the first letter of the state afterwards with: `r` a revision, `j` a job
/// queued, `s` a job stopped or superseded, `p` published, `w` withdrawn, `k` the published image kept, `x` removed.
#[rustfmt::skip]
fn rows(kind: PageCommandKind) -> Vec<Row> {
    use {PageCommand::*, PageCommandKind as Kind, PageState::*};
    let expected = REVISION;
    let state = |state| SetState { expected, state, note: String::new() };
    let update = |provenance, replace_edits| UpdateText { expected, text: file("from a file", provenance), replace_edits };
    let turn = |read_again| Turn { expected, by: Rotation::new(1), read_again };
    let retry = || Retry(HashMap::from([(ContextId(1), order(false))]));
    let publish = |approved_only| PublishWithItem { seen: HashMap::new(), approved_only };
    match kind {
        //                                          untransc. draft   progress review   approved blank    imported draft, work, unknown; withheld; item withheld
        Kind::Arrive => vec![
            row(Arrive { text: FirstText::Job(order(true)), place: None },
                                                    "Stale    Stale   Stale    Stale    Stale    Stale    Stale    Stale    Stale    Stale    Stale"),
        ],
        Kind::Save => vec![
            row(Save { expected, draft: Draft::Whole(page("typed").to_json()) },
                                                    "Ir       Ir      Ir       Nr       Ir       Ir       Ir       Ir       Ir       Ir       Ir"),
            row(Save { expected, draft: Draft::Whole(stored().to_json()) },
                                                    ".        .       .        .        .        .        .        .        .        .        ."),
            row(Save { expected, draft: Draft::Whole(page("typed").to_json()) },
                                                    "Irs      Irs     Irs      Nrs      Irs      Irs      Irs      Irs      Irs      Irs      Irs").with_job(JobStatus::Running, Task::Replace),
        ],
        Kind::Restore => vec![
            row(Restore { expected, earlier: page("earlier") },
                                                    "Ir       Ir      Ir       Nr       Ir       Ir       Ir       Ir       Ir       Ir       Ir"),
            row(Restore { expected, earlier: stored() },
                                                    ".        .       .        .        .        .        .        .        .        .        ."),
        ],
        Kind::UpdateText => vec![
            row(update(Provenance::Machine, false), "Mr       Mr      Edited   Edited   Edited   Edited   Mr       Edited   Mr       Mr       Mr"),
            row(update(Provenance::Unstated, false),"Mr       Mr      Edited   Edited   Edited   Edited   Mr       Edited   Mr       Mr       Mr"),
            row(update(Provenance::Checked, false), "Ar       Ar      Edited   Edited   Edited   Edited   Ar       Ar       Ar       Ar       Ar"),
            row(update(Provenance::Checked, true),  "Nr       Nr      Nr       Nr       Nr       Nr       Nr       Nr       Nr       Nr       Nr").by(person(false)),
        ],
        Kind::SetState => vec![
            row(state(InProgress),                  "I        I       .        I        I        I        I        I        I        I        I").with_job(JobStatus::Running, Task::Read),
            row(state(NeedsReview),                 "Ns       Ns      Ns       Ns       Ns       Ns       Ns       Ns       Ns       Ns       Ns").with_job(JobStatus::Running, Task::Read),
            row(state(Approved),                    "A        A       A        A        .        A        A        A        A        A        A"),
            row(state(Approved),                    "Denied   Denied  Denied   Denied   Denied   Denied   Denied   Denied   Denied   Denied   Denied").by(person(false)),
            row(state(Blank),                       "Br       Br      Br       Br       Br       Br       Br       Br       Br       Br       Br"),
            row(state(Blank),                       "Nr       Nr      Nr       Nr       Nr       Nr       Nr       Nr       Nr       Nr       Nr").by(person(false)),
        ],
        Kind::MarkGroundTruth => vec![
            row(MarkGroundTruth { expected, marked: true },
                                                    "Us       Ms      Is       Ns       As       Bs       Ms       Is       Ms       Ms       Ms").with_job(JobStatus::Pending, Task::Replace),
        ],
        Kind::CarryTable => vec![
            row(carry(),                            "Ir       Ir      Ir       Finished Finished Finished Ir       Ir       Ir       Ir       Ir"),
            row(carry(),                            "NotRead  NotRead NotRead  Finished Finished Finished NotRead  NotRead  NotRead  NotRead  NotRead").with_job(JobStatus::Running, Task::Read),
        ],
        Kind::ReplaceText => vec![
            row(replace("draft", false),            "Ir       Ir      Ir       Nr       Finished Ir       Ir       Ir       Ir       Ir       Ir"),
            row(replace("draft", true),             "Irs      Irs     Irs      Nrs      Irs      Irs      Irs      Irs      Irs      Irs      Irs").with_job(JobStatus::Running, Task::Replace),
            row(replace("absent", true),            ".        .       .        .        .        .        .        .        .        .        ."),
        ],
        Kind::UndoReplacement => vec![
            row(undo(Approved),                     "Ir       Ir      Ar       Nr       A        B        Ir       Ar       Ir       Ir       Ir"),
            row(undo(Approved),                     "Ir       Ir      Ir       Nr       A        B        Ir       Ir       Ir       Ir       Ir").by(person(false)),
        ],
        Kind::Transcribe => vec![
            row(Transcribe(order(false)),           "Uj       Mj      Ij       Vouched  Vouched  Vouched  Mj       Ij       Mj       Outside  Outside"),
            row(Transcribe(order(true)),            "Uj       Mj      Ij       Vouched  Vouched  Vouched  Mj       Ij       Mj       Mj       Mj"),
        ],
        Kind::Reprocess => vec![
            row(Reprocess { expected, lines: lines(Approved), order: order(false) },
                                                    "Mrj      Mrj     Mrj      Vouched  Mrj      Vouched  Mrj      Mrj      Mrj      Outside  Outside"),
        ],
        Kind::ReadAgain => vec![
            row(ReadAgain(order(false)),            "Uj       Mj      Edited   Edited   Edited   Edited   Mj       Edited   Unknown  Outside  Outside").by(Requester::Bulk(Mandate::Drafts)),
            row(ReadAgain(order(true)),             "Uj       Mj      Ij       Nj       Aj       Bj       Mj       Ij       Unknown  Mj       Mj").by(Requester::Bulk(Mandate::Edited)),
        ],
        Kind::Retry => vec![
            row(retry(),                            "Uj       Mj      Ij       Edited   Edited   Edited   Mj       Edited   Unknown  Outside  Outside").in_bulk().with_job(JobStatus::Failed, Task::Read),
            row(retry(),                            "Uj       Mj      Edited   Edited   Edited   Edited   Mj       Edited   Unknown  Outside  Outside").in_bulk().with_job(JobStatus::Canceled, Task::Replace),
            row(retry(),                            "Other    Other   Other    Other    Other    Other    Other    Other    Other    Other    Other").in_bulk().with_job(JobStatus::Completed, Task::Read),
        ],
        Kind::Resume => vec![
            row(Resume { attempts: 1 },             "Uj       Mj      Ij       Edited   Edited   Edited   Mj       Edited   Unknown  Outside  Outside").in_bulk().with_job(JobStatus::Failed, Task::Read),
            row(Resume { attempts: 1 },             "Uj       Mj      Edited   Edited   Edited   Edited   Mj       Edited   Unknown  Outside  Outside").in_bulk().with_job(JobStatus::Failed, Task::Replace),
        ],
        Kind::CancelJob => vec![
            row(CancelJob(JobId(1)),                "Us       Ms      Is       Ns       As       Bs       Ms       Is       Ms       Ms       Ms").with_job(JobStatus::Running, Task::Read),
            row(CancelJob(JobId(1)),                ".        .       .        .        .        .        .        .        .        .        .").with_job(JobStatus::Failed, Task::Read),
        ],
        Kind::CommitJob => vec![
            row(result(),                           "Mr       Mr      Is       Ns       As       Bs       Mr       Is       Ms       Mr       Mr").by(job(Task::Read, Mandate::Drafts)),
            row(result(),                           "Mr       Mr      Ir       Ns       As       Bs       Mr       Ir       Mr       Mr       Mr").by(job(Task::Read, Mandate::Page)),
            row(result(),                           "Mr       Mr      Is       Ns       As       Bs       Mr       Is       Ms       Mr       Mr").by(job(Task::Replace, Mandate::Drafts)),
            row(result(),                           "Mr       Mr      Mr       Mr       Mr       Mr       Mr       Mr       Ms       Mr       Mr").by(job(Task::Replace, Mandate::Edited)),
            row(result(),                           "Denied   Denied  Denied   Denied   Denied   Denied   Denied   Denied   Denied   Denied   Denied"),
        ],
        Kind::Publish => vec![
            row(Publish { expected },               "Up       Mp      Ip       Np       Ap       Bp       Mp       Ip       Mp       Withheld Withheld"),
        ],
        Kind::PublishWithItem => vec![
            row(publish(false),                     "Up       Mp      Ip       Np       Ap       Bp       Mp       Ip       Mp       Withheld Withheld"),
            row(publish(true),                      "Unappr.  Unappr. Unappr.  Unappr.  Ap       Bp       Unappr.  Unappr.  Unappr.  Withheld Withheld"),
        ],
        Kind::Unpublish => vec![
            row(Unpublish,                          "Uw       Mw      Iw       Nw       Aw       Bw       Mw       Iw       Mw       Mw       Mw").published(),
        ],
        Kind::Withhold => vec![
            row(Withhold { reason: Some("private".into()) },
                                                    "Usw      Msw     Isw      Nsw      Asw      Bsw      Msw      Isw      Msw      Msw      Msw").published().with_job(JobStatus::Pending, Task::Read),
            row(Withhold { reason: None },          ".        .       .        .        .        .        .        .        .        M        ."),
        ],
        Kind::WithholdWithItem => vec![
            row(WithholdWithItem,                   "Usw      Msw     Isw      Nsw      Asw      Bsw      Msw      Isw      Msw      Msw      Msw").published().with_job(JobStatus::Pending, Task::Read),
        ],
        Kind::Move => vec![
            row(Move(Place::Last),                  "U        M       I        N        A        B        M        I        M        M        M"),
        ],
        Kind::Relabel => vec![
            row(Relabel(Some("1 verso".into())),    "U        M       I        N        A        B        M        I        M        M        M"),
            row(Relabel(None),                      ".        .       .        .        .        .        .        .        .        .        ."),
        ],
        Kind::LabelFromFileName => vec![
            row(LabelFromFileName,                  "U        M       I        N        A        B        M        I        M        M        M"),
        ],
        Kind::Turn => vec![
            row(turn(None),                         "Ur       Mr      Ir       Nr       Nr       Br       Mr       Ir       Mr       Mr       Mr"),
            row(turn(None),                         "Ursj     Mrsj    Irsj     Nrsj     Nrsj     Brsj     Mrsj     Irsj     Mrsj     Mrsj     Mrsj").with_job(JobStatus::Running, Task::Read),
            row(turn(Some(order(false))),           "Urj      Mrj     Irj      Nrj      Nrj      Brj      Mrj      Irj      Mrj      Outside  Outside"),
        ],
        Kind::ReplaceImage => vec![
            row(ReplaceImage { expected, file: scan(), turn: None },
                                                    "Urk      Mrk     Irk      Nrk      Nrk      Brk      Mrk      Irk      Mrk      Mrk      Mrk").published(),
        ],
        Kind::Remove => vec![
            row(Remove { expected },                "Ux       Mx      Ix       Nx       Ax       Bx       Mx       Ix       Mx       Mx       Mx"),
        ],
    }
}

#[test]
fn every_command_does_what_the_table_says_in_every_state() {
    for &kind in PageCommandKind::VARIANTS {
        for (number, row) in (1..).zip(rows(kind)) {
            assert_eq!(PageCommandKind::from(&row.command), kind);
            let cells: Vec<_> = row.cells.split_whitespace().collect();
            assert_eq!(
                cells.len(),
                columns().len(),
                "row {number} of {kind:?} needs a cell for each state"
            );
            for ((column, facts), cell) in columns().into_iter().zip(cells) {
                let facts = PageFacts {
                    job: row.job.clone(),
                    published: row.published,
                    ..facts
                };
                assert_eq!(
                    outcome(&facts, &row),
                    cell,
                    "row {number} of {kind:?}, for a page that is {column}"
                );
            }
        }
    }
}

#[test]
fn whatever_names_a_revision_is_refused_once_the_page_has_moved_on() {
    for row in PageCommandKind::VARIANTS
        .iter()
        .flat_map(|&kind| rows(kind))
    {
        if format!("{:?}", row.command).contains("expected") && !row.cells.starts_with("Denied") {
            let facts = PageFacts {
                revision: REVISION.next(),
                ..facts(Standing::NEW)
            };
            assert_eq!(
                outcome(&facts, &row),
                "Stale",
                "{:?}",
                PageCommandKind::from(&row.command)
            );
        }
    }
}

fn outcome(facts: &PageFacts, row: &Row) -> String {
    let effects = match decide(facts, &row.by, &row.command) {
        Ok(effects) if effects.change_nothing_of(facts) => return ".".into(),
        Ok(effects) => effects,
        Err(refusal) => {
            return match refusal {
                Refusal::Stale { .. } => "Stale",
                Refusal::NotPermitted(_) => "Denied",
                Refusal::VouchedFor => "Vouched",
                Refusal::Edited => "Edited",
                Refusal::MayBeEdited => "Unknown",
                Refusal::Withheld => "Withheld",
                Refusal::WithheldFromModel => "Outside",
                Refusal::Unapproved => "Unappr.",
                Refusal::Finished => "Finished",
                Refusal::NotRead => "NotRead",
                Refusal::NoFit => "NoFit",
                Refusal::HasTable => "HasTable",
                Refusal::NotMeant => "Other",
                Refusal::Impossible(_) | Refusal::BadText(_) => panic!("{refusal}"),
            }
            .into();
        }
    };
    let letter = |effect: &Effect| match effect {
        Effect::StartJob(_) | Effect::ResumeJob { .. } => "j",
        Effect::StopJob(..) | Effect::EndAttempt(_, Ending::Superseded) => "s",
        Effect::Publish => "p",
        Effect::Withdraw => "w",
        Effect::KeepPublishedImage => "k",
        Effect::Remove => "x",
        _ => "",
    };
    let state = effects.standing().state.as_str()[..1].to_uppercase();
    state
        + effects.revision().map_or("", |_| "r")
        + &effects.others().iter().map(letter).collect::<String>()
}
