//! Publishing, and the private manifest that shows the same Canvases to an editor.

use scribe_actors::{
    blocking,
    pages::{PageCommand, Tally},
};
use scribe_document::presentation::SiteAddress;
use scribe_proto::{rpc, v1 as pb};
use scribe_store::{
    images::{self, Select},
    publications,
};

use super::{ApiError, Call, Reply, timestamp, transport::Routes};

pub fn routes() -> Routes<Call> {
    Routes::new()
        .unary(rpc::PublishItemImageEdits, publish_page)
        .unary(rpc::UnpublishItemImage, unpublish_page)
        .unary(rpc::PublishItem, publish_item)
        .unary(rpc::UnpublishItem, unpublish_item)
        .unary(rpc::GetEditorManifest, editor_manifest)
}

async fn publish_page(
    call: Call,
    request: pb::PublishItemImageEditsRequest,
) -> Reply<pb::PublishItemImageEditsResponse> {
    let image = call.image(request.item_image_id).await?;
    let publish = PageCommand::Publish {
        expected: request.expected_revision.into(),
    };
    call.app
        .actors
        .command(image.key, call.person(), publish)
        .await?;
    let public = publications::snapshot(call.app.store.pool(), image.key.image).await?;
    let public = public.filter(|public| public.revision == request.expected_revision.into());
    let public = public.ok_or(ApiError::aborted(
        "the page was published, and someone has changed that since",
    ))?;
    let canvas = call.app.actors.canvas(&image);
    Ok(pb::PublishItemImageEditsResponse {
        item_image_id: request.item_image_id,
        canvas_uri: canvas.uri().to_owned(),
        published_at: timestamp(public.published_at),
        published_revision: public.revision.into(),
        public_url: canvas.page_id(),
        annotation_page_json: blocking(move || {
            public.page(canvas.site()).map(|page| page.to_json())
        })
        .await??,
    })
}

async fn unpublish_page(
    call: Call,
    request: pb::UnpublishItemImageRequest,
) -> Reply<pb::UnpublishItemImageResponse> {
    call.command(request.item_image_id, PageCommand::Unpublish)
        .await?;
    Ok(pb::UnpublishItemImageResponse {})
}

async fn publish_item(
    call: Call,
    request: pb::PublishItemRequest,
) -> Reply<pb::PublishItemResponse> {
    let item = call.item(&request.item_id).await?.id;
    let expected = request
        .expected_revisions
        .iter()
        .map(|page| (page.item_image_id.into(), page.revision.into()));
    let publish = PageCommand::PublishWithItem {
        seen: expected.collect(),
        approved_only: request.approved_only,
    };
    let Tally {
        revisions: published,
        unapproved,
        withheld,
        ..
    } = call
        .app
        .actors
        .command_all(call.workspace(), item, call.person(), publish)
        .await?;
    if published.is_empty() {
        let why = if unapproved + withheld > 0 {
            format!(": {withheld} withheld, {unapproved} not approved")
        } else {
            String::new()
        };
        return Err(ApiError::failed_precondition(format!(
            "the item has no page to publish{why}"
        )));
    }
    let revisions = published
        .into_iter()
        .map(|(image, revision)| pb::ItemImageRevision {
            item_image_id: image.into(),
            revision: revision.into(),
        });
    Ok(pb::PublishItemResponse {
        revisions: revisions.collect(),
        manifest_url: call.app.actors.site.item_manifest_id(item),
        homepage_url: call.app.actors.presenter.site_url(&SiteAddress::Item(item)),
    })
}

async fn unpublish_item(
    call: Call,
    request: pb::UnpublishItemRequest,
) -> Reply<pb::UnpublishItemResponse> {
    let item = call.item(&request.item_id).await?.id;
    let done = call
        .app
        .actors
        .command_all(
            call.workspace(),
            item,
            call.person(),
            PageCommand::Unpublish,
        )
        .await?;
    Ok(pb::UnpublishItemResponse {
        unpublished_images: done.withdrawn,
    })
}

async fn editor_manifest(
    call: Call,
    request: pb::GetEditorManifestRequest,
) -> Reply<pb::GetEditorManifestResponse> {
    let image = call.image(request.item_image_id).await?;
    let select = call.principal.only_image.map_or(Select::All, Select::Only);
    let pages = images::states(
        call.app.store.pool(),
        call.workspace(),
        &[image.key.item],
        select,
    )
    .await?;
    let manifest_json = call
        .app
        .actors
        .editor_manifest(image.key, pages.into_iter().map(|it| it.image).collect())
        .await?;
    Ok(pb::GetEditorManifestResponse {
        item: Some(
            call.item_view(call.item(&image.key.item.to_string()).await?, Some(select))
                .await?,
        ),
        manifest_json,
        selected_canvas_id: call.app.actors.canvas(&image).uri().to_owned(),
    })
}
