use std::os::unix::fs::PermissionsExt;

use scribe_proto::{Client, rpc};
use serde_json::Value;

use crate::harness::{Server, Uploaded, fixtures::blank, scribe, status, stdout};

#[tokio::test]
async fn a_data_folder_alone_gives_a_service_that_keeps_its_items_and_key_through_a_kill() {
    let data = tempfile::tempdir().unwrap();
    let environment = [("SCRIBE_DATA".to_owned(), data.path().display().to_string())];
    let start = async || {
        let server = Server::start(scribe(&environment, &["serve"])).await;
        let file: Value =
            serde_json::from_slice(&std::fs::read(data.path().join("client.json")).unwrap())
                .unwrap();
        assert_eq!(file["url"], server.url);
        (server, file["api_key"].as_str().unwrap().to_owned())
    };
    let (mut server, key) = start().await;
    assert_eq!(
        data.path()
            .join("client.json")
            .metadata()
            .unwrap()
            .permissions()
            .mode()
            & 0o777,
        0o600
    );
    let client = Client::new(&server.url, &key);
    assert_eq!(
        [
            status(&client, "/livez").await,
            status(&client, "/readyz").await
        ],
        [200, 200]
    );
    let page = Uploaded::item(&client, 0, &[("1.png", &blank(30, 20, "png"), "")])
        .await
        .unwrap()
        .remove(0);

    server.kill().await;
    let (mut server, kept) = start().await;
    assert_eq!(kept, key);
    let items = Client::new(&server.url, &key)
        .call(rpc::ListItems, Default::default())
        .await
        .unwrap()
        .items;
    assert_eq!(items[0].id, page.item);
    assert!(server.stop().await.success());
    assert!(
        stdout(&mut scribe(&environment, &["admin", "check"]))
            .await
            .contains("consistent")
    );
}

#[tokio::test]
async fn an_unknown_setting_is_refused_by_name() {
    let environment = [("SCRIBE_JOBS__CONCURENCY".to_owned(), "1".to_owned())];
    let output = scribe(&environment, &["serve"]).output().await.unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("concurency"));
}
