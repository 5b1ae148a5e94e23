use std::cmp::Reverse;

use scribe_domain::{Condition, RuleId, limits::WORKSPACE_RECORDS};
use scribe_proto::v1 as pb;
use scribe_store::contexts::{
    self, Refusal,
    rules::{self, Rule},
};

use crate::rpc::{ApiError, Call, Reply, check_metadata};

pub async fn list(
    call: Call,
    request: pb::ListSelectionRulesRequest,
) -> Reply<pb::ListSelectionRulesResponse> {
    let only = match request.context_id {
        0 => None,
        id => Some(call.context(id).await?.id),
    };
    let list = format!("rules:{}", request.context_id);
    let paging =
        call.paging::<(Reverse<i32>, RuleId)>(&list, request.page_size, &request.page_token)?;
    let place = |rule: &Rule| (Reverse(rule.priority), rule.id);
    let mut found = rules::list(call.app.store.pool(), call.workspace()).await?;
    found.retain(|rule| {
        only.is_none_or(|only| only == rule.context_id) && Some(place(rule)) > paging.after
    });
    let next_page_token = paging.finish(&mut found, place);
    Ok(pb::ListSelectionRulesResponse {
        rules: found.into_iter().map(view).collect(),
        next_page_token,
    })
}

pub async fn create(
    call: Call,
    request: pb::CreateSelectionRuleRequest,
) -> Reply<pb::CreateSelectionRuleResponse> {
    let rule = request.rule.unwrap_or_default();
    let condition = |pb::RuleCondition {
                         field,
                         operator,
                         value,
                     }| {
        let operator = operator
            .parse()
            .map_err(|_| ApiError::invalid_argument("operator is not one that rules have"))?;
        Ok(Condition {
            field: field.trim().to_owned(),
            operator,
            value,
        })
    };
    let conditions = rule
        .conditions
        .into_iter()
        .map(condition)
        .collect::<Reply<Vec<_>>>()?;
    match rules::create(
        &call.app.store,
        call.workspace(),
        rule.context_id.into(),
        rule.priority,
        &conditions,
    )
    .await?
    {
        Ok(rule) => Ok(pb::CreateSelectionRuleResponse {
            rule: Some(view(rule)),
        }),
        Err(Refusal::Full) => Err(ApiError::resource_exhausted(format!(
            "a workspace has at most {WORKSPACE_RECORDS} rules; delete one"
        ))),
        Err(Refusal::Duplicate) => Err(ApiError::already_exists(
            "the workspace has this rule already",
        )),
        Err(_) => Err(ApiError::missing("context")),
    }
}

pub async fn delete(
    call: Call,
    request: pb::DeleteSelectionRuleRequest,
) -> Reply<pb::DeleteSelectionRuleResponse> {
    let deleted = rules::delete(
        call.app.store.pool(),
        call.workspace(),
        request.rule_id.into(),
    )
    .await?;
    deleted
        .then_some(pb::DeleteSelectionRuleResponse {})
        .ok_or(ApiError::missing("rule"))
}

pub async fn resolve(
    call: Call,
    request: pb::ResolveContextRequest,
) -> Reply<pb::ResolveContextResponse> {
    check_metadata(&request.metadata_json)?;
    let fallback = call.app.actors.registry.system_default();
    let about = contexts::rules::About {
        metadata: request.metadata_json,
        collection: crate::rpc::collection(&request.collection)?,
        ..Default::default()
    };
    let chosen = contexts::choose(&call.app.store, call.workspace(), &about, fallback).await?;
    Ok(pb::ResolveContextResponse {
        context: Some(super::contexts::view(&call, chosen.context)),
        is_default: !chosen.by_rule,
    })
}

fn view(rule: Rule) -> pb::ContextSelectionRule {
    let condition = |Condition {
                         field,
                         operator,
                         value,
                     }| pb::RuleCondition {
        field,
        operator: operator.to_string(),
        value,
    };
    pb::ContextSelectionRule {
        id: rule.id.into(),
        context_id: rule.context_id.into(),
        priority: rule.priority,
        conditions: rule.conditions.0.into_iter().map(condition).collect(),
    }
}
