//! From a figure's record and a time to the clips, times and weights that the GPU poses it by.

use std::hint::select_unpredictable;

use super::player::{BLEND, Cycle, END, Player, REST, Tier, fraction};
use super::program::{Blend, Program, Stop};
use super::troupe::Troupe;
use crate::rows::{BLOCK, Changes, Pose, Track, bits};
use crate::shelf::Shelf;

/// One chunk's part of the pose column.
pub(crate) struct Poses<'a> {
    pub values: &'a mut [Pose],
    pub changes: &'a mut [Changes],
    pub tracks: &'a mut Vec<Track>,
    pub revision: u64,
}

/// The pose of a figure that holds one clip with nothing over it.
#[inline]
fn clip_pose(player: &Player, program: &Program, time: f64) -> Pose {
    let seconds =
        player.base.share(player.clock(time)) * program.seconds[usize::from(player.base.reel)];
    Pose { what: player.base.reel.into(), at: seconds.to_bits() }
}

/// Rounds a share from 0 to 1 to 65,535ths. Adding 2^23 leaves the nearest integer in a float's low bits.
#[inline]
fn weight_of(share: f32) -> u16 {
    (share * 65_535.0 + 8_388_608.0).to_bits() as u16
}

impl Troupe {
    /// Poses every figure that is awake, and lets those that have come to rest sleep.
    pub fn animate(&mut self, programs: &Shelf<Program>, time: f64, poses: Poses<'_>) {
        poses.tracks.clear();
        for (block, (values, changes)) in
            poses.values.chunks_exact_mut(BLOCK).zip(poses.changes).enumerate()
        {
            let (awake, first) = (self.awake[block], block * BLOCK);
            if awake == 0 {
                continue;
            }
            let [clips, blends] = self.quick[block];
            let mut changed = 0;
            let mut set = |bit: usize, pose: Pose| {
                let old = std::mem::replace(&mut values[bit], pose);
                changed |= u64::from(
                    (old.what != pose.what) | (old.at != pose.at) | (pose.what >= Pose::MIXED),
                ) << bit;
            };
            for bit in bits(awake & clips) {
                let player = &self.players[first + bit];
                set(bit, clip_pose(player, programs.get(player.program), time));
            }
            for bit in bits(awake & blends) {
                let seat = first + bit;
                set(
                    bit,
                    self.blend_pose(
                        seat,
                        programs.get(self.players[seat].program),
                        time,
                        poses.tracks,
                    ),
                );
            }
            for bit in bits(awake & !(clips | blends)) {
                let seat = first + bit;
                let program = programs.get(self.players[seat].program);
                if !program.markers.is_empty() {
                    self.raise_markers(seat, program, time);
                }
                set(bit, self.pose(seat, program, time, poses.tracks));
                self.players[seat].fresh = false;
                self.sort(seat, program);
            }
            for bit in bits(awake & !changed & !blends) {
                self.awake[block] &= !(u64::from(self.is_still(first + bit, time)) << bit);
            }
            changes.mark(changed, poses.revision);
        }
    }

    /// Notes whether the figure can take one of the quick ways to its pose from now on.
    #[inline]
    fn sort(&mut self, seat: usize, program: &Program) {
        let Player { base, top, .. } = &self.players[seat];
        if *top == END
            && base.reel != REST
            && program.markers.is_empty()
            && program.morphs.is_empty()
        {
            self.quick[seat / BLOCK][usize::from(base.reel >= BLEND)] |= 1 << (seat % BLOCK);
        }
    }

    fn is_still(&self, seat: usize, time: f64) -> bool {
        let player = &self.players[seat];
        let pace = player.base.rate * player.speed;
        let over = !player.base.looping
            && player.base.share(player.clock(time)) == f32::from(u8::from(pace > 0.0));
        let blending = player.base.reel >= BLEND && player.base.reel != REST;
        player.top == END && !blending && (pace == 0.0 || over)
    }

    /// [`pose`](Self::pose) for a blend with nothing over it, with no branch on its parameter.
    #[inline]
    fn blend_pose(
        &self,
        seat: usize,
        program: &Program,
        time: f64,
        tracks: &mut Vec<Track>,
    ) -> Pose {
        let player = &self.players[seat];
        let blend = &program.blends[usize::from(player.base.reel - BLEND)];
        let ([low, high], share) =
            self.blend_clips(seat, program, blend, &player.base, [time, player.clock(time)]);
        let (first, weight) = (tracks.len(), weight_of(share));
        tracks.extend_from_slice(&[
            Track { weights: [!weight; 2], ..low },
            Track { weights: [weight; 2], ..high },
        ]);
        let mixed = (weight != 0) & (weight != u16::MAX);
        tracks.truncate(first + 2 * usize::from(mixed));
        let single = |track: Track| Pose { what: track.what, at: track.at.to_bits() };
        let only = select_unpredictable(weight == 0, single(low), single(high));
        select_unpredictable(mixed, Pose { what: Pose::MIXED | 2, at: first as u32 }, only)
    }

