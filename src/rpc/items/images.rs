//! Single images, and windows of them. Nothing here costs more in a larger item.

use scribe_actors::publishing::manifest_page;
use scribe_domain::ImageId;
use scribe_proto::v1 as pb;
use scribe_store::images::{self, Select};

use super::view::withholding_view;
use crate::rpc::{ApiError, Call, Reply};

const DEFAULT_IMAGES: u32 = 50;

pub async fn get(call: Call, request: pb::GetItemImageRequest) -> Reply<pb::GetItemImageResponse> {
    let (db, workspace) = (call.app.store.pool(), call.workspace());
    let id = ImageId::from(request.item_image_id);
    let around = images::surroundings(db, workspace, id).await?;
    let around = around.ok_or(ApiError::missing("image"))?;
    let wanted = [Some(id), around.previous, around.next]
        .into_iter()
        .flatten();
    let wanted = Vec::from_iter(wanted.filter(|&id| call.principal.sees(id)));
    let mut states = images::states_of(db, workspace, &wanted).await?;

    let own = states.remove(&id).ok_or(ApiError::missing("image"))?;
    let shown = manifest_page(&own.image)?;
    let service = call.app.actors.presenter.image_service(&shown);
    let (last, withheld) = match call.is_member() {
        true => (around.last_position, around.item_withheld),
        false => (own.image.position, None),
    };
    let mut neighbour = |id: Option<ImageId>| Some(call.image_view(states.remove(&id?)?));
    Ok(pb::GetItemImageResponse {
        image: Some(call.image_view(own)),
        previous: neighbour(around.previous),
        next: neighbour(around.next),
        last_sequence: last.unsigned_abs(),
        item_name: around.item_name,
        collection: around.collection.to_string(),
        item_withheld: withheld.map(|it| withholding_view(it.0)),
        image_service_url: service.unwrap_or_default(),
    })
}

pub async fn list(
    call: Call,
    request: pb::ListItemImagesRequest,
) -> Reply<pb::ListItemImagesResponse> {
    let item = call.item(&request.item_id).await?.id;
    let window = Select::From {
        position: request.from_sequence.try_into().unwrap_or(i32::MAX),
        count: match request.page_size {
            0 => DEFAULT_IMAGES.into(),
            asked => asked.into(),
        },
    };
    let found = images::states(call.app.store.pool(), call.workspace(), &[item], window).await?;
    Ok(pb::ListItemImagesResponse {
        images: Vec::from_iter(found.into_iter().map(|it| call.image_view(it))),
    })
}
