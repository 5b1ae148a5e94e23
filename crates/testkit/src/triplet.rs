//! A stand-in for Triplet's Presentation store, which keeps its rules for writes.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex},
};

use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use http::StatusCode;

use crate::{Asked, StandIn, fixtures::sha256};

#[derive(Default)]
pub struct Triplet {
    pub public_url: String,
    pub stored: BTreeMap<String, Bytes>,
    pub down: bool,
    /// Writes are answered with an error, and kept to be applied later.
    pub delayed: Option<Vec<Asked>>,
}

impl Triplet {
    /// Its token is `token`.
    pub async fn start(public_url: &str) -> (StandIn, Arc<Mutex<Self>>) {
        let triplet = Arc::new(Mutex::new(Self {
            public_url: public_url.to_owned(),
            ..Self::default()
        }));
        let (server, shared) = (StandIn::start().await, triplet.clone());
        server.on("*", move |asked| {
            std::future::ready(shared.lock().unwrap().answer(asked))
        });
        (server, triplet)
    }

    pub fn answer(&mut self, asked: Asked) -> Response {
        let tag = self
            .stored
            .get(&asked.path)
            .map(|bytes| format!("\"{}\"", sha256(bytes)));
        let (if_match, if_none_match) = (asked.header("if-match"), asked.header("if-none-match"));
        let holds = tag
            .as_ref()
            .map_or(if_none_match == "*", |tag| [tag, "*"].contains(&if_match));
        let id = format!("{}{}", self.public_url, asked.path);
        let is_foreign =
            |bytes: &Bytes| serde_json::from_slice::<serde_json::Value>(bytes).unwrap()["id"] != id;
        let status = match asked.method.as_str() {
            _ if self.down => 503,
            "HEAD" if self.stored.get(&asked.path).is_some_and(is_foreign) => 500,
            "HEAD" => {
                return tag
                    .map(|tag| [("etag", tag)])
                    .ok_or(StatusCode::NOT_FOUND)
                    .into_response();
            }
            _ if asked.header("authorization") != "Bearer token" => 401,
            _ if if_match.is_empty() == if_none_match.is_empty() => 428,
            _ if let Some(delayed) = &mut self.delayed => {
                delayed.push(asked);
                504
            }
            _ if !holds => 412,
            "DELETE" => self.stored.remove(&asked.path).map_or(412, |_| 204),
            "PUT" if asked.header("content-type") != "application/ld+json" => 415,
            "PUT" if asked.body.len() > 8 << 20 => 413,
            "PUT" if is_foreign(&asked.body) => 409,
            "PUT" => self
                .stored
                .insert(asked.path, asked.body)
                .map_or(201, |_| 204),
            _ => 405,
        };
        StatusCode::from_u16(status).unwrap().into_response()
    }
}
