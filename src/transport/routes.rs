//! Typed handlers, reduced at once to functions on bytes so that all else is compiled once and not for each RPC.

use std::collections::BTreeMap;

use bytes::Bytes;
use futures::{Stream, StreamExt, future::BoxFuture, stream::BoxStream};
use scribe_proto::{ConnectError, Method, Rpc, Wire};

pub(super) type Messages = BoxStream<'static, Result<Bytes, ConnectError>>;

/// A handler's result, in binary form.
pub(super) enum Reply {
    One(Bytes),
    Many(Messages),
}

type Handler<C> =
    Box<dyn Fn(C, Bytes) -> BoxFuture<'static, Result<Reply, ConnectError>> + Send + Sync>;

pub(super) struct Route<C> {
    pub method: &'static Method,
    pub handler: Handler<C>,
}

/// RPCs and their handlers. `C` is what the gate makes of a caller.
pub struct Routes<C>(pub(super) BTreeMap<&'static str, Route<C>>);

impl<C> Default for Routes<C> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<C: Send + 'static> Routes<C> {
    pub fn new() -> Self {
        Self::default()
    }

    #[must_use]
    pub fn unary<R, F, E>(
        self,
        _: R,
        handler: impl Fn(C, R::Request) -> F + Copy + Send + Sync + 'static,
    ) -> Self
    where
        R: Rpc,
        F: Future<Output = Result<R::Response, E>> + Send + 'static,
        E: Into<ConnectError>,
    {
        const { assert!(!R::METHOD.streaming, "this RPC streams") };
        let handler: Handler<C> = Box::new(move |call, request| {
            Box::pin(async move {
                let Ok(request) = R::Request::from_wire(request) else {
                    return Err(ConnectError::internal());
                };
                match handler(call, request).await {
                    Ok(response) => Ok(Reply::One(response.into_wire())),
                    Err(error) => Err(error.into()),
                }
            })
        });
        self.add(Route {
            method: R::METHOD,
            handler,
        })
    }

    /// The stream that the handler returns is dropped when the caller hangs up.
    #[must_use]
    pub fn stream<R, F, S, E>(
        self,
        _: R,
        handler: impl Fn(C, R::Request) -> F + Copy + Send + Sync + 'static,
    ) -> Self
    where
        R: Rpc,
        F: Future<Output = Result<S, E>> + Send + 'static,
        S: Stream<Item = Result<R::Response, E>> + Send + 'static,
        E: Into<ConnectError> + 'static,
    {
        const { assert!(R::METHOD.streaming, "this RPC does not stream") };
        let handler: Handler<C> = Box::new(move |call, request| {
            Box::pin(async move {
                let Ok(request) = R::Request::from_wire(request) else {
                    return Err(ConnectError::internal());
                };
                let responses = handler(call, request).await.map_err(E::into)?;
                Ok(Reply::Many(
                    responses
                        .map(|response| response.map(Wire::into_wire).map_err(E::into))
                        .boxed(),
                ))
            })
        });
        self.add(Route {
            method: R::METHOD,
            handler,
        })
    }

    #[must_use]
    pub fn merge(self, other: Self) -> Self {
        other.0.into_values().fold(self, Self::add)
    }

    pub fn paths(&self) -> Vec<&'static str> {
        self.0.keys().copied().collect()
    }

    fn add(mut self, route: Route<C>) -> Self {
        let path = route.method.path;
        assert!(
            self.0.insert(path, route).is_none(),
            "{path} has two handlers"
        );
        self
    }
}
