//! Has the worker that serves PP-OCR learn a hand.

use std::time::Duration;

use bytes::Bytes;
use futures::{
    Stream, StreamExt, TryStreamExt,
    stream::{self, BoxStream},
};
use scribe_document::htr::{
    learning::{self, Given, Told},
    route,
};
use scribe_domain::{Failure, HandId, ModelChoice};
use scribe_weights::PPOCR;
use secrecy::ExposeSecret;
use tokio::time::timeout;

use super::{
    Call, CallError, Caller, Registry,
    provider::Kind,
    request::{BLANK, Request},
};
use crate::client::{self, below};

impl Registry {
    /// How to read with a hand. `None` if no worker could.
    pub fn reading_with(&self, hand: Option<HandId>) -> Option<ModelChoice> {
        let provider = self.segmenter(PPOCR.name)?;
        let is_able = matches!(provider.kind, Kind::Scribe) && provider.model(PPOCR.name).is_some();
        is_able.then(|| ModelChoice {
            segmentation_model: PPOCR.name.to_owned(),
            transcription_provider: provider.id.clone(),
            transcription_model: PPOCR.name.to_owned(),
            temperature: None,
            thinking: None,
            system_prompt: String::new(),
            document_type: Default::default(),
            languages: Vec::new(),
            hand,
        })
    }

    /// Has the worker read a blank line with the caller's hand. [`Failure::UnknownModel`] says that it has another base.
    pub async fn try_hand(&self, caller: &Caller, choice: &ModelChoice) -> Result<(), CallError> {
        let call = self
            .transcribing(caller, choice)
            .ok_or(Failure::UnknownModel)?;
        call.send(Request::Line { crop: &BLANK }).await.map(drop)
    }

    /// The worker has the time of one call for each of `pages`, and then for each thing that it tells. It takes none of the
    /// places for calls, since it gives way to them. Dropping the stream stops it.
    pub async fn learn(
        &self,
        caller: &Caller,
        pages: usize,
        given: impl Stream<Item = (Given, Bytes)> + Send + 'static,
    ) -> Result<BoxStream<'static, Result<(Told, Bytes), CallError>>, CallError> {
        let provider = self.segmenter(PPOCR.name).ok_or(Failure::UnknownModel)?;
        let (base, key) = provider.endpoint(&self.client, caller).await?;
        let mut request = self
            .client
            .post(below(&base, route::LEARN))
            .body(reqwest::Body::wrap_stream(learning::write(given)));
        if let Some(key) = key {
            request = request.bearer_auth(key.expose_secret().trim());
        }
        let answer = timeout(provider.timeout * (pages as u32 + 1), request.send())
            .await
            .map_err(|_| Failure::Timeout)?;
        let answer = answer.map_err(|error| CallError::of_transport(&error))?;
        match answer.status().as_u16() {
            200 => Ok(told(answer, provider.timeout)),
            status => Err(CallError::of_status(
                status,
                client::retry_after(answer.headers()),
            )),
        }
    }
}

fn told(
    answer: reqwest::Response,
    patience: Duration,
) -> BoxStream<'static, Result<(Told, Bytes), CallError>> {
    let messages = learning::read(answer.bytes_stream().map_err(std::io::Error::other)).boxed();
    let next = move |mut messages: BoxStream<'static, _>| async move {
        let message = timeout(patience, messages.try_next())
            .await
            .map_err(|_| Failure::Timeout)?;
        Ok(message
            .map_err(|_| Failure::Unavailable)?
            .map(|message| (message, messages)))
    };
    stream::try_unfold(messages, next).boxed()
}

impl Call<'_> {
    pub(super) fn reads_hands(&self) -> bool {
        matches!(self.provider.kind, Kind::Scribe) && self.model == PPOCR.name
    }
}
