//! Each client against a server on loopback that holds it to its protocol.

mod fetch;
mod lehigh;
mod models;
mod reading;
mod registry;
mod strict_vendor;
mod triplet;
mod vendors;
mod webhook;
mod workers;

use axum::Router;
use serde::de::DeserializeOwned;

/// Serves until the test ends. The URL has no trailing slash.
async fn serve(routes: Router) -> String {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, routes).into_future());
    url
}

/// Reads `key=value` pairs as the environment gives them: every value is a string.
fn settings<T: DeserializeOwned>(pairs: &str) -> T {
    let pairs = pairs
        .split_whitespace()
        .map(|pair| pair.split_once('=').unwrap());
    let builder = pairs.fold(config::Config::builder(), |builder, (key, value)| {
        builder.set_override(key, value).unwrap()
    });
    builder.build().unwrap().try_deserialize().unwrap()
}
