//! Finds a page's lines, and reads them.

use futures::{
    StreamExt,
    stream::{self, BoxStream},
};
use scribe_document::{
    geometry::ImageSpace,
    htr::{self, route},
    layout::{Layout, Line, Shape},
};
use scribe_domain::{Failure, ModelChoice};
use scribe_imaging::{Encoded, Raster, Scan};
use scribe_weights::TROCR;
use serde::de::DeserializeOwned;

use super::{Call, CallError, Caller, Registry, Tokens, provider::Kind, request::Request};

/// Anything longer is a model that ran on, not a line.
const LINE_BYTES: usize = 4096;

/// A line's index among those that were asked for, and how it went. A line that was read has text.
pub type LineOutcome = (usize, Result<Line<ImageSpace>, CallError>);

/// Each call sends the whole page, and its lines are checkpointed only when it ends. TrOCR takes a second for each.
fn lines_per_call(model: &str) -> usize {
    if model == TROCR.name { 16 } else { 64 }
}

impl Registry {
    /// Whether both steps go to a worker that decodes pages as the service does, and so take a [`Scan::Undecoded`].
    pub fn decodes_pages(&self, choice: &ModelChoice) -> bool {
        let steps = [
            self.segmenter(&choice.segmentation_model),
            self.provider(&choice.transcription_provider),
        ];
        (steps.iter()).all(|step| step.is_some_and(|it| matches!(it.kind, Kind::Scribe)))
    }

    pub async fn segment(
        &self,
        caller: &Caller,
        choice: &ModelChoice,
        image: &Scan,
    ) -> Result<Layout<ImageSpace>, CallError> {
        let call = self
            .segmenting(caller, choice)
            .ok_or(Failure::UnknownModel)?;
        let (size, page) = (image.size(), &image.encode().await);
        let asked = match call.provider.kind {
            Kind::Htr => call.capabilities().await,
            _ => Ok(()),
        };
        // A model that is no segmenter to the worker may still find the lines that it reads.
        if let Err(error) = asked
            && error.failure == Failure::UnservedModel
        {
            call.provider.model(call.model).ok_or(error)?;
            return call.whole_page(image).await;
        }
        // A server may hang up on a large upload to a route that it lacks, which would look like an outage.
        let only_v1 = asked.is_err_and(CallError::is_unknown_route);
        if !only_v1 {
            let read = |body: &[u8], _: &mut Tokens| {
                parse::<htr::Page>(body)?
                    .into_layout(size)
                    .map_err(|_| Failure::BadAnswer)
            };
            match call
                .run(
                    Request::Segment {
                        route: route::SEGMENT_V2,
                        page,
                    },
                    &read,
                )
                .await
            {
                Err(error) if error.is_unknown_route() => {}
                outcome => return outcome,
            }
        }
        let read =
            |body: &[u8], _: &mut Tokens| Ok(parse::<htr::Segments>(body)?.into_layout(size));
        call.run(
            Request::Segment {
                route: route::SEGMENT_V1,
                page,
            },
            &read,
        )
        .await
    }

    /// How many lines [`Self::transcribe`] works on at a time, taking them in order.
    pub fn lines_at_once(&self, choice: &ModelChoice) -> usize {
        self.provider(&choice.transcription_provider)
            .map_or(0, |provider| match provider.kind {
                Kind::Scribe => {
                    provider.concurrency
                        * lines_per_call(self.transcription_model(choice).unwrap_or_default())
                }
                Kind::Vendor(_) | Kind::Htr => provider.concurrency,
            })
    }

    /// Reads the lines in parallel, and yields each once, as it ends. Dropping the stream stops the calls.
    pub fn transcribe<'a>(
        &'a self,
        caller: &'a Caller,
        choice: &'a ModelChoice,
        image: &'a Scan,
        shapes: &'a [Shape<ImageSpace>],
    ) -> BoxStream<'a, LineOutcome> {
        let fail = |failure: Failure| {
            let lines = stream::iter(0..shapes.len());
            lines.map(move |at| (at, Err(failure.into()))).boxed()
        };
        let Some(call) = self.transcribing(caller, choice) else {
            return fail(Failure::UnknownModel);
        };
        match (call.provider.kind, image) {
            (Kind::Scribe, _) => {}
            (_, Scan::Undecoded { .. }) => return fail(Failure::Internal),
            (Kind::Vendor(_), Scan::Decoded(image)) => return call.each_line(image, shapes, 0),
            (Kind::Htr, Scan::Decoded(image)) => {
                return stream::once(call.lines_or_page(image, shapes))
                    .flatten()
                    .boxed();
            }
        }
        let per_call = lines_per_call(call.model);
        let groups = move |page: Encoded| {
            let group = move |start: usize| {
                let (page, shapes) = (
                    page.clone(),
                    &shapes[start..shapes.len().min(start + per_call)],
                );
                async move { stream::iter((start..).zip(call.lines(image, &page, shapes).await)) }
            };
            let starts = stream::iter((0..shapes.len()).step_by(per_call));
            starts
                .map(group)
                .buffer_unordered(call.provider.concurrency)
                .flatten()
                .boxed()
        };
        stream::once(image.encode()).flat_map(groups).boxed()
    }
}

impl<'a> Call<'a> {
    /// A request for each line but the first `skipped`.
    pub fn each_line(
        self,
        image: &'a Raster,
        shapes: &'a [Shape<ImageSpace>],
        skipped: usize,
    ) -> BoxStream<'a, LineOutcome> {
        let one = move |at: usize| async move { (at, self.line(image, &shapes[at]).await) };
        stream::iter(skipped..shapes.len())
            .map(one)
            .buffer_unordered(self.provider.concurrency)
            .boxed()
    }

    pub async fn line(
        self,
        image: &Raster,
        shape: &Shape<ImageSpace>,
    ) -> Result<Line<ImageSpace>, CallError> {
        let finish = |text: String| {
            let line = htr::Line {
                text,
                ..htr::Line::at(shape)
            };
            usable(line.into_line(image.size()))
        };
        if let Some(vendor) = self.provider.vendor() {
            return self
                .ask(vendor, &image.fitted_crop(shape.bounds).await, finish)
                .await;
        }
        let crop = &image.crop(shape.bounds).await;
        let read = |body: &[u8], _: &mut Tokens| finish(parse::<htr::Transcription>(body)?.text);
        self.run(Request::Line { crop }, &read).await
    }

    async fn lines(
        self,
        image: &Scan,
        page: &Encoded,
        shapes: &[Shape<ImageSpace>],
    ) -> Vec<Result<Line<ImageSpace>, CallError>> {
        let read = |body: &[u8], _: &mut Tokens| {
            Some(parse::<htr::Lines>(body)?.lines)
                .filter(|lines| lines.len() == shapes.len())
                .ok_or(Failure::BadAnswer)
        };
        match self.run(Request::Lines { page, shapes }, &read).await {
            Ok(lines) => lines
                .into_iter()
                .map(|line| Ok(usable(line.into_line(image.size()))?))
                .collect(),
            Err(error) => vec![Err(error); shapes.len()],
        }
    }
}

pub(super) fn usable(line: Line<ImageSpace>) -> Result<Line<ImageSpace>, Failure> {
    match line.text.len() {
        0 => Err(Failure::BlankAnswer),
        1..=LINE_BYTES => Ok(line),
        _ => Err(Failure::BadAnswer),
    }
}

/// serde's error is dropped, since it quotes the answer.
pub(super) fn parse<T: DeserializeOwned>(body: &[u8]) -> Result<T, Failure> {
    serde_json::from_slice(body).map_err(|_| Failure::BadAnswer)
}
