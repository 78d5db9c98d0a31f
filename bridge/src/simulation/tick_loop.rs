//! The fixed-timestep loop that ticks a world and captures it. It is the same on any thread.

use std::time::{Duration, Instant};

use throng_sim::{FixedStep, Schedule, World};

use crate::capture::Capture;
use crate::capture::bindings::Bindings;
use crate::capture::world::Capturer;
use crate::inbox::Inbox;

type BeforeTick = Box<dyn FnMut(&mut World) + Send>;
type AfterTick = Box<dyn FnMut(&World) + Send>;
type OnCapture = Box<dyn FnMut(&Capture) + Send>;

pub(super) struct TickLoop {
    pub world: World,
    schedule: Schedule,
    pub clock: FixedStep,
    pub before_tick: Vec<BeforeTick>,
    pub after_tick: Vec<AfterTick>,
    pub on_capture: Vec<OnCapture>,
    pub extra_ticks: u32,
    pub wants_full: bool,
    /// Bindings that the capturer has yet to get.
    pub new_bindings: Option<Bindings>,
    /// Whether the bridge has had a capture of its world, and has shown nothing else since.
    pub is_shown: bool,
}

impl TickLoop {
    pub fn new(world: World, schedule: Schedule) -> Self {
        let clock = FixedStep::new(world.rate());
        Self {
            world,
            schedule,
            clock,
            before_tick: Vec::new(),
            after_tick: Vec::new(),
            on_capture: Vec::new(),
            extra_ticks: 0,
            wants_full: false,
            new_bindings: None,
            is_shown: false,
        }
    }

    /// Runs the ticks that `elapsed` makes due.
    pub fn run(&mut self, elapsed: Duration, capturer: &mut Capturer, inbox: &Inbox) {
        let due = self.clock.advance(elapsed).saturating_add(std::mem::take(&mut self.extra_ticks));
        if let Some(bindings) = self.new_bindings.take() {
            capturer.bindings.extend(bindings);
        }
        // A simulation that is paused when it starts, or when the bridge comes back to it, is shown as it is.
        let is_shown = self.is_shown && capturer.last_captured(&self.world);
        if !is_shown && due == 0 && self.until_next_tick().is_none() {
            self.capture(capturer, inbox);
        }
        for _ in 0..due {
            self.before_tick.iter_mut().for_each(|hook| hook(&mut self.world));
            let started = Instant::now();
            self.schedule.run(&mut self.world);
            inbox.backlog().times.tick = started.elapsed();
            inbox.despawn_requested(capturer, &mut self.world);
            self.capture(capturer, inbox);
            self.after_tick.iter_mut().for_each(|hook| hook(&self.world));
        }
    }

    fn capture(&mut self, capturer: &mut Capturer, inbox: &Inbox) {
        self.is_shown = true;
        if std::mem::take(&mut self.wants_full) {
            capturer.request_full();
        }
        let capture = capturer.capture(&mut self.world);
        self.on_capture.iter_mut().for_each(|hook| hook(&capture));
        inbox.send(capture);
    }

    /// Real time until the next tick is due, if the clock is running.
    pub fn until_next_tick(&self) -> Option<Duration> {
        let pace = f64::from(self.clock.rate()) * self.clock.speed();
        Duration::try_from_secs_f64((1.0 - self.clock.fraction()) / pace)
            .ok()
            .filter(|_| !self.clock.is_paused())
    }
}
