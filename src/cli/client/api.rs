//! Finds a running service, and calls it with patience for a restart or an overload.

use std::{env, path::PathBuf, time::Duration};

use anyhow::{Context, anyhow, bail, ensure};
use bytes::Bytes;
use scribe_domain::RetryPolicy;
use scribe_proto::{Client, Code, ConnectError, Method, Rpc, Wire, read_answer, rpc, v1};

use crate::client_file::{ClientFile, default_data_dir};

/// About half a minute in all.
const OUTAGE: RetryPolicy = RetryPolicy {
    max_attempts: 8,
    first_delay: Duration::from_millis(250),
    max_delay: Duration::from_secs(8),
};
/// About five minutes in all, which outlasts the lease of a request that was cut off.
const LEASE_HELD: RetryPolicy = RetryPolicy {
    max_attempts: 35,
    first_delay: Duration::from_millis(250),
    max_delay: Duration::from_secs(10),
};
const ONCE_MORE: RetryPolicy = RetryPolicy {
    max_attempts: 2,
    ..OUTAGE
};
const CONNECT_WITHIN: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
pub struct Connection {
    /// The data folder of the service, whose client.json gives its address and key
    ///
    /// Without this flag, SCRIBE_URL and SCRIBE_API_KEY name the service if they are set. Otherwise the folder is
    /// SCRIBE_DATA, or the one that `scribe serve` uses by default.
    #[arg(long, global = true, value_name = "DIR")]
    data: Option<PathBuf>,
}

impl Connection {
    pub async fn open(&self) -> anyhow::Result<Api> {
        let api = Api::new(&self.locate()?);
        let probe = api
            .client
            .get("/livez")
            .timeout(CONNECT_WITHIN)
            .send()
            .await;
        let url = api.url();
        let answer = probe.map_err(|error| {
            let cause = anyhow!(error).root_cause().to_string();
            anyhow!("no Scribe answers at {url} ({cause}); start one with `scribe serve`")
        })?;
        ensure!(
            answer.status().is_success(),
            "{url} is not a running Scribe: /livez answered {}",
            answer.status()
        );
        Ok(api)
    }

    fn locate(&self) -> anyhow::Result<ClientFile> {
        let variable = |name| {
            env::var(name)
                .ok()
                .map(|value| value.trim().to_owned())
                .filter(|value| !value.is_empty())
        };
        let key = variable("SCRIBE_API_KEY");
        let dir = match (self.data.clone(), variable("SCRIBE_URL")) {
            (Some(dir), _) => dir,
            // The key in client.json is never sent to an address from elsewhere.
            (None, Some(url)) => {
                ensure!(
                    url.starts_with("http"),
                    "SCRIBE_URL must start with https:// or http://"
                );
                let api_key = key.context("SCRIBE_URL is set, so SCRIBE_API_KEY must be too")?;
                return Ok(ClientFile { url, api_key });
            }
            (None, None) if key.is_some() => {
                bail!("SCRIBE_API_KEY is set, so SCRIBE_URL must be too")
            }
            (None, None) => {
                variable("SCRIBE_DATA").map_or_else(default_data_dir, |dir| Ok(dir.into()))?
            }
        };
        ClientFile::read(&dir)?.with_context(|| {
            format!(
                "{} has no client.json; start a service with `scribe serve`, name its folder with --data, \
                 or set SCRIBE_URL and SCRIBE_API_KEY",
                dir.display()
            )
        })
    }
}

pub type Answer<T> = Result<T, ConnectError>;

pub struct Api {
    client: Client,
}

impl Api {
    pub fn new(service: &ClientFile) -> Self {
        Self {
            client: Client::new(&service.url, &service.api_key),
        }
    }

    /// For streams, which are not repeated.
    pub fn client(&self) -> &Client {
        &self.client
    }

    pub fn url(&self) -> &str {
        self.client.url()
    }

    pub fn get(&self, path: &str) -> reqwest::RequestBuilder {
        self.client.get(path)
    }

    pub fn editor_url(&self, item_id: &str, image_id: u64) -> String {
        format!(
            "{}/editor?itemImageId={image_id}&itemId={item_id}",
            self.url()
        )
    }

    /// For requests that are safe to repeat.
    pub async fn call<R: Rpc>(&self, _: R, request: R::Request) -> Answer<R::Response> {
        let policy = |error: &ConnectError| is_outage(error).then_some(OUTAGE);
        read_answer(self.repeat(R::METHOD, request.into_wire(), policy).await?)
    }

    /// Every page of an answer. `request` is given the token of each.
    pub async fn pages<R: Rpc + Copy>(
        &self,
        rpc: R,
        request: impl Fn(String) -> R::Request,
        next_token: fn(&R::Response) -> &str,
    ) -> Answer<Vec<R::Response>> {
        let (mut pages, mut token) = (Vec::new(), String::new());
        loop {
            let page = self.call(rpc, request(token)).await?;
            token = next_token(&page).to_owned();
            pages.push(page);
            if token.is_empty() {
                return Ok(pages);
            }
        }
    }

    /// For a step of an upload, which may still be leased to the request of a run that was cut off.
    pub async fn upload<R: Rpc>(&self, _: R, request: R::Request) -> Answer<R::Response> {
        let policy = |error: &ConnectError| match error.code {
            Code::AlreadyExists => Some(LEASE_HELD),
            Code::Internal => Some(ONCE_MORE),
            _ => is_outage(error).then_some(OUTAGE),
        };
        read_answer(self.repeat(R::METHOD, request.into_wire(), policy).await?)
    }

    /// For an import, whose key may be leased likewise. Here an outage is usually the source's, which is not pressed.
    pub async fn import<R: Rpc>(&self, _: R, request: R::Request) -> Answer<R::Response> {
        let policy = |error: &ConnectError| match error.code {
            Code::AlreadyExists => Some(LEASE_HELD),
            _ => is_outage(error).then_some(ONCE_MORE),
        };
        read_answer(self.repeat(R::METHOD, request.into_wire(), policy).await?)
    }

    /// On bytes, so that it is compiled once and not for each RPC.
    async fn repeat(
        &self,
        method: &'static Method,
        request: Bytes,
        policy: fn(&ConnectError) -> Option<RetryPolicy>,
    ) -> Answer<Bytes> {
        let mut attempts = 0;
        loop {
            attempts += 1;
            let error = match self.client.call_binary(method, request.clone()).await {
                Ok(response) => return Ok(response),
                Err(error) => error,
            };
            let Some(delay) = policy(&error).and_then(|policy| policy.retry_after(attempts)) else {
                return Err(error);
            };
            let asked = error.retry_after.unwrap_or_default();
            tokio::time::sleep(delay.max(asked.min(Duration::from_secs(60)))).await;
        }
    }

    pub async fn delete_item(&self, item_id: String) -> Answer<()> {
        let request = v1::DeleteItemRequest { item_id };
        self.call(rpc::DeleteItem, request).await.map(drop)
    }

    pub async fn item(&self, item_id: &str) -> Answer<v1::Item> {
        let request = v1::GetItemRequest {
            item_id: item_id.to_owned(),
        };
        Ok(self
            .call(rpc::GetItem, request)
            .await?
            .item
            .unwrap_or_default())
    }
}

/// A full quota is `resource_exhausted` too, but comes without a time to try again.
fn is_outage(error: &ConnectError) -> bool {
    error.code == Code::Unavailable
        || (error.code == Code::ResourceExhausted && error.retry_after.is_some())
}
