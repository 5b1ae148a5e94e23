use std::{error::Error, iter, time::Duration};

use bytes::{Buf, Bytes, BytesMut};
use futures::{
    StreamExt,
    future::BoxFuture,
    stream::{self, BoxStream},
};
use reqwest::{RequestBuilder, Response, header, redirect};

use crate::{Code, Codec, ConnectError, Method, Rpc, Wire, envelope};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// Long enough to send the largest upload over a slow link, or to have a model read a page within the request.
const CALL_TIMEOUT: Duration = Duration::from_secs(45 * 60);
const ANSWER_BYTES: usize = 256 << 20;

/// Calls a Scribe server. Clones share their connections.
#[derive(Clone)]
pub struct Client {
    http: reqwest::Client,
    url: String,
    headers: Vec<(String, String)>,
    codec: Codec,
}

impl Client {
    pub fn new(url: impl AsRef<str>, api_key: impl AsRef<str>) -> Self {
        Self::anonymous(url).with_header("x-scribe-api-key", api_key)
    }

    pub fn anonymous(url: impl AsRef<str>) -> Self {
        // A redirect would carry the key to wherever it leads.
        let builder = || {
            reqwest::Client::builder()
                .redirect(redirect::Policy::none())
                .connect_timeout(CONNECT_TIMEOUT)
        };
        let url = url.as_ref().trim_end_matches('/').to_owned();
        // Plain HTTP is a server on this machine or network: it needs neither a proxy nor the system's certificates,
        // which take long to load.
        let builder = if url.starts_with("http://") {
            builder().no_proxy().tls_certs_only([])
        } else {
            builder()
        };
        Self {
            http: builder.build().expect("TLS is built in"),
            url,
            headers: Vec::new(),
            codec: Codec::Binary,
        }
    }

    /// Sends this header with every request, in place of an earlier one of the same name.
    #[must_use]
    pub fn with_header(mut self, name: &str, value: impl AsRef<str>) -> Self {
        self.headers
            .retain(|(earlier, _)| !earlier.eq_ignore_ascii_case(name));
        self.headers
            .push((name.to_owned(), value.as_ref().to_owned()));
        self
    }

    /// Speaks JSON instead of binary.
    #[must_use]
    pub fn json(self) -> Self {
        Self {
            codec: Codec::Json,
            ..self
        }
    }

    /// The server's address, without a final slash.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// A plain HTTP request for a path of the server, with this client's credentials.
    pub fn request(&self, method: reqwest::Method, path: &str) -> RequestBuilder {
        let request = self.http.request(method, format!("{}{path}", self.url));
        self.headers.iter().fold(request, |request, (name, value)| {
            request.header(name, value)
        })
    }

    pub fn get(&self, path: &str) -> RequestBuilder {
        self.request(reqwest::Method::GET, path)
    }

    pub async fn call<R: Rpc>(
        &self,
        _: R,
        request: R::Request,
    ) -> Result<R::Response, ConnectError> {
        read_answer(self.call_binary(R::METHOD, request.into_wire()).await?)
    }

    /// A refusal comes as the first item of the stream.
    pub async fn stream<R: Rpc>(
        &self,
        _: R,
        request: R::Request,
    ) -> Result<BoxStream<'static, Result<R::Response, ConnectError>>, ConnectError> {
        let answers = self.stream_binary(R::METHOD, request.into_wire()).await?;
        Ok(answers.map(|answer| read_answer(answer?)).boxed())
    }

    /// Calls an RPC that is chosen at run time, with its messages in binary form. Of a stream it gives the first.
    pub fn call_binary(
        &self,
        method: &'static Method,
        request: Bytes,
    ) -> BoxFuture<'_, Result<Bytes, ConnectError>> {
        Box::pin(async move {
            if method.streaming {
                return self
                    .stream_binary(method, request)
                    .await?
                    .next()
                    .await
                    .unwrap_or_else(|| Err(malformed()));
            }
            let body = self.codec.write(method.request(), request)?;
            let response = send(self.post(method, body).timeout(CALL_TIMEOUT)).await?;
            self.codec
                .read_response(method, read_body(response).await?)
                .map_err(|_| malformed())
        })
    }

    async fn stream_binary(
        &self,
        method: &'static Method,
        request: Bytes,
    ) -> Result<BoxStream<'static, Result<Bytes, ConnectError>>, ConnectError> {
        let body = envelope::frame(0, &self.codec.write(method.request(), request)?);
        let (codec, response) = (self.codec, send(self.post(method, body)).await?);
        let answers = stream::try_unfold(
            (response, BytesMut::new()),
            move |(mut response, mut buffer)| async move {
                let (flags, payload) = read_frame(&mut response, &mut buffer).await?;
                if flags & envelope::END == 0 {
                    return Ok(Some((
                        codec
                            .read_response(method, payload)
                            .map_err(|_| malformed())?,
                        (response, buffer),
                    )));
                }
                let end: envelope::End =
                    serde_json::from_slice(&payload).map_err(|_| malformed())?;
                end.error.map_or(Ok(None), |error| {
                    Err(ConnectError {
                        retry_after: retry_after(&response),
                        ..error
                    })
                })
            },
        );
        Ok(answers.boxed())
    }

    fn post(&self, method: &Method, body: Bytes) -> RequestBuilder {
        self.request(reqwest::Method::POST, method.path)
            .header(
                header::CONTENT_TYPE,
                self.codec.content_type(method.streaming),
            )
            .header("connect-protocol-version", "1")
            .body(body)
    }
}

