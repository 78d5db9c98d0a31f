//! Evaluating figures' animation state at a time, into the clips, times and weights that the GPU
//! poses them by. The weights of crossfades and layers are combined here.

use std::hint::select_unpredictable;

use super::chunk::AnimationChunk;
use super::compiled::{Blend, CompiledAnimator, Stop};
use super::state::{
    AnimationRecord, END_OF_LIST, FIRST_BLEND, LayerPriority, Playhead, REST, fraction,
};
use crate::instances::blocks::{BLOCK, bits};
use crate::instances::changes::Changes;
use crate::instances::layout::{Pose, Track};
use crate::slab::RefCountedSlab;

/// One chunk's part of the pose column.
pub(super) struct PoseChunk<'a> {
    pub values: &'a mut [Pose],
    pub changes: &'a mut [Changes],
    pub tracks: &'a mut Vec<Track>,
    pub revision: u64,
}

/// Gives the pose of a figure that holds one clip with nothing over it.
#[inline]
fn clip_pose(record: &AnimationRecord, animator: &CompiledAnimator, time: f64) -> Pose {
    let seconds = record.base.progress(record.clock(time))
        * animator.seconds[usize::from(record.base.motion)];
    Pose { source: record.base.motion.into(), time_or_first_track: seconds.to_bits() }
}

/// Rounds a share from 0 to 1 to 65,535ths. Adding 2^23 leaves the nearest integer in a float's low bits.
#[inline]
fn weight_of(share: f32) -> u16 {
    (share * 65_535.0 + 8_388_608.0).to_bits() as u16
}

impl AnimationChunk {
    /// Poses every figure that is active, and deactivates those that have come to rest.
    pub fn evaluate(
        &mut self,
        animators: &RefCountedSlab<CompiledAnimator>,
        time: f64,
        poses: PoseChunk<'_>,
    ) {
        poses.tracks.clear();
        for (block, (values, changes)) in
            poses.values.chunks_exact_mut(BLOCK).zip(poses.changes).enumerate()
        {
            let (active, first) = (self.active[block], block * BLOCK);
            if active == 0 {
                continue;
            }
            let [clips, blends] = self.fast_paths[block];
            let mut changed = 0;
            let mut set = |bit: usize, pose: Pose| {
                let old = std::mem::replace(&mut values[bit], pose);
                changed |= u64::from(
                    (old.source != pose.source)
                        | (old.time_or_first_track != pose.time_or_first_track)
                        | (pose.source >= Pose::MIXED),
                ) << bit;
            };
            for bit in bits(active & clips) {
                let record = &self.records[first + bit];
                set(bit, clip_pose(record, animators.get(record.animator), time));
            }
            for bit in bits(active & blends) {
                let index = first + bit;
                set(
                    bit,
                    self.blend_pose(
                        index,
                        animators.get(self.records[index].animator),
                        time,
                        poses.tracks,
                    ),
                );
            }
            for bit in bits(active & !(clips | blends)) {
                let index = first + bit;
                let animator = animators.get(self.records[index].animator);
                if !animator.markers.is_empty() {
                    self.raise_markers(index, animator, time);
                }
                set(bit, self.pose(index, animator, time, poses.tracks));
                self.records[index].is_new = false;
                self.choose_fast_path(index, animator);
            }
            for bit in bits(active & !changed & !blends) {
                self.active[block] &= !(u64::from(self.is_still(first + bit, time)) << bit);
            }
            changes.mark(changed, poses.revision);
        }
    }

    /// Notes whether the figure can take one of the fast paths to its pose from now on.
    #[inline]
    fn choose_fast_path(&mut self, index: usize, animator: &CompiledAnimator) {
        let AnimationRecord { base, first_crossfade, .. } = &self.records[index];
        if *first_crossfade == END_OF_LIST
            && base.motion != REST
            && animator.markers.is_empty()
            && animator.morphs.is_empty()
        {
            self.fast_paths[index / BLOCK][usize::from(base.motion >= FIRST_BLEND)] |=
                1 << (index % BLOCK);
        }
    }

    fn is_still(&self, index: usize, time: f64) -> bool {
        let record = &self.records[index];
        let pace = record.base.rate * record.speed;
        let over = !record.base.looping
            && record.base.progress(record.clock(time)) == f32::from(u8::from(pace > 0.0));
        let blending = record.base.motion >= FIRST_BLEND && record.base.motion != REST;
        record.first_crossfade == END_OF_LIST && !blending && (pace == 0.0 || over)
    }

    /// Does what [`pose`](Self::pose) does for a blend with nothing over it, with no branch on its parameter.
    #[inline]
    fn blend_pose(
        &self,
        index: usize,
        animator: &CompiledAnimator,
        time: f64,
        tracks: &mut Vec<Track>,
    ) -> Pose {
        let record = &self.records[index];
        let blend = &animator.blends[usize::from(record.base.motion - FIRST_BLEND)];
        let ([low, high], share) =
            self.blend_clips(index, animator, blend, &record.base, [time, record.clock(time)]);
        let (first, weight) = (tracks.len(), weight_of(share));
        tracks.extend_from_slice(&[
            Track { weights: [!weight; 2], ..low },
            Track { weights: [weight; 2], ..high },
        ]);
        let mixed = (weight != 0) & (weight != u16::MAX);
        tracks.truncate(first + 2 * usize::from(mixed));
        let single = |track: Track| Pose {
            source: track.source,
            time_or_first_track: track.value.to_bits(),
        };
        let only = select_unpredictable(weight == 0, single(low), single(high));
        select_unpredictable(
            mixed,
            Pose { source: Pose::MIXED | 2, time_or_first_track: first as u32 },
            only,
        )
    }

