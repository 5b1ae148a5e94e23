//! Everything that is served: the RPCs, and the plain HTTP routes beside them.

mod cache;
mod cuttings;
mod documents;
mod downloads;
mod events;
mod exports;
mod front;
pub mod guard;
mod health;
mod iiif;
mod prepared;
mod public;
mod recent;
mod remote_previews;
mod signin;
mod site;
mod sources;
mod web;

use std::sync::Arc;

use axum::{
    Extension, Router,
    extract::{Request, State},
    middleware::{Next, from_fn_with_state},
};
pub use front::Front;
use tokio_util::task::TaskTracker;
use tower_http::catch_panic::CatchPanicLayer;

use crate::{app::App, rpc};

/// `handlers` tracks running RPCs, also those whose caller has gone.
pub fn router(app: &Arc<App>, handlers: TaskTracker) -> Router {
    let memory = &app.settings.cache;
    let unless_paused = from_fn_with_state(
        app.clone(),
        async |State(app): State<Arc<App>>, request: Request, next: Next| {
            app.require_open().await?;
            Ok::<_, rpc::ApiError>(next.run(request).await)
        },
    );
    let plain = Router::new()
        .merge(signin::routes())
        .merge(iiif::routes())
        .merge(site::routes())
        .route_layer(unless_paused)
        .merge(cuttings::routes())
        .merge(documents::routes())
        .merge(events::routes())
        .merge(exports::routes())
        .merge(health::routes())
        .merge(remote_previews::routes())
        .merge(sources::routes())
        .merge(web::routes())
        .layer(Extension(cache::Cache::of_size(
            memory.bytes - memory.for_recent_pages(),
        )))
        .layer(CatchPanicLayer::new())
        .with_state(app.clone());
    plain.merge(rpc::router(app.clone(), handlers))
}
