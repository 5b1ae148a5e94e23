use scribe_actors::pages::PageCommand;
use scribe_domain::{PageState, Role, Selection};
use scribe_proto::v1 as pb;
use scribe_store::{
    identity::members,
    images, items,
    review::{self, NextPageQuery},
};

use crate::rpc::{ApiError, Call, Reply, items::view::state_view, optional_id};

pub async fn set_state(
    call: Call,
    request: pb::SetPageStateRequest,
) -> Reply<pb::SetPageStateResponse> {
    let state = PageState::ALL
        .iter()
        .copied()
        .find(|&state| state_view(state) == request.state());
    let (state, note) = (
        state.ok_or(ApiError::invalid_argument("state is unknown"))?,
        request.note.trim(),
    );
    if !note.is_empty() && state != PageState::InProgress {
        return Err(ApiError::invalid_argument(
            "a note goes with the state IN_PROGRESS, which returns the page",
        ));
    }
    let command = PageCommand::SetState {
        expected: request.expected_revision.into(),
        state,
        note: note.to_owned(),
    };
    call.command(request.item_image_id, command).await?;
    Ok(pb::SetPageStateResponse {
        image: call.page_view(request.item_image_id.into()).await?,
    })
}

pub async fn assign(call: Call, request: pb::AssignItemsRequest) -> Reply<pb::AssignItemsResponse> {
    let (items, mut user) = (
        call.selected(request.selection).await?,
        optional_id(request.user_id),
    );
    if user.is_some() || !request.email.is_empty() {
        let members = members::list(call.app.store.pool(), call.workspace()).await?;
        let is_meant = |member: &&members::Member| match user {
            Some(user) => member.user_id == user,
            None => member.email.eq_ignore_ascii_case(request.email.trim()),
        };
        let member = members
            .iter()
            .find(is_meant)
            .ok_or(ApiError::missing("member"))?;
        user = Some(member.user_id);
        if matches!(member.role, Role::Read | Role::Create) {
            return Err(ApiError::failed_precondition(format!(
                "a member with the role {} cannot edit pages",
                member.role
            )));
        }
    }
    call.app
        .actors
        .assign(call.workspace(), &items, user, call.author())
        .await?;
    Ok(pb::AssignItemsResponse {
        items: items.len() as u32,
    })
}

pub async fn open(call: Call, request: pb::OpenPageRequest) -> Reply<pb::OpenPageResponse> {
    let (image, db, visitor) = (
        call.image(request.item_image_id).await?.key,
        call.app.store.pool(),
        call.author(),
    );
    let earlier = if request.close {
        review::leave(db, image, visitor.user_id)
            .await
            .map(|()| None)?
    } else {
        review::visit(db, image.workspace, image.image, &visitor).await?
    };
    Ok(pb::OpenPageResponse {
        open_by: earlier.unwrap_or_default(),
    })
}

pub async fn next(call: Call, request: pb::NextPageRequest) -> Reply<pb::NextPageResponse> {
    let items = call.selected(request.selection).await?;
    let after = match request.after_image_id {
        0 => None,
        id => Some(call.image(id).await?),
    };
    let query = NextPageQuery {
        items: &items,
        after: after.as_ref(),
        review: request.review,
    };
    let image = match review::next(&call.app.store, call.workspace(), &call.author(), query).await?
    {
        Some(image) => call.page_view(image).await?,
        None => None,
    };
    Ok(pb::NextPageResponse { image })
}

pub async fn returned(
    call: Call,
    request: pb::ListReturnedPagesRequest,
) -> Reply<pb::ListReturnedPagesResponse> {
    let (db, workspace) = (call.app.store.pool(), call.workspace());
    let selection = match request.selection {
        None => Selection::ALL,
        asked => call.selection(asked).await?,
    };
    let ids = review::returned_to(db, workspace, &selection, call.author().user_id).await?;
    let mut states = images::states_of(db, workspace, &ids).await?;
    let items = Vec::from_iter(states.values().map(|state| state.image.key.item));
    let names = items::names(db, workspace, &items).await?;
    let pages = ids
        .iter()
        .filter_map(|id| states.remove(id))
        .map(|state| pb::ReturnedPage {
            item_name: names
                .get(&state.image.key.item)
                .cloned()
                .unwrap_or_default(),
            image: Some(call.image_view(state)),
        });
    Ok(pb::ListReturnedPagesResponse {
        pages: pages.collect(),
    })
}
