//! One figure's animation state: a base playhead, and a short list of crossfades over it.
//! Each is a closed-form function of time, so nothing here is stepped from frame to frame.

/// Names what a playhead plays: a clip's index, `FIRST_BLEND` plus a blend's index, or `REST`.
pub(crate) type MotionId = u16;
pub(crate) const FIRST_BLEND: MotionId = 0x8000;
pub(super) const REST: MotionId = u16::MAX;

/// This index ends a list of crossfades.
pub(super) const END_OF_LIST: u32 = u32::MAX;

/// A clip or a blend running at a steady rate on its figure's clock.
#[derive(Clone, Copy, Debug)]
pub(super) struct Playhead {
    /// This is the phase when the figure's clock reads 0. Whole numbers count loops.
    pub offset: f64,
    /// This many loops pass in each second of the figure's clock.
    pub rate: f32,
    pub motion: MotionId,
    pub looping: bool,
    pub stage: Stage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stage {
    /// No step has swept it for markers yet, so one at its very start is still to be raised.
    Starting,
    Playing,
    /// Its end has been reported.
    Ended,
}

impl Playhead {
    pub const REST: Self =
        Self { offset: 0.0, rate: 0.0, motion: REST, looping: true, stage: Stage::Playing };

    /// Makes a playhead that is at `phase` when the figure's clock reads `clock`.
    pub fn at_phase(motion: MotionId, looping: bool, rate: f32, phase: f64, clock: f64) -> Self {
        Self {
            offset: phase - f64::from(rate) * clock,
            rate,
            motion,
            looping,
            stage: Stage::Starting,
        }
    }

    #[inline]
    pub fn is_starting(&self) -> bool {
        self.stage == Stage::Starting
    }

    /// Records that the markers at its start have been raised.
    #[inline]
    pub fn leave_start(&mut self) {
        if self.is_starting() {
            self.stage = Stage::Playing;
        }
    }

    #[inline]
    pub fn phase(&self, clock: f64) -> f64 {
        self.offset + f64::from(self.rate) * clock
    }

    /// Says how far through its clip it is, from 0 to 1.
    #[inline]
    pub fn progress(&self, clock: f64) -> f32 {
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

/// Gives the fractional part of a phase. `floor` is a library call on baseline x86-64, so it is avoided.
#[inline]
pub(super) fn fraction(phase: f64) -> f32 {
    /// Adding this and taking it away again rounds to a whole number.
    const ROUNDING_BIAS: f64 = 1.5 * (1u64 << 52) as f64;
    let part = phase - ((phase + ROUNDING_BIAS) - ROUNDING_BIAS);
    (part + f64::from(u8::from(part < 0.0))) as f32
}

/// What every animated figure stores. Its parameters and crossfades are kept beside it in its chunk.
#[derive(Clone, Copy, Debug)]
pub(super) struct AnimationRecord {
    /// This shows wherever no crossfade covers it.
    pub base: Playhead,
    /// The figure's own clock reads `clock_offset + speed * time`. The seed sets it apart from its neighbours'.
    pub clock_offset: f64,
    pub speed: f32,
    /// This is the first crossfade. Higher priorities come first, and within a priority newer ones do.
    pub first_crossfade: u32,
    pub animator: u32,
    /// No frame has shown it yet, so its parameters may jump to their first values.
    pub is_new: bool,
    /// It holds a clip that plays alone, so its aims and its foot planting are off.
    pub has_suspended_constraints: bool,
}

impl AnimationRecord {
    pub const NO_ANIMATOR: u32 = u32::MAX;
    pub const VACANT: Self = Self {
        base: Playhead::REST,
        clock_offset: 0.0,
        speed: 1.0,
        first_crossfade: END_OF_LIST,
        animator: Self::NO_ANIMATOR,
        is_new: false,
        has_suspended_constraints: false,
    };

    #[inline]
    pub fn clock(&self, time: f64) -> f64 {
        self.clock_offset + f64::from(self.speed) * time
    }
}

/// Orders the animation layers. Each priority covers those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum LayerPriority {
    /// This stores a morph weight set from code: the playhead's motion is the morph, and its rate the weight.
    Morph,
    Held,
    OneShot,
    LayerHeld,
    LayerOneShot,
    /// These two add to the others, and cover nothing.
    Additive,
    LayerAdditive,
}

impl LayerPriority {
    pub fn is_one_shot(self) -> bool {
        self == Self::OneShot || self >= Self::LayerOneShot
    }

