//! A client of `/v1/events`.

use scribe_proto::Client;
use serde_json::Value;

use crate::patiently;

#[derive(Debug)]
pub struct Frame {
    pub id: i64,
    /// Without `dev.scribe.`
    pub event: String,
    pub data: Value,
}

pub struct Stream {
    response: reqwest::Response,
    buffer: Vec<u8>,
}

impl Stream {
    /// With its first frame.
    pub async fn open(client: &Client, query: &str, after: Option<i64>) -> (Self, Frame) {
        Self::try_open(client, query, after)
            .await
            .expect("the stream did not open")
    }

    pub async fn try_open(
        client: &Client,
        query: &str,
        after: Option<i64>,
    ) -> Option<(Self, Frame)> {
        let request = client.get(&format!("/v1/events?{query}"));
        let request = after
            .into_iter()
            .fold(request, |request, id| request.header("last-event-id", id));
        let response = request.send().await.ok()?.error_for_status().ok()?;
        let mut stream = Self {
            response,
            buffer: Vec::new(),
        };
        let ready = stream.next().await?;
        assert_eq!(
            (&*ready.event, &ready.data["cursor"]),
            ("stream.ready", &Value::from(ready.id.to_string()))
        );
        Some((stream, ready))
    }

    /// `None` when the server has ended the stream.
    pub async fn next(&mut self) -> Option<Frame> {
        loop {
            let text = self.block().await?;
            let field = |name| text.lines().find_map(|line| line.strip_prefix(name));
            let Some(id) = field("id: ") else { continue };
            let (event, data) = (
                field("event: dev.scribe.").unwrap().into(),
                field("data: ").unwrap().parse().unwrap(),
            );
            return Some(Frame {
                id: id.parse().unwrap(),
                event,
                data,
            });
        }
    }

    /// The next frame or comment, as it was sent.
    pub async fn block(&mut self) -> Option<String> {
        loop {
            if let Some(end) = self.buffer.windows(2).position(|pair| pair == b"\n\n") {
                return Some(String::from_utf8(self.buffer.drain(..end + 2).collect()).unwrap());
            }
            let chunk = patiently("the stream", self.response.chunk()).await;
            self.buffer.extend(chunk.ok()??);
        }
    }
}
