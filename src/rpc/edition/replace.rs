//! Making, listing and undoing replacements.

use std::collections::{HashMap, HashSet};

use scribe_actors::project::{ChosenPage, Replacement};
use scribe_document::{
    page::{AnnotationKey, Stretches},
    search::Literal,
};
use scribe_domain::{ImageId, ReplacementId};
use scribe_proto::v1 as pb;
use scribe_store::{images, replacements};

use crate::rpc::{ApiError, Call, Reply, timestamp};

/// With the longest replacement, no page grows by more than 4 MB.
const MATCHES_OF_A_PAGE: usize = 5000;

pub async fn replace(
    call: Call,
    request: pb::ReplaceTextRequest,
) -> Reply<pb::ReplaceTextResponse> {
    let breaks = |it: char| it.is_control() || matches!(it, '\u{2028}' | '\u{2029}');
    if request.replace_with.contains(breaks) {
        return Err(ApiError::invalid_argument(
            "replace_with must be one line, without control characters",
        ));
    }
    let literal = Literal::new(&request.find, true, true);
    let pages = request.pages.into_iter().map(|it| chosen(it, &literal));
    let pages = pages.collect::<Reply<Vec<_>>>()?;
    let asked: Vec<_> = pages.iter().map(|it| (it.image, count(it))).collect();
    let ids: Vec<_> = asked.iter().map(|&(image, _)| image).collect();
    if ids.iter().collect::<HashSet<_>>().len() < ids.len() {
        return Err(ApiError::invalid_argument("a page is named twice"));
    }
    let known = images::states_of(call.app.store.pool(), call.workspace(), &ids).await?;
    if known.is_empty() {
        return Err(ApiError::missing("image"));
    }
    let replacement = Replacement {
        id: id(&request.replacement_id)?,
        find: request.find,
        replace_with: request.replace_with,
    };
    let (actors, by) = (&call.app.actors, call.person());
    let done = actors.replace_text(call.workspace(), &by, &replacement, pages);
    let done: HashMap<_, _> = done.await?.into_iter().map(|it| (it.image, it)).collect();

    let mut response = pb::ReplaceTextResponse::default();
    for (image, asked) in asked {
        let replaced = done.get(&image).map_or(0, |it| it.replaced as usize);
        response.replaced += replaced as u32;
        response.pages += u32::from(replaced > 0);
        if done.get(&image).is_some_and(|it| it.was_approved) {
            response.reopened_image_ids.push(image.into());
        }
        if replaced < asked {
            response.skipped += (asked - replaced) as u32;
            response.skipped_image_ids.push(image.into());
        }
    }
    Ok(response)
}

pub async fn list(
    call: Call,
    request: pb::ListReplacementsRequest,
) -> Reply<pb::ListReplacementsResponse> {
    let items = match request.selection {
        None => None,
        selection => Some(call.selected(selection).await?),
    };
    let found = replacements::list(call.app.store.pool(), call.workspace(), items.as_deref());
    let replacements = found.await?.into_iter().map(|it| pb::Replacement {
        id: it.id.to_string(),
        find: it.find,
        replace_with: it.replace_with,
        author_name: it.author_name,
        created_at: timestamp(it.created_at),
        replaced: it.replaced as u32,
        pages: it.pages as u32,
        undone: it.undone,
    });
    Ok(pb::ListReplacementsResponse {
        replacements: replacements.collect(),
    })
}

pub async fn undo(
    call: Call,
    request: pb::UndoReplacementRequest,
) -> Reply<pb::UndoReplacementResponse> {
    let (id, by) = (id(&request.replacement_id)?, call.person());
    let undone = call.app.actors.undo_replacement(call.workspace(), &by, id);
    let undone = undone.await?;
    let mut response = pb::UndoReplacementResponse {
        has_more: undone.has_more,
        ..Default::default()
    };
    for page in undone.pages {
        let restored = page.restored.unwrap_or(0);
        response.restored += restored as u32;
        response.pages += u32::from(restored > 0);
        if restored < page.replaced {
            response.kept += (page.replaced - restored) as u32;
            response.kept_image_ids.push(page.image.into());
        }
    }
    Ok(response)
}

fn id(given: &str) -> Reply<ReplacementId> {
    let id = given.parse();
    id.map_err(|_| ApiError::invalid_argument("replacement_id must be a UUID"))
}

fn count(page: &ChosenPage) -> usize {
    page.lines.iter().map(|line| line.ranges.len()).sum()
}

fn chosen(page: pb::ChosenPage, literal: &Literal) -> Reply<ChosenPage> {
    let lines = page.lines.into_iter().map(|it| stretches(it, literal));
    let page = ChosenPage {
        image: ImageId::from(page.item_image_id),
        lines: lines.collect::<Option<_>>().ok_or(ApiError::invalid_argument(
            "a line's matches must be in order, and each must be `find` in its text, counted in code points",
        ))?,
        reopen: page.reopen,
    };
    if count(&page) > MATCHES_OF_A_PAGE {
        return Err(ApiError::invalid_argument(format!(
            "one replacement changes at most {MATCHES_OF_A_PAGE} matches on a page"
        )));
    }
    Ok(page)
}

fn stretches(line: pb::MatchedLine, literal: &Literal) -> Option<Stretches> {
    let (mut characters, mut bytes) = (0, 0);
    let mut offset = |to: u32| {
        let mut rest = line.text[bytes..].chars();
        for _ in 0..to.checked_sub(characters)? {
            bytes += rest.next()?.len_utf8();
        }
        characters = to;
        Some(bytes)
    };
    let ranges = line.matches.iter().map(|it| {
        let range = offset(it.start)?..offset(it.end)?;
        literal.is(&line.text[range.clone()]).then_some(range)
    });
    Some(Stretches {
        line: AnnotationKey::of(&line.annotation_id),
        ranges: ranges.collect::<Option<_>>()?,
        text: line.text,
    })
}
