//! What every request passes on its way to a route. It is one layer, since each further one costs every request
//! several allocations.

use std::{net::SocketAddr, sync::Arc, time::Instant};

use axum::{
    Router,
    extract::{MatchedPath, Request, State},
    middleware::{Next, from_fn_with_state},
    response::Response,
};
use scribe_store::Store;

use super::{
    guard::Guard,
    public,
    recent::{self, Moment, Recent},
};
use crate::{
    app::App,
    telemetry::requests::{self, Tally},
};

pub struct Front {
    guard: Guard,
    tally: Option<Arc<Tally>>,
    recent: Recent,
    store: Store,
}

impl Front {
    /// Without a `tally`, nothing is counted.
    pub fn new(app: &App, tally: Option<Arc<Tally>>) -> Arc<Self> {
        Arc::new(Self {
            guard: Guard::new(&app.settings.http, &app.public_url),
            tally,
            recent: Recent::default(),
            store: app.store.clone(),
        })
    }

    /// The result must be given requests that have their `ConnectInfo<SocketAddr>`.
    pub fn before(self: &Arc<Self>, router: Router) -> Router {
        router.layer(from_fn_with_state(self.clone(), pass))
    }

    /// The answer, if it is a public one that was just given. It gets no span, so none is repeated while those are wanted.
    pub fn repeat<B>(&self, peer: SocketAddr, request: &http::Request<B>) -> Option<Response> {
        if !recent::is_plain(request) || requests::are_recorded() {
            return None;
        }
        let now = self.now();
        let answer = self.recent.get(request.uri(), now)?;
        let mut response = answer.repeat(request.headers())?;
        // The router gives the refusal.
        self.guard.admit(peer, request).ok()?;
        let tally = self.tally.as_deref();
        requests::note(
            tally,
            &answer.route,
            now.time,
            request.headers(),
            &mut response,
        );
        Some(response)
    }

    fn now(&self) -> Moment {
        Moment {
            time: Instant::now(),
            changes: public::changes(&self.store),
        }
    }
}

async fn pass(State(front): State<Arc<Front>>, request: Request, next: Next) -> Response {
    let route = request.extensions().get::<MatchedPath>();
    let plain = route.filter(|_| recent::is_plain(&request));
    let plain = plain.map(|route| (request.uri().clone(), route.clone(), front.now()));
    let guarded = |request| async {
        let response = front.guard.pass(request, next).await;
        if let Some((uri, route, asked)) = plain {
            front.recent.offer(&uri, route.as_str(), asked, &response);
        }
        response
    };
    requests::observe(front.tally.clone(), request, guarded).await
}
