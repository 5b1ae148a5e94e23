//! Fixes to a page. All but its removal keep its id, its history and its public addresses.

use scribe_document::{
    file_names,
    geometry::{CanvasSpace, Rotation, Size},
};
use scribe_domain::{JobStatus, PageState, Revision, RevisionCause};

use super::decision::Decision;
use crate::{
    command::{NewFile, Person, Place},
    effects::Effect,
    image::{Image, Source},
    job::{JobOrder, Mandate, NewJob, Task},
    refusal::Refusal,
};

impl Decision<'_> {
    pub fn place(&mut self, person: &Person, place: Place, what: &str) {
        self.add(Effect::Place(place));
        self.tell_item(person, what);
    }

    pub fn relabel(&mut self, person: &Person, label: &Option<String>) {
        if *label != self.facts.image.given_label {
            self.add(Effect::Label(label.clone()));
            self.tell_item(person, "relabelled");
        }
    }

    pub fn label_from_file_name(&mut self, person: &Person) -> Result<(), Refusal> {
        let image = &self.facts.image;
        if image.given_label.is_some() || image.canvas_uri.is_some() || image.filename.is_empty() {
            return Err(Refusal::NotMeant);
        }
        self.relabel(person, &Some(file_names::stem(&image.filename).to_owned()));
        Ok(())
    }

    pub fn turn(
        &mut self,
        person: &Person,
        expected: Revision,
        by: Rotation,
        read_again: Option<&JobOrder>,
    ) -> Result<(), Refusal> {
        let old = &self.facts.image;
        if let Source::Remote(_) = old.source {
            return Err(Refusal::Impossible(
                "this image is kept on another server, so Scribe cannot turn it",
            ));
        }
        let image = Image {
            size: by.size(old.size),
            turn: old.turn + by,
            canvas_turn: old.canvas_turn + by,
            ..old.clone()
        };
        self.reframe(person, expected, image, RevisionCause::Turn)?;
        match read_again {
            Some(order) => self.start_job(self.job(order, Task::Replace, Mandate::Page))?,
            None => self.restart_job(),
        }
        self.tell_item(person, "turned");
        Ok(())
    }

    pub fn replace_image(
        &mut self,
        person: &Person,
        expected: Revision,
        file: &NewFile,
        turn: Option<Rotation>,
    ) -> Result<(), Refusal> {
        self.facts.may_get_a_file(expected, turn)?;
        let (
            old,
            NewFile {
                filename,
                source,
                size,
                master,
            },
        ) = (&self.facts.image, file.clone());
        if turn.is_none() && lie_across(old.size, size) && self.text_at(expected)?.page.has_lines()
        {
            return Err(Refusal::Impossible(
                "one image is upright and the other lies on its side; say how many quarter turns the new file needs, which may be 0",
            ));
        }
        let turn = turn.unwrap_or(Rotation::NONE);
        let image = Image {
            filename,
            source,
            master,
            size: turn.size(size),
            turn,
            ..old.clone()
        };
        if self.facts.published.is_some() {
            self.add(Effect::KeepPublishedImage);
        }
        self.reframe(person, expected, image.clone(), RevisionCause::Replace)?;
        self.add(Effect::File(image));
        self.restart_job();
        self.tell_item(person, "replaced");
        Ok(())
    }

    pub fn remove(&mut self, person: &Person, expected: Revision) -> Result<(), Refusal> {
        self.facts.require_revision(expected)?;
        self.add(Effect::Remove);
        self.tell_item(person, "removed");
        Ok(())
    }

    /// Gives the page a revision with the boxes carried along. Nobody has approved how they lie there.
    fn reframe(
        &mut self,
        person: &Person,
        expected: Revision,
        image: Image,
        cause: RevisionCause,
    ) -> Result<(), Refusal> {
        let page = &self.text_at(expected)?.page;
        self.revise_as(
            person,
            page.reframed(&image.canvas(page.canvas().site())),
            cause,
        );
        if self.facts.standing.state == PageState::Approved {
            self.effects.standing.state = PageState::NeedsReview;
        }
        self.add(Effect::Frame(image));
        Ok(())
    }

    /// A job in flight has measured the old frame. Its successor starts from the same revision, so that lines which
    /// people have corrected since then stay theirs.
    fn restart_job(&mut self) {
        if let Some(job) = self.facts.active_job() {
            let is_unchanged = job.input_revision == self.facts.revision;
            let input_revision = if is_unchanged {
                self.revision()
            } else {
                job.input_revision
            };
            self.stop_job(JobStatus::Superseded, |_| true);
            self.add(Effect::StartJob(NewJob {
                input_revision,
                ..self.job(&job.order, job.task, job.mandate)
            }));
        }
    }
}

/// Whether one is clearly wider than high, and the other clearly higher than wide.
fn lie_across(one: Size<CanvasSpace>, other: Size<CanvasSpace>) -> bool {
    let [one, other] = [one, other].map(|size| f64::from(size.width) / f64::from(size.height));
    one.max(other) > 1.05 && one.min(other) < 1.0 / 1.05
}
