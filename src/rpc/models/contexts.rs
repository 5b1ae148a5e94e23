use scribe_domain::ModelChoice;
use scribe_proto::v1 as pb;
use scribe_remote::providers::Caller;
use scribe_store::contexts::{self, Context, Draft, MAX_CONTEXTS, Refusal, Select, audits};

use crate::rpc::{ApiError, Call, Reply, document_type, optional_id, timestamp};

pub async fn list(call: Call, request: pb::ListContextsRequest) -> Reply<pb::ListContextsResponse> {
    let paging = call.paging(
        &format!("contexts:{}", request.system_only),
        request.page_size,
        &request.page_token,
    )?;
    let select = Select {
        system_only: request.system_only,
        after: paging.after,
        limit: paging.limit(),
    };
    let mut found = contexts::list(call.app.store.pool(), call.workspace(), select).await?;
    let next_page_token = paging.finish(&mut found, |context| context.id);
    Ok(pb::ListContextsResponse {
        contexts: found.into_iter().map(|it| view(&call, it)).collect(),
        next_page_token,
    })
}

pub async fn get(call: Call, request: pb::GetContextRequest) -> Reply<pb::GetContextResponse> {
    Ok(pb::GetContextResponse {
        context: Some(view(&call, call.context(request.context_id).await?)),
    })
}

pub async fn create(
    call: Call,
    request: pb::CreateContextRequest,
) -> Reply<pb::CreateContextResponse> {
    let draft = call.draft(request.context.unwrap_or_default()).await?;
    let created = contexts::create(
        &call.app.store,
        call.workspace(),
        call.principal.author.user_id,
        &draft,
    )
    .await?;
    Ok(pb::CreateContextResponse {
        context: Some(view(&call, created.map_err(refused)?)),
    })
}

pub async fn update(
    call: Call,
    request: pb::UpdateContextRequest,
) -> Reply<pb::UpdateContextResponse> {
    let context = request.context.unwrap_or_default();
    let (id, draft) = (context.id.into(), call.draft(context).await?);
    let updated = contexts::update(&call.app.store, call.workspace(), id, &draft).await?;
    Ok(pb::UpdateContextResponse {
        context: Some(view(&call, updated.map_err(refused)?)),
    })
}

pub async fn delete(
    call: Call,
    request: pb::DeleteContextRequest,
) -> Reply<pb::DeleteContextResponse> {
    contexts::delete(&call.app.store, call.workspace(), request.context_id.into())
        .await?
        .map_err(refused)?;
    Ok(pb::DeleteContextResponse {})
}

pub async fn metrics(
    call: Call,
    request: pb::GetContextMetricsRequest,
) -> Reply<pb::GetContextMetricsResponse> {
    let (db, context) = (
        call.app.store.pool(),
        call.context(request.context_id).await?.id,
    );
    let corrections = contexts::corrections(db, call.workspace(), context).await?;
    let tokens = audits::tokens(db, call.workspace(), context).await?;
    let metrics = pb::ContextMetrics {
        context_id: context.into(),
        total_runs: corrections.runs.unsigned_abs(),
        corrected_runs: corrections.corrected_runs.unsigned_abs(),
        avg_levenshtein_distance: corrections.mean_distance,
        input_tokens: tokens.input.unsigned_abs(),
        output_tokens: tokens.output.unsigned_abs(),
        thought_tokens: tokens.thought.unsigned_abs(),
        billed_output_tokens: (tokens.output + tokens.thought).unsigned_abs(),
    };
    Ok(pb::GetContextMetricsResponse {
        metrics: Some(metrics),
    })
}

impl Call {
    pub(super) async fn context(&self, id: u64) -> Reply<Context> {
        contexts::get(self.app.store.pool(), self.workspace(), id.into())
            .await?
            .ok_or(ApiError::missing("context"))
    }

    async fn draft(&self, context: pb::Context) -> Reply<Draft> {
        let models = ModelChoice {
            segmentation_model: context.segmentation_model,
            transcription_provider: context.transcription_provider,
            transcription_model: context.transcription_model.trim().to_owned(),
            temperature: context.temperature,
            system_prompt: context.system_prompt,
            thinking: context.thinking.parse().ok(),
            document_type: document_type(&context.document_type)?.unwrap_or_default(),
            languages: context.languages,
            hand: optional_id(context.hand_id),
        };
        if let Some(hand) = models.hand {
            self.hand(hand)
                .await?
                .model()
                .ok_or(ApiError::missing("hand"))?;
        }
        let installed = self
            .app
            .actors
            .registry
            .check(&Caller::new(self.workspace(), Default::default()), &models)
            .await;
        installed.map_err(|error| ApiError::invalid_argument(error.to_string()))?;
        let name = context.name.trim().to_owned();
        Ok(Draft {
            name,
            description: context.description,
            is_default: context.is_default,
            models,
        })
    }
}

fn refused(refusal: Refusal) -> ApiError {
    match refusal {
        Refusal::Missing => ApiError::missing("context"),
        Refusal::ReadOnly => {
            ApiError::permission_denied("a system context cannot be changed; make one of your own")
        }
        Refusal::OfHand => ApiError::failed_precondition(
            "this context belongs to a learnt hand, and is deleted with it",
        ),
        Refusal::Duplicate => {
            ApiError::already_exists("there is a context of this name already; choose another name")
        }
        Refusal::Full => ApiError::resource_exhausted(format!(
            "a workspace has at most {MAX_CONTEXTS} contexts; delete one"
        )),
    }
}

pub(super) fn view(call: &Call, context: Context) -> pb::Context {
    let is_system_default =
        context.user_id.is_none() && context.name == call.app.actors.registry.system_default();
    let models = context.models.0;
    pb::Context {
        id: context.id.into(),
        user_id: context.user_id.map_or(0, Into::into),
        name: context.name,
        description: context.description,
        is_default: context.is_default || is_system_default,
        segmentation_model: models.segmentation_model,
        transcription_provider: models.transcription_provider,
        transcription_model: models.transcription_model,
        temperature: models.temperature,
        system_prompt: models.system_prompt,
        thinking: models.thinking.map(|it| it.to_string()).unwrap_or_default(),
        created_at: timestamp(context.created_at),
        updated_at: timestamp(context.updated_at),
        document_type: models.document_type.to_string(),
        languages: models.languages,
        hand_id: models.hand.map_or(0, Into::into),
    }
}
