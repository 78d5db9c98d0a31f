//! A fixed-step loop around a world, on the caller's thread or on one of its own.

mod engine;
mod thread;

use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use throng_sim::{Schedule, World};

use crate::capture::Capture;
use crate::present::Bridge;
use engine::Engine;
use thread::Remote;

/// The most values that wait in an [`output`](Simulation::output) channel.
const OUTPUT_BACKLOG: usize = 1024;

enum Place {
    Here { engine: Box<Engine>, leaving: bool },
    Away(Remote),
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
pub struct Simulation {
    place: Option<Place>,
    paused: bool,
    speed: f64,
}

impl Simulation {
    /// A simulation that ticks within [`advance`](Self::advance).
    pub fn new(world: World, schedule: Schedule) -> Self {
        Self {
            place: Some(Place::Here {
                engine: Box::new(Engine::new(world, schedule)),
                leaving: false,
            }),
            paused: false,
            speed: 1.0,
        }
    }

    /// Makes it tick on a thread of its own, from the next `advance` until it is dropped. Neither
    /// side waits for the other. The thread takes the bridge's bindings with it, so make those first.
    #[must_use]
    pub fn on_own_thread(mut self) -> Self {
        if let Some(Place::Here { leaving, .. }) = &mut self.place {
            *leaving = true;
        }
        self
    }

    /// A channel into the simulation. `apply` gets each value just before a tick.
    pub fn input<T: Send + 'static>(
        &mut self,
        mut apply: impl FnMut(&mut World, T) + Send + 'static,
    ) -> Sender<T> {
        let (sender, receiver) = mpsc::channel();
        self.tell(move |engine| {
            engine.before_tick.push(Box::new(move |world| {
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
        self.tell(move |engine| {
            engine
                .after_tick
                .push(Box::new(move |world| _ = read(world).map(|value| sender.try_send(value))))
        });
        receiver
    }

    /// Shows `see` each capture from now on, starting with a full one, to record it or to send it elsewhere.
    pub fn on_capture(&mut self, see: impl FnMut(&Capture) + Send + 'static) {
        self.tell(move |engine| {
            engine.wants_full = true;
            engine.on_capture.push(Box::new(see));
        });
    }

    /// Runs `visit` between two ticks, paused or not: at once, unless the simulation is on its own thread.
    pub fn with_world(&mut self, visit: impl FnOnce(&mut World) + Send + 'static) {
        self.tell(|engine| visit(&mut engine.world));
    }

    /// The world, unless it has moved to its own thread.
    pub fn world(&self) -> Option<&World> {
        match &self.place {
            Some(Place::Here { engine, .. }) => Some(&engine.world),
            _ => None,
        }
    }

    /// The world to change, unless it has moved to its own thread.
    pub fn world_mut(&mut self) -> Option<&mut World> {
        match &mut self.place {
            Some(Place::Here { engine, .. }) => Some(&mut engine.world),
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
        self.tell(move |engine| engine.clock.set_paused(paused));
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
        self.tell(move |engine| engine.clock.set_speed(speed));
    }

    /// Adds one tick, paused or not.
    pub fn step(&mut self) {
        self.tell(|engine| engine.extra_ticks += 1);
    }

    /// Lets `elapsed` of real time pass: runs the ticks that are due, unless another thread does,
    /// and presents. After a stall it makes up for at most a quarter of a second.
    ///
    /// # Panics
    /// If a system panics, on whichever thread.
    pub fn advance(&mut self, bridge: &mut Bridge, elapsed: Duration) {
        self.place = match self.place.take() {
            Some(Place::Here { engine, leaving: true }) => Some(Place::Away(Remote::start(
                engine,
                std::mem::take(bridge.capturer()),
                bridge.inbox(),
            ))),
            place => place,
        };
        match &mut self.place {
            Some(Place::Here { engine, .. }) => {
                let inbox = bridge.inbox();
                engine.run(elapsed, bridge.capturer(), &inbox);
                bridge.present(engine.clock.fraction());
            }
            Some(Place::Away(remote)) => {
                remote.check();
                if self.paused {
                    bridge.present(0.0);
                } else {
                    bridge.present_after(crate::secs(elapsed.as_secs_f64() * self.speed));
                }
            }
            None => {}
        }
    }

    /// Stops it, and gives back the world.
    pub fn into_world(mut self) -> World {
        match self.place.take() {
            Some(Place::Here { engine, .. }) => engine.world,
            Some(Place::Away(mut remote)) => {
                remote.stop().map(|engine| engine.world).unwrap_or_default()
            }
            None => World::default(),
        }
    }

    fn tell(&mut self, order: impl FnOnce(&mut Engine) + Send + 'static) {
        match &mut self.place {
            Some(Place::Here { engine, .. }) => order(engine),
            Some(Place::Away(remote)) => remote.tell(Box::new(order)),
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
