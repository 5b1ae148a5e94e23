//! The workspaces that have a reader on this replica.

use std::sync::{Arc, Mutex, Weak};

use scribe_domain::WorkspaceId;
use tokio::sync::watch;

#[derive(Default)]
pub(crate) struct Followed {
    workspaces: Mutex<Vec<Weak<WorkspaceId>>>,
    additions: watch::Sender<()>,
}

impl Followed {
    /// The workspace is followed until the answer is dropped.
    pub fn add(&self, workspace: WorkspaceId) -> Arc<WorkspaceId> {
        let held = Arc::new(workspace);
        self.lock().push(Arc::downgrade(&held));
        self.additions.send_replace(());
        held
    }

    pub fn additions(&self) -> watch::Receiver<()> {
        self.additions.subscribe()
    }

    pub fn workspaces(&self) -> Vec<WorkspaceId> {
        let mut all = self.lock();
        all.retain(|it| it.strong_count() > 0);
        Vec::from_iter(all.iter().filter_map(|it| Some(*it.upgrade()?)))
    }

    fn lock(&self) -> std::sync::MutexGuard<'_, Vec<Weak<WorkspaceId>>> {
        self.workspaces.lock().expect("no holder panics")
    }
}
