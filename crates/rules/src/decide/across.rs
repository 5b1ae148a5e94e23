//! One correction that a person makes on many pages, without looking at each as a whole.

use scribe_document::{
    carry::Form,
    page::{Page, Stretches},
};
use scribe_domain::{PageState, RevisionCause};

use super::decision::Decision;
use crate::{
    command::Person,
    effects::Effect,
    job::Mandate,
    refusal::Refusal,
    replacement::{Replaced, Replacement},
};

impl Decision<'_> {
    /// A table on a page that only models have touched was found by layout, and gives way.
    pub fn carry_table(
        &mut self,
        person: &Person,
        form: &Form,
        replace_tables: bool,
    ) -> Result<(), Refusal> {
        let (standing, page) = (&self.facts.standing, &self.facts.text()?.page);
        if standing.state.is_vouched_for() {
            return Err(Refusal::Finished);
        }
        if self.facts.active_job().is_some() || !page.has_lines() {
            return Err(Refusal::NotRead);
        }
        let table = page.fitted(form).ok_or(Refusal::NoFit)?;
        if !replace_tables
            && standing.yields_to(Mandate::Drafts).is_err()
            && page.has_table_under(&table)
        {
            return Err(Refusal::HasTable);
        }
        self.write(person, page.with_table(&table)?, RevisionCause::Table)
    }

    pub fn replace_text(
        &mut self,
        person: &Person,
        replacement: &Replacement,
        lines: &[Stretches],
        reopen: bool,
    ) -> Result<(), Refusal> {
        let (standing, page) = (&self.facts.standing, &self.facts.text()?.page);
        if standing.state == PageState::Approved && !reopen {
            return Err(Refusal::Finished);
        }
        let (page, substitutions) = page.with_replaced(lines, &replacement.replace_with)?;
        if !substitutions.is_empty() {
            self.write(person, page, RevisionCause::ReplaceText)?;
            self.add(Effect::Replaced(Replaced {
                replacement: replacement.clone(),
                revision: self.revision(),
                substitutions,
                state: standing.state,
                corrected: standing.corrected,
                worked_on: standing.worked_on,
            }));
        }
        Ok(())
    }

    /// Whoever has approved the page since has approved the new words.
    pub fn undo_replacement(
        &mut self,
        person: &Person,
        done: &Replaced,
        revisions: &[Page; 2],
    ) -> Result<(), Refusal> {
        let (facts, mut restored) = (self.facts, 0);
        if !facts.standing.state.is_settled() {
            let page = &facts.text()?.page;
            let (page, count) = page.without_replaced(revisions.each_ref(), &done.substitutions)?;
            restored = count;
            self.write(person, page, RevisionCause::UndoReplace)?;
        }
        let is_as_left = facts.revision == done.revision
            && facts.standing.state == PageState::InProgress
            && !facts.is_returned;
        if is_as_left && (person.may_approve || done.state != PageState::Approved) {
            let standing = &mut self.effects.standing;
            (standing.state, standing.corrected) = (done.state, done.corrected);
            standing.worked_on = done.worked_on || facts.ground_truth.is_some();
        }
        let id = done.replacement.id;
        self.add(Effect::ReplacementUndone { id, restored });
        Ok(())
    }
}
