//! The one place where a command meets a page.

mod across;
mod decision;
mod fixes;
mod imports;
mod jobs;
mod publishing;
mod writing;

use decision::Decision;
use scribe_domain::RevisionCause;

use crate::{
    command::{Draft, PageCommand, Requester},
    effects::Effects,
    facts::PageFacts,
    refusal::Refusal,
};

/// A command that would change nothing gives effects that change nothing.
pub fn decide(
    facts: &PageFacts,
    by: &Requester,
    command: &PageCommand,
) -> Result<Effects, Refusal> {
    use PageCommand::*;
    use Requester::{Bulk, Job, Person};
    let mut page = Decision::about(facts);
    match (command, by) {
        (Arrive { text, place }, Person(person)) => page.arrive(person, text, *place)?,
        (Save { expected, draft }, Person(person)) => {
            let now = &page.text_at(*expected)?.page;
            let revised = match draft {
                Draft::Whole(json) => now.revise(json),
                Draft::Changes(changes) => now.revise_by(changes),
            };
            page.write(person, revised?, RevisionCause::Save)?;
        }
        (Restore { expected, earlier }, Person(person)) => {
            let now = &page.text_at(*expected)?.page;
            let earlier = earlier.reframed(now.canvas()).with_notes_of(now);
            page.write(person, earlier, RevisionCause::Restore)?;
        }
        (
            UpdateText {
                expected,
                text,
                replace_edits,
            },
            Person(person),
        ) => page.update_text(person, *expected, text, *replace_edits)?,
        (
            SetState {
                expected,
                state,
                note,
            },
            Person(person),
        ) => page.set_state(person, *expected, *state, note)?,
        (MarkGroundTruth { expected, marked }, Person(_)) => {
            page.mark_ground_truth(*expected, *marked)?
        }

        (
            CarryTable {
                form,
                replace_tables,
            },
            Person(person),
        ) => page.carry_table(person, form, *replace_tables)?,
        (
            ReplaceText {
                replacement,
                lines,
                reopen,
            },
            Person(person),
        ) => page.replace_text(person, replacement, lines, *reopen)?,
        (UndoReplacement { done, revisions }, Person(person)) => {
            page.undo_replacement(person, done, revisions)?
        }

        (Transcribe(order), Person(_)) => page.transcribe(order)?,
        (
            Reprocess {
                expected,
                lines,
                order,
            },
            Person(person),
        ) => page.reprocess(person, *expected, lines, order)?,
        (ReadAgain(order), Bulk(mandate)) => page.read_again(order, *mandate)?,
        (Retry(orders), Bulk(_)) => page.retry(orders)?,
        (Resume { attempts }, Bulk(_)) => page.resume(*attempts)?,
        (CancelJob(job), Person(_) | Bulk(_)) => page.cancel_job(*job),
        (CommitJob(result), Job(claim)) => page.commit_job(claim, result)?,

        (Publish { expected }, Person(_)) => page.publish(*expected)?,
        (
            PublishWithItem {
                seen,
                approved_only,
            },
            Person(_) | Bulk(_),
        ) => page.publish_with_item(seen, *approved_only)?,
        (Unpublish, Person(person)) => page.unpublish(person),
        (Withhold { reason }, Person(person)) => page.withhold(person, reason.as_deref()),
        (WithholdWithItem, Person(person)) => page.hold_back(person),

        (Move(place), Person(person)) => page.place(person, *place, "moved"),
        (Relabel(label), Person(person)) => page.relabel(person, label),
        (LabelFromFileName, Person(person)) => page.label_from_file_name(person)?,
        (
            Turn {
                expected,
                by,
                read_again,
            },
            Person(person),
        ) => page.turn(person, *expected, *by, read_again.as_ref())?,
        (
            ReplaceImage {
                expected,
                file,
                turn,
            },
            Person(person),
        ) => page.replace_image(person, *expected, file, *turn)?,
        (Remove { expected }, Person(person)) => page.remove(person, *expected)?,

        _ => {
            return Err(Refusal::NotPermitted(
                "this command is not the requester's to give",
            ));
        }
    }
    Ok(page.effects)
}
