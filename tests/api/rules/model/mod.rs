//! Random commands go through the API, and each result must be the one that the pure rules give.

mod across;
mod arranging;
mod commands;
mod jobs;
mod publishing;
mod writing;

use std::collections::HashSet;

use commands::{OPENING, Sent};
use rand::{RngExt, SeedableRng, rngs::StdRng};
use scribe_document::page::Site;
use scribe_domain::{ContextSnapshot, ImageKey, InHouseModels, JobId, PageState};
use scribe_proto::{Client, Code, v1 as pb};
use scribe_rules::*;
use scribe_store::facts::{self, Detail};

use crate::{harness::Uploaded, models::vendor::Deployment};

const STEPS: usize = 250;

#[tokio::test]
async fn the_service_does_what_the_rules_decide() {
    let first = std::env::var("MODEL_SEED").map_or(1, |seed| seed.parse().unwrap());
    // Every page arrives before the first step.
    let mut seen = HashSet::from([format!("{:?}", PageCommandKind::Arrive)]);
    let mut unseen = Vec::from_iter(
        <PageCommandKind as strum::VariantArray>::VARIANTS
            .iter()
            .map(|kind| format!("{kind:?}")),
    );
    // Two seeds, and more until every command has changed a page.
    for seed in first..first + 6 {
        let mut run = Run::start(seed).await;
        for step in 0..STEPS {
            run.step(&format!("step {step} of MODEL_SEED={seed}"), &mut seen)
                .await;
        }
        run.deployment.app.assert_consistent().await;
        unseen.retain(|kind| !seen.contains(kind));
        if seed > first && unseen.is_empty() {
            return;
        }
    }
    panic!("these never changed a page: {unseen:?}");
}

struct Run {
    deployment: Deployment,
    /// One who may approve, and one who may not.
    people: [Client; 2],
    item: String,
    pages: Vec<ImageKey>,
    site: Site,
    /// For an outside model.
    order: JobOrder,
    random: StdRng,
    /// The choices that are left of [`OPENING`].
    opening: &'static [i32],
}

impl Run {
    async fn start(seed: u64) -> Self {
        let deployment = Deployment::start(2, &[("queues.poll", "20ms")]).await;
        let app = &deployment.app;
        app.hold_jobs().await;
        let first = deployment.upload(deployment.context).await;
        let context: sqlx::types::Json<ContextSnapshot> =
            sqlx::query_scalar("SELECT context FROM jobs")
                .fetch_one(&app.db)
                .await
                .unwrap();
        Self {
            people: [
                app.client.clone(),
                app.member(scribe_domain::Role::Transcriber).await.client,
            ],
            pages: vec![key(&first)],
            item: first.item,
            site: Site::new(app.url()),
            order: JobOrder {
                context: context.0,
                in_house: false,
                max_attempts: 5,
            },
            random: StdRng::seed_from_u64(seed),
            opening: &OPENING,
            deployment,
        }
    }

    async fn facts(&self) -> Vec<Option<PageFacts>> {
        let (in_house, mut all) = (InHouseModels::default(), Vec::new());
        for &page in &self.pages {
            let deployment = facts::Deployment {
                site: &self.site,
                in_house: &in_house,
            };
            let stored =
                facts::of_page(&self.deployment.app.db, deployment, page, Detail::WithText)
                    .await
                    .unwrap();
            all.push(stored.map(|page| page.facts().clone()));
        }
        all
    }

    async fn step(&mut self, name: &str, seen: &mut HashSet<String>) {
        while self.pages.len() < 3 {
            self.insert().await;
        }
        let mut before: Vec<_> = self.facts().await.into_iter().flatten().collect();
        let target = if self.opening.is_empty() {
            self.random.random_range(0..before.len())
        } else {
            0
        };
        let Some(Sent {
            by,
            command,
            to_all,
            answer,
        }) = self.send(&before[target]).await
        else {
            return;
        };
        let name = format!(
            "{name}, {:?} for page {target}",
            PageCommandKind::from(&command)
        );
        if let PageCommand::WithholdWithItem = command {
            before
                .iter_mut()
                .for_each(|page| page.item_is_withheld = true);
        }

        let (mut predicted, mut refusal) = (Vec::new(), None);
        for (index, facts) in before.iter().enumerate() {
            // Cancelling many jobs chooses them in SQL, and must come to the same.
            let own = facts
                .job
                .as_ref()
                .filter(|_| to_all && matches!(command, PageCommand::CancelJob(_)))
                .map(|job| PageCommand::CancelJob(job.id));
            predicted.push(
                match (to_all || index == target)
                    .then(|| decide(facts, &by, own.as_ref().unwrap_or(&command)))
                {
                    Some(Ok(effects)) => {
                        seen.extend(
                            (!effects.change_nothing_of(facts))
                                .then(|| format!("{:?}", PageCommandKind::from(&command))),
                        );
                        effects.applied_to(facts, JobId(0))
                    }
                    Some(Err(cause)) if !to_all && !across::is_counted(&cause) => {
                        refusal = Some(code_of(&cause));
                        Some(facts.clone())
                    }
                    _ => Some(facts.clone()),
                },
            );
        }
        assert_eq!(
            answer.as_ref().err().map(|error| error.code),
            refusal,
            "{name}: {answer:?}"
        );
        let after = self.facts().await;
        let [predicted_view, after_view] = [&predicted, &after]
            .map(|pages| Vec::from_iter(pages.iter().map(|page| page.as_ref().map(view))));
        assert_eq!(after_view, predicted_view, "{name}");

        let shown = self.deployment.app.item(&self.item).await.images;
        for facts in predicted.iter().flatten() {
            let image = shown
                .iter()
                .find(|image| image.id == u64::from(facts.image.key.image))
                .unwrap();
            let revisions = (facts.revision.into(), facts.published.map_or(0, Into::into));
            assert_eq!(
                ((image.revision, image.published_revision), image.state()),
                (revisions, state_view(facts.standing.state)),
                "{name}"
            );
        }
        self.pages = after
            .into_iter()
            .flatten()
            .map(|page| page.image.key)
            .collect();
    }
}

/// All but the ids that the service makes up.
fn view(page: &PageFacts) -> String {
    let job = page
        .job
        .as_ref()
        .map(|job| (job.status, job.task, job.mandate, job.input_revision));
    let lines = page
        .text
        .as_ref()
        .unwrap()
        .page
        .lines()
        .into_iter()
        .map(|line| (line.text, line.written_by, line.shape.bounds));
    let PageFacts {
        revision,
        standing,
        is_withheld,
        item_is_withheld,
        published,
        ground_truth,
        image,
        ..
    } = page;
    let image = (
        &image.filename,
        &image.given_label,
        image.turn,
        image.canvas_turn,
    );
    format!(
        "{:?}",
        (
            revision,
            standing,
            is_withheld,
            item_is_withheld,
            published,
            ground_truth,
            image,
            job,
            Vec::from_iter(lines)
        )
    )
}

fn key(page: &Uploaded) -> ImageKey {
    ImageKey {
        workspace: 1_u64.into(),
        item: page.item.parse().unwrap(),
        image: page.image.into(),
    }
}

fn state_view(state: PageState) -> pb::PageState {
    pb::PageState::from_str_name(&format!("PAGE_STATE_{}", state.as_str().to_uppercase())).unwrap()
}

fn code_of(refusal: &Refusal) -> Code {
    match refusal {
        Refusal::Stale { .. } => Code::Aborted,
        Refusal::NotPermitted(_) => Code::PermissionDenied,
        _ => Code::FailedPrecondition,
    }
}
