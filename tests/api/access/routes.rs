use std::collections::BTreeSet;

use reqwest::Method;
use scribe_domain::Role;
use scribe_proto::{rpc, v1 as pb};

use crate::harness::{NO_JOBS, StandIn, TestApp, fixtures::blank, status};

/// They show nothing of a workspace, or are how a stranger signs in, which has its own tests.
pub const OPEN: [&str; 15] = [
    "/livez",
    "/readyz",
    "/healthz",
    "/presentation/v3/context.json",
    "/robots.txt",
    "/auth/methods",
    "/auth/sign-in",
    "/auth/link",
    "/auth/set-password",
    "/auth/join-link",
    "/auth/sign-up",
    "/auth/oidc/{name}",
    "/auth/oidc/{name}/callback",
    "/auth/review",
    "/logout",
];

/// axum cannot list its routes, so they are read from the source.
fn declared() -> BTreeSet<String> {
    let files = walkdir::WalkDir::new(concat!(env!("CARGO_MANIFEST_DIR"), "/src/http"))
        .into_iter()
        .flatten();
    let source: String = files
        .filter_map(|file| std::fs::read_to_string(file.path()).ok())
        .collect();
    let literal = |call: &str| {
        Some(
            call.trim_start()
                .strip_prefix('"')?
                .split('"')
                .next()?
                .to_owned(),
        )
    };
    source
        .split(".route(")
        .skip(1)
        .filter_map(literal)
        .collect()
}

#[tokio::test]
async fn every_route_refuses_strangers_other_workspaces_low_roles_and_narrow_scopes() {
    let source = StandIn::start().await;
    source.serve("/page.png", blank(900, 400, "png"));
    let manifest = source.serve("/manifest", source.manifest(1).to_string());
    let app = TestApp::reaching(&source, NO_JOBS).await;
    let imported = app.import(&manifest).await.unwrap().item.unwrap().images;
    let page = app.page_with(&["private"]).await;
    let (outsider, reader) = (app.outsider().await, app.member(Role::Read).await.client);
    let reviewer = app.reviewer(&app.page_with(&["to review"]).await).await;
    let expected_revisions = vec![pb::ItemImageRevision {
        item_image_id: page.image,
        revision: 1,
    }];
    let export = pb::PrepareItemExportRequest {
        item_image_id: 0,
        item_id: page.item.clone(),
        format: 1,
        expected_revisions,
        reading_text: false,
    };
    let export = app
        .client
        .call(rpc::PrepareItemExport, export)
        .await
        .unwrap()
        .download_url;
    let selection = Some(pb::Selection {
        all: true,
        ..Default::default()
    });
    let bulk = pb::PrepareBulkExportRequest {
        selection,
        format: 1,
        ..Default::default()
    };
    let bulk = app
        .client
        .call(rpc::PrepareBulkExport, bulk)
        .await
        .unwrap()
        .download_url;
    let thumb = app.item(&page.item).await.images.remove(0).thumbnail_url;
    let display_service = thumb.replace("thumb.jpg", "display.jpg/900x400");
    let mut covered = BTreeSet::from(OPEN.map(str::to_owned));

    // With the statuses for a stranger, another workspace, a key without the scope, and the lowest role.
    let reads = [
        (
            "/v1/events",
            format!("/v1/events?item_image_id={}", page.image),
            "transcription:read",
            [401, 404, 403, 200],
        ),
        (
            "/v1/bulk-exports/{token}",
            bulk,
            "annotations:read",
            [401, 404, 403, 200],
        ),
        (
            "/v1/item-exports/{token}",
            export,
            "annotations:read",
            [401, 404, 403, 200],
        ),
        (
            "/v1/item-images/{id}/annotations/revisions/{revision}/hocr",
            format!(
                "/v1/item-images/{}/annotations/revisions/1/hocr",
                page.image
            ),
            "annotations:read",
            [401, 404, 403, 200],
        ),
        (
            "/v1/item-images/{id}/previews/{file}",
            format!("/v1/item-images/{}/previews/thumb.jpg", imported[0].id),
            "annotations:read",
            [401, 404, 403, 200],
        ),
        (
            "/v1/item-images/{id}/cuttings/{file}",
            format!("/v1/item-images/{}/cuttings/40,40,200,40.jpg", page.image),
            "annotations:read",
            [401, 404, 403, 200],
        ),
        (
            "/static/uploads/{name}",
            page.image_url.clone(),
            "annotations:read",
            [404, 404, 404, 200],
        ),
        (
            "/static/previews/{name}/{file}",
            thumb,
            "annotations:read",
            [404, 404, 404, 200],
        ),
        (
            "/static/previews/{name}/{file}/{size}/info.json",
            format!("{display_service}/info.json"),
            "annotations:read",
            [404, 404, 404, 200],
        ),
        (
            "/static/previews/{name}/{file}/{size}/full/{scale}/0/default.jpg",
            format!("{display_service}/full/full/0/default.jpg"),
            "annotations:read",
            [404, 404, 404, 200],
        ),
        (
            "/presentation/v3/{*path}",
            format!("/presentation/v3/item-image-{}/manifest", page.image),
            "",
            [404; 4],
        ),
        ("/site/{*path}", "/site/1".into(), "", [404; 4]),
        ("/c/{*path}", "/c/1/Papers".into(), "", [404; 4]),
        (
            "/i/{*path}",
            page.item.replace("item_", "/i/"),
            "",
            [404; 4],
        ),
        ("/p/{*path}", format!("/p/{}", page.image), "", [404; 4]),
    ];
    for (route, path, scope, expected) in reads {
        let callers = [
            &app.stranger(),
            &outsider,
            &app.key_without(&[scope]).await,
            &reader,
        ];
        assert_eq!(
            futures::future::join_all(callers.map(|caller| status(caller, &path))).await,
            expected,
            "{route}"
        );
        assert!(
            [403, 404].contains(&status(&reviewer, &path).await),
            "{route} as a reviewer"
        );
        covered.insert(route.to_owned());
    }

    // For a stranger, a key of another workspace, an admin key, and a workspace's admin.
    let form = serde_json::json!({ "token": "unknown", "email": "x@example.org", "currentPassword": "a wrong password", "password": "a long enough password" });
    let admin = app.member(Role::Admin).await.client;
    for (route, as_admin) in [
        ("/auth/password-links", 403),
        ("/auth/change-password", 403),
        ("/auth/join", 404),
    ] {
        for (caller, expected) in [
            (&app.stranger(), 401),
            (&outsider, 403),
            (&app.client, 403),
            (&admin, as_admin),
        ] {
            let answer = caller
                .request(Method::POST, route)
                .header("origin", app.url())
                .json(&form)
                .send()
                .await
                .unwrap();
            assert_eq!(answer.status(), expected, "{route}");
        }
        covered.insert(route.to_owned());
    }
    for (caller, expected) in [
        (&app.stranger(), 401),
        (&reader, 403),
        (&reviewer, 403),
        (&app.key_without(&["items:create"]).await, 403),
    ] {
        assert_eq!(
            caller
                .request(Method::PUT, "/v1/documents/k")
                .body("x")
                .send()
                .await
                .unwrap()
                .status(),
            expected
        );
    }
    covered.insert("/v1/documents/{key}".to_owned());
    assert_eq!(covered, declared());
}
