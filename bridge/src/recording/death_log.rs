//! The deaths in a stretch of a recording, which a seek needs to show the bodies that lie there.

use throng_sim::Name;

use crate::capture::Capture;
use crate::capture::population::Population;
use crate::present::companions::lineage::{Lineage, Member};
use crate::present::companions::parent_map::ParentMap;

/// All that a capture says of one death.
#[derive(Debug)]
pub(crate) struct PastDeath {
    pub time: f64,
    pub cause: Option<Name>,
    /// These are the entity and its ancestors, as in a [`Lineage`].
    pub members: Box<[Member]>,
    pub values: Box<[(Name, f32)]>,
}

/// What happened after one full capture, up to and with the next.
#[derive(Debug, Default)]
pub(super) struct Stretch {
    pub deaths: Vec<PastDeath>,
    pub ends_in_reset: bool,
}

/// Makes a [`Stretch`] from its captures.
#[derive(Default)]
pub(super) struct DeathLog {
    pub stretch: Stretch,
    population: Population,
    parents: ParentMap,
    previous: Option<Capture>,
}

impl DeathLog {
    /// Adds the next capture. The first must be full, and its own deaths belong to the stretch before.
    pub fn add(&mut self, capture: Capture) {
        let contents = &capture.contents;
        let stamp = contents.stamp;
        if let Some(previous) = self.previous.as_ref().map(|previous| &previous.contents) {
            self.stretch.ends_in_reset = stamp.reset;
            self.parents.update(contents);
            for &(slot, cause) in contents.deaths.iter().filter(|_| stamp.follows(&previous.stamp))
            {
                let identify = |slot| self.population.get(slot).map(|(id, it)| (id, it, None));
                let lineage = Lineage::of(slot, contents, Some(previous), &self.parents, identify);
                let value = |name| Some((name, contents.last_value(Some(previous), slot, name)?));
                self.stretch.deaths.extend(lineage.map(|lineage| PastDeath {
                    time: stamp.time,
                    cause,
                    members: lineage.members().into(),
                    values: contents.values.iter().filter_map(|column| value(column.0)).collect(),
                }));
            }
        }
        let (removals, births) = (contents.removals.iter(), contents.births.iter());
        let deaths = contents.deaths.iter().map(|death| death.0);
        self.population.apply(stamp.full, removals.copied(), births.copied(), deaths);
        contents.moves.iter().for_each(|&(from, to)| self.population.relocate(from, to));
        self.previous = Some(capture);
    }
}
