use std::{sync::Arc, time::Duration};

use axum::{Router, extract::State, http::StatusCode, routing::get};

use crate::app::App;

pub fn routes() -> Router<Arc<App>> {
    Router::new()
        .route("/livez", get("ok\n"))
        .route("/readyz", get(ready))
        .route("/healthz", get(ready))
}

/// Ready means that calls can be answered. A model that is down only makes jobs wait, so it does not count.
async fn ready(State(app): State<Arc<App>>) -> (StatusCode, &'static str) {
    if app.actors.draining().is_cancelled() {
        return (StatusCode::SERVICE_UNAVAILABLE, "stopping\n");
    }
    match tokio::time::timeout(Duration::from_secs(2), app.store.ping()).await {
        Ok(Ok(())) => (StatusCode::OK, "ok\n"),
        _ => (
            StatusCode::SERVICE_UNAVAILABLE,
            "the database does not answer\n",
        ),
    }
}
