use scribe_domain::Role;
use serde_json::{Value, json};

use super::{
    browser::{Browser, PASSWORD},
    joining::{invite, sign_up},
    provider::Provider,
};
use crate::harness::{NO_JOBS, Overrides, TestApp, stdout};

/// `campus` is a confidential client that is trusted for example.edu, `public` one without a secret or trust.
async fn start(settings: Overrides<'_>) -> (TestApp, Provider) {
    let provider = Provider::start().await;
    let clients = [
        ("auth.oidc.campus.issuer", provider.issuer.as_str()),
        ("auth.oidc.campus.client_id", "campus"),
        ("auth.oidc.campus.client_secret", "s3cret +/%:&="),
        (
            "auth.oidc.campus.trusted_domains",
            "example.edu,example.net",
        ),
        ("auth.oidc.public.issuer", &provider.issuer),
        ("auth.oidc.public.client_id", "public"),
    ];
    (
        TestApp::with(&[NO_JOBS, &clients, settings].concat()).await,
        provider,
    )
}

fn browser_of(app: &TestApp, claims: Value) -> Browser {
    let mut browser = Browser::on(app.url());
    browser.headers.push(("x-account", claims.to_string()));
    browser
}

fn verified(subject: &str, email: &str) -> Value {
    json!({ "sub": subject, "email": email, "email_verified": true, "name": "Zoe Test" })
}

async fn outcome(app: &TestApp, provider: &str, claims: Value) -> String {
    let mut browser = browser_of(app, claims);
    let page = browser.visit(&format!("/auth/oidc/{provider}")).await;
    assert_eq!(browser.me().await.authenticated, page == "/");
    page.replace("/sign-in?error=", "")
}

#[tokio::test]
async fn an_invited_person_signs_in_and_is_known_by_subject_from_then_on() {
    let (app, _provider) = start(&[]).await;
    let invited = app.member(Role::Transcriber).await;

    let mut browser = browser_of(&app, verified("z", &invited.email.to_uppercase()));
    assert_eq!(
        browser
            .visit("/auth/oidc/campus?next=%2Feditor%3FitemImageId%3D7")
            .await,
        "/editor?itemImageId=7"
    );
    let me = browser.me().await;
    let user = me.user.unwrap();
    assert_eq!(
        (user.id, &*user.name, &*me.workspace.unwrap().role),
        (invited.id, "Zoe Test", "transcriber")
    );
    assert!(!browser.cookies.contains_key("scribe_sign_in"));

    let mut renamed = browser_of(&app, json!({ "sub": "z", "email": "new@example.org" }));
    assert_eq!(renamed.visit("/auth/oidc/public").await, "/");
    assert_eq!(renamed.me().await.user.unwrap().id, invited.id);

    stdout(&mut app.scribe(&["admin", "user", "disable", &invited.email])).await;
    assert_eq!(
        outcome(&app, "campus", verified("z", &invited.email)).await,
        "disabled"
    );
}

#[tokio::test]
async fn only_a_verified_address_claims_an_invitation() {
    let (app, _provider) = start(&[]).await;
    let email = "invited@example.edu";
    stdout(&mut app.scribe(&["admin", "user", "add", email])).await;

    assert_eq!(
        outcome(&app, "campus", verified("s", "stranger@example.edu")).await,
        "not_invited"
    );
    assert_eq!(
        outcome(&app, "campus", json!({ "sub": "a" })).await,
        "unverified"
    );
    assert_eq!(
        outcome(
            &app,
            "campus",
            json!({ "sub": "a", "email": email, "email_verified": false })
        )
        .await,
        "unverified"
    );
    assert_eq!(
        outcome(&app, "public", json!({ "sub": "a", "email": email })).await,
        "unverified"
    );
    assert_eq!(
        outcome(&app, "campus", json!({ "sub": "a", "email": email })).await,
        "/"
    );

    assert_eq!(
        outcome(&app, "campus", verified("successor", email)).await,
        "already_linked"
    );
    stdout(&mut app.scribe(&["admin", "user", "unlink", email])).await;
    assert_eq!(
        outcome(&app, "campus", verified("successor", email)).await,
        "/"
    );
}

#[tokio::test]
async fn entra_vouches_for_an_address_by_its_own_claim() {
    let (app, _provider) = start(&[]).await;
    let email = "invited@example.edu";
    stdout(&mut app.scribe(&["admin", "user", "add", email])).await;
    let entra = |owned: bool| json!({ "sub": "e", "email": email, "xms_edov": owned });

    assert_eq!(outcome(&app, "campus", entra(false)).await, "unverified");
    assert_eq!(outcome(&app, "public", entra(true)).await, "/");
}

