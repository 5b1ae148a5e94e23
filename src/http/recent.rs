//! The public answers that were given a moment ago, by their path. What many people read at once is repeated from
//! here, without being routed, parsed and looked up again.

use std::{
    collections::HashMap,
    sync::{Arc, RwLock, Weak},
    time::Instant,
};

use axum::response::Response;
use http::{HeaderMap, Method, Request, Uri, header::*};

use super::{cache::BELIEVED, prepared::Prepared};

const MOST_PATHS: usize = 1024;
const LONGEST_PATH: usize = 512;

/// An extension of a response which is the same for every reader, and as fresh as the version that it rests on.
#[derive(Clone)]
pub struct Repeatable(Arc<Prepared>);

impl Repeatable {
    pub fn answer(prepared: Arc<Prepared>, request: &HeaderMap) -> Response {
        let mut response = prepared.answer(request, HeaderMap::new());
        response.extensions_mut().insert(Self(prepared));
        response
    }
}

#[derive(Clone, Copy)]
pub struct Moment {
    pub time: Instant,
    /// The count of this replica's public changes.
    pub changes: u64,
}

pub struct Answer {
    pub route: String,
    asked: Moment,
    /// The cache owns it, and accounts for its memory.
    prepared: Weak<Prepared>,
    /// Those that depend on nothing in the request.
    headers: HeaderMap,
}

impl Answer {
    pub fn repeat(&self, request: &HeaderMap) -> Option<Response> {
        let prepared = self.prepared.upgrade()?;
        Some(prepared.answer(request, self.headers.clone()))
    }
}

#[derive(Default)]
pub struct Recent(RwLock<HashMap<Box<str>, Arc<Answer>>>);

/// Whether its path alone says what it asks for.
pub fn is_plain<B>(request: &Request<B>) -> bool {
    let uri = request.uri();
    request.method() == Method::GET && uri.query().is_none() && uri.path().len() <= LONGEST_PATH
}

impl Recent {
    pub fn get(&self, uri: &Uri, now: Moment) -> Option<Arc<Answer>> {
        let answers = self.0.read().expect("no holder panics");
        let answer = answers.get(uri.path())?;
        (answer.asked.changes == now.changes && now.time - answer.asked.time < BELIEVED)
            .then(|| answer.clone())
    }

    /// Keeps the response to a plain request if it is [`Repeatable`]. `asked` is from before anything was read for it.
    pub fn offer(&self, uri: &Uri, route: &str, asked: Moment, response: &Response) {
        let Some(Repeatable(prepared)) = response.extensions().get() else {
            return;
        };
        let mut headers = response.headers().clone();
        for name in [ETAG, CONTENT_TYPE, CONTENT_ENCODING, CONTENT_LENGTH] {
            headers.remove(name);
        }
        let answer = Answer {
            route: route.to_owned(),
            asked,
            prepared: Arc::downgrade(prepared),
            headers,
        };
        let mut answers = self.0.write().expect("no holder panics");
        if answers.len() == MOST_PATHS {
            answers.clear();
        }
        answers.insert(uri.path().into(), Arc::new(answer));
    }
}
