//! One call to a provider: its limits, its retries, and telling an outage from a page that breaks the provider.

use std::time::Instant;

use bytes::Bytes;
use scribe_document::htr::{Refusal, RefusalCode};
use scribe_domain::Failure;
use tracing::Instrument;

use super::{Call, CallAudit, CallError, Tokens, provider::Kind, request::Request};
use crate::{
    body::{self, BodyError},
    client,
};

const ERROR_BYTES: usize = 64 << 10;

/// Reads a successful answer. It sets the tokens even when the answer is of no use, since they were billed.
pub(super) type Reader<'a, T> = &'a (dyn Fn(&[u8], &mut Tokens) -> Result<T, Failure> + Sync);

impl Call<'_> {
    pub async fn run<T>(&self, request: Request<'_>, read: Reader<'_, T>) -> Result<T, CallError> {
        let retry = &self.registry.retry;
        let operation = if matches!(request, Request::Segment { .. }) {
            "segment"
        } else {
            "transcribe"
        };
        let mut tries = 0;
        let error = loop {
            let error = match self.try_once(operation, request, read).await {
                Err(error) if error.failure.is_transient() => error,
                outcome => return outcome,
            };
            tries += 1;
            match retry
                .retry_after(tries)
                .map(|pause| pause.max(error.retry_after.unwrap_or_default()))
            {
                Some(pause) if pause <= retry.max_delay => tokio::time::sleep(pause).await,
                _ => break error,
            }
        };
        Err(CallError {
            outage: error.outage || self.is_down(request).await,
            ..error
        })
    }

    /// A provider that answers a blank image is up, and it was the request that broke it.
    async fn is_down(&self, request: Request<'_>) -> bool {
        let count = |body: &[u8], tokens: &mut Tokens| {
            let answer = self
                .provider
                .vendor()
                .and_then(|vendor| vendor.answer(body).ok());
            *tokens = answer.map(|answer| answer.tokens).unwrap_or_default();
            Ok(())
        };
        self.try_once("probe", request.harmless(), &count)
            .await
            .is_err_and(|error| error.failure.is_transient())
    }

    async fn try_once<T>(
        &self,
        operation: &'static str,
        request: Request<'_>,
        read: Reader<'_, T>,
    ) -> Result<T, CallError> {
        // Always in this order, so that no two calls wait for each other.
        let _workspace = self.registry.workspaces.enter(self.caller.workspace).await;
        let _provider = self.provider.slots.acquire().await;
        let _process = self.registry.slots.acquire().await;
        let (started, mut tokens) = (Instant::now(), Tokens::default());
        let span = tracing::error_span!(
            "model_call",
            provider = self.provider.id,
            model = self.model,
            operation
        );
        let answer = self.send(request).instrument(span).await;
        let status = answer
            .as_ref()
            .map_or_else(|error| error.status, |_| Some(200));
        let outcome = answer.and_then(|body| Ok(read(&body, &mut tokens)?));
        self.caller.record(CallAudit {
            provider: self.provider.id.clone(),
            model: self.model.to_owned(),
            operation,
            status,
            failure: outcome.as_ref().err().map(|error| error.failure),
            duration: started.elapsed(),
            tokens,
        });
        outcome
    }

    /// One request, outside the limits and the audit. The body is that of a 200.
    pub async fn send(&self, request: Request<'_>) -> Result<Bytes, CallError> {
        let (base, key) = self
            .provider
            .endpoint(&self.registry.client, self.caller)
            .await?;
        let http = self
            .build(request, &base, key)?
            .timeout(self.provider.timeout);
        let answer = http
            .send()
            .await
            .map_err(|error| CallError::of_transport(&error))?;
        let status = answer.status().as_u16();
        if status == 200 {
            return body::read(answer, request.answer_limit())
                .await
                .map_err(|error| match error {
                    BodyError::Transport(error) => CallError::of_transport(&error),
                    _ => CallError {
                        status: Some(status),
                        ..Failure::BadAnswer.into()
                    },
                });
        }
        let error = CallError::of_status(status, client::retry_after(answer.headers()));
        if error.failure == Failure::Authentication {
            self.provider.credential_was_refused().await;
        }
        Err(self.explain(
            error,
            &body::read(answer, ERROR_BYTES).await.unwrap_or_default(),
        ))
    }

    fn explain(&self, error: CallError, body: &[u8]) -> CallError {
        let failure = match (
            self.provider.kind,
            serde_json::from_slice(body).map(|refusal: Refusal| refusal.code),
        ) {
            (Kind::Vendor(vendor), _) => return vendor.explain(error, body),
            (Kind::Scribe, Ok(RefusalCode::UnknownModel | RefusalCode::MissingLanguage)) => {
                Failure::UnknownModel
            }
            (Kind::Scribe, Ok(RefusalCode::UnreadableImage)) => Failure::UnreadableImage,
            _ => error.failure,
        };
        CallError { failure, ..error }
    }
}