    /// Gives the two clips that a blend is mixing, with no weights yet, and the second one's share.
    #[inline]
    fn blend_clips(
        &self,
        index: usize,
        animator: &CompiledAnimator,
        blend: &Blend,
        playhead: &Playhead,
        [time, clock]: [f64; 2],
    ) -> ([Track; 2], f32) {
        let parameter =
            self.parameters[blend.parameter][index].value(time, animator.smoothing_rate);
        let (low, high, share) = blend.around(blend.value(parameter, self.inverse_scale(index)));
        let phase = playhead.phase(clock);
        let track = |stop: &Stop| {
            let along = fraction(phase * stop.phase_factors[0] + clock * stop.phase_factors[1]);
            Track { source: stop.clip.into(), value: along * stop.seconds, weights: [0; 2] }
        };
        ([track(low), track(high)], share)
    }

    /// Gives any figure's pose. It adds to `tracks` only for a mixed one.
    pub fn pose(
        &mut self,
        index: usize,
        animator: &CompiledAnimator,
        time: f64,
        tracks: &mut Vec<Track>,
    ) -> Pose {
        let first = tracks.len();
        let clock = self.records[index].clock(time);
        // This much weight is still unassigned, outside the second layer's mask and inside it.
        let mut remaining = [1.0; 2];
        let (mut finished, mut morphs) = (false, false);
        for crossfade in self.crossfades_of(index) {
            if crossfade.priority == LayerPriority::Morph {
                morphs = true;
                break;
            }
            let weight = crossfade.weight(time, clock);
            finished |= weight.is_none()
                || (crossfade.priority == LayerPriority::Held && weight == Some(1.0));
            let weight = weight.unwrap_or(0.0);
            let taken = [
                if crossfade.priority >= LayerPriority::LayerHeld {
                    0.0
                } else {
                    remaining[0] * weight
                },
                remaining[1] * weight,
            ];
            remaining = [remaining[0] - taken[0], remaining[1] - taken[1]];
            self.push_playhead(index, animator, &crossfade.playhead, taken, [time, clock], tracks);
        }
        self.push_playhead(
            index,
            animator,
            &self.records[index].base,
            remaining,
            [time, clock],
            tracks,
        );

        let morph =
            |morph: u32, value: f32| Track { source: Track::MORPH | morph, value, weights: [0; 2] };
        for &(target, parameter) in &animator.morphs {
            tracks.push(morph(
                target,
                self.parameters[parameter][index].value(time, animator.smoothing_rate),
            ));
        }
        if morphs {
            let set = self
                .crossfades_of(index)
                .filter(|crossfade| crossfade.priority == LayerPriority::Morph);
            tracks.extend(
                set.map(|crossfade| {
                    morph(crossfade.playhead.motion.into(), crossfade.playhead.rate)
                }),
            );
        }
        if finished {
            self.drop_finished(index, time, clock);
        }
        match tracks[first..] {
            [only] => {
                tracks.truncate(first);
                Pose { source: only.source, time_or_first_track: only.value.to_bits() }
            }
            _ => Pose {
                source: Pose::MIXED | (tracks.len() - first) as u32,
                time_or_first_track: first as u32,
            },
        }
    }

    #[inline(always)]
    fn push_playhead(
        &self,
        index: usize,
        animator: &CompiledAnimator,
        playhead: &Playhead,
        weights: [f32; 2],
        [time, clock]: [f64; 2],
        tracks: &mut Vec<Track>,
    ) {
        let mut push = |track: Track, share: f32| {
            let weights = [weight_of(weights[0] * share), weight_of(weights[1] * share)];
            tracks.push(Track { weights, ..track });
            tracks.truncate(tracks.len() - usize::from(weights[0] | weights[1] == 0));
        };
        if let Some(blend) = animator.blend(playhead.motion) {
            let ([low, high], share) =
                self.blend_clips(index, animator, blend, playhead, [time, clock]);
            push(low, 1.0 - share);
            push(high, share);
        } else if let Some(seconds) = animator.seconds.get(usize::from(playhead.motion)) {
            push(
                Track {
                    source: playhead.motion.into(),
                    value: playhead.progress(clock) * seconds,
                    weights: [0; 2],
                },
                1.0,
            );
        } else {
            push(Track { source: Pose::REST.source, value: 0.0, weights: [0; 2] }, 1.0);
        }
    }

    /// Drops crossfades that are over. A held one that has faded in becomes the base.
    fn drop_finished(&mut self, index: usize, time: f64, clock: f64) {
        let mut base = None;
        self.remove_crossfades(index, |crossfade| match crossfade.priority {
            LayerPriority::Morph => false,
            LayerPriority::Held => {
                base = base
                    .or((crossfade.weight(time, clock) == Some(1.0)).then_some(crossfade.playhead));
                base.is_some()
            }
            _ => crossfade.weight(time, clock).is_none(),
        });
        if let Some(base) = base {
            self.records[index].base = base;
        }
    }
}
