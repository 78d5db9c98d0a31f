//! One figure's animation record: a held cycle, and a short list of others laid over it.

/// What a cycle plays: a clip's index, `BLEND` plus a blend's index, or `REST`.
pub(crate) type Reel = u16;
pub(crate) const BLEND: Reel = 0x8000;
pub(super) const REST: Reel = u16::MAX;

/// Ends a list of overlays.
pub(super) const END: u32 = u32::MAX;

/// A clip or a blend running at a steady rate on its figure's clock.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cycle {
    /// The phase when the figure's clock reads 0. Whole numbers count loops.
    pub offset: f64,
    /// Cycles for each second of the figure's clock.
    pub rate: f32,
    pub reel: Reel,
    pub looping: bool,
}

impl Cycle {
    pub const REST: Self = Self { offset: 0.0, rate: 0.0, reel: REST, looping: true };

    /// A cycle that is at `phase` when the figure's clock reads `clock`.
    pub fn through(reel: Reel, looping: bool, rate: f32, phase: f64, clock: f64) -> Self {
        Self { offset: phase - f64::from(rate) * clock, rate, reel, looping }
    }

    #[inline]
    pub fn phase(&self, clock: f64) -> f64 {
        self.offset + f64::from(self.rate) * clock
    }

    /// How far through its clip it is, from 0 to 1.
    #[inline]
    pub fn share(&self, clock: f64) -> f32 {
        let phase = self.phase(clock);
        if self.looping { fraction(phase) } else { (phase as f32).clamp(0.0, 1.0) }
    }

    /// Changes the rate from `clock` on, with no jump in phase.
    #[inline]
    pub fn set_rate(&mut self, rate: f32, clock: f64) {
        self.offset += (f64::from(self.rate) - f64::from(rate)) * clock;
        self.rate = rate;
    }
}

/// `floor` is a library call on baseline x86-64, and this runs for every figure in every frame.
#[inline]
pub(super) fn fraction(phase: f64) -> f32 {
    let part = (phase - (phase as i64) as f64) as f32;
    if part < 0.0 { part + 1.0 } else { part }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Player {
    /// What shows where no overlay does.
    pub base: Cycle,
    /// The figure's own clock reads `epoch + speed * time`. The seed sets it apart from its neighbours'.
    pub epoch: f64,
    pub speed: f32,
    /// The first overlay. Higher tiers come first, and within a tier newer ones.
    pub top: u32,
    pub program: u32,
    /// No frame has shown it yet, so its parameters may jump to their first values.
    pub fresh: bool,
}

impl Player {
    pub const NO_PROGRAM: u32 = u32::MAX;
    pub const VACANT: Self = Self {
        base: Cycle::REST,
        epoch: 0.0,
        speed: 1.0,
        top: END,
        program: Self::NO_PROGRAM,
        fresh: false,
    };

    #[inline]
    pub fn clock(&self, time: f64) -> f64 {
        self.epoch + f64::from(self.speed) * time
    }
}

/// Each tier covers those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Tier {
    /// A morph weight set from code: the cycle's reel is the morph, and its rate the weight.
    Morph,
    Held,
    Shot,
    LayerHeld,
    LayerShot,
}

impl Tier {
    pub fn is_shot(self) -> bool {
        matches!(self, Self::Shot | Self::LayerShot)
    }
}

/// A cycle that fades in over what lies beneath it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Overlay {
    pub cycle: Cycle,
    /// Scene time.
    pub began: f64,
    /// Seconds to fade in, and to fade out.
    pub fade: f32,
    /// Seconds after `began` at which it has faded out, once something has replaced it.
    pub ends: f32,
    pub tier: Tier,
    pub next: u32,
}

impl Overlay {
    /// Its cover of what lies beneath, or `None` once it is over.
    #[inline]
    pub fn weight(&self, time: f64, clock: f64) -> Option<f32> {
        let age = (time - self.began) as f32;
        let mut left = self.ends - age;
        if self.tier.is_shot() {
            left = left.min((1.0 - self.cycle.phase(clock)) as f32 / self.cycle.rate);
        }
        if self.fade <= 0.0 {
            return (left > 0.0).then_some(1.0);
        }
        let pace = self.fade.recip();
        (left > 0.0).then(|| ease(age * pace) * ease(left * pace))
    }

    /// Makes it start fading out at `time`, unless it is due to sooner.
    pub fn cut(&mut self, time: f64) {
        self.ends = self.ends.min((time - self.began) as f32 + self.fade);
    }
}

/// Clamps to 0..=1 in two instructions. NaN gives 0.
#[inline]
pub(super) fn unit(share: f32) -> f32 {
    let share = if share > 0.0 { share } else { 0.0 };
    if share < 1.0 { share } else { 1.0 }
}

#[inline]
fn ease(share: f32) -> f32 {
    let share = unit(share);
    share * share * (3.0 - 2.0 * share)
}

/// A parameter on its way from one value to another.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Dial {
    pub from: f32,
    pub to: f32,
    /// Scene time.
    pub since: f64,
}

impl Dial {
    #[inline]
    pub fn value(&self, time: f64, follow: f32) -> f32 {
        let share = unit((time - self.since) as f32 * follow);
        self.to - (self.to - self.from) * (1.0 - share)
    }
}
