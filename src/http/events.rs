//! `GET /v1/events`: the workspace's events as a stream of server-sent events.

use std::{convert::Infallible, fmt::Write, sync::Arc};

use axum::{
    Router,
    body::Body,
    extract::RawQuery,
    response::{IntoResponse, Response},
    routing::get,
};
use http::HeaderMap;
use scribe_actors::events::{Follower, Frame};
use scribe_domain::{Cursor, EventType, ImageId, ItemId, Scope};
use serde_json::json;
use tokio::{sync::mpsc, time::timeout};

use crate::{
    app::App,
    rpc::{ApiError, Call, Reply},
};

pub fn routes() -> Router<Arc<App>> {
    Router::new().route("/v1/events", get(open))
}

async fn open(call: Call, RawQuery(query): RawQuery, headers: HeaderMap) -> Reply<Response> {
    call.principal.require(Scope::TranscriptionRead)?;
    let filter = Filter::parse(&call, query.as_deref().unwrap_or_default()).await?;
    let follower = call
        .app
        .actors
        .follow(call.workspace(), last_event_id(&headers)?)
        .await?;

    // A task of its own, because a response that nobody reads is never polled, and so could not time out.
    let (sender, mut receiver) = mpsc::channel(1);
    tokio::spawn(async move {
        tokio::select! {
            _ = feed(&call, follower, filter, &sender) => {}
            () = sender.closed() => {}
            () = call.app.actors.draining().cancelled() => {}
        }
    });
    let body = futures::stream::poll_fn(move |task| {
        receiver
            .poll_recv(task)
            .map(|text| text.map(Ok::<_, Infallible>))
    });
    let headers = [
        ("content-type", "text/event-stream"),
        ("cache-control", "no-store"),
        ("x-accel-buffering", "no"),
    ];
    Ok((headers, Body::from_stream(body)).into_response())
}

fn last_event_id(headers: &HeaderMap) -> Reply<Option<Cursor>> {
    let Some(id) = headers.get("last-event-id").filter(|id| !id.is_empty()) else {
        return Ok(None);
    };
    let cursor = id.to_str().ok().and_then(|id| id.parse::<u64>().ok());
    Ok(Some(
        cursor
            .ok_or(ApiError::invalid_argument(
                "Last-Event-ID must be the id of a frame of this stream",
            ))?
            .into(),
    ))
}

/// Ends when the stream must. The client then resumes from the last frame that it has.
async fn feed(
    call: &Call,
    mut follower: Follower,
    filter: Filter,
    sender: &mpsc::Sender<String>,
) -> Option<()> {
    let settings = &call.app.actors.settings.events;
    let mut text = String::new();
    write_marker(&mut text, "ready", follower.cursor(), follower.resync);
    let mut revocations = None;
    loop {
        sender
            .send_timeout(std::mem::take(&mut text), settings.stall_timeout)
            .await
            .ok()?;
        match timeout(settings.keep_alive, follower.next()).await {
            Err(_idle) => text.push_str(": keep-alive\n\n"),
            Ok(frames) => {
                let frames = frames?;
                for frame in frames.iter().filter(|frame| filter.passes(frame)) {
                    write_frame(&mut text, frame.cursor, frame.kind.as_str(), &frame.json);
                }
                if !filter.passes(frames.last()?) {
                    write_marker(&mut text, "checkpoint", follower.cursor(), false);
                }
            }
        }
        call.recheck(&mut revocations).await.ok()?;
    }
}

fn write_marker(text: &mut String, name: &str, cursor: Cursor, resync: bool) {
    let mut data = json!({ "cursor": cursor.to_string() });
    if resync {
        data["resync"] = true.into();
    }
    write_frame(
        text,
        cursor,
        &format!("dev.scribe.stream.{name}"),
        &data.to_string(),
    );
}

fn write_frame(text: &mut String, cursor: Cursor, event: &str, data: &str) {
    let _ = write!(text, "id: {cursor}\nevent: {event}\ndata: {data}\n\n");
}

struct Filter {
    /// Empty for all.
    kinds: Vec<EventType>,
    image: Option<ImageId>,
    /// That image's item, whose changes concern it too. A review session may know only its page.
    item: Option<ItemId>,
}

impl Filter {
    async fn parse(call: &Call, query: &str) -> Reply<Self> {
        let (mut kinds, mut image) = (Vec::new(), None);
        for (name, value) in
            url::form_urlencoded::parse(query.as_bytes()).filter(|(_, value)| !value.is_empty())
        {
            match &*name {
                "type" => {
                    for name in value
                        .split(',')
                        .map(str::trim)
                        .filter(|name| !name.is_empty())
                    {
                        kinds.push(crate::rpc::event_type(name)?);
                    }
                }
                "item_image_id" => {
                    image =
                        Some(value.parse().map_err(|_| {
                            ApiError::invalid_argument("item_image_id takes a number")
                        })?);
                }
                _ => {}
            }
        }
        let only = call.principal.only_image;
        let Some(id) = image else {
            return Ok(Self {
                kinds,
                image: only,
                item: None,
            });
        };
        let key = call.image(id).await?.key;
        Ok(Self {
            kinds,
            image: Some(key.image),
            item: only.is_none().then_some(key.item),
        })
    }

    fn passes(&self, frame: &Frame) -> bool {
        (self.kinds.is_empty() || self.kinds.contains(&frame.kind))
            && (self.image.is_none_or(|only| frame.image == Some(only))
                || frame.kind == EventType::ItemChanged && self.item == Some(frame.item))
    }
}
