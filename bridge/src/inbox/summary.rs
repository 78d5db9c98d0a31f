//! Coalescing any number of captures into their net effect on each slot.

use std::collections::BTreeMap;

use throng_presentation::writer::Slot;

use crate::capture::Capture;
use crate::capture::contents::Contents;
use crate::capture::population::Population;
use crate::capture::stamp::Stamp;

/// What has become of the entity, if there was one, that had a slot before these captures.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Fate {
    Stayed,
    Moved,
    Ended,
}

#[derive(Debug, Default)]
pub(super) struct Summary {
    stamp: Stamp,
    step: f64,
    /// The entities that were born in these captures and outlived them.
    survivors: Population,
    /// There is one of these for each slot.
    fates: Vec<Fate>,
    /// For the present slot of each older entity that has moved, this gives the one that it had at first.
    first_slots: BTreeMap<Slot, Slot>,
}

impl Summary {
    /// Adds the stream's next capture.
    pub fn add(&mut self, contents: &Contents) {
        let Stamp { full, reset, .. } = contents.stamp;
        self.stamp = Stamp {
            full: self.stamp.full || full,
            reset: self.stamp.reset || reset,
            ..contents.stamp
        };
        self.step = contents.step;
        let removals = contents.removals.iter().copied();
        let deaths = contents.deaths.iter().map(|&(slot, _)| slot);
        for slot in removals.clone().chain(deaths.clone()) {
            self.vacate(slot, Fate::Ended);
        }
        self.survivors.apply(full, removals, contents.births.iter().copied(), deaths);
        for &(from, to) in &contents.moves {
            self.survivors.relocate(from, to);
            if let Some(first) = self.vacate(from, Fate::Moved) {
                self.vacate(to, Fate::Ended);
                self.first_slots.insert(to, first);
            }
        }
    }

    /// Makes thinned captures in which every death has become a removal with no exit. Births may
    /// take the slots that moves have left, so any moves get a capture of their own, which comes first.
    pub fn into_captures(self) -> impl Iterator<Item = Capture> {
        let thinned =
            |stamp| Contents { stamp, step: self.step, thinned: true, ..Contents::default() };
        let slots = (0..).map(Slot::new).zip(&self.fates);
        let removals = slots.filter_map(|(slot, &fate)| (fate == Fate::Ended).then_some(slot));
        let mut last = Contents {
            removals: removals.collect(),
            births: self.survivors.births().collect(),
            ..thinned(self.stamp)
        };
        let mut moves: Vec<_> = self.first_slots.iter().map(|(&to, &from)| (from, to)).collect();
        // Every move is downwards, so in this order each finds its new slot empty.
        moves.sort_unstable();
        let first = (!moves.is_empty() && !self.stamp.reset).then(|| Contents {
            removals: std::mem::take(&mut last.removals),
            moves,
            ..thinned(Stamp { full: false, ..self.stamp })
        });
        first.into_iter().chain([last]).map(Capture::unpooled)
    }

    /// Records that an entity leaves a slot. If it may be an older entity, its first slot is returned.
    fn vacate(&mut self, slot: Slot, fate: Fate) -> Option<Slot> {
        self.fates.resize(self.fates.len().max(slot.index() + 1), Fate::Stayed);
        let own = (self.fates[slot.index()] == Fate::Stayed).then_some(slot);
        let first = self.first_slots.remove(&slot).or(own)?;
        self.fates[first.index()] = fate;
        Some(first)
    }
}
