//! An engine on a thread of its own.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use super::engine::Engine;
use crate::capture::world::Capturer;
use crate::inbox::Inbox;

/// It wakes at least this often, which keeps each wait within the clock's cap on catching up.
const LONGEST_SLEEP: Duration = Duration::from_millis(100);

type Order = Box<dyn FnOnce(&mut Engine) + Send>;

pub(super) struct Remote {
    /// Dropping the sender ends the thread.
    running: Option<(Sender<Order>, JoinHandle<Box<Engine>>)>,
}

impl Remote {
    pub fn start(mut engine: Box<Engine>, mut capturer: Capturer, inbox: Inbox) -> Self {
        let (orders, received) = mpsc::channel::<Order>();
        let work = move || {
            let mut last = Instant::now();
            loop {
                let sleep = engine
                    .until_next_tick()
                    .unwrap_or(LONGEST_SLEEP)
                    .saturating_sub(last.elapsed());
                match received.recv_timeout(sleep.min(LONGEST_SLEEP)) {
                    Ok(order) => std::iter::once(order)
                        .chain(received.try_iter())
                        .for_each(|order| order(&mut engine)),
                    Err(RecvTimeoutError::Timeout) => {}
                    Err(RecvTimeoutError::Disconnected) => return engine,
                }
                let now = Instant::now();
                engine.run(now - std::mem::replace(&mut last, now), &mut capturer, &inbox);
            }
        };
        let thread = std::thread::Builder::new()
            .name("simulation".into())
            .spawn(work)
            .expect("the system can start a thread");
        Self { running: Some((orders, thread)) }
    }

    pub fn tell(&self, order: Order) {
        if let Some((orders, _)) = &self.running {
            // It fails only after the thread has panicked, which `check` reports.
            orders.send(order).ok();
        }
    }

    /// Passes on a panic of the thread.
    pub fn check(&mut self) {
        if self.running.as_ref().is_some_and(|(_, thread)| thread.is_finished()) {
            self.stop();
        }
    }

    pub fn stop(&mut self) -> Option<Box<Engine>> {
        let (orders, thread) = self.running.take()?;
        drop(orders);
        match thread.join() {
            Ok(engine) => Some(engine),
            Err(_) if std::thread::panicking() => None,
            Err(panic) => std::panic::resume_unwind(panic),
        }
    }
}

impl Drop for Remote {
    fn drop(&mut self) {
        self.stop();
    }
}
