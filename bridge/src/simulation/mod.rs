//! A fixed-step loop around a world, on the caller's thread or on one of its own.

mod thread;
mod tick_loop;

use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use throng_presentation::secs;
use throng_sim::{Schedule, World};

use crate::capture::Capture;
use crate::present::Bridge;
use thread::SimulationThread;
use tick_loop::TickLoop;

/// The most values that wait in an [`output`](Simulation::output) channel.
const OUTPUT_BACKLOG: usize = 1024;

/// Where the ticks run.
enum Runner {
    /// They run within `advance`. With `wants_thread`, the next `advance` moves them to a thread.
    Inline {
        tick_loop: Box<TickLoop>,
        wants_thread: bool,
    },
    Threaded(SimulationThread),
}

/// Runs a world's schedule at its rate, captures each tick and presents.
///
/// Everything but [`world`](Self::world) works the same after [`on_own_thread`](Self::on_own_thread).
///
/// ```
/// use throng::{Bridge, Schedule, Simulation, World, secs};
///
/// let mut simulation = Simulation::new(World::with_rate(10), Schedule::new());
/// let ticks = simulation.output(|world| Some(world.tick()));
/// simulation.advance(&mut Bridge::new(), secs(0.25));
/// assert_eq!(ticks.try_iter().collect::<Vec<_>>(), [1, 2]);
/// ```
#[doc(alias = "fixed timestep")]
pub struct Simulation {
    runner: Option<Runner>,
    paused: bool,
    speed: f64,
}

impl Simulation {
    /// A simulation that ticks within [`advance`](Self::advance).
    pub fn new(world: World, schedule: Schedule) -> Self {
        Self {
            runner: Some(Runner::Inline {
                tick_loop: Box::new(TickLoop::new(world, schedule)),
                wants_thread: false,
            }),
            paused: false,
            speed: 1.0,
        }
    }

    /// Makes it tick on a thread of its own, from the next `advance` until it is dropped. Neither
    /// side waits for the other. The thread shares the bridge's bindings, and gets later ones at
    /// the next `advance`.
    #[must_use]
    pub fn on_own_thread(mut self) -> Self {
        if let Some(Runner::Inline { wants_thread, .. }) = &mut self.runner {
            *wants_thread = true;
        }
        self
    }

