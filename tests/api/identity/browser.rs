//! As much of a browser as signing in needs: cookies, redirects and JSON forms.

use std::collections::BTreeMap;

use reqwest::{Method, RequestBuilder, Response, header};
use scribe_proto::{Client, rpc, v1 as pb};
use serde_json::{Value, json};
use url::Url;

use crate::harness::{TestApp, stdout};

pub const PASSWORD: &str = "twelve chars or more";

pub struct Browser {
    home: Url,
    /// Cookies belong to a host whatever the port, so Scribe and a provider on loopback share these.
    pub cookies: BTreeMap<String, String>,
    pub headers: Vec<(&'static str, String)>,
}

impl Browser {
    pub fn on(url: &str) -> Self {
        Self {
            home: url.parse().unwrap(),
            cookies: BTreeMap::new(),
            headers: vec![("origin", url.to_owned())],
        }
    }

    /// Has an operator add a person, who follows their link and sets [`PASSWORD`].
    pub async fn with_password(app: &TestApp, email: &str, flags: &[&str]) -> Self {
        let link = stdout(app.scribe(&["admin", "user", "add", email]).args(flags)).await;
        let mut browser = Self::on(app.url());
        let form = json!({ "token": token(&link), "password": PASSWORD });
        assert_eq!(browser.post("/auth/set-password", form).await.status(), 204);
        browser
    }

    pub async fn sign_in(&mut self, email: &str, password: &str) -> Response {
        self.post(
            "/auth/sign-in",
            json!({ "email": email, "password": password }),
        )
        .await
    }

    pub async fn post(&mut self, path: &str, form: Value) -> Response {
        let request = self.request(Method::POST, &self.home.join(path).unwrap());
        self.send(request.json(&form)).await
    }

    pub async fn get(&mut self, url: &str) -> Response {
        self.send(self.request(Method::GET, &self.home.join(url).unwrap()))
            .await
    }

    /// Follows redirects up to the first address whose path `arrived` accepts, without loading it.
    pub async fn follow(&mut self, url: &str, arrived: impl Fn(&str) -> bool) -> Url {
        let mut url = self.home.join(url).unwrap();
        while !arrived(url.path()) {
            let response = self.get(url.as_str()).await;
            let Some(location) = response.headers().get(header::LOCATION) else {
                panic!(
                    "{url} answered {}: {}",
                    response.status(),
                    response.text().await.unwrap()
                );
            };
            url = url.join(location.to_str().unwrap()).unwrap();
        }
        url
    }

    /// The page of the app, with its query, that the redirects from `url` end on.
    pub async fn visit(&mut self, url: &str) -> String {
        let page = self
            .follow(url, |path| {
                !path.starts_with("/auth") && !path.starts_with("/interaction")
            })
            .await;
        assert_eq!(page.origin(), self.home.origin());
        page[url::Position::BeforePath..].to_owned()
    }

    pub fn client(&self) -> Client {
        self.client_at(&self.home)
    }

    pub async fn me(&self) -> pb::GetAuthMeResponse {
        me(&self.client()).await
    }

    fn client_at(&self, url: &Url) -> Client {
        let cookies: Vec<_> = self
            .cookies
            .iter()
            .map(|(name, value)| format!("{name}={value}"))
            .collect();
        let client = Client::anonymous(url.origin().ascii_serialization())
            .with_header("cookie", cookies.join("; "));
        self.headers.iter().fold(client, |client, (name, value)| {
            client.with_header(name, value)
        })
    }

    fn request(&self, method: Method, url: &Url) -> RequestBuilder {
        self.client_at(url)
            .request(method, &url[url::Position::BeforePath..])
    }

    async fn send(&mut self, request: RequestBuilder) -> Response {
        let response = request.send().await.unwrap();
        for line in response.headers().get_all(header::SET_COOKIE) {
            let cookie = cookie::Cookie::parse(line.to_str().unwrap()).unwrap();
            match cookie.value() {
                "" => self.cookies.remove(cookie.name()),
                value => self
                    .cookies
                    .insert(cookie.name().to_owned(), value.to_owned()),
            };
        }
        response
    }
}

pub async fn me(client: &Client) -> pb::GetAuthMeResponse {
    client
        .call(rpc::GetAuthMe, pb::GetAuthMeRequest {})
        .await
        .unwrap()
}

/// The token of the link that ends a line.
pub fn token(line: &str) -> &str {
    line.trim().rsplit_once("token=").expect("a link").1
}
