//! One call to a provider: its limits, its retries, and telling an outage from a page that breaks the provider.
//!
//! When a call runs out of tries, a blank image is sent. If that is answered, the page was at fault. If not, the
//! provider is paused, and after each pause the blank image goes first. Calls that meet a known outage cost their job
//! no attempt. The call that discovers one does, unless it was turned away unread: it may have crashed the provider,
//! and must not be able to do so for ever.

use std::time::Instant;

use bytes::Bytes;
use scribe_document::htr::{Refusal, RefusalCode};
use scribe_domain::{Failure, ModelChoice};

use super::{
    CallAudit, CallError, Caller, Registry, Tokens,
    pauses::{Key, Standing},
    provider::{Kind, Provider},
    request::Request,
};
use crate::{
    body::{self, BodyError},
    client,
};

const ERROR_BYTES: usize = 64 << 10;

/// Reads a successful answer. It sets the tokens even when the answer is of no use, since they were billed.
pub(super) type Reader<'a, T> = &'a (dyn Fn(&[u8], &mut Tokens) -> Result<T, Failure> + Sync);

#[derive(Clone, Copy)]
pub(super) struct Call<'a> {
    pub registry: &'a Registry,
    pub provider: &'a Provider,
    pub caller: &'a Caller,
    pub choice: &'a ModelChoice,
    pub model: &'a str,
}

impl Call<'_> {
    pub async fn run<T>(&self, request: Request<'_>, read: Reader<'_, T>) -> Result<T, CallError> {
        let Registry { pauses, retry, .. } = self.registry;
        let operation = if matches!(request, Request::Segment { .. }) { "segment" } else { "transcribe" };
        let (mut tries, mut unread) = (0, true);
        let error = loop {
            self.admit(request).await?;
            let error = match self.try_once(operation, request, read).await {
                Ok(answer) => {
                    pauses.clear(&self.workspace_key());
                    return Ok(answer);
                }
                Err(error) if error.failure.is_transient() => error,
                Err(error) => return Err(CallError { outage: false, ..error }),
            };
            (tries, unread) = (tries + 1, unread && error.outage);
            match retry.retry_after(tries).map(|pause| pause.max(error.retry_after.unwrap_or_default())) {
                Some(pause) if pause <= retry.max_delay => tokio::time::sleep(pause).await,
                _ => break error,
            }
        };
        if error.failure == Failure::RateLimit {
            return Err(pauses.start(self.workspace_key(), error, retry));
        }
        let _probing = self.provider.probing.lock().await;
        if let Standing::Paused(paused) = pauses.standing(&self.provider_key()) {
            return Err(paused);
        }
        let down = self.probe(request).await.is_err();
        Err(CallError { outage: down && unread, ..error })
    }

    /// Fails without a request during a pause.
    async fn admit(&self, request: Request<'_>) -> Result<(), CallError> {
        let pauses = &self.registry.pauses;
        if let Standing::Paused(paused) = pauses.standing(&self.workspace_key()) {
            return Err(paused);
        }
        if let Standing::Clear = pauses.standing(&self.provider_key()) {
            return Ok(());
        }
        let _probing = self.provider.probing.lock().await;
        match pauses.standing(&self.provider_key()) {
            Standing::Clear => Ok(()),
            Standing::Paused(paused) => Err(paused),
            Standing::Lapsed => self.probe(request).await,
        }
    }

    /// Pauses the provider if it is down, and ends its pause if it is up.
    async fn probe(&self, request: Request<'_>) -> Result<(), CallError> {
        let Registry { pauses, retry, .. } = self.registry;
        let count = |body: &[u8], tokens: &mut Tokens| {
            *tokens =
                self.provider.vendor().and_then(|vendor| vendor.answer(body).ok()).map_or(*tokens, |it| it.tokens);
            Ok(())
        };
        match self.try_once("probe", request.harmless(), &count).await {
            Err(error) if error.suggests_outage() => {
                tracing::warn!(provider = self.provider.id, failure = %error.failure, "a provider is down; its work waits");
                Err(pauses.start(self.provider_key(), error, retry))
            }
            // These say nothing of the provider: other workspaces' jobs must not spend attempts on finding out.
            Err(error) if matches!(error.failure, Failure::MissingCredential | Failure::Authentication) => Ok(()),
            _ => {
                pauses.clear(&self.provider_key());
                Ok(())
            }
        }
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
        let answer = self.send(request).await;
        let status = answer.as_ref().map_or_else(|error| error.status, |_| Some(200));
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
        let (base, key) = self.provider.endpoint(&self.registry.client, self.caller).await?;
        let http = self.build(request, &base, key)?.timeout(self.provider.timeout);
        let answer = http.send().await.map_err(|error| CallError::of_transport(&error))?;
        let status = answer.status().as_u16();
        if status == 200 {
            return body::read(answer, request.answer_limit()).await.map_err(|error| match error {
                BodyError::Transport(error) => CallError::of_transport(&error),
                _ => CallError { status: Some(status), ..Failure::BadAnswer.into() },
            });
        }
        let error = CallError::of_status(status, client::retry_after(answer.headers()));
        if error.failure == Failure::Authentication {
            self.provider.credential_was_refused().await;
        }
        Err(self.explain(error, &body::read(answer, ERROR_BYTES).await.unwrap_or_default()))
    }

    fn explain(&self, error: CallError, body: &[u8]) -> CallError {
        let failure = match (self.provider.kind, serde_json::from_slice(body).map(|refusal: Refusal| refusal.code)) {
            (Kind::Vendor(vendor), _) => return vendor.explain(error, body),
            (Kind::Scribe, Ok(RefusalCode::UnknownModel | RefusalCode::MissingLanguage)) => Failure::UnknownModel,
            (Kind::Scribe, Ok(RefusalCode::UnreadableImage)) => Failure::UnreadableImage,
            _ => error.failure,
        };
        CallError { failure, ..error }
    }

    fn provider_key(&self) -> Key {
        (self.provider.id.clone(), None)
    }

    fn workspace_key(&self) -> Key {
        (self.provider.id.clone(), Some(self.caller.workspace))
    }
}
