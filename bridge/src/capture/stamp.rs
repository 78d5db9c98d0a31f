//! The stamp that gives a capture its time and its place in its stream.

/// A stamp within this many seconds of the clock counts as reached. It absorbs the rounding of tick times.
pub(crate) const TIME_TOLERANCE: f64 = 1e-6;

/// A tick lasts this many seconds.
pub(crate) const STEP_RANGE: std::ops::RangeInclusive<f64> = 1e-10..=1e6;

/// A capture's place among the others.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Stamp {
    /// This random number differs for each capturer and feed.
    pub stream: u64,
    /// This counts the stream's captures from 0.
    pub sequence: u64,
    /// The simulated time of the tick, in seconds.
    pub time: f64,
    /// A full capture is a keyframe: its births are every living entity, and any slot that it does not mention is empty.
    pub full: bool,
    /// A reset ends everything before it at once, bodies too. It is also full.
    pub reset: bool,
}

impl Stamp {
    /// Whether this capture comes directly after `earlier`, so that slots mean the same in both.
    pub fn follows(&self, earlier: &Self) -> bool {
        !self.reset
            && self.stream == earlier.stream
            && self.sequence == earlier.sequence.wrapping_add(1)
    }
}
