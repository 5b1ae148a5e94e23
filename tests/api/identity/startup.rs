use std::os::unix::fs::PermissionsExt;

use crate::harness::{NO_JOBS, Server, TestApp, scribe, stdout};

#[tokio::test]
async fn a_replica_with_the_wrong_secret_key_or_none_refuses_to_start() {
    let app = TestApp::with(NO_JOBS).await;
    let other = "another-key-of-more-than-32-characters";
    for (key, complaint) in [
        (Some(other), "not the one"),
        (Some("short"), "at least 32"),
        (None, "needs auth.secret_key"),
    ] {
        let mut serve = app.scribe(&["serve", "--listen", "127.0.0.1:0"]);
        serve
            .env_remove("SCRIBE_AUTH__SECRET_KEY")
            .envs(key.map(|key| ("SCRIBE_AUTH__SECRET_KEY", key)));
        let output = serve.output().await.unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(1) && said.contains(complaint),
            "{said}"
        );
    }
    assert_eq!(app.count("workspaces").await, 1);
}

#[tokio::test]
async fn the_local_admin_key_outlasts_a_restart_and_is_replaced_once_revoked() {
    let folder = tempfile::TempDir::new().unwrap();
    std::fs::set_permissions(&folder, PermissionsExt::from_mode(0o755)).unwrap();
    let data = folder.path().join("data");
    let environment = [
        ("SCRIBE_DATA", data.to_str().unwrap()),
        ("SCRIBE_WORKER__EMBEDDED", "false"),
    ];
    let environment = environment.map(|(name, value)| (name.to_owned(), value.to_owned()));

    let mut keys = Vec::new();
    for start in 1..=3 {
        let mut server = Server::start(scribe(&environment, &["serve"])).await;
        let client: serde_json::Value =
            serde_json::from_slice(&std::fs::read(data.join("client.json")).unwrap()).unwrap();
        keys.push(client["api_key"].clone());
        if start == 2 {
            stdout(&mut scribe(&environment, &["admin", "key", "delete", "1"])).await;
        }
        server.stop().await;
    }

    assert!(keys[0] == keys[1] && keys[1] != keys[2]);
    assert_eq!(
        data.join("secret.key")
            .metadata()
            .unwrap()
            .permissions()
            .mode()
            & 0o777,
        0o600
    );
}
