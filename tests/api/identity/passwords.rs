use scribe_domain::Role;
use serde_json::{Value, json};

use super::browser::{Browser, PASSWORD, token};
use crate::harness::{NO_JOBS, TestApp, header, stdout};

const EMAIL: &str = "person@example.org";

#[tokio::test]
async fn the_first_link_makes_one_administrator() {
    let mut app = TestApp::with(NO_JOBS).await;
    let link = app.server.next_line().await;
    let replica_link = app.replica(&[]).await.next_line().await;
    let mut browser = Browser::on(app.url());
    let form = |link: &str, email: &str, password: &str| json!({ "token": token(link), "email": email, "name": " Zoë ", "password": password });

    let described: Value = browser
        .post("/auth/link", json!({ "token": token(&link) }))
        .await
        .json()
        .await
        .unwrap();
    assert_eq!(described["purpose"], "first_admin");
    for mistake in [
        form(&link, EMAIL, "too short"),
        form(&link, "nul\0@example.org", PASSWORD),
        json!([PASSWORD]),
    ] {
        let answer = browser.post("/auth/set-password", mistake).await;
        assert_eq!(answer.status(), 400);
        assert!(!answer.text().await.unwrap().contains(PASSWORD));
    }
    let answer = browser
        .post(
            "/auth/set-password",
            form(&link, " Person@Example.org ", PASSWORD),
        )
        .await;
    assert!(
        header(&answer, "set-cookie").contains("HttpOnly; SameSite=Lax; Path=/; Max-Age=1209600")
    );

    let me = browser.me().await;
    let (user, workspace) = (me.user.unwrap(), me.workspace.unwrap());
    assert_eq!(
        (&*me.auth_type, &*user.email, &*user.name, user.is_admin),
        ("session", EMAIL, "Zoë", true)
    );
    assert_eq!(
        (workspace.id, &*workspace.role, user.default_workspace_id),
        (1, "admin", 1)
    );
    for spent in [&link, &replica_link] {
        assert_eq!(
            browser
                .post(
                    "/auth/set-password",
                    form(spent, "second@example.org", PASSWORD)
                )
                .await
                .status(),
            404
        );
    }
    assert_eq!(
        app.count("users WHERE password_hash LIKE '$argon2id$%'")
            .await,
        1
    );
    assert!(!app.server.log().contains(PASSWORD));
}

#[tokio::test]
async fn a_password_signs_in_until_the_user_is_disabled_and_signing_out_ends_the_session() {
    let app = TestApp::with(NO_JOBS).await;
    let first = Browser::with_password(&app, EMAIL, &[]).await;
    let mut browser = Browser::on(app.url());
    let wrong = browser
        .sign_in(EMAIL, "not the password")
        .await
        .text()
        .await
        .unwrap();
    assert_eq!(
        browser
            .sign_in("nobody@example.org", PASSWORD)
            .await
            .text()
            .await
            .unwrap(),
        wrong
    );
    assert_eq!(
        browser
            .sign_in("PERSON@example.org", PASSWORD)
            .await
            .status(),
        204
    );

    let kept = browser.cookies.clone();
    assert_eq!(browser.post("/logout", json!({})).await.status(), 204);
    assert!(browser.cookies.is_empty());
    browser.cookies = kept;
    assert!(!browser.me().await.authenticated && first.me().await.authenticated);

    stdout(&mut app.scribe(&["admin", "user", "disable", EMAIL])).await;
    assert_eq!(
        browser.sign_in(EMAIL, PASSWORD).await.text().await.unwrap(),
        wrong
    );
    assert!(
        stdout(&mut app.scribe(&["admin", "user", "list"]))
            .await
            .contains("person@example.org\tdisabled")
    );
    stdout(&mut app.scribe(&["admin", "user", "enable", EMAIL])).await;
    assert!(!first.me().await.authenticated);
    assert_eq!(browser.sign_in(EMAIL, PASSWORD).await.status(), 204);
}