#[tokio::test]
async fn an_existing_account_is_linked_by_its_owner_or_by_an_issuer_trusted_for_its_domain() {
    let (app, _provider) = start(&[]).await;
    Browser::with_password(&app, "staff@example.edu", &[]).await;
    let mut guest = Browser::with_password(&app, "guest@example.org", &[]).await;
    assert_eq!(
        outcome(&app, "campus", verified("staff", "staff@example.edu")).await,
        "/"
    );
    assert_eq!(
        outcome(&app, "campus", verified("guest", "guest@example.org")).await,
        "link_first"
    );

    let link = async |browser: &mut Browser, subject: &str, sign_out: bool| {
        browser.cookies.retain(|name, _| name == "scribe_session");
        browser
            .headers
            .push(("x-account", json!({ "sub": subject }).to_string()));
        let answer: Value = browser
            .post("/auth/oidc/campus?next=/settings", json!({}))
            .await
            .json()
            .await
            .unwrap();
        if sign_out {
            browser.post("/logout", json!({})).await;
        }
        browser.visit(answer["url"].as_str().unwrap()).await
    };
    assert_eq!(
        link(&mut guest, "staff", false).await,
        "/sign-in?error=already_linked"
    );
    assert_eq!(
        link(&mut guest, "next-at-this-desk", true).await,
        "/sign-in?error=expired"
    );
    guest.sign_in("guest@example.org", PASSWORD).await;
    assert_eq!(link(&mut guest, "guest", false).await, "/settings");

    let methods: Value = guest.get("/auth/methods").await.json().await.unwrap();
    assert_eq!(
        methods["providers"][0],
        json!({ "name": "campus", "label": "campus", "url": "/auth/oidc/campus", "linked": true })
    );
    assert_eq!(
        outcome(&app, "campus", json!({ "sub": "guest" })).await,
        "/"
    );
}

#[tokio::test]
async fn open_sign_up_gives_a_newcomer_a_workspace_of_their_own() {
    let (app, _provider) = start(&[
        ("auth.oidc.campus.sign_up", "trusted_domains"),
        ("auth.oidc.public.sign_up", "anyone"),
    ])
    .await;
    assert_eq!(
        outcome(&app, "campus", verified("a", "a@example.org")).await,
        "not_invited"
    );
    assert_eq!(
        outcome(&app, "public", verified("a", "a@example.org")).await,
        "/"
    );

    let mut browser = browser_of(&app, verified("b", "b@example.net"));
    assert_eq!(browser.visit("/auth/oidc/campus").await, "/");
    let workspace = browser.me().await.workspace.unwrap();
    assert_eq!(
        (workspace.id, &*workspace.name, &*workspace.role),
        (3, "Zoe Test", "admin")
    );
}

#[tokio::test]
async fn a_providers_answer_works_once_and_only_in_the_browser_that_asked() {
    let (app, mut provider) = start(&[]).await;
    let claims = verified("z", &app.member(Role::Read).await.email);
    let at_callback = |path: &str| path.ends_with("/callback");
    let (mut asker, mut other) = (
        browser_of(&app, claims.clone()),
        browser_of(&app, claims.clone()),
    );
    let answer = asker.follow("/auth/oidc/campus", at_callback).await;

    assert_eq!(other.visit(answer.as_str()).await, "/sign-in?error=expired");
    let mut own_answer = other.follow("/auth/oidc/campus", at_callback).await;
    assert_eq!(other.visit(answer.as_str()).await, "/sign-in?error=expired");
    // With the right state, only PKCE tells that the code is another attempt's.
    let part = |url: &url::Url, name: &str| {
        url.query_pairs()
            .find(|pair| pair.0 == name)
            .unwrap()
            .1
            .into_owned()
    };
    own_answer.set_query(Some(&format!(
        "code={}&state={}",
        part(&answer, "code"),
        part(&own_answer, "state")
    )));
    assert_eq!(
        other.visit(own_answer.as_str()).await,
        "/sign-in?error=provider"
    );
    assert!(!other.me().await.authenticated);

    let answer = asker.follow("/auth/oidc/campus", at_callback).await;
    let before = asker.cookies.clone();
    assert_eq!(
        asker
            .visit(&answer.as_str().replace("/campus/", "/public/"))
            .await,
        "/sign-in?error=expired"
    );
    assert_eq!(asker.visit(answer.as_str()).await, "/");
    asker.cookies = before;
    assert_eq!(
        asker.visit(answer.as_str()).await,
        "/sign-in?error=provider"
    );

    assert_eq!(outcome(&app, "campus", Value::Null).await, "denied");
    provider.stop().await;
    assert_eq!(outcome(&app, "campus", claims).await, "provider");
    assert!(!app.server.log().contains(&part(&answer, "code")));
}

#[tokio::test]
async fn a_join_link_lets_a_newcomer_in_through_a_provider_but_not_into_a_claimants_account() {
    let (app, _provider) = start(&[]).await;
    let (_, link) = invite(&app.member(Role::Admin).await.client, "reviewer", 2).await;
    let start = format!("/auth/oidc/campus?join={link}");
    sign_up(&app, &link, "dean@example.edu").await;

    let mut dean = browser_of(&app, verified("d", "dean@example.edu"));
    assert_eq!(dean.visit(&start).await, "/sign-in?error=link_first");
    let mut newcomer = browser_of(&app, verified("n", "new@example.edu"));
    assert_eq!(newcomer.visit(&start).await, "/");
    assert_eq!(newcomer.me().await.workspace.unwrap().role, "reviewer");
    let mut late = browser_of(&app, verified("l", "late@example.edu"));
    assert_eq!(late.visit(&start).await, "/join");
    assert_eq!(app.count("users WHERE email = 'late@example.edu'").await, 0);
}
