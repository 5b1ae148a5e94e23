use scribe::auth::Keyring;
use scribe_domain::{Role, WorkspaceId};
use scribe_proto::{Client, Code, ConnectError, rpc, v1 as pb};
use scribe_store::identity::secrets;
use secrecy::ExposeSecret;

use crate::harness::{NO_JOBS, SECRET_KEY, TestApp, code};

async fn create(
    client: &Client,
    scope: &str,
    value: &str,
) -> Result<pb::ProviderSecretRecord, ConnectError> {
    let (provider, name) = ("openai".into(), "Billing account".into());
    let request = pb::CreateProviderSecretRequest {
        provider,
        name,
        api_key: value.into(),
        scope: scope.into(),
    };
    Ok(client
        .call(rpc::CreateProviderSecret, request)
        .await?
        .provider_secret
        .unwrap())
}

#[tokio::test]
async fn workspace_secrets_are_for_admins_and_personal_ones_for_their_owner_alone() {
    let app = TestApp::with(NO_JOBS).await;
    let (admin, writer) = (
        app.member(Role::Admin).await.client,
        app.member(Role::Write).await.client,
    );
    assert_eq!(
        code(create(&writer, "workspace", "shared-0001").await),
        Code::PermissionDenied
    );
    let shared = create(&admin, "workspace", "shared-0001").await.unwrap();
    let personal = create(&writer, "user", "personal-0002").await.unwrap();

    let list = async |client: &Client| {
        client
            .call(rpc::ListProviderSecrets, Default::default())
            .await
            .unwrap()
            .provider_secrets
    };
    assert_eq!(list(&writer).await, [shared.clone(), personal.clone()]);
    assert_eq!(list(&admin).await, std::slice::from_ref(&shared));

    let delete = async |client: &Client, secret_id| {
        client
            .call(
                rpc::DeleteProviderSecret,
                pb::DeleteProviderSecretRequest { secret_id },
            )
            .await
    };
    assert_eq!(
        code(delete(&writer, shared.id).await),
        Code::PermissionDenied
    );
    assert_eq!(code(delete(&admin, personal.id).await), Code::NotFound);
    delete(&admin, shared.id).await.unwrap();
    delete(&writer, personal.id).await.unwrap();
    assert_eq!(list(&writer).await, []);
}

#[tokio::test]
async fn a_secret_is_stored_encrypted_and_a_personal_one_is_found_only_for_its_owner() {
    let app = TestApp::with(NO_JOBS).await;
    let admin = app.member(Role::Admin).await;
    create(&admin.client, "workspace", "planted-old")
        .await
        .unwrap();
    assert_eq!(
        create(&admin.client, "workspace", " planted-new1\r\n")
            .await
            .unwrap()
            .key_hint,
        "new1"
    );
    create(&admin.client, "user", "planted-own").await.unwrap();
    let garbled = create(&admin.client, "user", "planted\nin two")
        .await
        .unwrap_err();
    assert_eq!(
        (garbled.code, garbled.message.contains("planted")),
        (Code::InvalidArgument, false)
    );

    let keyring = Keyring::new(&SECRET_KEY.into()).unwrap();
    for (person, expected) in [
        (None, "planted-new1"),
        (Some(admin.id), "planted-own"),
        (Some(999), "planted-new1"),
    ] {
        let found = secrets::for_provider(
            &app.db,
            &keyring,
            WorkspaceId(1),
            person.map(Into::into),
            "openai",
        )
        .await;
        assert_eq!(found.unwrap().unwrap().expose_secret(), expected);
    }
    assert_eq!(
        app.count("provider_secrets WHERE position('planted' IN ciphertext) > 0")
            .await,
        0
    );
    assert!(!app.server.log().contains("planted"));
}