    /// The two clips that a blend is mixing, with no weights yet, and the second one's share.
    #[inline]
    fn blend_clips(
        &self,
        seat: usize,
        program: &Program,
        blend: &Blend,
        cycle: &Cycle,
        [time, clock]: [f64; 2],
    ) -> ([Track; 2], f32) {
        let (low, high, share) =
            blend.around(self.dials[blend.parameter][seat].value(time, program.follow));
        let phase = cycle.phase(clock);
        let track = |stop: &Stop| {
            let along = fraction(phase * stop.follows[0] + clock * stop.follows[1]);
            Track { what: stop.clip.into(), at: along * stop.seconds, weights: [0; 2] }
        };
        ([track(low), track(high)], share)
    }

    /// Any figure's pose. It adds to `tracks` only for a mixed one.
    pub fn pose(
        &mut self,
        seat: usize,
        program: &Program,
        time: f64,
        tracks: &mut Vec<Track>,
    ) -> Pose {
        let first = tracks.len();
        let clock = self.players[seat].clock(time);
        // What is still uncovered, outside the second layer's mask and inside it.
        let mut open = [1.0; 2];
        let (mut spent, mut morphs) = (false, false);
        for overlay in self.overlays_of(seat) {
            if overlay.tier == Tier::Morph {
                morphs = true;
                break;
            }
            let weight = overlay.weight(time, clock);
            spent |= weight.is_none() || (overlay.tier == Tier::Held && weight == Some(1.0));
            let weight = weight.unwrap_or(0.0);
            let taken = [
                if overlay.tier >= Tier::LayerHeld { 0.0 } else { open[0] * weight },
                open[1] * weight,
            ];
            open = [open[0] - taken[0], open[1] - taken[1]];
            self.push_cycle(seat, program, &overlay.cycle, taken, [time, clock], tracks);
        }
        self.push_cycle(seat, program, &self.players[seat].base, open, [time, clock], tracks);

        let morph = |morph: u32, at: f32| Track { what: Track::MORPH | morph, at, weights: [0; 2] };
        for &(target, parameter) in &program.morphs {
            tracks.push(morph(target, self.dials[parameter][seat].value(time, program.follow)));
        }
        if morphs {
            let set = self.overlays_of(seat).filter(|overlay| overlay.tier == Tier::Morph);
            tracks.extend(set.map(|overlay| morph(overlay.cycle.reel.into(), overlay.cycle.rate)));
        }
        if spent {
            self.drop_spent(seat, time, clock);
        }
        match tracks[first..] {
            [only] => {
                tracks.truncate(first);
                Pose { what: only.what, at: only.at.to_bits() }
            }
            _ => Pose { what: Pose::MIXED | (tracks.len() - first) as u32, at: first as u32 },
        }
    }

    #[inline(always)]
    fn push_cycle(
        &self,
        seat: usize,
        program: &Program,
        cycle: &Cycle,
        weights: [f32; 2],
        [time, clock]: [f64; 2],
        tracks: &mut Vec<Track>,
    ) {
        let mut push = |track: Track, share: f32| {
            let weights = [weight_of(weights[0] * share), weight_of(weights[1] * share)];
            tracks.push(Track { weights, ..track });
            tracks.truncate(tracks.len() - usize::from(weights[0] | weights[1] == 0));
        };
        if let Some(blend) = program.blend(cycle.reel) {
            let ([low, high], share) = self.blend_clips(seat, program, blend, cycle, [time, clock]);
            push(low, 1.0 - share);
            push(high, share);
        } else if let Some(seconds) = program.seconds.get(usize::from(cycle.reel)) {
            push(
                Track {
                    what: cycle.reel.into(),
                    at: cycle.share(clock) * seconds,
                    weights: [0; 2],
                },
                1.0,
            );
        } else {
            push(Track { what: Pose::REST.what, at: 0.0, weights: [0; 2] }, 1.0);
        }
    }

    /// Drops overlays that are over. A held one that has faded in becomes the base.
    fn drop_spent(&mut self, seat: usize, time: f64, clock: f64) {
        let mut base = None;
        self.remove_overlays(seat, |overlay| match overlay.tier {
            Tier::Morph => false,
            Tier::Held => {
                base = base.or((overlay.weight(time, clock) == Some(1.0)).then_some(overlay.cycle));
                base.is_some()
            }
            _ => overlay.weight(time, clock).is_none(),
        });
        if let Some(base) = base {
            self.players[seat].base = base;
        }
    }
}
