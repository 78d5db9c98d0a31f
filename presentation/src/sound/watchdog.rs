//! A watchdog timer that notices when a sound output has stopped taking samples.

use std::time::{Duration, Instant};

/// This is longer than kira takes to move to another output by itself.
const TIMEOUT: Duration = Duration::from_secs(2);

pub(super) struct Watchdog {
    deadline: Instant,
    is_lost: bool,
}

impl Watchdog {
    pub fn new(now: Instant) -> Self {
        Self { deadline: now + TIMEOUT, is_lost: false }
    }

    /// Takes whether the output has played since the last call, and returns whether to open it
    /// again. It warns once for each loss.
    pub fn is_retry_due(&mut self, has_played: bool, now: Instant) -> bool {
        if has_played {
            *self = Self::new(now);
        }
        if now < self.deadline {
            return false;
        }
        if !std::mem::replace(&mut self.is_lost, true) {
            tracing::warn!("the sound output has stopped; sound comes back when one is connected");
        }
        self.deadline = now + TIMEOUT;
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_silent_output_is_retried_every_two_seconds_until_it_plays() {
        let start = Instant::now();
        let mut watchdog = Watchdog::new(start);
        let retries = (1..20).filter(|&second| {
            let has_played = !(4..=9).contains(&second);
            watchdog.is_retry_due(has_played, start + Duration::from_secs(second))
        });
        assert_eq!(retries.collect::<Vec<_>>(), [5, 7, 9]);
    }
}
