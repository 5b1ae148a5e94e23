//! Restarts a child process with backoff, inside a budget.

use std::time::Duration;

use anyhow::anyhow;
use scribe_actors::vitals::Restarts;
use scribe_domain::RetryPolicy;
use tokio::{sync::watch, time::Instant};
use tokio_util::sync::{CancellationToken, DropGuard};

use super::Process;

const FIRST_DELAY: Duration = Duration::from_millis(100);
const MAX_DELAY: Duration = Duration::from_secs(10);
/// A child that has run this long has its whole budget again.
const HEALTHY_AFTER: Duration = Duration::from_secs(60);

pub trait Program: Send + 'static {
    const NAME: &'static str;
    /// What the metrics call it.
    const PART: &'static str;
    /// The deaths, with no healthy minute between them, after which its supervisor gives up.
    const LIVES: u32 = 10;

    /// Starts the process, and returns once it is ready for work.
    fn launch(&mut self) -> impl Future<Output = anyhow::Result<Process>> + Send;

    /// The process has ended, or is about to be stopped.
    fn gone(&mut self) {}
}

/// Dropping it stops the child too, but without waiting.
pub struct Supervisor {
    stop: DropGuard,
    /// Holds the last cause once the budget is spent, and closes when the child is gone.
    failure: watch::Receiver<Option<String>>,
    name: &'static str,
}

impl Supervisor {
    /// A first launch that fails is not retried: its cause is in the set-up, and the caller should say so at once.
    pub async fn start<P: Program>(program: P) -> anyhow::Result<Self> {
        Self::start_with(
            program,
            RetryPolicy {
                max_attempts: P::LIVES,
                first_delay: FIRST_DELAY,
                max_delay: MAX_DELAY,
            },
        )
        .await
    }

    async fn start_with<P: Program>(mut program: P, budget: RetryPolicy) -> anyhow::Result<Self> {
        let process = program.launch().await?;
        let stop = CancellationToken::new();
        let (report, failure) = watch::channel(None);
        let stopped = stop.clone();
        tokio::spawn(async move {
            if let Err(cause) = keep_alive(program, process, budget, stopped).await {
                report.send_replace(Some(cause));
            }
        });
        Ok(Self {
            stop: stop.drop_guard(),
            failure,
            name: P::NAME,
        })
    }

    /// Resolves when the restart budget is spent.
    pub async fn failed(&self) -> anyhow::Error {
        let mut failure = self.failure.clone();
        let cause = failure
            .wait_for(Option::is_some)
            .await
            .ok()
            .and_then(|cause| cause.clone());
        anyhow!(
            "{} keeps failing: {}",
            self.name,
            cause.as_deref().unwrap_or("its supervisor panicked")
        )
    }

    pub async fn stop(mut self) {
        drop(self.stop);
        while self.failure.changed().await.is_ok() {}
    }
}

async fn keep_alive<P: Program>(
    mut program: P,
    mut process: Process,
    budget: RetryPolicy,
    stop: CancellationToken,
) -> Result<(), String> {
    let (mut failures, restarts) = (0, Restarts::of(P::PART));
    loop {
        let since = Instant::now();
        let exit = stop.run_until_cancelled(process.exited()).await;
        program.gone();
        let mut cause = match exit {
            Some(Ok(status)) => status.to_string(),
            Some(Err(error)) => error.to_string(),
            None => {
                process.stop().await;
                return Ok(());
            }
        };
        if since.elapsed() >= HEALTHY_AFTER {
            failures = 0;
        }
        process = loop {
            failures += 1;
            let Some(delay) = budget.retry_after(failures) else {
                return Err(cause);
            };
            restarts.count();
            tracing::warn!(child = P::NAME, cause, ?delay, "restarting a child process");
            let relaunch = async {
                tokio::time::sleep(delay).await;
                program.launch().await
            };
            match stop.run_until_cancelled(relaunch).await {
                Some(Ok(process)) => break process,
                Some(Err(error)) => cause = format!("{error:#}"),
                None => return Ok(()),
            }
        };
    }
}

#[cfg(test)]
mod tests {
    use std::sync::{
        Arc,
        atomic::{AtomicU32, Ordering},
    };

    use nix::sys::signal::Signal;
    use tokio::process::Command;

    use super::*;

    struct Crashing(Arc<AtomicU32>);

    impl Program for Crashing {
        const NAME: &'static str = "the crasher";
        const PART: &'static str = "crasher";

        async fn launch(&mut self) -> anyhow::Result<Process> {
            self.0.fetch_add(1, Ordering::Relaxed);
            Ok(Process::spawn(Command::new("false"), Signal::SIGTERM).await?)
        }
    }

    #[tokio::test]
    async fn a_child_that_keeps_crashing_spends_its_budget_and_is_reported() {
        let launches = Arc::new(AtomicU32::new(0));
        let budget = RetryPolicy {
            max_attempts: 3,
            first_delay: Duration::ZERO,
            max_delay: Duration::ZERO,
        };
        let supervisor = Supervisor::start_with(Crashing(launches.clone()), budget)
            .await
            .unwrap();

        assert_eq!(
            supervisor.failed().await.to_string(),
            "the crasher keeps failing: exit status: 1"
        );
        assert_eq!(launches.load(Ordering::Relaxed), 3);
        supervisor.stop().await;
    }
}
