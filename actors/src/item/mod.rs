//! The actor of one item. It runs the writes of each page one after another and different pages side by side, keeps
//! the pages that are being edited, and holds the leases on keys that are about the item.

mod all_pages;
mod one_page;
mod queue;
mod recent;
mod trashing;
mod whole;

use std::sync::Arc;

pub(crate) use all_pages::ForAllPages;
pub use all_pages::Tally;
pub(crate) use one_page::ForOnePage;
pub use one_page::{Outcome, Receipt};
use queue::{Extent, Queue};
use recent::RecentPages;
use scribe_domain::{Author, DocumentType, ImageId, ItemId, WorkspaceId};
use scribe_rules::Person;
use scribe_store::facts::StoredPage;
use tokio::sync::Semaphore;
use tracing::{Instrument, Span};
pub(crate) use trashing::{NO_ENTRY, Trashing};
pub use whole::Description;
pub(crate) use whole::{NewPage, amend};

use crate::{
    Services,
    keys::{self, Key, Reserved},
    tree::{Entity, Reply, Scope},
};

pub(crate) enum Write {
    OnePage(ForOnePage, Reply<Outcome>),
    AllPages(ForAllPages, Reply<Tally>),
    Insert(NewPage, Reply<ImageId>),
    /// Without a reason, it lifts the withholding.
    Withhold(Person, Option<String>, Reply<Tally>),
    Describe(Description, Reply<bool>),
    SetDocumentType(Option<DocumentType>, Reply<()>),
    Delete(Author, Reply<()>),
    Trash(Trashing, Reply<()>),
}

pub(crate) enum Message {
    Write(Box<Write>, Span),
    Written(Extent, Option<Box<StoredPage>>),
    Reserve(Key, Reply<Reserved>),
    Released,
}

pub(crate) struct Item {
    writes: Queue<(Box<Write>, Span)>,
    recent: RecentPages,
}

impl Item {
    /// `memory` has a permit for each byte that all items together may keep.
    pub fn new(memory: &Arc<Semaphore>) -> Self {
        Self {
            writes: Queue::default(),
            recent: RecentPages::new(memory.clone()),
        }
    }
}

impl Entity for Item {
    type Key = (WorkspaceId, ItemId);
    type Message = Message;

    const MAILBOX: usize = 128;

    fn handle(&mut self, message: Message, scope: &Scope<Self>) {
        fail::fail_point!("item-actor");
        match message {
            Message::Write(write, span) => self.writes.push(write.extent(), (write, span)),
            Message::Written(extent, page) => {
                self.writes.finish(extent);
                page.into_iter().for_each(|page| self.recent.keep(*page));
            }
            Message::Reserve(key, reply) => scope
                .spawn(keys::hold(scope.services.clone(), key, reply), |_| {
                    Message::Released
                }),
            Message::Released => {}
        }
        for (extent, (write, span)) in self.writes.start() {
            let recent = if let Extent::Page(image) = extent {
                self.recent.take(image)
            } else {
                None
            };
            let work = write
                .run(scope.services.clone(), scope.key, recent)
                .instrument(span);
            scope.spawn(work, move |page| Message::Written(extent, page.flatten()));
        }
    }
}

impl Write {
    fn extent(&self) -> Extent {
        if let Self::OnePage(write, _) = self {
            Extent::Page(write.image.image)
        } else {
            Extent::WholeItem
        }
    }

    /// Answers a page that is worth keeping.
    async fn run(
        self: Box<Self>,
        services: Arc<Services>,
        key: (WorkspaceId, ItemId),
        recent: Option<StoredPage>,
    ) -> Option<Box<StoredPage>> {
        match *self {
            Self::OnePage(write, reply) => {
                let (is_edit, outcome) = (write.is_edit(), write.run(&services, recent).await);
                let page = outcome
                    .as_ref()
                    .ok()
                    .filter(|_| is_edit)
                    .map(|outcome| Box::new(outcome.page.clone()));
                reply.send(outcome);
                return page;
            }
            Self::AllPages(write, reply) => reply.send(write.run(&services, key).await),
            Self::Insert(page, reply) => reply.send(page.insert(&services, key.1).await),
            Self::Withhold(by, reason, reply) => {
                reply.send(all_pages::withhold(&services, key, by, reason).await)
            }
            Self::Describe(description, reply) => {
                reply.send(description.apply(&services, key).await)
            }
            Self::SetDocumentType(kind, reply) => {
                reply.send(whole::set_document_type(&services, key, kind).await)
            }
            Self::Trash(write, reply) => reply.send(write.run(&services, key).await),
            Self::Delete(author, reply) => reply.send(whole::delete(&services, key, &author).await),
        }
        None
    }
}
