//! What any supervision tree is made of. It knows none of the actors that it runs.

mod entity;
mod parent;
mod supervisor;
mod ticker;

pub(crate) use entity::{Directory, Entity, Reply, Scope};
pub(crate) use parent::EntityParent;
pub(crate) use supervisor::{Child, Supervisor};
pub(crate) use ticker::send_periodically;