/// The message in what [`Client::call_binary`] gives.
pub fn read_answer<M: Wire>(answer: Bytes) -> Result<M, ConnectError> {
    M::from_wire(answer).map_err(|_| malformed())
}

/// Sends a plain HTTP request, and reads a refusal as Connect writes it.
pub async fn send(request: RequestBuilder) -> Result<Response, ConnectError> {
    let response = request.send().await.map_err(unreachable)?;
    let (status, retry_after) = (response.status(), retry_after(&response));
    if status.is_success() {
        return Ok(response);
    }
    let bare = || {
        ConnectError::new(
            Code::of_bare_status(status),
            format!("the server answered {status}"),
        )
    };
    let error = serde_json::from_slice(&read_body(response).await?).unwrap_or_else(|_| bare());
    Err(ConnectError {
        retry_after,
        ..error
    })
}

async fn read_body(mut response: Response) -> Result<Bytes, ConnectError> {
    let mut body = BytesMut::new();
    while read_more(&mut response, &mut body).await? {}
    Ok(body.freeze())
}

async fn read_frame(
    response: &mut Response,
    buffer: &mut BytesMut,
) -> Result<(u8, Bytes), ConnectError> {
    loop {
        if let Some((flags, length)) = envelope::head(buffer)
            && buffer.len() >= envelope::HEAD_BYTES + length
        {
            buffer.advance(envelope::HEAD_BYTES);
            return Ok((flags, buffer.split_to(length).freeze()));
        }
        if !read_more(response, buffer).await? {
            return Err(ConnectError::new(
                Code::Unavailable,
                "the stream was cut off",
            ));
        }
    }
}

/// False at the end of the answer.
async fn read_more(response: &mut Response, buffer: &mut BytesMut) -> Result<bool, ConnectError> {
    let Some(chunk) = response.chunk().await.map_err(unreachable)? else {
        return Ok(false);
    };
    if buffer.len() + chunk.len() > ANSWER_BYTES {
        return Err(ConnectError::new(
            Code::ResourceExhausted,
            "the server's answer is larger than 256 MiB",
        ));
    }
    buffer.extend_from_slice(&chunk);
    Ok(true)
}

fn retry_after(response: &Response) -> Option<Duration> {
    response
        .headers()
        .get(header::RETRY_AFTER)?
        .to_str()
        .ok()?
        .parse()
        .ok()
        .map(Duration::from_secs)
}

fn malformed() -> ConnectError {
    ConnectError::new(
        Code::Internal,
        "the answer is not Scribe's; check the server's address",
    )
}

fn unreachable(error: reqwest::Error) -> ConnectError {
    let causes = iter::successors(Some(&error as &dyn Error), |&cause| cause.source());
    let cause = causes.last().map(ToString::to_string).unwrap_or_default();
    if error.is_builder() {
        ConnectError::invalid_argument(format!(
            "the server's address or the key is malformed: {cause}"
        ))
    } else {
        ConnectError::new(
            Code::Unavailable,
            format!("the server could not be reached: {cause}"),
        )
    }
}
