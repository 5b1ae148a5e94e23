//! The way of a call from its head to its handler.

use std::{collections::BTreeSet, panic::AssertUnwindSafe, sync::Arc, time::Duration};

use axum::{
    Router,
    extract::{Request, State},
    response::Response,
    routing::post,
};
use futures::{FutureExt, StreamExt};
use http::{StatusCode, request::Parts};
use scribe_domain::limits::IMAGE_BYTES;
use scribe_proto::{Code, ConnectError, Policy, rpc};
use tokio::sync::Semaphore;
use tracing::Instrument;

use super::{
    answer::{Format, error_response},
    body::{Budget, Incoming},
    limits::Limits,
    routes::{Reply, Route, Routes},
};

/// Decides from a request's head whether it may go on, and tells the handler who is calling.
pub trait Gate<C>: Send + Sync + 'static {
    fn admit(
        &self,
        head: &Parts,
        policy: &'static Policy,
    ) -> impl Future<Output = Result<C, ConnectError>> + Send;
}

struct Server<C, G> {
    routes: Routes<C>,
    gate: G,
    budget: Budget,
    places: Semaphore,
    streams: Arc<Semaphore>,
    limits: Limits,
}

impl<C: Send + 'static> Routes<C> {
    pub fn into_router(self, gate: impl Gate<C>) -> Router {
        self.into_router_with(gate, Limits::default())
    }

    pub fn into_router_with<G: Gate<C>>(self, gate: G, limits: Limits) -> Router {
        let services: BTreeSet<_> = rpc::ALL
            .iter()
            .filter_map(|method| Some(method.path.rsplit_once('/')?.0))
            .collect();
        let server = Server {
            routes: self,
            gate,
            budget: Budget::new(&limits),
            places: Semaphore::new(limits.calls),
            streams: Arc::new(Semaphore::new(limits.streams)),
            limits,
        };
        services
            .into_iter()
            .fold(Router::new(), |router, service| {
                router.route(&format!("{service}/{{method}}"), post(serve::<C, G>))
            })
            .with_state(Arc::new(server))
    }
}

async fn serve<C: Send + 'static, G: Gate<C>>(
    State(server): State<Arc<Server<C, G>>>,
    request: Request,
) -> Response {
    let (head, body) = request.into_parts();
    let body = Incoming::new(&head, body);
    let Some(route) = server.routes.0.get(head.uri.path()) else {
        return error_response(&ConnectError::new(
            Code::Unimplemented,
            "this server has no such RPC",
        ));
    };
    match Format::negotiate(route.method, &head.headers) {
        Ok(format) => {
            let answer = AssertUnwindSafe(server.call(route, format, head, body))
                .catch_unwind()
                .await;
            answer
                .unwrap_or_else(|_| Err(ConnectError::internal()))
                .unwrap_or_else(|error| format.refuse(error))
        }
        Err(error) => {
            let mut response = error_response(&error);
            *response.status_mut() = StatusCode::UNSUPPORTED_MEDIA_TYPE;
            response
        }
    }
}

impl<C: Send + 'static, G: Gate<C>> Server<C, G> {
    async fn call(
        &self,
        route: &Route<C>,
        format: Format,
        head: Parts,
        body: Incoming,
    ) -> Result<Response, ConnectError> {
        let busy = || {
            ConnectError::new(Code::ResourceExhausted, "the server is busy; try again")
                .with_retry_after(Duration::from_secs(1))
        };
        let place = self.places.try_acquire().map_err(|_| busy())?;
        let call = self.gate.admit(&head, &route.method.policy).await?;
        // Uploads take long and have the budget to hold them back, so they must not use up the places of saves.
        let _place = (route.method.policy.body_bytes < IMAGE_BYTES).then_some(place);
        let (request, room) = body
            .read(
                &head.headers,
                format,
                &self.budget,
                self.limits.body_timeout,
            )
            .await?;
        let handling = (route.handler)(call, request);
        let task = async move {
            let _room = room;
            handling.await
        };
        let reply = self
            .limits
            .tasks
            .spawn(task.in_current_span())
            .await
            .map_err(|_| {
                tracing::error!(rpc = route.method.path, "a handler panicked");
                ConnectError::internal()
            })??;
        let reply = match reply {
            Reply::Many(messages) => {
                let place = self
                    .streams
                    .clone()
                    .try_acquire_owned()
                    .map_err(|_| busy())?;
                Reply::Many(
                    messages
                        .inspect(move |_| {
                            let _held = &place;
                        })
                        .boxed(),
                )
            }
            one => one,
        };
        format.answer(reply).await
    }
}
