use std::time::Duration;

use ractor::{ActorRef, RpcReplyPort, rpc::CallResult};
use tokio::{sync::watch, time::sleep};
use tokio_util::task::AbortOnDropHandle;

/// Sends `actor` a message now, then after each `period` or wake-up. The next is not sent until the last is answered
/// or dropped, so the mailbox holds at most one. It ends with its handle.
pub(crate) fn send_periodically<M: ractor::Message>(
    actor: ActorRef<M>,
    message: fn(RpcReplyPort<()>) -> M,
    period: Duration,
    mut wakeups: Option<watch::Receiver<()>>,
) -> AbortOnDropHandle<()> {
    AbortOnDropHandle::new(tokio::spawn(async move {
        while let Ok(CallResult::Success(()) | CallResult::SenderError) =
            actor.call(message, None).await
        {
            match &mut wakeups {
                Some(wakeups) => drop(tokio::time::timeout(period, wakeups.changed()).await),
                None => sleep(period).await,
            }
        }
    }))
}
