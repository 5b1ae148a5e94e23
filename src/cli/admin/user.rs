//! `scribe admin user`

use anyhow::{Context, ensure};
use scribe_domain::{Role, WorkspaceId};
use scribe_store::{
    Store,
    identity::users::{self, User, UserUpdate},
};
use url::Url;

use crate::auth::{Installation, issue, membership, profile};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Add a person to a workspace, and print a set-password link if they are new
    Add {
        email: String,
        #[arg(long, default_value = "", hide_default_value = true)]
        name: String,
        /// Make them a system administrator, who issues set-password links
        #[arg(long)]
        admin: bool,
        /// The workspace's id [default: the first workspace]
        #[arg(long, value_name = "ID")]
        workspace: Option<i64>,
        /// admin, write, create, reviewer, transcriber or read [default: write, or admin with --admin]
        #[arg(long)]
        role: Option<Role>,
    },
    /// Print a set-password link, and void the person's earlier ones
    Link { email: String },
    /// End a user's sessions, and stop their keys and tokens
    Disable {
        /// An email address, or a service user's name
        user: String,
    },
    /// Undo `disable`
    Enable { user: String },
    /// Make a person a system administrator
    Promote { email: String },
    /// Undo `promote`
    Demote { email: String },
    /// Forget a person's accounts at OpenID providers
    Unlink { email: String },
    /// List the users: id, email address, standing and name
    List,
}

impl Args {
    pub async fn run(
        self,
        store: &Store,
        installation: &Installation,
        public_url: &Url,
    ) -> anyhow::Result<()> {
        let db = store.pool();
        let disabled = |disabled| UserUpdate {
            disabled: Some(disabled),
            ..UserUpdate::default()
        };
        let admin = |admin| UserUpdate {
            is_admin: Some(admin),
            ..UserUpdate::default()
        };
        match self.action {
            Action::Add {
                email,
                name,
                admin,
                workspace,
                role,
            } => {
                let workspace = workspace.map_or(installation.workspace, WorkspaceId);
                let role = role.unwrap_or(if admin { Role::Admin } else { Role::Write });
                let update = UserUpdate {
                    name: profile::name(&name)?,
                    is_admin: admin.then_some(true),
                    ..UserUpdate::default()
                };
                let mut tx = store.begin().await?;
                let user = membership::add(&mut tx, workspace, &email, role)
                    .await?
                    .user_id;
                ensure!(
                    !admin || !users::is_unconfirmed(&mut *tx, user).await?,
                    "{}",
                    unconfirmed(&email)
                );
                users::update(&mut *tx, user, update).await?;
                tx.commit().await?;
                eprintln!("Added to workspace {workspace} as {role}.");
                if !users::is_claimed(db, user).await? {
                    print_link(store, public_url, &email).await?;
                }
            }
            Action::Link { email } => print_link(store, public_url, &email).await?,
            Action::Disable { user } => {
                users::update(db, find(store, &user).await?.id, disabled(true)).await?
            }
            Action::Enable { user } => {
                users::update(db, find(store, &user).await?.id, disabled(false)).await?
            }
            Action::Promote { email } => {
                let user = find(store, &email).await?;
                ensure!(
                    user.email.is_some(),
                    "{email} is a service user, who cannot sign in"
                );
                ensure!(
                    !users::is_unconfirmed(db, user.id).await?,
                    "{}",
                    unconfirmed(&email)
                );
                users::update(db, user.id, admin(true)).await?;
            }
            Action::Demote { email } => {
                users::update(db, find(store, &email).await?.id, admin(false)).await?
            }
            Action::Unlink { email } => {
                users::remove_provider_accounts(db, find(store, &email).await?.id).await?
            }
            Action::List => {
                for user in users::list(db).await? {
                    let email = user.email.as_deref().unwrap_or("-");
                    println!("{}\t{email}\t{}\t{}", user.id, standing(&user), user.name);
                }
            }
        }
        Ok(())
    }
}

async fn print_link(store: &Store, public_url: &Url, email: &str) -> anyhow::Result<()> {
    let (link, expires_at) = issue::password_link(store, public_url, email).await?;
    eprintln!(
        "This link sets their password. It works once, until {}:",
        expires_at.format("%F %R UTC")
    );
    println!("{link}");
    Ok(())
}

fn unconfirmed(email: &str) -> String {
    format!(
        "someone gave {email} at a join link, and nobody has confirmed that it is theirs; \
         first send the link from `scribe admin user link` to that address"
    )
}

async fn find(store: &Store, name: &str) -> anyhow::Result<User> {
    let user = match users::by_email(store.pool(), name).await? {
        None => users::by_service_name(store.pool(), name).await?,
        person => person,
    };
    user.with_context(|| {
        format!("there is no user {name}; `scribe admin user list` shows who there is")
    })
}

fn standing(user: &User) -> &'static str {
    match user {
        User { disabled: true, .. } => "disabled",
        User { email: None, .. } => "service",
        User { is_admin: true, .. } => "administrator",
        _ => "person",
    }
}