    /// A channel into the simulation. `apply` gets each value just before a tick.
    pub fn input<T: Send + 'static>(
        &mut self,
        mut apply: impl FnMut(&mut World, T) + Send + 'static,
    ) -> Sender<T> {
        let (sender, receiver) = mpsc::channel();
        self.send(move |tick_loop| {
            tick_loop.before_tick.push(Box::new(move |world| {
                receiver.try_iter().for_each(|value| apply(world, value))
            }));
        });
        sender
    }

    /// A channel out of the simulation, with what `read` gives after each tick. While 1,024 values
    /// are unread, newer ones are dropped.
    pub fn output<T: Send + 'static>(
        &mut self,
        mut read: impl FnMut(&World) -> Option<T> + Send + 'static,
    ) -> Receiver<T> {
        let (sender, receiver) = mpsc::sync_channel(OUTPUT_BACKLOG);
        self.send(move |tick_loop| {
            tick_loop
                .after_tick
                .push(Box::new(move |world| _ = read(world).map(|value| sender.try_send(value))))
        });
        receiver
    }

    /// Shows `see` each capture from now on, starting with a full one, to record it or to send it elsewhere.
    pub fn on_capture(&mut self, see: impl FnMut(&Capture) + Send + 'static) {
        self.send(move |tick_loop| {
            tick_loop.wants_full = true;
            tick_loop.on_capture.push(Box::new(see));
        });
    }

    /// Runs `visit` between two ticks, paused or not: at once, unless the simulation is on its own thread.
    pub fn with_world(&mut self, visit: impl FnOnce(&mut World) + Send + 'static) {
        self.send(|tick_loop| visit(&mut tick_loop.world));
    }

    /// The world, unless it has moved to its own thread.
    pub fn world(&self) -> Option<&World> {
        match &self.runner {
            Some(Runner::Inline { tick_loop, .. }) => Some(&tick_loop.world),
            _ => None,
        }
    }

    /// The world to change, unless it has moved to its own thread.
    pub fn world_mut(&mut self) -> Option<&mut World> {
        match &mut self.runner {
            Some(Runner::Inline { tick_loop, .. }) => Some(&mut tick_loop.world),
            _ => None,
        }
    }

    /// Whether ticks and animation stand still.
    pub fn is_paused(&self) -> bool {
        self.paused
    }

    /// Stops or restarts ticks and animation.
    pub fn set_paused(&mut self, paused: bool) {
        self.paused = paused;
        self.send(move |tick_loop| tick_loop.clock.set_paused(paused));
    }

    /// Simulated seconds in a real second.
    pub fn speed(&self) -> f64 {
        self.speed
    }

    /// Sets the speed of ticks and animation.
    ///
    /// # Panics
    /// If it is negative or not finite.
    pub fn set_speed(&mut self, speed: f64) {
        assert!(speed.is_finite() && speed >= 0.0, "a simulation cannot run at speed {speed}");
        self.speed = speed;
        self.send(move |tick_loop| tick_loop.clock.set_speed(speed));
    }

    /// Adds one tick, paused or not.
    pub fn step(&mut self) {
        self.send(|tick_loop| tick_loop.extra_ticks += 1);
    }

    /// Lets `elapsed` of real time pass: runs the ticks that are due, unless another thread does,
    /// and presents. After a stall it makes up for at most a quarter of a second.
    ///
    /// # Panics
    /// If a system panics, on whichever thread.
    pub fn advance(&mut self, bridge: &mut Bridge, elapsed: Duration) {
        self.runner = match self.runner.take() {
            Some(Runner::Inline { tick_loop, wants_thread: true }) => {
                // The thread carries on the stream, and the bridge keeps the bindings for whatever comes next.
                let fork = bridge.capturer().fork();
                let capturer = std::mem::replace(bridge.capturer(), fork);
                Some(Runner::Threaded(SimulationThread::start(tick_loop, capturer, bridge.inbox())))
            }
            runner => runner,
        };
        let stream = match &self.runner {
            Some(Runner::Threaded(thread)) => thread.stream,
            _ => bridge.capturer().stream(),
        };
        let is_new = bridge.last_simulation != Some(stream);
        if bridge.inbox().backlog().claim(stream, is_new) {
            self.send(|tick_loop| (tick_loop.wants_full, tick_loop.is_shown) = (true, false));
        }
        match &mut self.runner {
            Some(Runner::Inline { tick_loop, .. }) => {
                let inbox = bridge.inbox();
                tick_loop.run(elapsed, bridge.capturer(), &inbox);
                if self.paused {
                    bridge.present_paused(tick_loop.clock.fraction());
                } else {
                    bridge.present(tick_loop.clock.fraction());
                }
            }
            Some(Runner::Threaded(thread)) => {
                thread.propagate_panic();
                thread.update_bindings(&bridge.capturer().bindings);
                if self.paused {
                    bridge.present_paused(0.0);
                } else {
                    bridge.present_after(secs(elapsed.as_secs_f64() * self.speed));
                }
            }
            None => {}
        }
        bridge.last_simulation = Some(stream);
    }

    /// Stops it, and gives back the world.
    pub fn into_world(mut self) -> World {
        match self.runner.take() {
            Some(Runner::Inline { tick_loop, .. }) => tick_loop.world,
            Some(Runner::Threaded(mut thread)) => {
                thread.stop().map(|tick_loop| tick_loop.world).unwrap_or_default()
            }
            None => World::default(),
        }
    }

    /// Runs a command on the tick loop: at once, or between two ticks of its thread.
    fn send(&mut self, command: impl FnOnce(&mut TickLoop) + Send + 'static) {
        match &mut self.runner {
            Some(Runner::Inline { tick_loop, .. }) => command(tick_loop),
            Some(Runner::Threaded(thread)) => thread.send(Box::new(command)),
            None => {}
        }
    }
}

impl std::fmt::Debug for Simulation {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Simulation")
            .field("paused", &self.paused)
            .field("speed", &self.speed)
            .finish_non_exhaustive()
    }
}
