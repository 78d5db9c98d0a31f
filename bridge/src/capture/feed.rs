//! Capturing a simulation that lives in something other than a `World`.

use glam::{Quat, Vec2, Vec3};
use throng_sim::{Name, Transform};

use super::builder::Drafts;
use super::{Capture, Newcomer};
use crate::ids::SlotsById;

/// What it means when a tick does not mention an id.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Absent {
    /// It stays as it was, until it is removed.
    Unchanged,
    /// It is gone, for this reason.
    Gone(Removal),
}

/// Why an id is gone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Removal {
    /// Its prefab's exit plays.
    Died,
    /// The exit for this cause plays.
    DiedOf(Name),
    /// It lives on where it cannot be seen, so its companion goes with no exit.
    Left,
}

#[derive(Clone, Copy, Debug)]
struct Member {
    id: u64,
    transform: Transform,
    visual: Name,
    /// The visual that the last capture gave it.
    captured: Option<Name>,
    mentioned: bool,
}

/// Builds captures from `u64` ids, for any simulation. Describe a tick, then [`finish`](Self::finish) it.
///
/// A call that names an id which the feed does not hold does nothing. Passing a [`Name`] rather
/// than a string saves hashing it each time.
///
/// ```
/// use throng::{Absent, Bridge, Feed, Prefab, Removal, Transform};
///
/// let mut bridge = Bridge::new();
/// bridge.prefab("ant", Prefab::empty())?;
/// let mut feed = Feed::new(30, Absent::Gone(Removal::Died));
/// feed.set(7, "ant", Transform::at(1.0, 0.0, 2.0));
/// bridge.receive(feed.finish());
/// bridge.present(1.0);
/// assert!(bridge.companion(7_u64).is_some());
/// # Ok::<(), throng::SceneError>(())
/// ```
#[derive(Debug)]
pub struct Feed {
    drafts: Drafts,
    rate: f64,
    absent: Absent,
    slots: SlotsById,
    members: Vec<Member>,
    values: Vec<(Name, Vec<f32>)>,
    removed: Vec<(u32, Removal)>,
    cues: Vec<(u32, Name)>,
    effects: Vec<(Vec3, Name)>,
    teleports: Vec<u32>,
    /// The last stamp given by hand, and the ticks finished since.
    clock: (f64, u64),
}

impl Feed {
    /// A feed for a simulation that ticks `rate` times a second.
    ///
    /// # Panics
    /// If the rate is 0.
    pub fn new(rate: u32, absent: Absent) -> Self {
        assert!(rate > 0, "a feed needs at least one tick a second");
        Self {
            drafts: Drafts::new(),
            rate: rate.into(),
            absent,
            slots: SlotsById::default(),
            members: Vec::new(),
            values: Vec::new(),
            removed: Vec::new(),
            cues: Vec::new(),
            effects: Vec::new(),
            teleports: Vec::new(),
            clock: (0.0, 0),
        }
    }

    /// Says which prefab shows an id, and where in the world it is. A new id is born.
    pub fn set(&mut self, id: u64, visual: impl Into<Name>, transform: Transform) {
        let mut member =
            Member { id, transform, visual: visual.into(), captured: None, mentioned: true };
        if let Some(slot) = self.slot(id) {
            member.captured = self.members[slot as usize].captured;
            self.members[slot as usize] = member;
            return;
        }
        let slot = self.drafts.take_slot();
        self.slots.insert(id, slot, |slot| self.members[slot as usize].id);
        self.members.resize(self.drafts.taken.len(), member);
        self.members[slot as usize] = member;
        for (_, column) in &mut self.values {
            column.resize(self.members.len(), f32::NAN);
            column[slot as usize] = f32::NAN;
        }
    }

    /// [`set`](Self::set) from world x and z, and a heading in radians: 0 faces +Z, and a quarter turn +X.
    pub fn set_on_ground(
        &mut self,
        id: u64,
        visual: impl Into<Name>,
        position: impl Into<Vec2>,
        heading: f32,
    ) {
        let position = position.into();
        self.set(
            id,
            visual,
            Transform::at(position.x, 0.0, position.y)
                .with_rotation(Quat::from_rotation_y(heading)),
        );
    }

