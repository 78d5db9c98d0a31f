//! Turns real time into ticks, with a fixed-timestep accumulator.

use std::time::Duration;

const NANOS_PER_SECOND: u128 = 1_000_000_000;

/// A `FixedStep` is a clock that says how many ticks are due. It counts in integers, so it never
/// drifts.
///
/// ```
/// use std::time::Duration;
/// use throng_sim::FixedStep;
///
/// let mut clock = FixedStep::new(10);
/// assert_eq!(clock.advance(Duration::from_millis(250)), 2);
/// assert_eq!(clock.fraction(), 0.5);
/// ```
#[derive(Clone, Debug)]
#[doc(alias = "timestep", alias = "FixedUpdate", alias = "accumulator")]
pub struct FixedStep {
    rate: u32,
    /// This counts the billionths of the next tick that have passed.
    progress: u128,
    speed: f64,
    paused: bool,
    max_catch_up: Duration,
}

impl FixedStep {
    /// Returns a running clock of `rate` ticks a second.
    ///
    /// # Panics
    /// Panics if the rate is zero.
    pub fn new(rate: u32) -> Self {
        assert!(rate > 0, "a clock needs at least one tick a second");
        let max_catch_up = Duration::from_millis(250);
        Self { rate, progress: 0, speed: 1.0, paused: false, max_catch_up }
    }

    /// Sets another limit on the real time that one [`advance`](Self::advance) makes up for; by
    /// default 250 ms. Time past it is dropped, so a stall slows the simulation and cannot swamp
    /// it.
    #[must_use]
    pub fn with_max_catch_up(self, max_catch_up: Duration) -> Self {
        Self { max_catch_up, ..self }
    }

    /// Lets real time pass, and gives the number of ticks to run for it.
    pub fn advance(&mut self, real: Duration) -> u32 {
        if self.paused {
            return 0;
        }
        let nanos = (real.min(self.max_catch_up).as_nanos() as f64 * self.speed).round() as u64;
        self.progress += u128::from(nanos) * u128::from(self.rate);
        let due = self.progress / NANOS_PER_SECOND;
        self.progress %= NANOS_PER_SECOND;
        u32::try_from(due).unwrap_or(u32::MAX)
    }

    /// Returns how much of the next tick has passed, from 0 to below 1.
    pub fn fraction(&self) -> f64 {
        self.progress as f64 / NANOS_PER_SECOND as f64
    }

    /// Returns the number of ticks in a simulated second.
    pub fn rate(&self) -> u32 {
        self.rate
    }

    /// Returns the number of simulated seconds in a real second.
    pub fn speed(&self) -> f64 {
        self.speed
    }

    /// Sets the simulated seconds in a real second.
    ///
    /// # Panics
    /// Panics if the speed is negative or not finite.
    pub fn set_speed(&mut self, speed: f64) {
        assert!(speed.is_finite() && speed >= 0.0, "a clock cannot run at speed {speed}");
        self.speed = speed;
    }

    /// Returns whether the clock stands still.
    pub fn is_paused(&self) -> bool {
        self.paused
    }

    /// Stops or restarts the clock. Time that passes while it stands is not made up for.
    pub fn set_paused(&mut self, paused: bool) {
        self.paused = paused;
    }
}
