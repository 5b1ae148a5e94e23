//! `scribe serve`

use std::net::SocketAddr;

use super::{Prepared, StopSignals};
use crate::{
    serve::Service,
    settings::{Location, Settings},
};

/// Run the service
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    location: Location,
    /// Where to listen; port 0 picks a free one [default: 127.0.0.1:8080]
    #[arg(long, env = "SCRIBE_LISTEN", value_name = "ADDR")]
    listen: Option<SocketAddr>,
}

impl Args {
    /// The settings are read before the log starts, since they say where its spans go.
    pub(super) fn prepare(self) -> anyhow::Result<Prepared> {
        let mut settings = self.location.settings()?;
        settings.listen = self.listen.or(settings.listen);
        Ok(Prepared {
            traces: settings.traces.provider()?,
            work: Box::pin(run(settings)),
        })
    }
}

async fn run(settings: Settings) -> anyhow::Result<()> {
    let service = Service::start(settings).await?;
    let outcome = serve_until_stopped(&service).await;
    tracing::info!("stopping");
    service.stop().await;
    outcome
}

async fn serve_until_stopped(service: &Service) -> anyhow::Result<()> {
    let mut signals = StopSignals::listen()?;
    let link = service.first_link().await?;
    println!("Scribe is ready at {}", service.url());
    if let Some(link) = link {
        println!("Open this link to become its first administrator: {link}");
    }
    tokio::select! {
        () = signals.received() => Ok(()),
        error = service.failed() => Err(error),
    }
}
