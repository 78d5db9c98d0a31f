//! Running the tick loop on a thread of its own, which takes commands through a channel.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use super::tick_loop::TickLoop;
use crate::capture::bindings::Bindings;
use crate::capture::world::Capturer;
use crate::inbox::Inbox;

/// The thread wakes at least this often, which keeps each wait within the clock's cap on catching up.
const MAX_SLEEP: Duration = Duration::from_millis(100);

type Command = Box<dyn FnOnce(&mut TickLoop) + Send>;

pub(super) struct SimulationThread {
    /// Dropping the sender ends the thread.
    running: Option<(Sender<Command>, JoinHandle<Box<TickLoop>>)>,
    /// The stream of its captures.
    pub stream: u64,
    /// The revision of the bridge's bindings that it has.
    bindings_revision: u64,
}

impl SimulationThread {
    pub fn start(mut tick_loop: Box<TickLoop>, mut capturer: Capturer, inbox: Inbox) -> Self {
        let (commands, received) = mpsc::channel::<Command>();
        let (stream, bindings_revision) = (capturer.stream(), capturer.bindings.revision());
        let work = move || {
            let mut last = Instant::now();
            loop {
                let sleep =
                    tick_loop.until_next_tick().unwrap_or(MAX_SLEEP).saturating_sub(last.elapsed());
                match received.recv_timeout(sleep.min(MAX_SLEEP)) {
                    Ok(command) => std::iter::once(command)
                        .chain(received.try_iter())
                        .for_each(|command| command(&mut tick_loop)),
                    Err(RecvTimeoutError::Timeout) => {}
                    Err(RecvTimeoutError::Disconnected) => return tick_loop,
                }
                let now = Instant::now();
                tick_loop.run(now - std::mem::replace(&mut last, now), &mut capturer, &inbox);
            }
        };
        let thread = std::thread::Builder::new()
            .name("simulation".into())
            .spawn(work)
            .expect("the system can start a thread");
        Self { running: Some((commands, thread)), stream, bindings_revision }
    }

    /// Passes on the bridge's bindings, if any have been made since the last call.
    pub fn update_bindings(&mut self, bindings: &Bindings) {
        if std::mem::replace(&mut self.bindings_revision, bindings.revision())
            != bindings.revision()
        {
            let bindings = bindings.clone();
            self.send(Box::new(|tick_loop| tick_loop.new_bindings = Some(bindings)));
        }
    }

    pub fn send(&self, command: Command) {
        if let Some((commands, _)) = &self.running {
            // It fails only after the thread has panicked, which `propagate_panic` reports.
            commands.send(command).ok();
        }
    }

    /// Passes on a panic of the thread.
    pub fn propagate_panic(&mut self) {
        if self.running.as_ref().is_some_and(|(_, thread)| thread.is_finished()) {
            self.stop();
        }
    }

    pub fn stop(&mut self) -> Option<Box<TickLoop>> {
        let (commands, thread) = self.running.take()?;
        drop(commands);
        match thread.join() {
            Ok(tick_loop) => Some(tick_loop),
            Err(_) if std::thread::panicking() => None,
            Err(panic) => std::panic::resume_unwind(panic),
        }
    }
}

impl Drop for SimulationThread {
    fn drop(&mut self) {
        self.stop();
    }
}