    pub fn is_additive(self) -> bool {
        self >= Self::Additive
    }

    /// Says whether it moves only the bones of the second layer.
    pub fn is_masked(self) -> bool {
        self >= Self::LayerHeld && self != Self::Additive
    }
}

/// A playhead that fades in over what lies beneath it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Crossfade {
    pub playhead: Playhead,
    /// This is the scene time at which it started to fade in.
    pub began: f64,
    /// It takes this many seconds to fade in, and as many to fade out.
    pub fade: f32,
    /// It has faded out this many seconds after `began`. That is infinite until something replaces it.
    pub ends: f32,
    pub priority: LayerPriority,
    /// This scales an additive one, out of 65,535.
    pub strength: u16,
    pub next: u32,
}

impl Crossfade {
    pub fn new(priority: LayerPriority, playhead: Playhead, began: f64, fade: f32) -> Self {
        let (ends, strength, next) = (f32::INFINITY, u16::MAX, END_OF_LIST);
        Self { playhead, began, fade, ends, priority, strength, next }
    }

    /// Gives its weight over what lies beneath, or `None` once it is over.
    #[inline]
    pub fn weight(&self, time: f64, clock: f64) -> Option<f32> {
        let age = (time - self.began) as f32;
        let mut left = self.ends - age;
        if self.priority.is_one_shot() {
            left = left.min((1.0 - self.playhead.phase(clock)) as f32 / self.playhead.rate);
        }
        if self.fade <= 0.0 {
            return (left > 0.0).then_some(1.0);
        }
        let pace = self.fade.recip();
        (left > 0.0).then(|| smoothstep(age * pace) * smoothstep(left * pace))
    }

    /// Gives a scene time, from `time` on, before which it neither ends nor hides all that lies beneath it.
    pub fn next_change(&self, time: f64, record: &AnimationRecord) -> f64 {
        let (began, ends) = (self.began, self.began + f64::from(self.ends));
        let next = match self.priority {
            LayerPriority::Morph => f64::INFINITY,
            // The weight rounds to 1 a little before the fade is over.
            LayerPriority::Held => began + 0.99 * f64::from(self.fade),
            priority if priority.is_one_shot() && record.speed > 0.0 => {
                let left = 1.0 - self.playhead.phase(record.clock(time));
                ends.min(time + left / (f64::from(self.playhead.rate) * f64::from(record.speed)))
            }
            _ => ends,
        };
        next.max(time)
    }

    /// Makes it start fading out at `time`, unless it is due to sooner.
    pub fn fade_out_from(&mut self, time: f64) {
        self.ends = self.ends.min((time - self.began) as f32 + self.fade);
    }
}

/// Clamps to 0..=1 in two instructions. NaN gives 0.
#[inline]
pub(super) fn saturate(share: f32) -> f32 {
    let share = if share > 0.0 { share } else { 0.0 };
    if share < 1.0 { share } else { 1.0 }
}

#[inline]
pub(crate) fn smoothstep(share: f32) -> f32 {
    let share = saturate(share);
    share * share * (3.0 - 2.0 * share)
}

/// A parameter on its way from one value to another.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct SmoothedParameter {
    pub from: f32,
    pub to: f32,
    /// This is the scene time at which it left `from`.
    pub since: f64,
}

impl SmoothedParameter {
    #[inline]
    pub fn value(&self, time: f64, smoothing_rate: f32) -> f32 {
        let share = saturate((time - self.since) as f32 * smoothing_rate);
        self.to - (self.to - self.from) * (1.0 - share)
    }
}
