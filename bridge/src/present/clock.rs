//! The presentation clock.

use std::time::Duration;

use super::Bridge;
use crate::inbox::backlog::Span;

/// A paced clock that is further behind than this many seconds jumps instead of hurrying.
const LONGEST_LAG: f64 = 0.5;
/// The most that a paced clock runs fast or slow.
const MOST_HURRY: f64 = 0.2;
/// Seconds over which the lag is averaged, so that the steps of arriving captures do not show as speed.
const AVERAGING: f64 = 0.25;
/// The share of the averaged lag that is made up in a second.
const GAIN: f64 = 1.5;

#[derive(Debug, Default)]
pub(crate) struct Clock {
    /// `None` until the first capture is shown.
    pub(super) time: Option<f64>,
    lag: f64,
    /// A paced clock waits at its first capture until the delay's worth of others has come.
    running: bool,
}

impl Clock {
    /// It never goes backwards, and never past the newest capture.
    pub(super) fn set(&mut self, wanted: f64, span: &Span) -> f64 {
        *self
            .time
            .insert(wanted.max(self.time.unwrap_or(f64::MIN)).max(span.earliest).min(span.latest))
    }

    fn pace(&mut self, elapsed: f64, span: &Span) -> f64 {
        // Over a tick, the newest capture is from `delay` to `delay + step` ahead of an ideal clock.
        let ideal = span.latest - span.delay - 0.5 * span.step;
        let Some(time) = self.time.filter(|time| ideal - time - elapsed < LONGEST_LAG + span.step)
        else {
            self.lag = 0.0;
            return ideal;
        };
        self.running |= ideal >= time;
        if !self.running {
            return time;
        }
        self.lag += (ideal - time - elapsed - self.lag) * (elapsed / AVERAGING).min(1.0);
        time + elapsed * (1.0 + (self.lag * GAIN).clamp(-MOST_HURRY, MOST_HURRY))
    }
}

impl Bridge {
    /// Shows the moment `fraction` of a tick after the newest capture, less the delay. Pass
    /// [`FixedStep::fraction`](throng_sim::FixedStep::fraction); with the default delay, 1 shows the newest capture itself.
    pub fn present(&mut self, fraction: f64) {
        self.present_clock(|_, span| span.latest + fraction * span.step - span.delay);
    }

    /// Shows a time on the captures' own scale, less the delay. The clock never goes backwards,
    /// and holds at the newest capture.
    pub fn present_at(&mut self, seconds: f64) {
        self.present_clock(|_, span| seconds - span.delay);
    }

    /// Moves the clock on by `elapsed`, for captures that come at their own pace from a thread or
    /// a network. It runs a little fast or slow to stay the delay and half a tick behind them,
    /// holds when they stop, and jumps when it is more than half a second late.
    pub fn present_after(&mut self, elapsed: Duration) {
        self.present_clock(|clock, span| clock.pace(elapsed.as_secs_f64(), span));
    }

    /// The newest capture's stamp.
    pub fn latest_seconds(&self) -> Option<f64> {
        self.inbox.backlog().latest()
    }
}
