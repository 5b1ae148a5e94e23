//! Splitting and joining. Each takes a whole draft, answers the result, and saves nothing.

use scribe_actors::blocking;
use scribe_document::page::{AnnotationKey, Page, PageError};
use scribe_proto::v1 as pb;

use crate::rpc::{Call, Reply};

pub async fn split_line_into_words(
    call: Call,
    request: pb::SplitLineIntoWordsRequest,
) -> Reply<pb::SplitLineIntoWordsResponse> {
    let edit = move |page: Page| {
        page.split_line_into_words(key(&request.selected_annotation_id), &request.words)
    };
    let annotation_page_json = call
        .transform(request.item_image_id, request.annotation_page_json, edit)
        .await?;
    Ok(pb::SplitLineIntoWordsResponse {
        annotation_page_json,
    })
}

pub async fn split_page_into_words(
    call: Call,
    request: pb::SplitPageIntoWordsRequest,
) -> Reply<pb::SplitPageIntoWordsResponse> {
    let edit = |page: Page| page.split_page_into_words();
    let annotation_page_json = call
        .transform(request.item_image_id, request.annotation_page_json, edit)
        .await?;
    Ok(pb::SplitPageIntoWordsResponse {
        annotation_page_json,
    })
}

pub async fn split_line_in_two(
    call: Call,
    request: pb::SplitLineIntoTwoLinesRequest,
) -> Reply<pb::SplitLineIntoTwoLinesResponse> {
    let edit = move |page: Page| {
        let line = key(&request.selected_annotation_id);
        match request.split_at_character {
            0 => page.split_line_in_two(line, request.split_at_word as usize),
            characters => page.split_line_at(line, characters as usize),
        }
    };
    let annotation_page_json = call
        .transform(request.item_image_id, request.annotation_page_json, edit)
        .await?;
    Ok(pb::SplitLineIntoTwoLinesResponse {
        annotation_page_json,
    })
}

pub async fn join_lines(call: Call, request: pb::JoinLinesRequest) -> Reply<pb::JoinLinesResponse> {
    let edit = move |page: Page| page.join_lines(&keys(&request.selected_annotation_ids));
    let annotation_page_json = call
        .transform(request.item_image_id, request.annotation_page_json, edit)
        .await?;
    Ok(pb::JoinLinesResponse {
        annotation_page_json,
    })
}

pub async fn join_words(
    call: Call,
    request: pb::JoinWordsIntoLineRequest,
) -> Reply<pb::JoinWordsIntoLineResponse> {
    let edit = move |page: Page| page.join_words_into_line(&keys(&request.selected_annotation_ids));
    let annotation_page_json = call
        .transform(request.item_image_id, request.annotation_page_json, edit)
        .await?;
    Ok(pb::JoinWordsIntoLineResponse {
        annotation_page_json,
    })
}

fn key(id: &str) -> AnnotationKey {
    AnnotationKey::of(id.trim())
}

fn keys(ids: &[String]) -> Vec<AnnotationKey> {
    ids.iter().map(|id| key(id)).collect()
}

impl Call {
    /// The draft is first reconciled with the stored page, as a save would do.
    async fn transform(
        &self,
        image: u64,
        draft: String,
        edit: impl FnOnce(Page) -> Result<Page, PageError> + Send + 'static,
    ) -> Reply<String> {
        let stored = self.newest(&self.image(image).await?).await?.page;
        blocking(move || Ok(edit(stored.revise(&draft)?)?.to_json())).await?
    }
}
