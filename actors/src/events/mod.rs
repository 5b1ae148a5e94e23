//! Telling the world what happened: live streams and webhooks, both fed by the event outbox.

mod follower;
mod watcher;
mod webhooks;

pub use follower::Follower;
pub(crate) use watcher::Watcher;
pub(crate) use webhooks::Webhooks;

pub use crate::tail::Frame;
