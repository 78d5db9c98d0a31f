//! A short way to write durations.

use std::time::Duration;

/// A duration in seconds: `secs(2)` or `secs(0.25)`. Negative values and NaN give none.
pub fn secs(seconds: impl Into<f64>) -> Duration {
    Duration::try_from_secs_f64(seconds.into().max(0.0)).unwrap_or(Duration::MAX)
}
