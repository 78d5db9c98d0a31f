//! The presentation clock. When captures come at their own pace, a proportional controller on
//! the smoothed lag keeps the clock a steady distance behind them, as a jitter buffer does.

use crate::inbox::backlog::ClockRange;

/// A paced clock that is further behind than this many seconds jumps instead of speeding up.
const MAX_LAG: f64 = 0.5;
/// A paced clock runs fast or slow by at most this fraction.
const MAX_RATE_CORRECTION: f64 = 0.2;
/// The lag is averaged over this many seconds, so that the steps of arriving captures do not show as speed.
const LAG_SMOOTHING: f64 = 0.25;
/// Where ticks are slow, it is averaged over this many of them instead.
const LAG_SMOOTHING_TICKS: f64 = 2.0;
/// This fraction of the averaged lag is made up in the time that it is averaged over.
const GAIN: f64 = 0.375;

#[derive(Debug, Default)]
pub(crate) struct Clock {
    /// It is `None` until the first capture is shown.
    time: Option<f64>,
    /// The averaged number of seconds by which the clock is behind its ideal time.
    lag: f64,
    /// A paced clock waits at its first capture until the delay's worth of others has come.
    running: bool,
}

impl Clock {
    /// Sets the clock and returns its time. It never goes backwards, and never past the newest capture.
    pub(super) fn set(&mut self, wanted: f64, range: &ClockRange) -> f64 {
        let forwards = wanted.max(self.time.unwrap_or(f64::MIN));
        *self.time.insert(forwards.max(range.earliest).min(range.latest))
    }

    /// The time that a paced clock should show after `elapsed` more seconds.
    pub fn pace(&mut self, elapsed: f64, range: &ClockRange) -> f64 {
        // Over a tick, the newest capture is from `delay` to `delay + step` ahead of an ideal clock.
        let ideal = range.latest - range.delay - 0.5 * range.step;
        let Some(time) = self.time.filter(|time| ideal - time - elapsed < MAX_LAG + range.step)
        else {
            self.lag = 0.0;
            return ideal;
        };
        self.running |= ideal >= time;
        if !self.running {
            return time;
        }
        let smoothing = LAG_SMOOTHING.max(LAG_SMOOTHING_TICKS * range.step);
        self.lag += (ideal - time - elapsed - self.lag) * (elapsed / smoothing).min(1.0);
        let correction = self.lag * GAIN / smoothing;
        time + elapsed * (1.0 + correction.clamp(-MAX_RATE_CORRECTION, MAX_RATE_CORRECTION))
    }
}
