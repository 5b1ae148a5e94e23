//! `scribe site`.

use std::path::PathBuf;

use anyhow::Context;
use scribe_proto::{rpc, v1};

use super::{api::Connection, console::Console, files::read_within};

const LOGO_BYTES: usize = 512 << 10;

/// Open or close the public site, where anyone can browse and search what is published
#[derive(clap::Args)]
pub struct Site {
    #[command(subcommand)]
    action: Option<Action>,
    #[command(flatten)]
    connection: Connection,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Open it, and print the address of its front page. What is not given stays as it is
    Open {
        /// The name of the archive or project
        #[arg(long, value_name = "TEXT")]
        title: Option<String>,
        /// What the front page says below the title
        #[arg(long, value_name = "TEXT")]
        introduction: Option<String>,
        /// What every page says at its foot
        #[arg(long, value_name = "TEXT")]
        contact: Option<String>,
        /// A PNG, JPEG, WebP or GIF file of up to 512 KiB
        #[arg(long, value_name = "FILE")]
        logo: Option<PathBuf>,
    },
    /// Close it. Published items stay readable at their own addresses
    Close,
}

impl Site {
    pub async fn run(self) -> anyhow::Result<()> {
        let (console, api) = (Console::default(), self.connection.open().await?);
        let change = match self.action {
            None => None,
            Some(Action::Close) => Some(v1::UpdateSiteRequest {
                open: Some(false),
                ..Default::default()
            }),
            Some(Action::Open {
                title,
                introduction,
                contact,
                logo,
            }) => {
                let read = |path: PathBuf| {
                    read_within(&path, LOGO_BYTES).with_context(|| path.display().to_string())
                };
                Some(v1::UpdateSiteRequest {
                    open: Some(true),
                    title,
                    introduction,
                    contact,
                    logo: logo.map(read).transpose()?,
                })
            }
        };
        let site = match change {
            Some(change) => api.call(rpc::UpdateSite, change).await?.site,
            None => api.call(rpc::GetSite, v1::GetSiteRequest {}).await?.site,
        };
        match site.filter(|site| site.open) {
            Some(site) => console.line(site.url)?,
            None => console
                .note("The site is closed. Published items stay readable at their own addresses"),
        }
        Ok(())
    }
}
