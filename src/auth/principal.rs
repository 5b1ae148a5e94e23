//! A caller whose credential has been checked, and the rules for what they may do.

use std::sync::Arc;

use scribe_domain::{ApiKeyId, Author, ImageId, Role, Scope, ScopeSet, UserId, WorkspaceId};
use scribe_proto::Policy;
use scribe_store::{Timestamp, identity::Digest};

use super::origin;
use crate::error::ApiError;

/// The workspace of a signed-in person who has none, or who named one that is not theirs. No row has this id.
pub(super) const NOWHERE: WorkspaceId = WorkspaceId(0);

/// What every reviewer may do to their image.
pub(super) const REVIEW_SCOPES: [Scope; 4] = [
    Scope::ItemsRead,
    Scope::AnnotationsRead,
    Scope::AnnotationsWrite,
    Scope::TranscriptionRead,
];
/// These run models and so cost money. A reviewer has them only if the token that asked for the link had them.
pub const REVIEW_EXTRAS: [Scope; 2] = [Scope::ItemsWrite, Scope::TranscriptionWrite];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AuthType {
    Session,
    ApiKey,
    ExternalJwt,
    ReviewSession,
}

impl AuthType {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Session => "session",
            Self::ApiKey => "api_key",
            Self::ExternalJwt => "external_jwt",
            Self::ReviewSession => "review_session",
        }
    }
}

#[derive(Clone)]
pub(super) enum Credential {
    Key(Digest),
    Token(Arc<str>),
    Cookie(Digest),
}

#[derive(Clone)]
pub struct Principal {
    pub author: Author,
    pub workspace: WorkspaceId,
    pub role: Role,
    pub auth_type: AuthType,
    /// The one image that a review session may see.
    pub only_image: Option<ImageId>,
    pub key: Option<ApiKeyId>,
    /// The credential's own scopes. The role narrows them further.
    pub(super) scopes: ScopeSet,
    /// Every workspace that the credential reaches. Only a person's session has more than one.
    pub(super) reach: Vec<(WorkspaceId, Role)>,
    pub(super) credential: Credential,
    /// False for a cookie that another site's page may have made the browser send.
    pub(super) may_write: bool,
    /// A token states its own.
    pub(super) expires_at: Option<Timestamp>,
}

impl Principal {
    /// The gate before an RPC's body is read. It leaves three things to the handler, which knows the request:
    /// [`enter`](Self::enter) if the request names a workspace, [`sees`](Self::sees) for a review session, and who
    /// started a batch if the caller lacks the policy's own scope.
    pub fn permit(&self, policy: &Policy) -> Result<(), ApiError> {
        let signed_in = self.auth_type == AuthType::Session;
        if policy.anonymous {
            return Ok(());
        }
        if policy.session_only && !signed_in {
            return Err(ApiError::permission_denied(
                "only a signed-in person may do this; keys, tokens and review links may not",
            ));
        }
        if self.only_image.is_some() && !policy.review {
            return Err(ApiError::permission_denied(
                "a review link reaches only its own image",
            ));
        }
        if policy.least_role != Role::Read && !self.may_write {
            return Err(origin::foreign());
        }
        // A person must be able to list their workspaces from outside all of them.
        if signed_in && (policy.names_workspace || policy.scope == Some(Scope::WorkspacesRead)) {
            return Ok(());
        }
        self.meets(policy)
    }

    /// The caller in the workspace that a request names, if their role there meets the policy.
    pub fn enter(&self, workspace: WorkspaceId, policy: &Policy) -> Result<Self, ApiError> {
        let entered = self.clone().within(Some(workspace));
        entered.meets(policy)?;
        Ok(entered)
    }

    /// The gate of a plain HTTP route.
    pub fn require(&self, scope: Scope) -> Result<(), ApiError> {
        self.require_workspace()?;
        if self.has(scope) {
            Ok(())
        } else if self.scopes.contains(scope) {
            Err(self.role_too_low())
        } else {
            Err(ApiError::permission_denied(format!(
                "this needs the scope {scope}, which the credential lacks"
            )))
        }
    }

    pub fn may_approve(&self) -> bool {
        self.role.may_approve() && self.has(Scope::AnnotationsWrite)
    }

    pub fn has(&self, scope: Scope) -> bool {
        self.in_workspace() && self.scopes.intersection(self.role.scopes()).contains(scope)
    }

    pub fn sees(&self, image: ImageId) -> bool {
        self.only_image.is_none_or(|only| only == image)
    }

    pub fn default_workspace(&self) -> Option<WorkspaceId> {
        self.reach.first().map(|(workspace, _)| *workspace)
    }

    /// The signed-in person. A key or token acts for a user, but is not that person.
    pub fn person(&self) -> Option<UserId> {
        (self.auth_type == AuthType::Session).then_some(self.author.user_id)
    }

    /// The workspaces whose source images the caller may read. An image server forwards a cookie but not the choice
    /// of workspace, so for a person these are all of theirs.
    pub fn source_workspaces(&self) -> Vec<WorkspaceId> {
        let reads = |role: Role| {
            self.scopes
                .intersection(role.scopes())
                .contains(Scope::AnnotationsRead)
        };
        self.reach
            .iter()
            .filter(|(_, role)| reads(*role))
            .map(|(workspace, _)| *workspace)
            .collect()
    }

    /// Moves to the chosen workspace, or without a choice to the first.
    pub(super) fn within(mut self, chosen: Option<WorkspaceId>) -> Self {
        let found = self
            .reach
            .iter()
            .find(|(workspace, _)| chosen.is_none_or(|chosen| chosen == *workspace));
        (self.workspace, self.role) = found.copied().unwrap_or((NOWHERE, Role::Read));
        self
    }

    fn meets(&self, policy: &Policy) -> Result<(), ApiError> {
        self.require_workspace()?;
        if policy.batch_starter && self.has(Scope::ItemsCreate) {
            return Ok(());
        }
        if !policy.admits(self.role) {
            return Err(self.role_too_low());
        }
        policy.scope.map_or(Ok(()), |scope| self.require(scope))
    }

    fn in_workspace(&self) -> bool {
        self.workspace != NOWHERE
    }

    fn require_workspace(&self) -> Result<(), ApiError> {
        if self.in_workspace() {
            Ok(())
        } else {
            Err(ApiError::not_found("you have no such workspace"))
        }
    }

    fn role_too_low(&self) -> ApiError {
        ApiError::permission_denied(format!(
            "the role {} may not do this; a workspace admin can change it",
            self.role
        ))
    }
}