#[tokio::test]
async fn guesses_are_counted_across_replicas_and_one_guesser_cannot_lock_a_person_out() {
    let app = TestApp::with(&[NO_JOBS, &[("http.trusted_proxies", "127.0.0.1")]].concat()).await;
    let replica = app.replica(&[]).await;
    Browser::with_password(&app, EMAIL, &[]).await;
    let attempt = async |url: &str, address: &str, password: &str| {
        let mut browser = Browser::on(url);
        browser.headers.push(("x-forwarded-for", address.into()));
        browser.sign_in(EMAIL, password).await
    };

    let guesses = [app.url(), &replica.url]
        .into_iter()
        .cycle()
        .take(14)
        .map(|url| attempt(url, "192.0.2.1", "a guess"));
    let answers = futures::future::join_all(guesses).await;
    assert_eq!(
        answers
            .iter()
            .filter(|answer| answer.status() == 401)
            .count(),
        10
    );
    let refused = attempt(app.url(), "192.0.2.1", PASSWORD).await;
    assert_eq!(refused.status(), 429);
    assert!((700..=900).contains(&header(&refused, "retry-after").parse().unwrap()));
    assert_eq!(
        attempt(app.url(), "192.0.2.2", PASSWORD).await.status(),
        204
    );

    attempt(app.url(), "192.0.2.3", "a guess").await;
    app.sql("UPDATE password_attempts SET attempts = 100").await;
    assert_eq!(
        attempt(app.url(), "192.0.2.4", PASSWORD).await.status(),
        429
    );
    app.sql("UPDATE password_attempts SET expires_at = now()")
        .await;
    assert_eq!(
        attempt(app.url(), "192.0.2.1", PASSWORD).await.status(),
        204
    );
}

#[tokio::test]
async fn a_new_password_needs_the_old_one_and_ends_other_sessions() {
    let app = TestApp::with(NO_JOBS).await;
    let mut browser = Browser::with_password(&app, EMAIL, &[]).await;
    let mut other = Browser::on(app.url());
    other.sign_in(EMAIL, PASSWORD).await;

    let form =
        |current: &str| json!({ "currentPassword": current, "password": "ein neues Paßwort" });
    assert_eq!(
        browser
            .post("/auth/change-password", form("a guess"))
            .await
            .status(),
        403
    );
    assert_eq!(
        browser
            .post("/auth/change-password", form(PASSWORD))
            .await
            .status(),
        204
    );

    assert!(browser.me().await.authenticated && !other.me().await.authenticated);
    assert_eq!(other.sign_in(EMAIL, PASSWORD).await.status(), 401);
    assert_eq!(
        other.sign_in(EMAIL, "ein neues Paßwort").await.status(),
        204
    );
}

#[tokio::test]
async fn only_a_system_administrator_issues_links_and_only_the_newest_works() {
    let app = TestApp::with(NO_JOBS).await;
    let invited = json!({ "email": app.member(Role::Read).await.email });
    let mut admin = Browser::with_password(&app, EMAIL, &["--role", "admin"]).await;
    assert_eq!(
        admin
            .post("/auth/password-links", invited.clone())
            .await
            .status(),
        403
    );

    stdout(&mut app.scribe(&["admin", "user", "promote", EMAIL])).await;
    assert_eq!(
        admin
            .post(
                "/auth/password-links",
                json!({ "email": "nobody@example.org" })
            )
            .await
            .status(),
        404
    );
    let mut statuses = Vec::new();
    let mut issue = async || {
        admin
            .post("/auth/password-links", invited.clone())
            .await
            .json::<Value>()
            .await
            .unwrap()
    };
    let (old, new) = (issue().await, issue().await);
    for link in [&old, &new, &new] {
        let form = json!({ "token": token(link["url"].as_str().unwrap()), "password": PASSWORD });
        statuses.push(
            Browser::on(app.url())
                .post("/auth/set-password", form)
                .await
                .status(),
        );
    }
    assert_eq!(statuses, [404, 204, 404]);
}

#[tokio::test]
async fn with_passwords_off_only_the_first_link_still_works() {
    let mut app = TestApp::with(NO_JOBS).await;
    Browser::with_password(&app, EMAIL, &[]).await;
    let link = stdout(&mut app.scribe(&["admin", "user", "link", EMAIL])).await;
    app.restart(&[("auth.passwords", "false")]).await;
    let mut browser = Browser::on(app.url());

    assert_eq!(
        browser
            .get("/auth/methods")
            .await
            .json::<Value>()
            .await
            .unwrap()["passwords"],
        false
    );
    assert_eq!(browser.sign_in(EMAIL, PASSWORD).await.status(), 400);
    assert_eq!(
        browser
            .post(
                "/auth/set-password",
                json!({ "token": token(&link), "password": PASSWORD })
            )
            .await
            .status(),
        400
    );
    let first =
        json!({ "token": token(&app.server.next_line().await), "email": "first@example.org" });
    assert_eq!(
        browser.post("/auth/set-password", first).await.status(),
        204
    );
    assert!(browser.me().await.user.unwrap().is_admin);
}
