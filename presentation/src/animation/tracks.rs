//! From a figure's record and a time to the clips, times and weights that the GPU poses it by.

use super::player::{Cycle, END, Tier, fraction};
use super::program::{BLEND, Program, REST};
use super::troupe::Troupe;
use crate::scene::rows::{BLOCK, Changes, Pose, Track};
use crate::shelf::Shelf;

/// One chunk's part of the pose column.
pub(crate) struct Poses<'a> {
    pub values: &'a mut [Pose],
    pub changes: &'a mut [Changes],
    pub tracks: &'a mut Vec<Track>,
    pub revision: u64,
}

impl Troupe {
    /// Poses every figure that is awake, and lets those that have come to rest sleep.
    pub fn animate(&mut self, programs: &Shelf<Program>, time: f64, poses: Poses<'_>) {
        poses.tracks.clear();
        for (block, (values, changes)) in
            poses.values.chunks_exact_mut(BLOCK).zip(poses.changes).enumerate()
        {
            let (mut left, mut changed) = (self.awake[block], 0);
            while left != 0 {
                let bit = left.trailing_zeros() as usize;
                left &= left - 1;
                let seat = block * BLOCK + bit;
                self.players[seat].fresh = false;
                let program = programs.get(self.players[seat].program);
                if !program.markers.is_empty() {
                    self.raise_markers(seat, program, time);
                }
                let pose = self.pose(seat, program, time, poses.tracks);
                if pose != values[bit] || pose.what & Pose::MIXED != 0 {
                    values[bit] = pose;
                    changed |= 1 << bit;
                } else if self.is_still(seat, time) {
                    self.awake[block] &= !(1 << bit);
                }
            }
            changes.mark(changed, poses.revision);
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

    /// Adds to `tracks` only for a mixed pose.
    #[inline]
    pub fn pose(
        &mut self,
        seat: usize,
        program: &Program,
        time: f64,
        tracks: &mut Vec<Track>,
    ) -> Pose {
        let player = &self.players[seat];
        match program.seconds.get(usize::from(player.base.reel)) {
            Some(seconds) if player.top == END && program.morphs.is_empty() => Pose {
                what: player.base.reel.into(),
                at: (player.base.share(player.clock(time)) * seconds).to_bits(),
            },
            _ => self.mixed_pose(seat, program, time, tracks),
        }
    }

    fn mixed_pose(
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

    #[inline]
    fn push_cycle(
        &self,
        seat: usize,
        program: &Program,
        cycle: &Cycle,
        weights: [f32; 2],
        [time, clock]: [f64; 2],
        tracks: &mut Vec<Track>,
    ) {
        let mut push = |what: u32, at: f32, share: f32| {
            let weights = weights.map(|weight| (weight * share * 65_535.0 + 0.5) as u16);
            if weights != [0; 2] {
                tracks.push(Track { what, at, weights });
            }
        };
        let along = cycle.share(clock);
        if let Some(blend) = program.blend(cycle.reel) {
            let (low, high, share) =
                blend.around(self.dials[blend.parameter][seat].value(time, program.follow));
            for (stop, share) in [(low, 1.0 - share), (high, share)] {
                let along = stop.own_rate.map_or(along, |rate| fraction(clock * f64::from(rate)));
                push(stop.clip.into(), along * stop.seconds, share);
            }
        } else if let Some(seconds) = program.seconds.get(usize::from(cycle.reel)) {
            push(cycle.reel.into(), along * seconds, 1.0);
        } else {
            push(Pose::REST.what, 0.0, 1.0);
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
