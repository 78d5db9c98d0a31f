//! Evaluating one figure's animation state at a time, into the clips, times and weights that pose
//! it. `playback.wgsl` does the same for every figure that is drawn, and the two must agree.

use smallvec::{SmallVec, smallvec};

use super::chunk::AnimationChunk;
use super::compiled::CompiledAnimator;
use super::constraints::Goals;
use super::state::{LayerPriority, Playhead, fraction};
use crate::instances::layout::Track;

/// The tracks of one pose, with the blended clips first. Few poses have so many that they allocate.
pub(crate) type Tracks = SmallVec<[Track; 16]>;

/// Gives the tracks of a figure that plays nothing.
pub(super) fn rest_tracks() -> Tracks {
    smallvec![Track { source: Track::REST, value: 0.0, weights: [u16::MAX; 2] }]
}

/// Rounds a share from 0 to 1 to 65,535ths. Adding 2^23 leaves the nearest integer in a float's low bits.
#[inline]
fn weight_of(share: f32) -> u16 {
    (share * 65_535.0 + 8_388_608.0).to_bits() as u16
}

impl AnimationChunk {
    /// Gives the tracks that pose a figure at `time`.
    pub fn tracks(&self, index: usize, animator: &CompiledAnimator, time: f64) -> Tracks {
        let mut tracks = Tracks::new();
        let record = &self.records[index];
        let clock = record.clock(time);
        // This much weight is still unassigned, outside the second layer's mask and inside it.
        let mut remaining = [1.0; 2];
        for crossfade in self
            .crossfades_of(index)
            .skip_while(|it| it.priority.is_additive())
            .take_while(|it| it.priority != LayerPriority::Morph)
        {
            let weight = crossfade.weight(time, clock).unwrap_or(0.0);
            let outside = if crossfade.priority.is_masked() { 0.0 } else { weight };
            let taken = [remaining[0] * outside, remaining[1] * weight];
            remaining = [remaining[0] - taken[0], remaining[1] - taken[1]];
            self.push_playhead(index, animator, &crossfade.playhead, taken, time, &mut tracks);
        }
        self.push_playhead(index, animator, &record.base, remaining, time, &mut tracks);
        if let [only] = &mut tracks[..] {
            only.weights = [u16::MAX; 2];
        }
        for crossfade in self.crossfades_of(index).take_while(|it| it.priority.is_additive()) {
            let weight = crossfade.weight(time, clock).unwrap_or(0.0)
                * f32::from(crossfade.strength)
                / 65_535.0;
            let weights = [if crossfade.priority.is_masked() { 0.0 } else { weight }, weight];
            let first = tracks.len();
            self.push_playhead(index, animator, &crossfade.playhead, weights, time, &mut tracks);
            tracks[first..].iter_mut().for_each(|track| track.source |= Track::ADDITIVE);
        }

        let bound = animator.morphs.iter().map(|&(morph, parameter)| {
            (morph, self.parameters[parameter][index].value(time, animator.smoothing_rate))
        });
        let morphs = bound.chain(self.morphs_set_from_code(index));
        tracks.extend(morphs.map(|(morph, value)| Track {
            source: Track::MORPH | morph,
            value,
            weights: [0; 2],
        }));
        tracks
    }

    /// Gives what a figure's constraints are to do at `time`.
    pub fn goals(&self, index: usize, animator: &CompiledAnimator, time: f64) -> Goals {
        let mut goals = Goals::default();
        for (aim, inputs) in animator.constraints.iter().enumerate() {
            let weight = self.parameters[inputs.weight][index].value(time, inputs.rate);
            match inputs.target {
                Some(target) => {
                    goals.aims[aim] = (weight, self.target(index, target, inputs.rate, time))
                }
                None => goals.feet_weight = weight,
            }
        }
        goals
    }

    /// Lists each morph whose weight the program has set, with that weight.
    pub(super) fn morphs_set_from_code(&self, index: usize) -> impl Iterator<Item = (u32, f32)> {
        let set = self.crossfades_of(index).filter(|it| it.priority == LayerPriority::Morph);
        set.map(|crossfade| (crossfade.playhead.motion.into(), crossfade.playhead.rate))
    }

    /// Adds the clips that a playhead plays, unless they have no weight.
    fn push_playhead(
        &self,
        index: usize,
        animator: &CompiledAnimator,
        playhead: &Playhead,
        weights: [f32; 2],
        time: f64,
        tracks: &mut Tracks,
    ) {
        let mut push = |source: u32, value: f32, share: f32| {
            let weights = weights.map(|weight| weight_of(weight * share));
            if weights != [0; 2] {
                tracks.push(Track { source, value, weights });
            }
        };
        let clock = self.records[index].clock(time);
        if let Some(blend) = animator.blend(playhead.motion) {
            let read = |parameter: usize| {
                self.parameters[parameter][index].value(time, animator.smoothing_rate)
            };
            for (stop, share) in blend.mix(blend.value(read, self.inverse_scale(index))) {
                let shared = playhead.phase(clock) + f64::from(stop.offset);
                let phase = stop.own_rate.map_or(shared, |own| clock * f64::from(own));
                push(stop.clip.into(), fraction(phase) * stop.seconds, share);
            }
        } else if let Some(seconds) = animator.seconds.get(usize::from(playhead.motion)) {
            push(playhead.motion.into(), playhead.progress(clock) * seconds, 1.0);
        } else {
            push(Track::REST, 0.0, 1.0);
        }
    }
}
