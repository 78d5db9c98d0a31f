//! A timer for each figure, set to its next marker or to the end of one of its crossfades. A step
//! of the clock visits only the figures whose timers expire.

use super::chunk::{AnimationChunk, set_growing};
use super::compiled::CompiledAnimator;
use super::state::{END_OF_LIST, LayerPriority, Playhead};
use crate::instances::blocks::{BLOCK, CHUNK, bits};
use crate::slab::RefCountedSlab;

/// The timers of one chunk, as a tree of earliest times: of the chunk, of each block and of each figure.
#[derive(Debug)]
pub(super) struct Timers {
    earliest: f64,
    earliest_in_block: [f64; CHUNK / BLOCK],
    /// Each block has a bit for each figure whose timer is set.
    set: [u64; CHUNK / BLOCK],
    /// Each block has a bit for each figure that the next step visits whatever its timer says.
    woken: [u64; CHUNK / BLOCK],
    /// This is when each timer expires. It grows only for figures that have had one.
    times: Vec<f64>,
    last_step: f64,
}

impl Timers {
    pub fn new() -> Self {
        Self {
            earliest: f64::INFINITY,
            earliest_in_block: [f64::INFINITY; CHUNK / BLOCK],
            set: [0; CHUNK / BLOCK],
            woken: [0; CHUNK / BLOCK],
            times: Vec::new(),
            last_step: f64::NEG_INFINITY,
        }
    }

    /// Makes the next step visit a figure, which sets its timer anew.
    #[inline]
    pub fn wake(&mut self, index: usize) {
        self.woken[index / BLOCK] |= 1 << (index % BLOCK);
        self.earliest = f64::NEG_INFINITY;
    }

    pub fn is_due(&self, time: f64) -> bool {
        self.earliest <= time
    }

    /// Gives the scene time of the last step.
    #[inline]
    pub fn last_step(&self) -> f64 {
        self.last_step
    }

    /// Clears the timers of a block that have expired or been woken, and gives a bit for each.
    fn take_due(&mut self, block: usize, time: f64) -> u64 {
        let mut due = std::mem::take(&mut self.woken[block]);
        if self.earliest_in_block[block] <= time {
            let mut earliest = f64::INFINITY;
            for bit in bits(self.set[block] & !due) {
                let expires = self.times[block * BLOCK + bit];
                due |= u64::from(expires <= time) << bit;
                earliest = if expires <= time || earliest < expires { earliest } else { expires };
            }
            self.earliest_in_block[block] = earliest;
        }
        self.set[block] &= !due;
        due
    }

    fn start(&mut self, index: usize, expires: f64) {
        if expires < f64::INFINITY {
            set_growing(&mut self.times, index, expires, f64::INFINITY);
            self.set[index / BLOCK] |= 1 << (index % BLOCK);
            let earliest = &mut self.earliest_in_block[index / BLOCK];
            *earliest = earliest.min(expires);
        }
    }
}

impl AnimationChunk {
    /// Brings to `time` each figure whose timer has expired, and sets that timer again.
    pub fn expire_timers(&mut self, animators: &RefCountedSlab<CompiledAnimator>, time: f64) {
        if self.timers.is_due(time) {
            for block in 0..CHUNK / BLOCK {
                for index in bits(self.timers.take_due(block, time)).map(|bit| block * BLOCK + bit)
                {
                    if let Some(animator) = self.animator(index) {
                        let expires = self.step(index, animators.get(animator), time);
                        self.timers.start(index, expires);
                    }
                }
            }
            self.timers.earliest =
                self.timers.earliest_in_block.into_iter().fold(f64::INFINITY, f64::min);
        }
        self.timers.last_step = time;
    }

    /// Raises a figure's markers and drops its finished crossfades. It returns when that is next needed.
    fn step(&mut self, index: usize, animator: &CompiledAnimator, time: f64) -> f64 {
        let has_markers = !animator.markers.is_empty();
        if has_markers {
            self.raise_markers(index, animator, time);
        }
        self.records[index].is_new = false;
        self.report_ends(index, time, |_| false);
        if self.records[index].first_crossfade != END_OF_LIST {
            self.drop_finished(index, time);
        }
        let record = &self.records[index];
        if record.first_crossfade == END_OF_LIST
            && !animator.is_always_mixed()
            && animator.blend(record.base.motion).is_none()
            && self.mixed[index / BLOCK] & 1 << (index % BLOCK) != 0
        {
            self.mark_base_changed(index);
            self.mixed[index / BLOCK] &= !(1 << (index % BLOCK));
        }
        let marker =
            if has_markers { self.next_marker(index, animator, time) } else { f64::INFINITY };
        let record = &self.records[index];
        let end_of = |playhead: &Playhead| playhead.end_time(record).unwrap_or(f64::INFINITY);
        let changes = self.crossfades_of(index).map(|it| match it.priority.is_one_shot() {
            true => it.next_change(time, record),
            false => it.next_change(time, record).min(end_of(&it.playhead)),
        });
        changes.fold(marker.min(end_of(&record.base)), f64::min)
    }

    /// Drops crossfades that are over. A held one that has faded in becomes the base. This changes
    /// no pose from `time` on, so it does not count as a change.
    fn drop_finished(&mut self, index: usize, time: f64) {
        let record = self.records[index];
        let (mut base, clock) = (None, record.clock(time));
        self.remove_crossfades(index, |crossfade| match crossfade.priority {
            LayerPriority::Morph => false,
            LayerPriority::Held => {
                base = base
                    .or((crossfade.weight(time, clock) == Some(1.0)).then_some(crossfade.playhead));
                base.is_some()
            }
            // Rounding can take the weight to nothing a moment before the end is reported.
            _ => {
                crossfade.weight(time, clock).is_none()
                    && crossfade.playhead.end_time(&record).is_none()
            }
        });
        if let Some(base) = base {
            self.records[index].base = base;
        }
    }
}
