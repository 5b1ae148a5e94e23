use scribe_proto::{Code, rpc, v1 as pb};

use super::vendor::{Deployment, context_for};
use crate::harness::{
    code,
    fixtures::{blank, declaration, file},
};

#[tokio::test]
async fn rules_then_the_workspaces_default_choose_a_context_and_a_job_keeps_its_snapshot() {
    let Deployment {
        app,
        context: ruled,
        ..
    } = &Deployment::start(1, &[("jobs.concurrency", "0")]).await;
    let other = context_for(app, "hasty").await;
    let resolve = async |metadata: &str| {
        let chosen = app
            .client
            .call(
                rpc::ResolveContext,
                pb::ResolveContextRequest {
                    metadata_json: metadata.into(),
                    ..Default::default()
                },
            )
            .await
            .unwrap();
        (chosen.context.unwrap().id, chosen.is_default)
    };
    let get = async |context_id| {
        app.client
            .call(rpc::GetContext, pb::GetContextRequest { context_id })
            .await
            .unwrap()
            .context
            .unwrap()
    };
    let update = async |context| {
        app.client
            .call(
                rpc::UpdateContext,
                pb::UpdateContextRequest {
                    context: Some(context),
                },
            )
            .await
    };
    let system = resolve("").await.0;
    for (context_id, priority, operator) in [(other, 1, "starts_with"), (*ruled, 2, "eq")] {
        let conditions = vec![pb::RuleCondition {
            field: "year".into(),
            operator: operator.into(),
            value: "18".into(),
        }];
        let rule = Some(pb::ContextSelectionRule {
            id: 0,
            context_id,
            priority,
            conditions,
        });
        app.client
            .call(
                rpc::CreateSelectionRule,
                pb::CreateSelectionRuleRequest { rule },
            )
            .await
            .unwrap();
    }
    let chosen = [
        resolve(r#"{"year": 18}"#).await,
        resolve(r#"{"year": "1815"}"#).await,
        resolve("{}").await,
    ];
    assert_eq!(chosen, [(*ruled, false), (other, false), (system, true)]);
    let rules = async |page_token| {
        app.client
            .call(
                rpc::ListSelectionRules,
                pb::ListSelectionRulesRequest {
                    context_id: 0,
                    page_size: 1,
                    page_token,
                },
            )
            .await
            .unwrap()
    };
    assert_eq!(
        rules(rules(String::new()).await.next_page_token)
            .await
            .rules[0]
            .context_id,
        other
    );

    update(pb::Context {
        is_default: true,
        ..get(other).await
    })
    .await
    .unwrap();
    let image = blank(30, 20, "png");
    app.client
        .call(
            rpc::StartUploadBatch,
            declaration("b", &[("1.png", &image)]),
        )
        .await
        .unwrap();
    update(pb::Context {
        system_prompt: "Later".into(),
        ..get(other).await
    })
    .await
    .unwrap();
    app.client
        .call(
            rpc::DeleteContext,
            pb::DeleteContextRequest { context_id: other },
        )
        .await
        .unwrap();
    app.client
        .call(rpc::UploadItemImage, file("b", 1, &image))
        .await
        .unwrap();
    assert_eq!(
        app.count("jobs WHERE context ->> 'name' = 'hasty' AND context ->> 'system_prompt' = ''")
            .await,
        1
    );
    assert_eq!(resolve(r#"{"year": "1815"}"#).await, (system, true));

    assert_eq!(
        code(
            update(pb::Context {
                id: system,
                ..get(*ruled).await
            })
            .await
        ),
        Code::PermissionDenied
    );
    let unlisted = pb::Context {
        transcription_model: "https://elsewhere.example.org".into(),
        ..get(*ruled).await
    };
    assert_eq!(code(update(unlisted).await), Code::InvalidArgument);
    let catalog = format!(
        "{:?}",
        app.client
            .call(rpc::GetModelCatalog, Default::default())
            .await
            .unwrap()
    );
    assert!(
        catalog.contains("reader")
            && !catalog.contains("127.0.0.1")
            && !catalog.contains("planted")
    );
}

#[tokio::test]
async fn an_items_document_type_overrides_its_contexts_and_old_audits_are_swept() {
    let deployment = Deployment::start(1, &[("retention.interval", "100ms")]).await;
    let Deployment { app, context, .. } = &deployment;
    let page = deployment.upload(*context).await;
    app.finished(page.job).await;
    app.sql("UPDATE provider_audits SET created_at = now() - interval '91 days'")
        .await;

    let ledger = pb::SetItemDocumentTypeRequest {
        item_id: page.item.clone(),
        document_type: "ledger".into(),
    };
    app.client
        .call(rpc::SetItemDocumentType, ledger)
        .await
        .unwrap();
    let again = pb::CreateTranscriptionJobRequest {
        item_image_id: page.image,
        context_id: *context,
    };
    let job = app
        .finished(
            app.client
                .call(rpc::CreateTranscriptionJob, again)
                .await
                .unwrap()
                .job_id,
        )
        .await;

    assert!(
        job.attempts[0]
            .context_snapshot_json
            .contains(r#""document_type":"ledger""#)
    );
    app.until_count(
        "provider_audits WHERE created_at < now() - interval '1 day'",
        0,
    )
    .await;
    assert_eq!(deployment.audits(&page.item).await.len(), 1);
}

#[tokio::test]
async fn namesakes_and_repeated_rules_are_refused_but_stored_ones_can_be_edited() {
    let Deployment { app, context, .. } = &Deployment::start(1, &[("jobs.concurrency", "0")]).await;
    let request = pb::GetContextRequest {
        context_id: *context,
    };
    let stored = app
        .client
        .call(rpc::GetContext, request)
        .await
        .unwrap()
        .context
        .unwrap();
    let named = |name: &str| {
        Some(pb::Context {
            name: name.into(),
            ..stored.clone()
        })
    };
    let create = async |name| {
        app.client
            .call(
                rpc::CreateContext,
                pb::CreateContextRequest {
                    context: named(name),
                },
            )
            .await
    };
    let rename = async |name| {
        app.client
            .call(
                rpc::UpdateContext,
                pb::UpdateContextRequest {
                    context: named(name),
                },
            )
            .await
    };
    create("Old r\u{f4}les").await.unwrap();

    for name in ["old  RO\u{302}LES", "print"] {
        assert_eq!(
            [code(create(name).await), code(rename(name).await)],
            [Code::AlreadyExists; 2]
        );
    }
    app.sql(&format!(
        "UPDATE contexts SET name = 'print' WHERE id = {context}"
    ))
    .await;
    rename("print").await.unwrap();

    let condition = pb::RuleCondition {
        field: "a".into(),
        operator: "eq".into(),
        value: "b".into(),
    };
    let rule = pb::ContextSelectionRule {
        context_id: *context,
        conditions: vec![condition],
        ..Default::default()
    };
    let request = pb::CreateSelectionRuleRequest { rule: Some(rule) };
    app.client
        .call(rpc::CreateSelectionRule, request.clone())
        .await
        .unwrap();
    assert_eq!(
        code(app.client.call(rpc::CreateSelectionRule, request).await),
        Code::AlreadyExists
    );
}
