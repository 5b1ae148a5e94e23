//! A context's models, applied to one image: with the right secrets, in Canvas coordinates, and audited.

use bytes::Bytes;
use futures::{StreamExt, stream::BoxStream};
use scribe_document::{
    geometry::{ImageSpace, Rotation, Scale, Space},
    layout::{Layout, Shape, Word},
    page::{Page, PageLine, Reading},
};
use scribe_domain::{ContextSnapshot, Failure, RunId, UserId};
use scribe_imaging::Scan;
use scribe_remote::providers::{CallAudit, CallError, Caller};
use scribe_rules::Baseline;
use scribe_store::{
    contexts::audits::{self, ProviderCall},
    facts::Detail,
    images::{Image, Source},
};

use super::{
    checkpoint::Plan,
    scan::{self, ScanError},
};
use crate::{Result, Services, blocking};

pub(crate) struct Reader<'a> {
    services: &'a Services,
    image: &'a Image,
    context: &'a ContextSnapshot,
    run: Option<RunId>,
    caller: Caller,
}

/// Whether every other line would fail in the same way.
pub(crate) fn stops_the_page(error: CallError) -> bool {
    use Failure::*;
    error.outage
        || matches!(
            error.failure,
            Authentication
                | MissingCredential
                | UnknownModel
                | UnservedModel
                | UnknownToWorker
                | UnreadableImage
        )
}

impl<'a> Reader<'a> {
    /// Every call to a model passes here, so this is where a withheld page is kept from outside ones.
    ///
    /// Only a `person` brings personal secrets. Work that outlives a request must name none.
    pub async fn new(
        services: &'a Services,
        image: &'a Image,
        context: &'a ContextSnapshot,
        person: Option<UserId>,
        run: Option<RunId>,
    ) -> Result<Self> {
        let hand = match context.models.hand {
            Some(hand) => Some(services.hand_file(image.key.workspace, hand).await?),
            None => None,
        };
        Self::with_hand(services, image, context, person, run, hand).await
    }

    /// For a hand that is not stored yet.
    pub async fn with_hand(
        services: &'a Services,
        image: &'a Image,
        context: &'a ContextSnapshot,
        person: Option<UserId>,
        run: Option<RunId>,
        hand: Option<Bytes>,
    ) -> Result<Self> {
        let page = services.stored_page(image.key, Detail::WithoutText).await?;
        page.facts()
            .may_be_read(services.registry.in_house().runs(&context.models))?;
        let caller = services
            .caller(image.key.workspace, &context.models, person)
            .await?;
        Ok(Self {
            services,
            image,
            context,
            run,
            caller: caller.with_hand(hand),
        })
    }

    /// Decoded, unless the models would only do that again.
    pub async fn scan(&self) -> Result<Scan, ScanError> {
        let (services, image) = (self.services, self.image);
        if self.is_decoded_by_worker() {
            let scan = services.imaging.pass_on(scan::file(services, image).await?);
            return scan.await.map_err(ScanError::Image);
        }
        scan::load(services, image).await.map(Scan::Decoded)
    }

    /// For [`Self::segment`] alone, whose layout is scaled to any size: an upload, which passed the limits when it
    /// came, with its Canvas's size in place of its own. An earlier release gave a fax a Canvas of another shape.
    pub async fn unmeasured_scan(&self) -> Result<Option<Scan>, ScanError> {
        if !matches!(self.image.source, Source::Upload(_)) || !self.is_decoded_by_worker() {
            return Ok(None);
        }
        let file = scan::file(self.services, self.image).await?;
        Ok(Scan::undecoded(file, self.image.size.cast()))
    }

    fn is_decoded_by_worker(&self) -> bool {
        let registry = &self.services.registry;
        self.image.turn == Rotation::NONE && registry.decodes_pages(&self.context.models)
    }

    pub async fn segment(&self, scan: &Scan) -> Result<Layout<ImageSpace>, CallError> {
        self.services
            .registry
            .segment(&self.caller, &self.context.models, scan)
            .await
    }

