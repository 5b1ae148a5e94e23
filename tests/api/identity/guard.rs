use reqwest::Method;
use scribe_domain::Role;
use scribe_proto::{Client, Code, rpc, v1 as pb};
use serde_json::json;

use super::browser::{Browser, me};
use crate::harness::{NO_JOBS, TestApp, code, header};

const LIST_ITEMS: &str = "/scribe.v1.ItemService/ListItems";

#[tokio::test]
async fn a_cookie_writes_only_from_our_own_pages() {
    let app = TestApp::with(NO_JOBS).await;
    let person = app.member(Role::Admin).await;
    let unstated = app
        .stranger()
        .with_header("cookie", format!("theirs=\"a b; {}", person.cookie));
    let write = async |client: &Client| {
        client
            .call(
                rpc::CreateWorkspace,
                pb::CreateWorkspaceRequest { name: "x".into() },
            )
            .await
    };
    let post = async |client: &Client, path| {
        client
            .request(Method::POST, path)
            .json(&json!({}))
            .send()
            .await
            .unwrap()
            .status()
    };

    let foreign = [
        ("origin", "https://other.example.org"),
        ("origin", "null"),
        ("sec-fetch-site", "same-site"),
    ];
    for client in foreign
        .map(|(name, value)| unstated.clone().with_header(name, value))
        .iter()
        .chain([&unstated])
    {
        assert_eq!(code(write(client).await), Code::PermissionDenied);
        for path in [
            "/logout",
            "/auth/sign-in",
            "/auth/set-password",
            "/auth/password-links",
            "/auth/oidc/campus",
        ] {
            assert_eq!(post(client, path).await, 403, "{path}");
        }
    }
    assert!(me(&unstated).await.authenticated);
    write(&person.client).await.unwrap();
    write(&unstated.with_header("sec-fetch-site", "same-origin"))
        .await
        .unwrap();
}

#[tokio::test]
async fn only_listed_origins_may_call_from_a_page_and_never_with_a_cookie() {
    let listed = "https://catalogue.example.org";
    let app = TestApp::with(&[NO_JOBS, &[("http.cors_origins", listed)]].concat()).await;
    for (origin, allowed) in [(listed, listed), ("https://catalogue.example.org.test", "")] {
        let page = app.client.clone().with_header("origin", origin);
        let preflight = page
            .request(Method::OPTIONS, LIST_ITEMS)
            .header("access-control-request-method", "POST");
        let preflight = preflight.send().await.unwrap();
        assert_eq!(header(&preflight, "access-control-allow-origin"), allowed);
        assert_eq!(
            header(&preflight, "access-control-allow-headers").contains("x-scribe-api-key"),
            origin == listed
        );

        assert_eq!(
            header(&preflight, "access-control-allow-methods").contains("PUT"),
            origin == listed
        );
        let answer = page
            .request(Method::POST, LIST_ITEMS)
            .json(&json!({}))
            .send()
            .await
            .unwrap();
        assert_eq!(
            (
                answer.status().as_u16(),
                header(&answer, "access-control-allow-origin")
            ),
            (200, allowed)
        );
        assert!(
            answer
                .headers()
                .get_all("vary")
                .iter()
                .any(|vary| vary == "origin")
        );
        assert_eq!(header(&answer, "access-control-allow-credentials"), "");
    }
    let cookie = app
        .member(Role::Read)
        .await
        .client
        .with_header("origin", listed);
    assert_eq!(
        code(cookie.call(rpc::ListItems, Default::default()).await),
        Code::PermissionDenied
    );
}

#[tokio::test]
async fn each_client_behind_a_trusted_proxy_has_its_own_limit() {
    let limits = [
        ("http.requests_per_second", "1"),
        ("http.sign_ins_per_minute", "1"),
    ];
    let app = TestApp::with(&[NO_JOBS, &limits].concat()).await;
    let behind_proxy = app
        .replica(&[("http.trusted_proxies", "127.0.0.0/8")])
        .await;
    let from =
        |url: &str, address: &str| Client::anonymous(url).with_header("x-forwarded-for", address);
    let status = async |client: Client, path| client.get(path).send().await.unwrap().status();

    for (url, second) in [(app.url(), 429), (&behind_proxy.url, 200)] {
        assert_eq!(status(from(url, "192.0.2.1"), "/auth/methods").await, 200);
        assert_eq!(
            status(from(url, "192.0.2.9, 192.0.2.1"), "/auth/methods").await,
            429
        );
        assert_eq!(
            status(from(url, "192.0.2.2"), "/auth/methods").await,
            second
        );
    }

    let burst = async |client: Client| {
        let calls = (0..80).map(|_| client.call(rpc::GetAuthMe, Default::default()));
        futures::future::join_all(calls)
            .await
            .into_iter()
            .filter_map(Result::err)
            .collect::<Vec<_>>()
    };
    let refused = burst(from(&behind_proxy.url, "192.0.2.1")).await;
    assert!((1..=60).contains(&refused.len()));
    assert!(
        refused
            .iter()
            .all(|error| error.code == Code::ResourceExhausted && error.retry_after.is_some())
    );
    assert_eq!(
        status(from(&behind_proxy.url, "192.0.2.1"), "/livez").await,
        200
    );
    assert_eq!(burst(app.stranger()).await, []);
}

#[tokio::test]
async fn no_answer_may_be_framed_and_https_makes_cookies_secure() {
    let mut app = TestApp::with(NO_JOBS).await;
    for path in ["/editor?itemImageId=1", "/livez", "/auth/nothing"] {
        let answer = app.stranger().get(path).send().await.unwrap();
        assert!(
            header(&answer, "content-security-policy").contains("frame-ancestors 'none'"),
            "{path}"
        );
        assert_eq!(
            (
                header(&answer, "x-content-type-options"),
                header(&answer, "strict-transport-security")
            ),
            ("nosniff", "")
        );
    }

    // The ready line names the public address, so the port has to be known beforehand.
    let (url, public) = (app.url().to_owned(), "https://scribe.example.org");
    app.restart(&[("listen", &url["http://".len()..]), ("public_url", public)])
        .await;
    let mut browser = Browser::on(&url);
    assert_eq!(browser.post("/logout", json!({})).await.status(), 403);
    browser.headers.push(("origin", public.into()));
    let answer = browser.post("/logout", json!({})).await;
    assert!(header(&answer, "set-cookie").contains("Secure"));
    assert_eq!(
        header(&answer, "strict-transport-security"),
        "max-age=31536000"
    );
}
