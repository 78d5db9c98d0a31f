//! The animation records of one chunk of rows. Chunks share nothing, so threads can take one each.

use std::sync::Arc;

use glam::{Vec2, Vec3};

use super::blend::Blend;
use super::compiled::CompiledAnimator;
use super::ends::EndedClip;
use super::state::{
    AnimationRecord, Crossfade, END_OF_LIST, LayerPriority, Playhead, SmoothedParameter,
};
use super::timers::Timers;
use crate::instances::blocks::{BLOCK, CHUNK};
use crate::instances::changes::Changes;

/// At most this many clips of one priority fade over a figure. Past that, the oldest is dropped.
const MAX_CROSSFADES: usize = 32;
/// A smaller figure strides as if it had this scale.
const MIN_SCALE: f32 = 1e-6;

/// A marker that a figure has passed, and that the scene has not collected yet.
#[derive(Debug)]
pub(super) struct RaisedMarker {
    pub index: u32,
    pub time: f64,
    pub name: Arc<str>,
}

/// Holds the animation state of up to `CHUNK` figures. A figure's `index` is its row within the chunk.
#[derive(Debug)]
pub(super) struct AnimationChunk {
    pub records: Vec<AnimationRecord>,
    /// For each block, this records whose base playhead or speed has changed.
    pub base_changes: [Changes; CHUNK / BLOCK],
    /// Each block has a bit for each figure that may hold more than one clip: a blend, a crossfade
    /// or a morph weight.
    pub mixed: [u64; CHUNK / BLOCK],
    /// This is the last revision in which one of those figures changed.
    pub mixed_revision: u64,
    /// Changes are stamped with this revision.
    pub revision: u64,
    pub timers: Timers,
    /// Column `n` holds each figure's `n`th parameter. Columns grow only for figures that use them.
    pub parameters: Vec<Vec<SmoothedParameter>>,
    /// This is one over each figure's scale. It grows only for figures whose scale is not 1.
    inverse_scales: Vec<f32>,
    /// For each figure with markers, this is the scene time up to which those have been raised.
    pub markers_raised_until: Vec<f64>,
    /// Each figure's crossfades form a linked list in this pool.
    pub crossfades: Vec<Crossfade>,
    /// This is the head of the pool's free list.
    first_free: u32,
    pub raised: Vec<RaisedMarker>,
    pub ended: Vec<EndedClip>,
    /// Whether any figure here has played an additive clip.
    pub has_had_additive: bool,
}

impl AnimationChunk {
    pub fn new() -> Self {
        Self {
            records: Vec::new(),
            base_changes: Default::default(),
            mixed: [0; CHUNK / BLOCK],
            mixed_revision: 0,
            revision: 0,
            timers: Timers::new(),
            parameters: Vec::new(),
            inverse_scales: Vec::new(),
            markers_raised_until: Vec::new(),
            crossfades: Vec::new(),
            first_free: END_OF_LIST,
            raised: Vec::new(),
            ended: Vec::new(),
            has_had_additive: false,
        }
    }

    /// Gives the index of the figure's animator, if it has a record.
    #[inline]
    pub fn animator(&self, index: usize) -> Option<u32> {
        self.records
            .get(index)
            .map(|record| record.animator)
            .filter(|&animator| animator != AnimationRecord::NO_ANIMATOR)
    }

    /// Gives the value that a parameter was last given.
    pub fn parameter(&self, index: usize, parameter: usize) -> f32 {
        self.parameters[parameter][index].to
    }

    #[inline]
    pub fn inverse_scale(&self, index: usize) -> f32 {
        self.inverse_scales.get(index).copied().unwrap_or(1.0)
    }

    /// Gives the value at which a figure's blend is heading.
    #[inline]
    pub fn blend_value(&self, index: usize, blend: &Blend) -> Vec2 {
        blend.value(|parameter| self.parameter(index, parameter), self.inverse_scale(index))
    }

    pub fn set_scale(&mut self, index: usize, scale: Vec3) {
        if inverse_scale_of(scale) != self.inverse_scale(index) {
            set_growing(&mut self.inverse_scales, index, inverse_scale_of(scale), 1.0);
        }
    }

    /// Says whether any figure here has ever had a scale other than 1.
    pub fn has_scales(&self) -> bool {
        !self.inverse_scales.is_empty()
    }