    /// The page of a layout. Its text is dropped unless the context's transcriber wrote it, so that no other
    /// engine's guess is ever scored or shown as that model's.
    pub async fn plan(&self, mut layout: Layout<ImageSpace>) -> Result<Plan> {
        let text_is_read = self.services.registry.reuses_text(&self.context.models);
        if !text_is_read {
            for line in layout.lines_mut() {
                (line.text, line.confidence, line.words) = Default::default();
            }
        }
        let canvas = self.services.canvas(self.image);
        Ok(Plan {
            page: blocking(move || Page::from_engine(&canvas, layout)).await??,
            text_is_read,
        })
    }

    pub fn shapes(&self, scan: &Scan, lines: &[PageLine]) -> Vec<Shape<ImageSpace>> {
        let scale = Scale {
            from: self.image.size,
            to: scan.size(),
        };
        lines
            .iter()
            .map(|line| scaled(&line.shape, scale))
            .collect()
    }

    /// Yields each line once, as it ends, with its index in `shapes`.
    pub fn transcribe<'b>(
        &'b self,
        scan: &'b Scan,
        shapes: &'b [Shape<ImageSpace>],
    ) -> BoxStream<'b, (usize, Result<Reading, CallError>)> {
        let scale = Scale {
            from: scan.size(),
            to: self.image.size,
        };
        let word = move |Word {
                             shape,
                             text,
                             confidence,
                         }| Word {
            shape: scaled(&shape, scale),
            text,
            confidence,
        };
        let lines =
            self.services
                .registry
                .transcribe(&self.caller, &self.context.models, scan, shapes);
        let readings = lines.map(move |(at, line)| {
            let words = |words: Vec<_>| words.into_iter().map(word).collect();
            (
                at,
                line.map(|line| Reading {
                    text: line.text,
                    confidence: line.confidence,
                    words: words(line.words),
                }),
            )
        });
        readings.boxed()
    }

    /// Finds and reads the lines in one go, with no checkpoint. A line that cannot be read stays blank.
    pub async fn read(&self, scan: &Scan) -> Result<Page> {
        let Plan { page, .. } = self.plan(self.segment(scan).await?).await?;
        let mut lines = page.lines();
        lines.retain(|line| line.text.is_empty());
        let (shapes, mut readings) = (self.shapes(scan, &lines), Vec::new());
        let mut outcomes = self.transcribe(scan, &shapes);
        while let Some((at, outcome)) = outcomes.next().await {
            match outcome {
                Err(error) if stops_the_page(error) => return Err(error.into()),
                outcome => readings.extend(outcome.ok().map(|reading| (lines[at].key, reading))),
            }
        }
        Ok(blocking(move || page.with_readings(readings)).await??)
    }

    /// In the name of the context's transcriber.
    pub fn baseline(&self, run: RunId, page: Page) -> Baseline {
        let models = &self.context.models;
        let model = self
            .services
            .registry
            .transcription_model(models)
            .unwrap_or(&models.transcription_model);
        Baseline {
            run,
            page,
            context: Some(self.context.id),
            provider: models.transcription_provider.clone(),
            model: models
                .hand
                .map_or_else(|| model.to_owned(), |hand| format!("hand-{hand}")),
        }
    }

    /// Writes the audits of the calls that have ended. Losing them is no reason to lose what the calls read.
    pub async fn record_audits(&self) {
        let calls: Vec<_> = self.caller.take_audits().into_iter().map(stored).collect();
        if !calls.is_empty()
            && let Err(error) = audits::record(
                self.services.store.pool(),
                self.image.key,
                self.context.id,
                self.run,
                &calls,
            )
            .await
        {
            tracing::warn!(%error, calls = calls.len(), "provider calls could not be audited");
        }
    }
}

pub(crate) fn scaled<A: Space, B: Space>(shape: &Shape<A>, scale: Scale<A, B>) -> Shape<B> {
    Shape {
        bounds: scale.rect(shape.bounds),
        outline: scale.points(&shape.outline),
    }
}

fn stored(audit: CallAudit) -> ProviderCall {
    ProviderCall {
        provider: audit.provider,
        model: audit.model,
        operation: audit.operation.to_owned(),
        http_status: audit.status,
        failure: audit.failure,
        duration_ms: audit.duration.as_millis() as u64,
        input_tokens: audit.tokens.input,
        output_tokens: audit.tokens.output,
        thought_tokens: audit.tokens.thought,
    }
}
