//! A child process that does not outlive Scribe.

use std::{io, process::ExitStatus, sync::mpsc, time::Duration};

use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};
use tokio::{
    process::{Child, ChildStdin, ChildStdout, Command},
    runtime::Handle,
    sync::oneshot,
};

/// How long a child has to obey its stop signal before it is killed.
const GRACE: Duration = Duration::from_secs(20);

/// The child gets its stop signal when this is dropped and, on Linux, when Scribe is killed.
pub struct Process {
    child: Child,
    stop_signal: Signal,
    /// Kept apart because waiting for a `Child` closes its input, which a child may take as its cue to leave.
    _stdin: Option<ChildStdin>,
    _keeps_parent_thread: mpsc::Sender<()>,
}

impl Process {
    pub async fn spawn(mut command: Command, stop_signal: Signal) -> io::Result<Self> {
        // Ctrl-C goes to the terminal's whole process group, and Scribe needs its children while it drains.
        command.process_group(0);
        #[cfg(target_os = "linux")]
        signal_when_orphaned(&mut command, stop_signal);

        // Linux takes the thread that forked for the parent, and the runtime's threads may come and go.
        let (keep, released) = mpsc::channel();
        let (report, spawned) = oneshot::channel();
        let runtime = Handle::current();
        std::thread::Builder::new()
            .name("child-parent".into())
            .spawn(move || {
                let _runtime = runtime.enter();
                let _ = report.send(command.spawn());
                drop(command);
                let _ = released.recv();
            })?;
        let mut child = spawned.await.map_err(io::Error::other)??;
        Ok(Self {
            _stdin: child.stdin.take(),
            child,
            stop_signal,
            _keeps_parent_thread: keep,
        })
    }

    pub fn take_stdout(&mut self) -> Option<ChildStdout> {
        self.child.stdout.take()
    }

    pub async fn exited(&mut self) -> io::Result<ExitStatus> {
        self.child.wait().await
    }

    pub async fn stop(mut self) {
        self.signal();
        if tokio::time::timeout(GRACE, self.child.wait())
            .await
            .is_err()
        {
            let _ = self.child.kill().await;
        }
    }

    fn signal(&self) {
        // There is no id once the child has been reaped, so a reused pid is never signalled.
        if let Some(pid) = self.child.id() {
            let _ = kill(Pid::from_raw(pid.cast_signed()), self.stop_signal);
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.signal();
    }
}

#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn signal_when_orphaned(command: &mut Command, signal: Signal) {
    let parent = Pid::this();
    // SAFETY: between fork and exec this makes two plain system calls, and neither allocates nor takes a lock.
    unsafe {
        command.pre_exec(move || {
            nix::sys::prctl::set_pdeathsig(signal)?;
            if Pid::parent() == parent {
                Ok(())
            } else {
                Err(nix::errno::Errno::ESRCH.into())
            }
        });
    }
}