    /// Gives a figure a record, born at `time`.
    pub fn insert(
        &mut self,
        index: usize,
        animator_index: u32,
        animator: &CompiledAnimator,
        seed: u64,
        time: f64,
    ) {
        let clock_offset =
            if animator.in_step { -time } else { (hash_seed(seed) >> 40) as f64 / 16_384.0 };
        set_growing(
            &mut self.records,
            index,
            AnimationRecord {
                clock_offset,
                animator: animator_index,
                is_new: true,
                ..AnimationRecord::VACANT
            },
            AnimationRecord::VACANT,
        );
        if self.parameters.len() < animator.parameters.len() {
            self.parameters.resize_with(animator.parameters.len(), Vec::new);
        }
        for column in &mut self.parameters[..animator.parameters.len()] {
            set_growing(
                column,
                index,
                SmoothedParameter { since: time, ..SmoothedParameter::default() },
                SmoothedParameter::default(),
            );
        }
        if !animator.markers.is_empty() {
            set_growing(&mut self.markers_raised_until, index, time, 0.0);
        }
        self.clear_targets(index, animator);
        if animator.is_always_mixed() {
            self.mark_mixed(index);
        }
        self.mark_base_changed(index);
        self.timers.wake(index);
    }

    /// Gives the vacant index `to` a copy of all the state that `source` has at `from`.
    pub fn copy_figure(&mut self, to: usize, source: &Self, from: usize) {
        let record = AnimationRecord { first_crossfade: END_OF_LIST, ..source.records[from] };
        set_growing(&mut self.records, to, record, AnimationRecord::VACANT);
        self.parameters.resize_with(self.parameters.len().max(source.parameters.len()), Vec::new);
        for (own, theirs) in self.parameters.iter_mut().zip(&source.parameters) {
            if let Some(&parameter) = theirs.get(from) {
                set_growing(own, to, parameter, SmoothedParameter::default());
            }
        }
        if source.inverse_scale(from) != self.inverse_scale(to) {
            set_growing(&mut self.inverse_scales, to, source.inverse_scale(from), 1.0);
        }
        if let Some(&until) = source.markers_raised_until.get(from) {
            set_growing(&mut self.markers_raised_until, to, until, 0.0);
        }
        // Each crossfade goes on top of those of its priority, so the lowest is added first.
        let crossfades: Vec<Crossfade> = source.crossfades_of(from).copied().collect();
        crossfades.into_iter().rev().for_each(|crossfade| self.add_crossfade(to, crossfade));
        if source.mixed[from / BLOCK] & 1 << (from % BLOCK) != 0 {
            self.mark_mixed(to);
        }
        self.mark_base_changed(to);
        self.timers.wake(to);
    }

    /// Gives back its memory if it holds no figure. It keeps its record of changes for the renderers.
    pub fn shrink(&mut self) {
        if (0..self.records.len()).all(|index| self.animator(index).is_none()) {
            let Self { base_changes, mixed_revision, .. } = *self;
            *self = Self { base_changes, mixed_revision, ..Self::new() };
        }
    }

    /// Ends a figure's record, and returns the index of its animator.
    pub fn remove(&mut self, index: usize) -> Option<u32> {
        let animator = self.animator(index)?;
        self.remove_crossfades(index, |_| true);
        self.raised.retain(|raised| raised.index as usize != index);
        self.ended.retain(|ended| ended.index as usize != index);
        self.records[index] = AnimationRecord::VACANT;
        self.mark_base_changed(index);
        self.mixed[index / BLOCK] &= !(1 << (index % BLOCK));
        Some(animator)
    }

    /// Records that a figure's state has changed, unless all of it is in its base playhead.
    #[inline]
    pub fn mark_changed(&mut self, index: usize) {
        if self.mixed[index / BLOCK] & 1 << (index % BLOCK) != 0 {
            self.mixed_revision = self.revision;
        }
    }

    /// Records that a figure has another base playhead or another speed.
    #[inline]
    pub fn mark_base_changed(&mut self, index: usize) {
        self.base_changes[index / BLOCK].mark(1 << (index % BLOCK), self.revision);
        self.mark_changed(index);
    }

    /// Records that a figure now holds more than one clip.
    #[inline]
    pub fn mark_mixed(&mut self, index: usize) {
        self.mixed[index / BLOCK] |= 1 << (index % BLOCK);
        self.mixed_revision = self.revision;
    }

    /// Gives a figure another base playhead.
    pub fn set_base(&mut self, index: usize, animator: &CompiledAnimator, base: Playhead) {
        self.records[index].base = base;
        self.mark_base_changed(index);
        if animator.blend(base.motion).is_some() {
            self.mark_mixed(index);
        }
    }

    /// Records that every figure has changed, as it has when the clock jumps.
    pub fn mark_all_changed(&mut self) {
        self.mixed_revision = self.revision;
        self.base_changes.iter_mut().for_each(|changes| changes.mark(u64::MAX, self.revision));
        (0..self.records.len()).for_each(|index| self.timers.wake(index));
    }

