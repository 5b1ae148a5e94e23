//! Callers of every kind, written straight to the database: signing in has its own tests.

use std::time::Duration;

use scribe::auth::{REVIEW_EXTRAS, issue};
use scribe_domain::{Role, UserId, WorkspaceId};
use scribe_proto::Client;
use scribe_store::identity::{
    installation, keys::NewKey, members, sessions::Review, users, workspaces,
};

use crate::harness::{TestApp, Uploaded};

/// The id of the workspace that `TestApp::client` is in.
pub const FIRST_WORKSPACE: u64 = 1;
const HOUR: Duration = Duration::from_secs(3600);

pub struct Person {
    pub id: u64,
    pub email: String,
    /// Signed in, on one of Scribe's own pages.
    pub client: Client,
    /// The value of a `Cookie` header.
    pub cookie: String,
}

impl TestApp {
    /// A new person in the first workspace.
    pub async fn member(&self, role: Role) -> Person {
        self.member_of(FIRST_WORKSPACE, role).await
    }

    pub async fn member_of(&self, workspace: u64, role: Role) -> Person {
        let email = format!("{}@example.org", uuid::Uuid::new_v4());
        let mut tx = self.db.begin().await.unwrap();
        let user = users::invite(&mut *tx, &email).await.unwrap().id;
        members::put(&mut tx, workspace.into(), user, role)
            .await
            .unwrap();
        let cookie = format!(
            "scribe_session={}",
            issue::session(&mut tx, user, None, HOUR).await.unwrap()
        );
        tx.commit().await.unwrap();
        Person {
            id: user.into(),
            email,
            client: self.with_cookie(&cookie),
            cookie,
        }
    }

    /// A new key in the first workspace.
    pub async fn key_with(&self, role: Role, scopes: &[&str]) -> Client {
        self.key_in(FIRST_WORKSPACE, role, scopes).await
    }

    pub async fn key_in(&self, workspace: u64, role: Role, scopes: &[&str]) -> Client {
        let (workspace, creator) = (workspace.into(), self.operator().await);
        let scopes = scopes.iter().map(|scope| scope.to_string()).collect();
        let new = NewKey {
            workspace,
            creator,
            name: "test".into(),
            role,
            scopes,
            expires_at: None,
        };
        let mut tx = self.db.begin().await.unwrap();
        let (_, key) = issue::key(&mut tx, &new).await.unwrap();
        tx.commit().await.unwrap();
        Client::new(self.url(), key)
    }

    /// A workspace without members.
    pub async fn new_workspace(&self) -> u64 {
        let owner = self.operator().await;
        let mut tx = self.db.begin().await.unwrap();
        let workspace = workspaces::create(&mut tx, "Elsewhere", owner)
            .await
            .unwrap();
        tx.commit().await.unwrap();
        workspace.id.into()
    }

    /// An admin key with every scope, in a workspace of its own.
    pub async fn outsider(&self) -> Client {
        self.key_in(self.new_workspace().await, Role::Admin, &["*"])
            .await
    }

    /// A review session for an image of the first workspace, with all that a reviewer can be allowed.
    pub async fn reviewer(&self, page: &Uploaded) -> Client {
        let review = Review {
            workspace: WorkspaceId::from(FIRST_WORKSPACE),
            item: page.item.parse().unwrap(),
            image: page.image.into(),
            subject: "reviewer-1".into(),
            name: "A Reviewer".into(),
            email: String::new(),
            scopes: REVIEW_EXTRAS.map(|scope| scope.to_string()).into(),
            session_seconds: 3600,
        };
        let user = self.operator().await;
        let mut tx = self.db.begin().await.unwrap();
        let session = issue::session(&mut tx, user, Some(&review), HOUR)
            .await
            .unwrap();
        tx.commit().await.unwrap();
        self.with_cookie(&format!("scribe_session={session}"))
    }

    pub fn stranger(&self) -> Client {
        Client::anonymous(self.url())
    }

    /// A browser on one of Scribe's own pages.
    pub fn with_cookie(&self, cookie: &str) -> Client {
        self.stranger()
            .with_header("cookie", cookie)
            .with_header("origin", self.url())
    }

    async fn operator(&self) -> UserId {
        installation::get(&self.db).await.unwrap().unwrap().operator
    }
}
