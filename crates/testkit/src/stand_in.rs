//! A server on loopback that stands in for a repository, a provider or a receiver, and remembers what it was asked.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
};

use axum::{
    Router,
    extract::DefaultBodyLimit,
    response::{IntoResponse, Response},
};
use bytes::Bytes;
use futures::{FutureExt, future::BoxFuture};
use http::{HeaderMap, Method, StatusCode, Uri};
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio_util::task::AbortOnDropHandle;

#[derive(Clone)]
pub struct Asked {
    pub method: Method,
    pub path: String,
    pub headers: HeaderMap,
    pub body: Bytes,
}

impl Asked {
    pub fn header(&self, name: &str) -> &str {
        self.headers
            .get(name)
            .map_or("", |value| value.to_str().unwrap())
    }

    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap()
    }
}

type Answer = Arc<dyn Fn(Asked) -> BoxFuture<'static, Response> + Send + Sync>;

#[derive(Default)]
struct State {
    answers: HashMap<String, Answer>,
    asked: Vec<Asked>,
}

pub struct StandIn {
    pub url: String,
    state: Arc<Mutex<State>>,
    _server: AbortOnDropHandle<std::io::Result<()>>,
}

impl StandIn {
    pub async fn start() -> Self {
        let state = Arc::new(Mutex::new(State::default()));
        let shared = state.clone();
        let answer = async move |method: Method, uri: Uri, headers: HeaderMap, body: Bytes| {
            let asked = Asked {
                method,
                path: uri.path().to_owned(),
                headers,
                body,
            };
            let answer = {
                let mut state = shared.lock().unwrap();
                state.asked.push(asked.clone());
                state
                    .answers
                    .get(&asked.path)
                    .or(state.answers.get("*"))
                    .cloned()
            };
            match answer {
                Some(answer) => answer(asked).await,
                None => StatusCode::NOT_FOUND.into_response(),
            }
        };
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let router = Router::new()
            .fallback(answer)
            .layer(DefaultBodyLimit::disable());
        Self {
            url,
            state,
            _server: AbortOnDropHandle::new(tokio::spawn(
                axum::serve(listener, router).into_future(),
            )),
        }
    }

    /// From now on `path`, or with `*` any other path, is answered so. Gives its address.
    pub fn on<F>(&self, path: &str, answer: impl Fn(Asked) -> F + Send + Sync + 'static) -> String
    where
        F: Future<Output: IntoResponse> + Send + 'static,
    {
        let answer: Answer =
            Arc::new(move |asked| answer(asked).map(IntoResponse::into_response).boxed());
        self.state
            .lock()
            .unwrap()
            .answers
            .insert(path.to_owned(), answer);
        format!("{}{path}", self.url)
    }

    pub fn serve(
        &self,
        path: &str,
        answer: impl IntoResponse + Clone + Send + Sync + 'static,
    ) -> String {
        self.on(path, move |_| std::future::ready(answer.clone()))
    }

    /// The requests so far whose path starts with `prefix`.
    pub fn asked(&self, prefix: &str) -> Vec<Asked> {
        self.state
            .lock()
            .unwrap()
            .asked
            .iter()
            .filter(|asked| asked.path.starts_with(prefix))
            .cloned()
            .collect()
    }

    /// A Presentation 3 manifest of Canvases that are 900 by 400 and show `/page.png`.
    pub fn manifest(&self, canvases: usize) -> Value {
        let canvas = |number| {
            let id = format!("{}/canvas/{number}", self.url);
            let body = json!({ "id": format!("{}/page.png", self.url), "type": "Image", "format": "image/png" });
            let painting = json!({ "id": format!("{id}/image"), "type": "Annotation", "motivation": "painting", "target": id, "body": body });
            let page = json!({ "id": format!("{id}/page"), "type": "AnnotationPage", "items": [painting] });
            json!({ "id": id, "type": "Canvas", "label": { "none": [format!("f. {number}")] }, "width": 900, "height": 400, "items": [page] })
        };
        json!({
            "@context": "http://iiif.io/api/presentation/3/context.json",
            "id": format!("{}/manifest", self.url),
            "type": "Manifest",
            "label": { "en": ["Harbour notes"] },
            "items": (1..=canvases).map(canvas).collect::<Vec<_>>(),
        })
    }
}
