//! Coalescing any number of captures into one that has their net effect on each slot.

use throng_presentation::writer::Slot;

use crate::capture::Capture;
use crate::capture::contents::Contents;
use crate::capture::population::Population;
use crate::capture::stamp::Stamp;

#[derive(Debug, Default)]
pub(super) struct Summary {
    stamp: Stamp,
    step: f64,
    /// The entities that were born in these captures and outlived them.
    survivors: Population,
    /// This says for each slot whether an entity has left it in these captures.
    vacated: Vec<bool>,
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
            if self.vacated.len() <= slot.index() {
                self.vacated.resize(slot.index() + 1, false);
            }
            self.vacated[slot.index()] = true;
        }
        self.survivors.apply(full, removals, contents.births.iter().copied(), deaths);
    }

    /// Makes a thinned capture in which every death has become a removal with no exit.
    pub fn into_capture(self) -> Capture {
        let slots = (0..).map(Slot::new).zip(self.vacated);
        Capture::unpooled(Contents {
            stamp: self.stamp,
            step: self.step,
            removals: slots.filter_map(|(slot, vacated)| vacated.then_some(slot)).collect(),
            births: self.survivors.births().collect(),
            thinned: true,
            ..Contents::default()
        })
    }
}
