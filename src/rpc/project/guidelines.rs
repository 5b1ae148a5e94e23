use scribe_domain::{Selection, limits::WORKSPACE_RECORDS};
use scribe_proto::v1 as pb;
use scribe_store::guidelines::{self, Guidelines, Saved};

use crate::rpc::{ApiError, Call, Reply, collection, timestamp};

pub async fn list(
    call: Call,
    request: pb::ListGuidelinesRequest,
) -> Reply<pb::ListGuidelinesResponse> {
    let item_id = request
        .selection
        .as_ref()
        .map_or("", |asked| &asked.item_id);
    if let Some(image) = call.principal.only_image
        && call.image(image.into()).await?.key.item.to_string() != item_id
    {
        return Err(ApiError::missing("item"));
    }
    let holding_in = match request.selection {
        None => None,
        asked => Some(match call.selection(asked).await? {
            Selection::Collection(path) => path,
            Selection::Item(item) => call.item(&item.to_string()).await?.collection,
        }),
    };
    let found =
        guidelines::list(call.app.store.pool(), call.workspace(), holding_in.as_ref()).await?;
    Ok(pb::ListGuidelinesResponse {
        guidelines: found.into_iter().map(view).collect(),
    })
}

pub async fn save(
    call: Call,
    request: pb::SaveGuidelinesRequest,
) -> Reply<pb::SaveGuidelinesResponse> {
    let collection = collection(&request.collection)?;
    if request.expected_revision == 0 {
        call.members(&Selection::Collection(collection.clone()))
            .await?;
    }
    let saved = guidelines::save(
        &call.app.store,
        call.workspace(),
        &collection,
        request.expected_revision.try_into().unwrap_or(i64::MAX),
        request.text.trim(),
        &call.principal.author,
    );
    match saved.await? {
        Saved::Applied(now) => Ok(pb::SaveGuidelinesResponse {
            guidelines: now.map(view),
        }),
        Saved::Stale => Err(ApiError::aborted(
            "someone has changed these guidelines since you opened them; read theirs before you save yours",
        )),
        Saved::Full => Err(ApiError::resource_exhausted(format!(
            "a workspace has guidelines for at most {WORKSPACE_RECORDS} collections; remove some first"
        ))),
    }
}

fn view(guidelines: Guidelines) -> pb::Guidelines {
    pb::Guidelines {
        collection: guidelines.collection.to_string(),
        text: guidelines.text,
        revision: guidelines.revision.unsigned_abs(),
        author_name: guidelines.author_name,
        updated_at: timestamp(guidelines.updated_at),
    }
}
