//! Restarts fixed children with backoff. When they fail more often than the budget allows, it fails too.

use std::{collections::HashMap, sync::Arc, time::Duration};

use futures::future::BoxFuture;
use ractor::{Actor, ActorCell, ActorId, ActorProcessingErr, ActorRef, SpawnErr, SupervisionEvent};
use scribe_domain::RetryPolicy;
use tokio::time::Instant;

use crate::vitals::Restarts;

/// Five restarts within [`WINDOW`] are allowed.
const RESTARTS: RetryPolicy = RetryPolicy {
    max_attempts: 6,
    first_delay: Duration::from_millis(100),
    max_delay: Duration::from_secs(5),
};
const WINDOW: Duration = Duration::from_secs(60);

type Start = dyn Fn(ActorCell) -> BoxFuture<'static, Result<ActorId, SpawnErr>> + Send + Sync;

pub(crate) struct Child {
    name: &'static str,
    start: Box<Start>,
    restarts: Restarts,
}

impl Child {
    pub fn new<A>(name: &'static str, actor: A, arguments: A::Arguments) -> Self
    where
        A: Actor<Arguments: Clone + Sync> + Clone,
    {
        let start = move |parent| -> BoxFuture<'static, _> {
            let starting = Actor::spawn_linked(None, actor.clone(), arguments.clone(), parent);
            Box::pin(async { Ok(starting.await?.0.get_id()) })
        };
        Self {
            name,
            start: Box::new(start),
            restarts: Restarts::of(name),
        }
    }
}

#[derive(Clone)]
pub(crate) struct Supervisor(Arc<[Child]>);

impl Supervisor {
    pub fn of(children: impl IntoIterator<Item = Child>) -> Self {
        Self(children.into_iter().collect())
    }
}

pub(crate) struct Restart(usize);

#[derive(Default)]
pub(crate) struct State {
    running: HashMap<ActorId, usize>,
    failures: Vec<Instant>,
}

impl Actor for Supervisor {
    type Msg = Restart;
    type State = State;
    type Arguments = ();

    async fn pre_start(
        &self,
        myself: ActorRef<Restart>,
        (): (),
    ) -> Result<State, ActorProcessingErr> {
        let mut state = State::default();
        for index in 0..self.0.len() {
            self.handle(myself.clone(), Restart(index), &mut state)
                .await?;
        }
        Ok(state)
    }

    async fn handle(
        &self,
        myself: ActorRef<Restart>,
        Restart(index): Restart,
        state: &mut State,
    ) -> Result<(), ActorProcessingErr> {
        state
            .running
            .insert((self.0[index].start)(myself.get_cell()).await?, index);
        Ok(())
    }

    async fn handle_supervisor_evt(
        &self,
        myself: ActorRef<Restart>,
        event: SupervisionEvent,
        state: &mut State,
    ) -> Result<(), ActorProcessingErr> {
        let (child, cause) = match event {
            SupervisionEvent::ActorFailed(child, cause) => (child, cause.to_string()),
            SupervisionEvent::ActorTerminated(child, _, reason) => {
                (child, reason.unwrap_or_else(|| "it stopped".into()))
            }
            _ => return Ok(()),
        };
        let Some(index) = state.running.remove(&child.get_id()) else {
            return Ok(());
        };
        let name = self.0[index].name;
        state.failures.retain(|failure| failure.elapsed() < WINDOW);
        state.failures.push(Instant::now());
        let Some(delay) = RESTARTS.retry_after(state.failures.len() as u32) else {
            tracing::error!(
                actor = name,
                cause,
                "an actor keeps failing; its supervisor gives up"
            );
            return Err(format!("{name} keeps failing: {cause}").into());
        };
        tracing::error!(
            actor = name,
            cause,
            ?delay,
            "an actor failed and will be restarted"
        );
        self.0[index].restarts.count();
        myself.send_after(delay, move || Restart(index));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use tokio::sync::mpsc;

    use super::*;

    #[derive(Clone)]
    struct Fragile;

    impl Actor for Fragile {
        type Msg = ();
        type State = ();
        type Arguments = mpsc::UnboundedSender<ActorRef<()>>;

        async fn pre_start(
            &self,
            myself: ActorRef<()>,
            starts: Self::Arguments,
        ) -> Result<(), ActorProcessingErr> {
            Ok(starts.send(myself)?)
        }

        async fn handle(
            &self,
            _: ActorRef<()>,
            (): (),
            _: &mut (),
        ) -> Result<(), ActorProcessingErr> {
            panic!("as asked")
        }
    }

    async fn supervised() -> (ActorRef<Restart>, mpsc::UnboundedReceiver<ActorRef<()>>) {
        let (starts, started) = mpsc::unbounded_channel();
        let supervisor = Supervisor::of([Child::new("fragile", Fragile, starts)]);
        (Actor::spawn(None, supervisor, ()).await.unwrap().0, started)
    }

    #[tokio::test(start_paused = true)]
    async fn a_child_is_restarted_with_backoff_until_the_budget_is_spent() {
        let (supervisor, mut started) = supervised().await;
        let begun = Instant::now();

        let mut starts = Vec::new();
        while let Some(child) = started.recv().await {
            starts.push(begun.elapsed().as_millis());
            child.cast(()).unwrap();
        }

        assert_eq!(starts, [0, 100, 300, 700, 1500, 3100]);
        supervisor.wait(None).await.unwrap();
    }

    #[tokio::test(start_paused = true)]
    async fn rare_failures_never_spend_the_budget() {
        let (_supervisor, mut started) = supervised().await;

        for _ in 0..20 {
            started.recv().await.unwrap().cast(()).unwrap();
            tokio::time::sleep(WINDOW).await;
        }

        assert!(started.recv().await.is_some());
    }
}
