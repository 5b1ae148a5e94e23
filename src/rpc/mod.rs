//! The RPCs of `scribe.v1`, grouped by feature.
//!
//! To add one, declare it with its policy in proto/, write a handler that decodes, calls and encodes, and add it to
//! its group's routes. The access test then asks for its cases.

mod edition;
mod fields;
mod hands;
mod identity;
pub mod items;
mod jobs;
mod models;
mod pages;
mod paging;
mod project;
mod publishing;
mod search;
mod trash;
mod webhooks;

use std::sync::Arc;

use axum::Router;
pub use fields::{check_metadata, collection, document_type, event_type, optional_id};
pub use scribe_actors::timestamp;
use tokio_util::task::TaskTracker;

use crate::{app::App, transport};
pub use crate::{
    call::{Call, Visitor},
    error::{ApiError, Reply},
};

pub fn router(app: Arc<App>, handlers: TaskTracker) -> Router {
    let open = identity::open_routes();
    let (paths, open) = (open.paths(), open.into_router(app.clone()));
    let router = identity::routes()
        .merge(edition::routes())
        .merge(hands::routes())
        .merge(items::routes())
        .merge(jobs::routes())
        .merge(models::routes())
        .merge(pages::routes())
        .merge(project::routes())
        .merge(publishing::routes())
        .merge(search::routes())
        .merge(trash::routes())
        .merge(webhooks::routes())
        .into_router_with(
            app.clone(),
            transport::Limits {
                calls: app.settings.server.max_calls.get(),
                tasks: handlers,
                ..Default::default()
            },
        );
    paths.into_iter().fold(router, |router, path| {
        router.route_service(path, open.clone().into_service())
    })
}
