//! Accepts connections, and closes those that nobody uses.

use std::{
    future::ready,
    io,
    net::SocketAddr,
    sync::{Arc, Mutex},
    time::Duration,
};

use axum::{Router, extract::ConnectInfo, serve::Listener};
use futures::future::Either;
use http::Request;
use hyper::{
    body::Incoming,
    service::{Service, service_fn},
};
use hyper_util::{
    rt::{TokioExecutor, TokioIo, TokioTimer},
    server::conn::auto::Builder,
    service::TowerToHyperService,
};
use tokio::{
    net::{TcpListener, TcpSocket, TcpStream},
    task::JoinSet,
    time::{Instant, sleep_until},
};
use tokio_util::sync::CancellationToken;

use crate::http::Front;

/// Connections that may wait to be accepted. Beyond them the kernel drops the attempt, and the client tries again a
/// second later. The usual 128 are too few when every browser comes back after a restart.
const WAITING: u32 = 4096;

pub fn listen(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = match address {
        SocketAddr::V4(_) => TcpSocket::new_v4(),
        SocketAddr::V6(_) => TcpSocket::new_v6(),
    }?;
    socket.set_reuseaddr(true)?;
    socket.bind(address)?;
    socket.listen(WAITING)
}

/// Ends once `draining` is cancelled and every answer has been sent.
pub async fn serve(
    mut listener: TcpListener,
    front: Arc<Front>,
    router: Router,
    idle: Duration,
    draining: CancellationToken,
) {
    let mut connections = JoinSet::new();
    while let Some(accepted) = draining
        .run_until_cancelled(Listener::accept(&mut listener))
        .await
    {
        while connections.try_join_next().is_some() {}
        // A token of its own, since it is locked for each request.
        let draining = draining.child_token();
        connections.spawn(converse(
            accepted,
            front.clone(),
            router.clone(),
            idle,
            draining,
        ));
    }
    drop(listener);
    while connections.join_next().await.is_some() {}
}

/// When no request has begun for `idle`, the connection is closed as soon as those under way are answered.
async fn converse(
    (stream, peer): (TcpStream, SocketAddr),
    front: Arc<Front>,
    router: Router,
    idle: Duration,
    draining: CancellationToken,
) {
    let _ = stream.set_nodelay(true);
    let asked = Mutex::new(Instant::now());
    let last_asked = || asked.lock().expect("no holder panics");
    let router = TowerToHyperService::new(router);
    let answer = service_fn(|mut request: Request<Incoming>| {
        *last_asked() = Instant::now();
        if let Some(response) = front.repeat(peer, &request) {
            return Either::Left(ready(Ok(response)));
        }
        request.extensions_mut().insert(ConnectInfo(peer));
        Either::Right(router.call(request))
    });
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
    let mut connection = std::pin::pin!(builder.serve_connection(TokioIo::new(stream), answer));
    let unused = async {
        let deadline = || *last_asked() + idle;
        while deadline() > Instant::now() {
            sleep_until(deadline()).await;
        }
    };
    tokio::select! {
        _ = &mut connection => return,
        _ = draining.run_until_cancelled(unused) => connection.as_mut().graceful_shutdown(),
    }
    let _ = connection.await;
}
