//! A page's arrival, and text that comes from files.

use scribe_document::{
    formats::Provenance,
    geometry::{Rotation, Size},
    page::{Canvas, Page},
};
use scribe_domain::{JobStatus, PageState, Revision, RevisionCause, TextOrigin};

use super::decision::Decision;
use crate::{
    command::{Baseline, FirstText, ImportedText, Person, Place},
    effects::Effect,
    facts::Standing,
    job::{Mandate, Task},
    refusal::Refusal,
};

impl Decision<'_> {
    pub fn arrive(
        &mut self,
        person: &Person,
        first: &FirstText,
        place: Option<Place>,
    ) -> Result<(), Refusal> {
        let empty = &self.text_at(Revision(0))?.page;
        match first {
            FirstText::Imported(text) => {
                let file = text.on(empty.canvas())?;
                self.effects.standing = text.standing(person, &file);
                self.revise(
                    text.credited(&file),
                    RevisionCause::Ingest,
                    Some(&person.author),
                );
                self.add(Effect::Baseline(text.baseline(file)));
            }
            FirstText::Job(order) => {
                self.revise(empty.clone(), RevisionCause::Ingest, Some(&person.author));
                // In a withheld item, a job for an outside model fails before it sends anything, and can be retried.
                self.add(Effect::StartJob(self.job(
                    order,
                    Task::Find,
                    Mandate::Drafts,
                )));
            }
        }
        if let Some(place) = place {
            self.place(person, place, "inserted");
        }
        Ok(())
    }

    pub fn update_text(
        &mut self,
        person: &Person,
        expected: Revision,
        text: &ImportedText,
        replace_edits: bool,
    ) -> Result<(), Refusal> {
        let (current, before) = (self.text_at(expected)?, &self.facts.standing);
        let file = text.placed_on(&current.page, self.facts.image.turn)?;
        let standing = text.standing(person, &file);

        // Without a digest, only the baseline can tell whether this is the file that the page came with.
        let came_with_it = before.ocr_sha256.is_none()
            && before.origin == TextOrigin::ImportedUnknown
            && current
                .baseline
                .as_ref()
                .is_some_and(|baseline| has_the_lines_of(baseline, &file));
        let says_nothing_new = came_with_it && (before.worked_on || !text.provenance.is_peoples());
        let page = current.page.updated_from(&text.credited(&file))?;
        let is_same = page.is_same_as(&current.page);
        if says_nothing_new && !replace_edits || is_same && before.worked_on {
            self.effects.standing.ocr_sha256 = standing.ocr_sha256;
            if came_with_it {
                self.effects.standing.origin = standing.origin;
            }
            return Ok(());
        }

        // People's text gives way only to people's, and never to none.
        let is_emptied = page.text().trim().is_empty() && !is_same;
        let undoes_work = before.origin == TextOrigin::ImportedWork
            && (!text.provenance.is_peoples() || is_emptied);
        if (before.worked_on || undoes_work) && !replace_edits {
            return Err(Refusal::Edited);
        }
        if !is_same || (standing.state, standing.origin) != (before.state, before.origin) {
            self.revise_as(person, page, RevisionCause::Import);
            self.add(Effect::Baseline(text.baseline(file)));
            self.stop_job(JobStatus::Superseded, |_| true);
        }
        self.effects.standing = standing;
        Ok(())
    }
}

fn has_the_lines_of(one: &Page, other: &Page) -> bool {
    let lines = |page: &Page| {
        page.lines()
            .into_iter()
            .map(|line| (line.text, line.shape.bounds))
    };
    lines(one).eq(lines(other))
}

impl ImportedText {
    fn on(&self, canvas: &Canvas) -> Result<Page, Refusal> {
        Ok(Page::from_import(
            canvas,
            self.page.clone().on_canvas(canvas.size(), self.image),
        )?)
    }

    /// A file for a turned page was made from its image, or exported from Scribe after the turn. Its shape tells
    /// which, and failing that the lines that it has in common with the page.
    fn placed_on(&self, page: &Page, turn: Rotation) -> Result<Page, Refusal> {
        let canvas = page.canvas();
        let as_shown = self.on(canvas)?;
        if turn == Rotation::NONE {
            return Ok(as_shown);
        }
        let upright = canvas.framed(turn.size(canvas.size()), canvas.turn() - turn);
        let turned = self.on(&upright)?.reframed(canvas);
        let fit = |size: Size<_>, file: &Page| {
            let own = self.page.layout.size;
            let has_its_shape =
                self.page.size_unknown || (own.width > own.height) == (size.width > size.height);
            (has_its_shape, page.lines_in_common(file))
        };
        Ok(
            if fit(canvas.size(), &as_shown) > fit(upright.size(), &turned) {
                as_shown
            } else {
                turned
            },
        )
    }

    fn credited(&self, file: &Page) -> Page {
        if self.provenance.is_peoples() {
            file.written_by_people()
        } else {
            file.clone()
        }
    }

    fn standing(&self, importer: &Person, file: &Page) -> Standing {
        let has_text = !file.text().is_empty();
        let draft = if has_text {
            PageState::MachineDraft
        } else {
            PageState::Untranscribed
        };
        let (origin, state) = match self.provenance {
            Provenance::Unstated if file.has_lines() => (TextOrigin::ImportedUnknown, draft),
            Provenance::Unstated | Provenance::Machine => (TextOrigin::ImportedDraft, draft),
            Provenance::InProgress => (TextOrigin::ImportedWork, PageState::InProgress),
            Provenance::Checked if importer.may_approve => {
                (TextOrigin::ImportedWork, PageState::Approved)
            }
            Provenance::Done | Provenance::Checked => {
                (TextOrigin::ImportedWork, PageState::NeedsReview)
            }
        };
        Standing {
            state,
            origin,
            ocr_sha256: self.sha256.clone(),
            ..Standing::NEW
        }
    }

    fn baseline(&self, page: Page) -> Baseline {
        Baseline {
            run: self.run,
            page,
            context: None,
            provider: "import".into(),
            model: self.format.into(),
        }
    }
}
