//! The fixed-timestep loop that ticks a world and captures it. It is the same on any thread.

use std::time::{Duration, Instant};

use throng_sim::{FixedStep, Schedule, World};

use crate::capture::Capture;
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
    /// Whether it has made a capture.
    started: bool,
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
            started: false,
        }
    }

    /// Runs the ticks that `elapsed` makes due.
    pub fn run(&mut self, elapsed: Duration, capturer: &mut Capturer, inbox: &Inbox) {
        let due = self.clock.advance(elapsed).saturating_add(std::mem::take(&mut self.extra_ticks));
        // A simulation that starts paused is shown as it was given.
        if !self.started && due == 0 && self.until_next_tick().is_none() {
            self.capture(capturer, inbox);
        }
        for _ in 0..due {
            self.before_tick.iter_mut().for_each(|hook| hook(&mut self.world));
            let started = Instant::now();
            self.schedule.run(&mut self.world);
            inbox.backlog().times.tick = started.elapsed();
            capturer.despawn_requested(&mut self.world, inbox.take_despawn_requests());
            self.capture(capturer, inbox);
            self.after_tick.iter_mut().for_each(|hook| hook(&self.world));
        }
    }

    fn capture(&mut self, capturer: &mut Capturer, inbox: &Inbox) {
        self.started = true;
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
