//! Keeps Triplet equal to what is public. An intent names only its subject, so a retry copies the newest state.
//!
//! Triplet's version is read before the state, and every write is conditional on it. That stops a late write, except
//! one that creates a resource which has been withdrawn meanwhile. So each write is made under a promise to look again
//! once it must have landed, and the promise is withdrawn only when its outcome is known.

use scribe_document::presentation::{ImagePart, Resource};
use scribe_domain::IntentKind;
use scribe_remote::triplet::{Triplet, TripletError, Version, Write};
use scribe_store::{
    Limit,
    intents::{self, Intent},
    publications::{self, Subject},
};

use crate::{
    Actors, Result,
    outbox::{Outbox, Undelivered},
};

pub(crate) struct Mirror;

impl Outbox for Mirror {
    const KIND: IntentKind = IntentKind::Mirror;
    const LANES: usize = 4;

    async fn deliver(actors: &Actors, intent: &Intent) -> Result<(), Undelivered> {
        let Some(triplet) = &actors.triplet else {
            return Ok(());
        };
        let subject: Subject = intent
            .lane
            .parse()
            .map_err(|_| scribe_store::Error::Corrupt("mirror intent"))?;
        let mut seen = Vec::new();
        for resource in resources(subject) {
            seen.push((resource, triplet.version(&resource.to_string()).await?));
        }

        let mut tx = actors.store.transaction(intent.workspace).await?;
        let promise =
            publications::look_again(&mut tx, intent, intent.token, triplet.settling_time())
                .await?;
        tx.commit(Limit::None).await?;

        let outcome = copy(actors, triplet, subject, &seen).await?;

        let mut tx = actors.store.transaction(intent.workspace).await?;
        if matches!(outcome, Err(TripletError::Unavailable { .. })) {
            // One name for all unanswered writes of a subject, or an outage would multiply its intents.
            publications::look_again(
                &mut tx,
                intent,
                "an unanswered write",
                triplet.settling_time(),
            )
            .await?;
        }
        intents::withdraw(&mut tx, IntentKind::Mirror, &promise).await?;
        if outcome == Ok(Write::Stale) {
            publications::mirror_subjects(&mut tx, [subject]).await?;
        }
        tx.commit(Limit::None).await?;
        Ok(outcome.map(drop)?)
    }
}

fn resources(subject: Subject) -> Vec<Resource> {
    match subject {
        Subject::Item(item) => vec![Resource::ItemManifest(item)],
        Subject::Image(image) => [
            ImagePart::Page,
            ImagePart::Lines,
            ImagePart::Canvas,
            ImagePart::Manifest,
        ]
        .map(|part| Resource::Image(image, part))
        .into(),
    }
}

/// `Stale` means that Triplet or the published state changed under it, and that it must run again.
async fn copy(
    actors: &Actors,
    triplet: &Triplet,
    subject: Subject,
    seen: &[(Resource, Version)],
) -> Result<Result<Write, TripletError>> {
    let state = || publications::version(actors.store.pool(), subject);
    let before = state().await?;
    for (resource, version) in seen {
        let path = resource.to_string();
        let write = match actors.render(*resource).await? {
            Some(public) => triplet.put(&path, version, public.body.into()).await,
            None => triplet.delete(&path, version).await,
        };
        if write != Ok(Write::Applied) {
            return Ok(write);
        }
    }
    Ok(Ok(if state().await? == before {
        Write::Applied
    } else {
        Write::Stale
    }))
}

impl From<TripletError> for Undelivered {
    fn from(error: TripletError) -> Self {
        let retry_after = if let TripletError::Unavailable { retry_after } = error {
            retry_after
        } else {
            None
        };
        Self {
            reason: error.to_string(),
            retry_after,
        }
    }
}
