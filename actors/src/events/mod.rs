//! Telling the world what happened: live streams and webhooks, both fed by the event outbox.

mod cloud_event;
mod tail;
mod webhooks;

pub use cloud_event::Frame;
pub(crate) use tail::EventTail;
pub use tail::Follower;
pub(crate) use webhooks::Webhooks;
