//! External JWTs, and the review links that their holders make.

use scribe_proto::{Client, Code, rpc, v1 as pb};
use serde_json::{Value, json};
use tempfile::NamedTempFile;

use super::{
    browser::{Browser, me},
    provider::Provider,
};
use crate::harness::{
    NO_JOBS, TestApp, Uploaded, code, eventually, fixtures::blank, status, stdout,
};

const REPOSITORY: &str = "https://repository.example.org";

struct Deployment {
    app: TestApp,
    provider: Provider,
    _settings: NamedTempFile,
}

impl Deployment {
    async fn start() -> Self {
        let provider = Provider::start().await;
        let issuer = &provider.issuer;
        let settings = tempfile::Builder::new().suffix(".toml").tempfile().unwrap();
        let text = format!(
            r#"[auth.jwt.repository]
            issuer = "{REPOSITORY}"
            audience = "scribe"
            jwks_url = "{issuer}/repository/keys"
            workspace = 1
            service_user = "repository"
            roles = [
              {{ claim = "curator", role = "write", scopes = ["items:read", "review_tokens:create"] }},
              {{ claim = "staff", role = "read" }},
            ]
            [auth.jwt.discovered]
            issuer = "{issuer}"
            audience = "scribe"
            workspace = 1
            service_user = "discovered"
            roles = [{{ claim = "staff", role = "create" }}]"#
        );
        std::fs::write(&settings, text).unwrap();
        let app = TestApp::with(
            &[
                NO_JOBS,
                &[("SCRIBE_CONFIG", settings.path().to_str().unwrap())],
            ]
            .concat(),
        )
        .await;
        Self {
            app,
            provider,
            _settings: settings,
        }
    }

    /// A curator's token, with `changes` to its claims. Null removes one.
    async fn token(&self, changes: Value) -> String {
        let expiry = chrono::Utc::now().timestamp() + 600;
        let mut claims = json!({ "iss": REPOSITORY, "aud": "scribe", "sub": "1", "exp": expiry, "roles": ["staff", "curator"] });
        let fields = claims.as_object_mut().unwrap();
        fields.extend(changes.as_object().unwrap().clone());
        fields.retain(|_, value| !value.is_null());
        self.provider.sign(claims).await
    }

    fn bearer(&self, token: &str) -> Client {
        self.app
            .stranger()
            .with_header("authorization", format!("Bearer {token}"))
    }

    async fn holder(&self, changes: Value) -> Client {
        self.bearer(&self.token(changes).await)
    }
}

async fn refusal(client: &Client) -> Option<Code> {
    client
        .call(rpc::GetAuthMe, pb::GetAuthMeRequest {})
        .await
        .err()
        .map(|error| error.code)
}

#[tokio::test]
async fn a_token_acts_as_its_service_user_in_its_workspace_with_its_first_mapped_role() {
    let deployment = Deployment::start().await;
    let elsewhere = deployment.app.new_workspace().await.to_string();
    let curator = deployment
        .holder(json!({}))
        .await
        .with_header("x-scribe-workspace-id", elsewhere);

    let who = me(&curator).await;
    let workspace = who.workspace.unwrap();
    assert_eq!(
        (&*who.auth_type, &*who.user.unwrap().name),
        ("external_jwt", "repository")
    );
    assert_eq!((workspace.id, &*workspace.role), (1, "write"));
    curator
        .call(rpc::ListItems, Default::default())
        .await
        .unwrap();
    assert_eq!(
        code(curator.call(rpc::ListContexts, Default::default()).await),
        Code::PermissionDenied
    );
    assert_eq!(
        code(curator.call(rpc::ListWorkspaces, Default::default()).await),
        Code::PermissionDenied
    );

    let staff = deployment
        .holder(json!({ "roles": "staff", "aud": ["other", "scribe"] }))
        .await;
    assert_eq!(me(&staff).await.workspace.unwrap().role, "read");
    let roles = |name| json!({ "roles": ["offline_access", name] });
    for (realm, client, role) in [("staff", "account", "read"), ("staff", "scribe", "write")] {
        let keycloak = json!({ "roles": null, "realm_access": roles(realm), "resource_access": { client: roles("curator") } });
        let holder = deployment.holder(keycloak).await;
        assert_eq!(me(&holder).await.workspace.unwrap().role, role);
    }
    let discovered = deployment
        .holder(json!({ "iss": deployment.provider.issuer }))
        .await;
    assert_eq!(me(&discovered).await.workspace.unwrap().role, "create");

    stdout(
        &mut deployment
            .app
            .scribe(&["admin", "user", "disable", "repository"]),
    )
    .await;
    assert_eq!(refusal(&curator).await, Some(Code::Unauthenticated));
}

#[tokio::test]
async fn a_token_reads_sources_only_in_its_workspace_and_with_the_scope() {
    let deployment = Deployment::start().await;
    let (app, outsider) = (&deployment.app, deployment.app.outsider().await);
    let ours = app.page_with(&["one"]).await.image_url;
    let theirs = Uploaded::item(&outsider, 0, &[("1.png", &blank(30, 20, "png"), "")])
        .await
        .unwrap()
        .remove(0)
        .image_url;
    let staff = deployment
        .holder(json!({ "roles": "staff" }))
        .await
        .with_header("x-scribe-workspace-id", "2");
    let curator = deployment.holder(json!({})).await;

    assert_eq!(
        [
            status(&staff, &ours).await,
            status(&staff, &theirs).await,
            status(&curator, &ours).await
        ],
        [200, 404, 404]
    );
}

