//! The animation records of one chunk of rows. Chunks share nothing, so threads can take one each.

use super::markers::Raised;
use super::player::{Dial, END, Overlay, Player, Tier};
use super::program::Program;
use crate::rows::{BLOCK, CHUNK};

/// The most clips that can be fading over one figure. Past it, the most deeply buried one is dropped.
const MOST_OVERLAYS: usize = 32;

#[derive(Debug)]
pub(crate) struct Troupe {
    pub(super) players: Vec<Player>,
    /// For each block, a bit for each figure whose pose may still change.
    pub(super) awake: [u64; CHUNK / BLOCK],
    /// For each block, the figures known to hold nothing but one clip, and those with nothing but one blend.
    pub(super) quick: [[u64; 2]; CHUNK / BLOCK],
    /// Column `n` holds each figure's `n`th parameter. Columns grow only for figures that use them.
    pub(super) dials: Vec<Vec<Dial>>,
    /// For figures with markers, the scene time up to which those have been raised.
    pub(super) marked: Vec<f64>,
    pub(super) overlays: Vec<Overlay>,
    /// The list of unused overlays.
    spare: u32,
    pub raised: Vec<Raised>,
}

impl Troupe {
    pub fn new() -> Self {
        Self {
            players: Vec::new(),
            awake: [0; CHUNK / BLOCK],
            quick: [[0; 2]; CHUNK / BLOCK],
            dials: Vec::new(),
            marked: Vec::new(),
            overlays: Vec::new(),
            spare: END,
            raised: Vec::new(),
        }
    }

    /// The figure's program, if it has a record.
    #[inline]
    pub fn program(&self, seat: usize) -> Option<u32> {
        self.players
            .get(seat)
            .map(|player| player.program)
            .filter(|&program| program != Player::NO_PROGRAM)
    }

    /// The value that a parameter was last given.
    pub fn parameter(&self, seat: usize, parameter: usize) -> f32 {
        self.dials[parameter][seat].to
    }

    /// Gives a figure a record, born at `time`.
    pub fn seat(&mut self, seat: usize, index: u32, program: &Program, seed: u64, time: f64) {
        let epoch = if program.in_step { -time } else { (scramble(seed) >> 40) as f64 / 16_384.0 };
        put(
            &mut self.players,
            seat,
            Player { epoch, program: index, fresh: true, ..Player::VACANT },
            Player::VACANT,
        );
        if self.dials.len() < program.parameters.len() {
            self.dials.resize_with(program.parameters.len(), Vec::new);
        }
        for column in &mut self.dials[..program.parameters.len()] {
            put(column, seat, Dial { since: time, ..Dial::default() }, Dial::default());
        }
        if !program.markers.is_empty() {
            put(&mut self.marked, seat, time, 0.0);
        }
        self.enter_first_states(seat, program, time);
    }

    /// Ends a figure's record, and returns its program.
    pub fn unseat(&mut self, seat: usize) -> Option<u32> {
        let program = self.program(seat)?;
        self.remove_overlays(seat, |_| true);
        self.raised.retain(|raised| raised.seat as usize != seat);
        self.players[seat] = Player::VACANT;
        self.awake[seat / BLOCK] &= !(1 << (seat % BLOCK));
        Some(program)
    }

    #[inline]
    pub(super) fn wake(&mut self, seat: usize) {
        self.awake[seat / BLOCK] |= 1 << (seat % BLOCK);
    }

    /// Call it whenever a figure gets another base or a new overlay.
    pub(super) fn unsort(&mut self, seat: usize) {
        self.quick[seat / BLOCK].iter_mut().for_each(|mask| *mask &= !(1 << (seat % BLOCK)));
    }

    pub fn wake_all(&mut self) {
        for seat in 0..self.players.len() {
            if self.program(seat).is_some() {
                self.wake(seat);
            }
        }
    }

    pub(super) fn overlays_of(&self, seat: usize) -> impl Iterator<Item = &Overlay> {
        let first = self.overlays.get(self.players[seat].top as usize);
        std::iter::successors(first, |overlay| self.overlays.get(overlay.next as usize))
    }

    #[inline]
    pub(super) fn change_overlays(&mut self, seat: usize, mut change: impl FnMut(&mut Overlay)) {
        let mut at = self.players[seat].top;
        while let Some(overlay) = self.overlays.get_mut(at as usize) {
            change(overlay);
            at = overlay.next;
        }
    }

    /// Lays an overlay on top of its tier.
    pub(super) fn add_overlay(&mut self, seat: usize, mut overlay: Overlay) {
        self.unsort(seat);
        if overlay.tier != Tier::Morph {
            let (tier, mut depth) = (overlay.tier, 0);
            self.remove_overlays(seat, |other| {
                depth += usize::from(other.tier == tier);
                other.tier == tier && depth >= MOST_OVERLAYS
            });
        }
        let (mut above, mut below) = (END, self.players[seat].top);
        while let Some(higher) =
            self.overlays.get(below as usize).filter(|other| other.tier > overlay.tier)
        {
            (above, below) = (below, higher.next);
        }
        overlay.next = below;
        let index = if let Some(spare) = self.overlays.get_mut(self.spare as usize) {
            std::mem::replace(&mut self.spare, std::mem::replace(spare, overlay).next)
        } else {
            self.overlays.push(overlay);
            self.overlays.len() as u32 - 1
        };
        *self.link(seat, above) = index;
    }

    /// Visits a figure's overlays from the top, and drops those for which `gone` is true.
    #[inline]
    pub(super) fn remove_overlays(&mut self, seat: usize, mut gone: impl FnMut(&Overlay) -> bool) {
        let (mut above, mut at) = (END, self.players[seat].top);
        while let Some(overlay) = self.overlays.get_mut(at as usize) {
            let next = overlay.next;
            if gone(overlay) {
                overlay.next = std::mem::replace(&mut self.spare, at);
                *self.link(seat, above) = next;
            } else {
                above = at;
            }
            at = next;
        }
    }

    /// What points to the overlay below `above`.
    fn link(&mut self, seat: usize, above: u32) -> &mut u32 {
        match self.overlays.get_mut(above as usize) {
            Some(overlay) => &mut overlay.next,
            None => &mut self.players[seat].top,
        }
    }
}

fn put<T: Copy>(column: &mut Vec<T>, seat: usize, value: T, vacant: T) {
    if column.len() <= seat {
        column.resize((seat + 1).next_multiple_of(BLOCK), vacant);
    }
    column[seat] = value;
}

/// Spreads neighbouring numbers far apart, most of all in the high bits.
pub(super) fn scramble(seed: u64) -> u64 {
    let once = seed.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (once ^ (once >> 32)).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}