    /// Adds `seconds` to every stored time, so that each figure is as far along at the shifted
    /// time as it was. Without `shifts_loops`, loops keep their phase on the scene's clock.
    pub fn shift_times(&mut self, seconds: f64, shifts_loops: bool) {
        for index in 0..self.records.len() {
            let record = &mut self.records[index];
            let mut shift = f64::from(record.speed) * seconds;
            if shifts_loops {
                record.clock_offset -= std::mem::take(&mut shift);
            }
            let shift_once = |playhead: &mut Playhead| {
                if !playhead.looping {
                    playhead.offset -= f64::from(playhead.rate) * shift;
                }
            };
            shift_once(&mut record.base);
            self.change_crossfades(index, |crossfade| {
                shift_once(&mut crossfade.playhead);
                crossfade.began += seconds;
            });
        }
        self.parameters.iter_mut().flatten().for_each(|parameter| parameter.since += seconds);
        self.markers_raised_until.iter_mut().for_each(|until| *until += seconds);
        self.mark_all_changed();
    }

    pub fn crossfades_of(&self, index: usize) -> impl Iterator<Item = &Crossfade> {
        let first = self.crossfades.get(self.records[index].first_crossfade as usize);
        std::iter::successors(first, |crossfade| self.crossfades.get(crossfade.next as usize))
    }

    /// Gives the newest playhead that is held on the whole body.
    pub fn held(&self, index: usize) -> Playhead {
        let newest =
            self.crossfades_of(index).find(|crossfade| crossfade.priority == LayerPriority::Held);
        newest.map_or(self.records[index].base, |crossfade| crossfade.playhead)
    }

    /// Changes the playhead that [`held`](Self::held) gives.
    pub fn change_held(&mut self, index: usize, change: impl FnOnce(&mut Playhead)) {
        let mut change = Some(change);
        self.change_crossfades(index, |crossfade| {
            if let Some(change) = change.take_if(|_| crossfade.priority == LayerPriority::Held) {
                change(&mut crossfade.playhead);
            }
        });
        if let Some(change) = change {
            change(&mut self.records[index].base);
        }
        self.mark_base_changed(index);
        self.timers.wake(index);
    }

    #[inline]
    pub fn change_crossfades(&mut self, index: usize, mut change: impl FnMut(&mut Crossfade)) {
        let mut at = self.records[index].first_crossfade;
        while let Some(crossfade) = self.crossfades.get_mut(at as usize) {
            change(crossfade);
            at = crossfade.next;
        }
    }

    /// Puts a crossfade on top of the others of its priority.
    pub fn add_crossfade(&mut self, index: usize, mut crossfade: Crossfade) {
        self.has_had_additive |= crossfade.priority.is_additive();
        self.mark_mixed(index);
        self.timers.wake(index);
        if crossfade.priority != LayerPriority::Morph {
            let (priority, mut depth) = (crossfade.priority, 0);
            self.remove_crossfades(index, |other| {
                depth += usize::from(other.priority == priority);
                other.priority == priority && depth >= MAX_CROSSFADES
            });
        }
        let (mut above, mut below) = (END_OF_LIST, self.records[index].first_crossfade);
        while let Some(higher) =
            self.crossfades.get(below as usize).filter(|other| other.priority > crossfade.priority)
        {
            (above, below) = (below, higher.next);
        }
        crossfade.next = below;
        let added = if let Some(free) = self.crossfades.get_mut(self.first_free as usize) {
            std::mem::replace(&mut self.first_free, std::mem::replace(free, crossfade).next)
        } else {
            self.crossfades.push(crossfade);
            self.crossfades.len() as u32 - 1
        };
        *self.link(index, above) = added;
    }

    /// Visits a figure's crossfades from the top, and drops those for which `gone` is true.
    #[inline]
    pub fn remove_crossfades(&mut self, index: usize, mut gone: impl FnMut(&Crossfade) -> bool) {
        let (mut above, mut at) = (END_OF_LIST, self.records[index].first_crossfade);
        while let Some(crossfade) = self.crossfades.get_mut(at as usize) {
            let next = crossfade.next;
            if gone(crossfade) {
                crossfade.next = std::mem::replace(&mut self.first_free, at);
                *self.link(index, above) = next;
            } else {
                above = at;
            }
            at = next;
        }
    }

    /// Gives the link that points to the crossfade below `above`.
    fn link(&mut self, index: usize, above: u32) -> &mut u32 {
        match self.crossfades.get_mut(above as usize) {
            Some(crossfade) => &mut crossfade.next,
            None => &mut self.records[index].first_crossfade,
        }
    }
}

/// Gives one over a node's scale along +Z, which is the way that a figure walks.
#[inline]
pub(super) fn inverse_scale_of(scale: Vec3) -> f32 {
    scale.z.abs().max(MIN_SCALE).recip()
}

/// Stores a value, and first grows the column by whole blocks if it is too short.
pub(super) fn set_growing<T: Copy>(column: &mut Vec<T>, index: usize, value: T, vacant: T) {
    if column.len() <= index {
        column.resize((index + 1).next_multiple_of(BLOCK), vacant);
    }
    column[index] = value;
}

/// This multiplicative hash spreads neighbouring numbers far apart, most of all in the high bits.
pub(super) fn hash_seed(seed: u64) -> u64 {
    let once = seed.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (once ^ (once >> 32)).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}