    /// Moves an id without showing it anywhere in between.
    pub fn teleport(&mut self, id: u64, transform: Transform) {
        if let Some(slot) = self.slot(id) {
            let member = &mut self.members[slot as usize];
            (member.transform, member.mentioned) = (transform, true);
            self.teleports.push(slot);
        }
    }

    /// Sets a bound value, which stays until it is set again.
    pub fn set_value(&mut self, id: u64, name: impl Into<Name>, value: f32) {
        let (Some(slot), name) = (self.slot(id), name.into()) else { return };
        let column = self.values.iter().take_while(|(known, _)| *known != name).count();
        if column == self.values.len() {
            self.values.push((name, vec![f32::NAN; self.members.len()]));
        }
        self.values[column].1[slot as usize] = value;
    }

    /// Sends an id a cue.
    pub fn cue(&mut self, id: u64, name: impl Into<Name>) {
        self.cues.extend(self.slot(id).map(|slot| (slot, name.into())));
    }

    /// Starts the effect of this name at a position.
    pub fn cue_at(&mut self, position: Vec3, name: impl Into<Name>) {
        self.effects.push((position, name.into()));
    }

    /// Ends an id where it was last set. Setting it again makes a new companion.
    pub fn remove(&mut self, id: u64, why: Removal) {
        if let Some(slot) = self.slot(id) {
            self.slots.remove(id, slot);
            self.drafts.free_slot(slot);
            if self.members[slot as usize].captured.is_some() {
                self.removed.push((slot, why));
            }
        }
    }

    /// Forgets every id. All companions and bodies go at once, with no exits.
    pub fn clear(&mut self) {
        self.drafts.reset();
        self.slots = SlotsById::default();
        self.members.clear();
        self.values.iter_mut().for_each(|(_, column)| column.clear());
        self.removed.clear();
        self.cues.clear();
        self.effects.clear();
        self.teleports.clear();
    }

    /// Makes the next capture a full one, from which a new encoder, recorder or bridge can start.
    pub fn request_full(&mut self) {
        self.drafts.stamp.full = true;
    }

    /// Ends the tick. Its stamp is one tick after the last, and the first is one tick after 0.
    pub fn finish(&mut self) -> Capture {
        self.clock.1 += 1;
        self.capture(self.clock.0 + self.clock.1 as f64 / self.rate)
    }

    /// Ends a tick of a simulation whose steps are uneven. A stamp before the last one counts as equal to it.
    pub fn finish_at(&mut self, seconds: f64) -> Capture {
        let last = self.drafts.stamp.time;
        self.clock = (if seconds.is_finite() { seconds.max(last) } else { last }, 0);
        self.capture(self.clock.0)
    }

    fn slot(&self, id: u64) -> Option<u32> {
        self.slots.get(id, |slot| self.members[slot as usize].id)
    }

    fn capture(&mut self, time: f64) -> Capture {
        let mut capture = self.drafts.begin();
        let contents = &mut capture.contents;
        for slot in 0..self.members.len() as u32 {
            if !self.drafts.taken[slot as usize] {
                continue;
            }
            let member = &mut self.members[slot as usize];
            let Member { id, visual, .. } = *member;
            if let (false, Absent::Gone(why)) = (std::mem::take(&mut member.mentioned), self.absent)
            {
                self.remove(id, why);
                continue;
            }
            let before = member.captured.replace(visual);
            if before.is_some_and(|before| before != visual) {
                contents.vanished.push(slot);
            }
            if before != Some(visual) || self.drafts.stamp.full {
                contents.births.push(Newcomer { id, visual, slot });
            }
            contents.place(slot, &member.transform);
        }
        for (slot, why) in self.removed.drain(..) {
            match why {
                Removal::Left => contents.vanish(slot),
                Removal::Died | Removal::DiedOf(_) => {
                    contents.place(slot, &self.members[slot as usize].transform);
                    contents.deaths.push((
                        slot,
                        if let Removal::DiedOf(cause) = why { Some(cause) } else { None },
                    ));
                }
            }
        }
        contents.blank_values(self.values.iter().map(|(name, _)| *name));
        contents
            .values
            .iter_mut()
            .zip(&self.values)
            .for_each(|(to, from)| to.1.copy_from_slice(&from.1));
        contents.cues.append(&mut self.cues);
        contents.effects.append(&mut self.effects);
        contents.teleports.append(&mut self.teleports);
        self.drafts.finish(contents, time, self.rate.recip());
        capture
    }
}
