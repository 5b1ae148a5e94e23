use scribe_actors::{
    blocking,
    ingest::{Insertion, Scan},
    pages::{PageCommand, Place},
};
use scribe_document::{geometry::Rotation, page::Page};
use scribe_proto::v1 as pb;

use crate::rpc::{Call, Reply, fields::master, optional_id};

fn place(before_image_id: u64) -> Place {
    optional_id(before_image_id).map_or(Place::Last, Place::Before)
}

pub async fn insert(call: Call, request: pb::InsertPageRequest) -> Reply<pb::InsertPageResponse> {
    let insertion = Insertion {
        workspace: call.workspace(),
        item: call.item(&request.item_id).await?.id,
        place: place(request.before_image_id),
        context: optional_id(request.context_id),
        ocr: Some(request.ocr).filter(|ocr| !ocr.is_empty()),
        label: Some(request.label),
        idempotency_key: request.idempotency_key,
        by: call.person(),
    };
    let scan = Scan {
        filename: request.filename,
        bytes: request.image_data,
        master: master(request.master),
    };
    let (image, warnings) = call.app.actors.insert_page(insertion, scan).await?;
    Ok(pb::InsertPageResponse {
        image: call.page_view(image).await?,
        warnings,
    })
}

pub async fn reorder(call: Call, request: pb::MovePageRequest) -> Reply<pb::MovePageResponse> {
    call.command(
        request.item_image_id,
        PageCommand::Move(place(request.before_image_id)),
    )
    .await?;
    Ok(pb::MovePageResponse {})
}

pub async fn relabel(
    call: Call,
    request: pb::RelabelPageRequest,
) -> Reply<pb::RelabelPageResponse> {
    let label = Some(request.label.trim().to_owned()).filter(|label| !label.is_empty());
    call.command(request.item_image_id, PageCommand::Relabel(label))
        .await?;
    Ok(pb::RelabelPageResponse {})
}

pub async fn remove(call: Call, request: pb::RemovePageRequest) -> Reply<pb::RemovePageResponse> {
    call.command(
        request.item_image_id,
        PageCommand::Remove {
            expected: request.expected_revision.into(),
        },
    )
    .await?;
    Ok(pb::RemovePageResponse {})
}

pub async fn turn(call: Call, request: pb::TurnPageRequest) -> Reply<pb::TurnPageResponse> {
    let edit = call
        .edit(request.item_image_id, request.expected_revision)
        .await?;
    let turn = Rotation::new(request.quarter_turns.into());
    call.app
        .actors
        .turn_page(
            edit,
            turn,
            request.read_again,
            optional_id(request.context_id),
        )
        .await?;
    Ok(pb::TurnPageResponse {
        image: call.page_view(request.item_image_id.into()).await?,
    })
}

pub async fn replace(
    call: Call,
    request: pb::ReplacePageImageRequest,
) -> Reply<pb::ReplacePageImageResponse> {
    let edit = call
        .edit(request.item_image_id, request.expected_revision)
        .await?;
    let scan = Scan {
        filename: request.filename,
        bytes: request.image_data,
        master: master(request.master),
    };
    call.app
        .actors
        .replace_image(
            edit,
            scan,
            request.keep_turn,
            request.quarter_turns.map(|it| Rotation::new(it.into())),
        )
        .await?;
    Ok(pb::ReplacePageImageResponse {
        image: call.page_view(request.item_image_id.into()).await?,
    })
}

pub async fn update_text(
    call: Call,
    request: pb::UpdatePageTextRequest,
) -> Reply<pb::UpdatePageTextResponse> {
    let edit = call
        .edit(request.item_image_id, request.expected_revision)
        .await?;
    let before = call
        .newest(&call.image(request.item_image_id).await?)
        .await?
        .page;
    let (done, mut warnings) = call
        .app
        .actors
        .update_text(edit, request.ocr, request.replace_edits, request.dry_run)
        .await?;
    let after = done
        .page
        .facts()
        .text
        .as_ref()
        .map_or(&before, |it| &it.page)
        .clone();
    warnings.extend(blocking(move || dropped(&before, &after)).await?);
    Ok(pb::UpdatePageTextResponse {
        changed: done.is_revised,
        image: call.page_view(request.item_image_id.into()).await?,
        warnings,
    })
}

/// Names what a page has beside its text, and a file has not.
fn dropped(before: &Page, after: &Page) -> Vec<String> {
    let [before, after] = [before, after].map(|page| {
        let layout = page.to_layout();
        let grids = layout.regions.iter().filter(|it| it.table.is_some());
        [
            grids.count(),
            layout.lines().map(|line| line.marks.len()).sum(),
        ]
    });
    let counts = ["table grids", "marks"].into_iter().zip(before).zip(after);
    let fewer = counts.filter(|&((_, before), after)| after < before);
    let warning = |((what, before), after)| {
        format!(
            "{what} are dropped: the page has {before} and the file {after}; the history keeps them"
        )
    };
    fewer.map(warning).collect()
}
