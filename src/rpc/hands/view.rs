//! Hands as the API shows them.

use scribe_domain::{HandStatus, Selection};
use scribe_proto::v1 as pb;
use scribe_store::hands::{
    Hand,
    lessons::{Lesson, PageErrors},
};

use crate::rpc::timestamp;

pub fn hand(hand: Hand) -> pb::Hand {
    let status = match hand.status {
        HandStatus::Learning => pb::HandStatus::Learning,
        HandStatus::Ready => pb::HandStatus::Ready,
        HandStatus::Failed => pb::HandStatus::Failed,
        HandStatus::Canceled => pb::HandStatus::Canceled,
    };
    let selection = hand.selection().map(|selection| match selection {
        Selection::Item(item) => pb::Selection {
            item_id: item.to_string(),
            ..Default::default()
        },
        Selection::Collection(path) => pb::Selection {
            all: path.is_top(),
            collection: path.to_string(),
            ..Default::default()
        },
    });
    pb::Hand {
        id: hand.id.into(),
        name: hand.name,
        status: status.into(),
        progress: hand.progress,
        error_message: hand.error,
        context_id: hand.context_id.map_or(0, Into::into),
        selection,
        pages: hand.pages.unsigned_abs(),
        lines: hand.lines.unsigned_abs(),
        bytes: hand.bytes.unsigned_abs(),
        exam: hand.exam.map(|exam| pb::HandExam {
            lines: exam.lines,
            characters: exam.characters,
            errors_before: exam.errors_before,
            errors_after: exam.errors_after,
            is_better: exam.is_passed(),
            context_before: exam.0.context_before,
        }),
        holds_withheld: hand.holds_withheld,
        created_at: timestamp(hand.created_at),
        ..Default::default()
    }
}

pub fn with_pages(mut hand: pb::Hand, pages: Vec<Lesson>) -> pb::Hand {
    for page in pages {
        let (item_id, item_image_id) = (page.item_id.to_string(), page.image_id.into());
        if let Some(reason) = page.left_out {
            hand.left_out.push(pb::LeftOutPage {
                item_id,
                item_image_id,
                name: page.name,
                reason,
            });
        } else if let Some(line) = page.example.map(|line| line.0) {
            hand.examples.push(pb::ExampleLine {
                item_id,
                item_image_id,
                r#box: line.bounds.into(),
                truth: line.truth,
                before: line.before,
                after: line.after,
            });
        }
    }
    hand
}

pub fn page_errors(page: &PageErrors) -> pb::PageErrors {
    pb::PageErrors {
        item_image_id: page.image_id.into(),
        errors: page.errors.unsigned_abs(),
        characters: page.characters as u32,
        hand_id: page.hand_id.map_or(0, Into::into),
    }
}
