//! The deaths in a run of captures that no scene has shown. A seek needs them for the bodies that lie
//! there, and a saved game for those that the picture has not reached.

use throng_sim::Name;

use crate::capture::Capture;
use crate::capture::contents::{BirthRecord, Contents};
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
    reader: DeathReader,
    previous: Option<Capture>,
}

impl DeathLog {
    /// Adds the next capture. The first must be full, and its own deaths belong to the stretch before.
    pub fn add(&mut self, capture: Capture) {
        let previous = self.previous.as_ref().map(|previous| &previous.contents);
        self.stretch.ends_in_reset = previous.is_some() && capture.contents.stamp.reset;
        self.reader.read(&capture.contents, previous, &mut self.stretch.deaths);
        self.previous = Some(capture);
    }
}

/// Follows who is in each slot, to say who each death is of.
#[derive(Default)]
pub(crate) struct DeathReader {
    population: Population,
    parents: ParentMap,
}

impl DeathReader {
    pub fn starting_with(living: impl Iterator<Item = BirthRecord>) -> Self {
        let mut reader = Self::default();
        reader.population.apply(true, std::iter::empty(), living, std::iter::empty());
        reader
    }

    /// Applies a capture, and adds its deaths to `deaths` if it directly follows `previous`.
    pub fn read(
        &mut self,
        contents: &Contents,
        previous: Option<&Contents>,
        deaths: &mut Vec<PastDeath>,
    ) {
        let stamp = contents.stamp;
        if previous.is_some_and(|previous| stamp.follows(&previous.stamp)) {
            self.parents.update(contents);
            for &(slot, cause) in &contents.deaths {
                let identify = |slot| self.population.get(slot).map(|(id, it)| (id, it, None));
                let lineage = Lineage::of(slot, contents, previous, &self.parents, identify);
                let value = |name| Some((name, contents.last_value(previous, slot, name)?));
                deaths.extend(lineage.map(|lineage| PastDeath {
                    time: stamp.time,
                    cause,
                    members: lineage.members().into(),
                    values: contents.values.iter().filter_map(|column| value(column.0)).collect(),
                }));
            }
        }
        let (removals, births) = (contents.removals.iter(), contents.births.iter());
        let dead = contents.deaths.iter().map(|death| death.0);
        self.population.apply(stamp.full, removals.copied(), births.copied(), dead);
        contents.moves.iter().for_each(|&(from, to)| self.population.relocate(from, to));
    }
}
