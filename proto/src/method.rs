use std::sync::LazyLock;

use bytes::Bytes;
use prost_reflect::{DescriptorPool, MessageDescriptor};
use scribe_domain::{Role, Scope};

pub(crate) static DESCRIPTORS: LazyLock<DescriptorPool> = LazyLock::new(|| {
    let descriptors: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.binpb"));
    DescriptorPool::decode(descriptors).expect("the build wrote these descriptors")
});

/// Who may call an RPC, and how much they may send.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Policy {
    pub scope: Option<Scope>,
    pub least_role: Role,
    /// Refuses keys and tokens.
    pub session_only: bool,
    pub anonymous: bool,
    /// A review session may call it. The handler must hold it to its one image.
    pub review: bool,
    /// The role counts in the workspace that the request names, so it is the handler that checks it.
    pub names_workspace: bool,
    /// `items:create` is enough for whoever started the batch, which the handler must check.
    pub batch_starter: bool,
    /// After decompression.
    pub body_bytes: usize,
}

impl Policy {
    /// Whether `role` may do all that the least role may.
    pub fn admits(&self, role: Role) -> bool {
        role.capped_by(self.least_role) == self.least_role
    }
}

/// An RPC as a value, for code that treats them all alike.
#[derive(Debug)]
pub struct Method {
    pub path: &'static str,
    pub policy: Policy,
    pub streaming: bool,
}

impl Method {
    pub fn request(&self) -> MessageDescriptor {
        self.descriptor().input()
    }

    pub fn response(&self) -> MessageDescriptor {
        self.descriptor().output()
    }

    fn descriptor(&self) -> prost_reflect::MethodDescriptor {
        let found = self.path[1..].split_once('/').and_then(|(service, name)| {
            DESCRIPTORS
                .get_service_by_name(service)?
                .methods()
                .find(|method| method.name() == name)
        });
        found.expect("paths are generated from the descriptors")
    }
}

/// An RPC as a type.
pub trait Rpc: 'static {
    type Request: Wire;
    type Response: Wire;
    const METHOD: &'static Method;
    const PATH: &'static str = Self::METHOD.path;
    const POLICY: Policy = Self::METHOD.policy;
}

/// The binary form of a request or response. Unlike prost's own methods these are not generic, so they are compiled
/// once, here, and not again in each crate that routes or calls an RPC.
pub trait Wire: Sized + Send + 'static {
    fn from_wire(bytes: Bytes) -> Result<Self, prost::DecodeError>;
    fn into_wire(self) -> Bytes;
}

macro_rules! wire {
    ($($message:ident),*) => {$(
        impl Wire for v1::$message {
            #[inline(never)]
            fn from_wire(bytes: Bytes) -> Result<Self, prost::DecodeError> {
                prost::Message::decode(bytes)
            }

            #[inline(never)]
            fn into_wire(self) -> Bytes {
                prost::Message::encode_to_vec(&self).into()
            }
        }
    )*};
}

macro_rules! rpcs {
    ($($name:ident($request:ident) -> $response:ident, $path:literal, $streaming:literal, $policy:expr;)*) => {
        $(
            #[doc = concat!("`", $path, "`")]
            #[derive(Clone, Copy, Debug)]
            pub struct $name;

            impl Rpc for $name {
                type Request = v1::$request;
                type Response = v1::$response;
                const METHOD: &'static Method = &Method { path: $path, policy: $policy, streaming: $streaming };
            }

            wire!($request, $response);
        )*

        pub static ALL: &[&Method] = &[$($name::METHOD),*];
    };
}

/// A marker type for each RPC, and the list of them all.
pub mod rpc {
    use bytes::Bytes;

    use super::{Method, Policy, Rpc, Wire};
    use crate::v1;

    include!(concat!(env!("OUT_DIR"), "/rpcs.rs"));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_transcriber_edits_but_does_not_ingest_approve_or_publish() {
        assert!(rpc::SaveAnnotationPage::POLICY.admits(Role::Transcriber));
        assert!(!rpc::SaveAnnotationPage::POLICY.admits(Role::Create));
        for policy in [
            rpc::StartUploadBatch::POLICY,
            rpc::MarkGroundTruth::POLICY,
            rpc::PublishItem::POLICY,
        ] {
            assert!(!policy.admits(Role::Transcriber) && policy.admits(Role::Write));
        }
    }

    #[test]
    fn every_rpc_is_closed_to_keys_or_has_a_scope_that_its_least_role_holds() {
        for &&Method { path, policy, .. } in rpc::ALL {
            let by_scope = policy
                .scope
                .is_some_and(|scope| policy.least_role.scopes().contains(scope));
            assert!(
                by_scope || (policy.scope.is_none() && (policy.session_only || policy.anonymous)),
                "{path}"
            );
        }
    }
}
