//! A monotonic clock for stamping a world's captures. It keeps rising through a clear, a restore, or a change of rate or of world.

use throng_sim::World;

#[derive(Clone, Copy, Debug)]
struct LastStamp {
    world: u64,
    epoch: u64,
    tick: u64,
    rate: u32,
    /// Its stamp was `counted` ticks after `origin` seconds, so rounding never adds up.
    origin: f64,
    counted: u64,
}

impl LastStamp {
    fn seconds(&self) -> f64 {
        self.origin + self.counted as f64 / f64::from(self.rate)
    }
}

#[derive(Debug, Default)]
pub(super) struct WorldClock(Option<LastStamp>);

impl WorldClock {
    /// The serial of the world of the last stamp.
    pub fn world(&self) -> Option<u64> {
        self.0.map(|last| last.world)
    }

    /// The world's epoch at the last stamp.
    pub fn epoch(&self) -> Option<u64> {
        self.0.map(|last| last.epoch)
    }

    /// The stamp of a capture made now, in seconds.
    pub fn next(&mut self, world: &World) -> f64 {
        let (epoch, tick, rate) = (world.epoch(), world.tick(), world.rate());
        let (origin, counted) = match self.0 {
            None => (0.0, tick),
            Some(last) if last.rate != rate => (last.seconds(), 1),
            Some(last) => {
                let continues = (last.world, last.epoch) == (world.serial(), epoch);
                let passed = if continues { tick.saturating_sub(last.tick) } else { 0 };
                (last.origin, last.counted.saturating_add(passed.max(1)))
            }
        };
        self.0
            .insert(LastStamp { world: world.serial(), epoch, tick, rate, origin, counted })
            .seconds()
    }
}
