//! One call to a provider: its limits, its retries, and telling an outage from a page that breaks the provider.

use std::time::Instant;

use bytes::Bytes;
use scribe_document::htr::{Refusal, RefusalCode, route};
use scribe_domain::Failure;
use serde_json::Value;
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
        Err(if error.outage {
            error
        } else {
            self.blame(error, request).await
        })
    }

    /// A provider that answers a blank image is up, and it was the request that broke it.
    async fn blame(&self, error: CallError, request: Request<'_>) -> CallError {
        // Lehigh's worker answers 502 to what it does not know, as a proxy does for a worker that is down. It is asked
        // first whether it is there, so that one which comes back meanwhile passes the probe.
        let is_there = matches!(self.provider.kind, Kind::Htr)
            && error.status == Some(502)
            && !self
                .capabilities()
                .await
                .is_err_and(|it| it.failure.is_transient());
        match self.probe(request).await {
            Err(probed) if is_there && probed.status == Some(502) => {
                error.because(Failure::UnknownToWorker)
            }
            probed => CallError {
                outage: probed.is_err_and(|it| it.failure.is_transient()),
                ..error
            },
        }
    }

    pub async fn capabilities(&self) -> Result<(), CallError> {
        let route = route::CAPABILITIES;
        self.send(Request::Get { route }).await.map(drop)
    }

    async fn probe(&self, request: Request<'_>) -> Result<(), CallError> {
        let count = |body: &[u8], tokens: &mut Tokens| {
            let answer = self
                .provider
                .vendor()
                .and_then(|vendor| vendor.answer(body).ok());
            *tokens = answer.map(|answer| answer.tokens).unwrap_or_default();
            Ok(())
        };
        self.try_once("probe", request.harmless(), &count).await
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
        let outcome = answer.and_then(|body| {
            read(&body, &mut tokens).map_err(|failure| CallError {
                status,
                ..failure.into()
            })
        });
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
            let failed = |failure: Failure| CallError {
                status: Some(status),
                ..failure.into()
            };
            let is_work =
                matches!(self.provider.kind, Kind::Htr) && !matches!(request, Request::Get { .. });
            return match body::read(answer, request.answer_limit()).await {
                // Lehigh's worker writes nothing when a page's time runs out while it waits for its turn.
                Ok(body) if is_work && body.is_empty() => Err(failed(Failure::Timeout)),
                Ok(body) => Ok(body),
                Err(BodyError::Transport(error)) => Err(CallError::of_transport(&error)),
                Err(_) => Err(failed(Failure::BadAnswer)),
            };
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
        if let Kind::Vendor(vendor) = self.provider.kind {
            let error = match error.status {
                Some(404) => error.because(Failure::UnservedModel),
                _ => error,
            };
            let body: Value = serde_json::from_slice(body).unwrap_or_default();
            return vendor.explain(error, &body["error"]);
        }
        match serde_json::from_slice(body).map(|refusal: Refusal| refusal.code) {
            Ok(RefusalCode::UnknownModel | RefusalCode::MissingLanguage) => {
                error.because(Failure::UnknownModel)
            }
            Ok(RefusalCode::UnreadableImage) => error.because(Failure::UnreadableImage),
            // Lehigh's worker, of a segmentation model or a recognition model.
            _ if error.is_bad_request() && body.starts_with(b"unsupported ") => {
                error.because(Failure::UnservedModel)
            }
            _ => error,
        }
    }
}
