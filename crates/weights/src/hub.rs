//! The Hugging Face hub, as the variables of its own clients describe it.

use std::{fs, path::PathBuf, time::Duration};

use reqwest::{Client, RequestBuilder, redirect};
use secrecy::{ExposeSecret, SecretString};
use url::Url;

use crate::{Pinned, Result, WeightsError};

const ENDPOINT: &str = "https://huggingface.co";
const SILENCE: Duration = Duration::from_secs(30);
const MAX_REDIRECTS: usize = 5;

pub struct Hub {
    client: Client,
    endpoint: Url,
    token: Option<SecretString>,
    offline: bool,
    cache: Option<PathBuf>,
}

impl Hub {
    pub fn from_environment() -> Result<Self> {
        let home = dirs::home_dir().map(|home| home.join(".cache"));
        Self::new(|name| std::env::var(name).ok(), home)
    }

    /// `caches` is where the hub's folder is when no variable says.
    pub fn new(variable: impl Fn(&str) -> Option<String>, caches: Option<PathBuf>) -> Result<Self> {
        let variable = |name| variable(name).filter(|value| !value.is_empty());
        let is_on = |name| {
            variable(name)
                .is_some_and(|it| matches!(&*it.to_lowercase(), "1" | "on" | "yes" | "true"))
        };
        let path = |name| variable(name).map(PathBuf::from);
        let home = path("HF_HOME")
            .or_else(|| Some(path("XDG_CACHE_HOME").or(caches)?.join("huggingface")));
        let in_home = |name| home.as_ref().map(|home| home.join(name));

        let endpoint =
            Url::parse(&variable("HF_ENDPOINT").unwrap_or_else(|| ENDPOINT.to_owned())).ok();
        let endpoint = endpoint.filter(|url| matches!(url.scheme(), "http" | "https"));
        let endpoint = endpoint.ok_or(WeightsError::Setting(
            "HF_ENDPOINT must be an http or https URL",
        ))?;
        let silence = variable("HF_HUB_DOWNLOAD_TIMEOUT")
            .map(|seconds| seconds.parse().map(Duration::from_secs));
        let silence = silence.unwrap_or(Ok(SILENCE));
        let silence = silence
            .map_err(|_| WeightsError::Setting("HF_HUB_DOWNLOAD_TIMEOUT must be whole seconds"))?;
        let token = variable("HF_TOKEN")
            .or_else(|| fs::read_to_string(path("HF_TOKEN_PATH").or(in_home("token"))?).ok());
        let token = token
            .filter(|token| !token.trim().is_empty() && !is_on("HF_HUB_DISABLE_IMPLICIT_TOKEN"));
        // Large files are redirected to another host, to which reqwest does not pass the token on.
        let client = Client::builder()
            .redirect(redirect::Policy::limited(MAX_REDIRECTS))
            .connect_timeout(silence)
            .read_timeout(silence)
            .no_gzip()
            .user_agent(concat!("Scribe/", env!("CARGO_PKG_VERSION")))
            .build()
            .map_err(|_| WeightsError::Setting("the system's CA certificates are not installed"))?;
        Ok(Self {
            client,
            endpoint,
            token: token.map(|token| token.trim().into()),
            offline: is_on("HF_HUB_OFFLINE"),
            cache: path("HF_HUB_CACHE").or(in_home("hub")),
        })
    }

    /// Where one of the hub's own clients would have put the file.
    pub(crate) fn cached(&self, file: &Pinned) -> Option<PathBuf> {
        let repository = format!("models--{}", file.repository.replace('/', "--"));
        Some(
            self.cache
                .as_ref()?
                .join(repository)
                .join("snapshots")
                .join(file.revision)
                .join(file.path),
        )
    }

    pub(crate) fn request(&self, file: &Pinned) -> Result<RequestBuilder> {
        if self.offline {
            return Err(WeightsError::Setting(
                "HF_HUB_OFFLINE is set, and the hub's cache lacks these weights",
            ));
        }
        let base = self.endpoint.as_str().trim_end_matches('/');
        let request = self.client.get(format!(
            "{base}/{}/resolve/{}/{}",
            file.repository, file.revision, file.path
        ));
        Ok(match &self.token {
            Some(token) => request.bearer_auth(token.expose_secret()),
            None => request,
        })
    }
}
