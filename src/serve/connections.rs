//! Accepts connections, and closes those that nobody uses.

use std::{sync::Arc, time::Duration};

use axum::{
    Extension, Router,
    extract::{ConnectInfo, Request},
    middleware::map_request,
    serve::Listener,
};
use hyper_util::{
    rt::{TokioExecutor, TokioIo, TokioTimer},
    server::conn::auto::Builder,
    service::TowerToHyperService,
};
use tokio::{
    net::{TcpListener, TcpStream},
    sync::Notify,
    task::JoinSet,
    time::timeout,
};
use tokio_util::sync::CancellationToken;

/// Ends once `draining` is cancelled and every answer has been sent.
pub async fn serve(
    mut listener: TcpListener,
    router: Router,
    idle: Duration,
    draining: CancellationToken,
) {
    let mut connections = JoinSet::new();
    while let Some((stream, peer)) = draining
        .run_until_cancelled(Listener::accept(&mut listener))
        .await
    {
        while connections.try_join_next().is_some() {}
        // As a fallback, the router is shared and not copied with all its routes.
        let router = Router::new()
            .fallback_service(router.clone())
            .layer(Extension(ConnectInfo(peer)));
        connections.spawn(converse(stream, router, idle, draining.clone()));
    }
    drop(listener);
    while connections.join_next().await.is_some() {}
}

/// When no request has begun for `idle`, the connection is closed as soon as those under way are answered.
async fn converse(stream: TcpStream, router: Router, idle: Duration, draining: CancellationToken) {
    let _ = stream.set_nodelay(true);
    let asked = Arc::new(Notify::new());
    let router = router.layer(map_request({
        let asked = asked.clone();
        move |request: Request| {
            asked.notify_one();
            std::future::ready(request)
        }
    }));
    let mut builder = Builder::new(TokioExecutor::new());
    builder
        .http1()
        .timer(TokioTimer::new())
        .header_read_timeout(idle);
    builder
        .http2()
        .timer(TokioTimer::new())
        .keep_alive_interval(idle)
        .keep_alive_timeout(idle);
    let mut connection = std::pin::pin!(
        builder.serve_connection(TokioIo::new(stream), TowerToHyperService::new(router))
    );
    let unused = async { while timeout(idle, asked.notified()).await.is_ok() {} };
    tokio::select! {
        _ = &mut connection => return,
        _ = draining.run_until_cancelled(unused) => connection.as_mut().graceful_shutdown(),
    }
    let _ = connection.await;
}