#[tokio::test]
async fn a_token_is_refused_unless_every_claim_and_its_signature_hold() {
    let deployment = Deployment::start().await;
    let now = chrono::Utc::now().timestamp();
    for changes in [
        json!({ "iss": "https://other.example.org" }),
        json!({ "aud": "other" }),
        json!({ "aud": null }),
        json!({ "exp": null }),
        json!({ "exp": now - 120 }),
        json!({ "nbf": now + 300 }),
    ] {
        assert_eq!(
            refusal(&deployment.holder(changes.clone()).await).await,
            Some(Code::Unauthenticated),
            "{changes}"
        );
    }
    for roles in [json!(null), json!(["visitor"])] {
        assert_eq!(
            refusal(&deployment.holder(json!({ "roles": roles })).await).await,
            Some(Code::PermissionDenied)
        );
    }

    let (curator, staff) = (
        deployment.token(json!({})).await,
        deployment.token(json!({ "roles": "staff" })).await,
    );
    let (curator, staff): (Vec<_>, Vec<_>) =
        (curator.split('.').collect(), staff.split('.').collect());
    let claims =
        json!({ "iss": REPOSITORY, "aud": "scribe", "exp": now + 600, "roles": "curator" });
    let secret = jsonwebtoken::EncodingKey::from_secret(&[7; 32]);
    let symmetric = jsonwebtoken::encode(&Default::default(), &claims, &secret.unwrap()).unwrap();
    let unsigned = format!("eyJhbGciOiJub25lIn0.{}.", curator[1]);
    for token in [
        [staff[0], curator[1], staff[2]].join("."),
        symmetric,
        unsigned,
        "a.b.c".into(),
    ] {
        assert_eq!(
            refusal(&deployment.bearer(&token)).await,
            Some(Code::Unauthenticated),
            "{token}"
        );
    }
}

#[tokio::test]
async fn a_new_signing_key_is_picked_up_and_known_keys_outlast_an_outage() {
    let mut deployment = Deployment::start().await;
    let old = deployment.holder(json!({})).await;
    let never_fetched = deployment
        .holder(json!({ "iss": deployment.provider.issuer }))
        .await;
    assert_eq!(refusal(&old).await, None);

    deployment.provider.rotate().await;
    let new = deployment.holder(json!({})).await;
    eventually("the new key to be fetched", async || {
        refusal(&new).await.is_none().then_some(())
    })
    .await;
    assert_eq!(refusal(&old).await, Some(Code::Unauthenticated));

    deployment.provider.stop().await;
    assert_eq!(refusal(&new).await, None);
    assert_eq!(refusal(&never_fetched).await, Some(Code::Unavailable));
}

#[tokio::test]
async fn a_review_link_signs_one_browser_in_for_one_image() {
    let deployment = Deployment::start().await;
    let (app, curator) = (&deployment.app, deployment.holder(json!({})).await);
    let (page, other) = (
        app.page_with(&["to review"]).await,
        app.page_with(&["private"]).await,
    );
    let request = |item_image_id| pb::CreateEditorReviewTokenRequest {
        item_image_id,
        reviewer_subject: "42".into(),
        reviewer_name: "A Reviewer".into(),
        ..Default::default()
    };
    assert_eq!(
        code(
            app.client
                .call(rpc::CreateEditorReviewToken, request(page.image))
                .await
        ),
        Code::PermissionDenied
    );
    assert_eq!(
        code(
            curator
                .call(rpc::CreateEditorReviewToken, request(999))
                .await
        ),
        Code::NotFound
    );
    let link = curator
        .call(rpc::CreateEditorReviewToken, request(page.image))
        .await
        .unwrap();
    assert_eq!((link.workspace_id, &link.item_id), (1, &page.item));
    assert_eq!(
        app.count("links WHERE expires_at - now() BETWEEN '240s' AND '300s'")
            .await,
        1
    );

    let path = link.review_url.strip_prefix(app.url()).unwrap();
    app.stranger()
        .request(reqwest::Method::HEAD, path)
        .send()
        .await
        .unwrap();
    let mut browser = Browser::on(app.url());
    assert_eq!(
        browser.visit(path).await,
        format!(
            "/editor?itemImageId={}&workspace_id=1&itemId={}",
            page.image, page.item
        )
    );
    assert_eq!(
        Browser::on(app.url()).visit(path).await,
        "/sign-in?error=review_link"
    );
    assert_eq!(
        app.count("sessions WHERE expires_at - now() BETWEEN '7100s' AND '7200s'")
            .await,
        1
    );

    let (who, reviewer) = (browser.me().await, browser.client());
    assert_eq!(
        (&*who.auth_type, &*who.user.unwrap().name),
        ("review_session", "A Reviewer")
    );
    let read = async |item_image_id| {
        reviewer
            .call(
                rpc::GetAnnotationPage,
                pb::GetAnnotationPageRequest { item_image_id },
            )
            .await
    };
    read(page.image).await.unwrap();
    assert_eq!(code(read(other.image).await), Code::NotFound);
    let job = pb::CreateTranscriptionJobRequest {
        item_image_id: page.image,
        ..Default::default()
    };
    assert_eq!(
        code(reviewer.call(rpc::CreateTranscriptionJob, job).await),
        Code::PermissionDenied
    );

    let late = curator
        .call(rpc::CreateEditorReviewToken, request(page.image))
        .await
        .unwrap();
    app.sql("UPDATE links SET expires_at = now(); UPDATE sessions SET expires_at = now()")
        .await;
    assert_eq!(code(read(page.image).await), Code::Unauthenticated);
    assert_eq!(
        browser.visit(&late.review_url).await,
        "/sign-in?error=review_link"
    );
}
