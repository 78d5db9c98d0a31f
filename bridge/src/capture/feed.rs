//! Capturing a simulation that lives in something other than a `World`.

use std::collections::BTreeMap;

use glam::{DVec2, DVec3, Quat, Vec2, Vec3};
use throng_presentation::SceneError;
use throng_presentation::writer::Slot;
use throng_sim::{Name, Transform};

use super::Capture;
use super::builder::CaptureBuilder;
use super::contents::BirthRecord;
use super::feed_parents::FeedParents;
use super::stamp::STEP_RANGE;
use crate::ids::SlotsById;
use crate::recycle::trim;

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
struct Entry {
    id: u64,
    transform: Transform,
    visual: Name,
    /// The visual that the last capture gave it.
    captured: Option<Name>,
    /// Whether the tick being described has named it.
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
#[doc(alias = "adapter", alias = "external simulation")]
pub struct Feed {
    builder: CaptureBuilder,
    rate: f64,
    origin: DVec3,
    absent: Absent,
    slots: SlotsById,
    entries: Vec<Entry>,
    values: Vec<(Name, Vec<f32>)>,
    /// This gives the index of each name in `values`.
    columns: BTreeMap<Name, usize>,
    removed: Vec<(Slot, Removal)>,
    cues: Vec<(Slot, Name)>,
    effects: Vec<(Vec3, Name)>,
    teleports: Vec<Slot>,
    /// Each throw is numbered in the order of sending.
    throws: Vec<(Slot, usize, Vec3)>,
    parents: FeedParents,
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
        Self::with_rate(rate.into(), absent)
    }

    /// A feed whose rate need not be whole, such as 29.97 or 0.2 ticks a second.
    ///
    /// # Panics
    /// If the rate is not from 1e-6 to 1e10.
    pub fn with_rate(rate: f64, absent: Absent) -> Self {
        assert!(
            STEP_RANGE.contains(&rate.recip()),
            "a feed cannot tick {rate} times a second; its rate must be from 1e-6 to 1e10"
        );
        Self {
            builder: CaptureBuilder::new(),
            rate,
            origin: DVec3::ZERO,
            absent,
            slots: SlotsById::default(),
            entries: Vec::new(),
            values: Vec::new(),
            columns: BTreeMap::new(),
            removed: Vec::new(),
            cues: Vec::new(),
            effects: Vec::new(),
            teleports: Vec::new(),
            throws: Vec::new(),
            parents: FeedParents::default(),
            clock: (0.0, 0),
        }
    }

    /// Makes this point of the simulation's space the scene's origin, for the calls that take `f64`
    /// positions. Choose one near the data: at map coordinates, an `f32` has steps of half a metre.
    ///
    /// ```
    /// use throng::{Absent, Feed, glam::Vec3};
    ///
    /// let mut feed = Feed::with_rate(12.5, Absent::Unchanged).with_origin([5e5, 0.0, 5e6]);
    /// feed.set_on_ground_f64(7, "walker", [500_000.25, 5_000_000.05], 0.0);
    /// assert_eq!(feed.to_scene([500_000.25, 0.0, 5_000_000.05]), Vec3::new(0.25, 0.0, 0.05));
    /// ```
    ///
    /// # Panics
    /// If the origin is not finite.
    #[must_use]
    #[doc(alias = "floating origin", alias = "offset")]
    pub fn with_origin(mut self, origin: impl Into<DVec3>) -> Self {
        self.origin = origin.into();
        assert!(self.origin.is_finite(), "a feed's origin cannot be {}", self.origin);
        self
    }

    /// The point of the simulation's space that is the scene's origin.
    pub fn origin(&self) -> DVec3 {
        self.origin
    }

    /// Where a position of the simulation is in the scene. Calls that take `f32` positions, such as
    /// [`teleport`](Self::teleport) and [`cue_at`](Self::cue_at), take them in the scene's space.
    #[inline]
    pub fn to_scene(&self, position: impl Into<DVec3>) -> Vec3 {
        (position.into() - self.origin).as_vec3()
    }

    /// [`set`](Self::set) from a position in the simulation's space, which has the [origin](Self::with_origin) taken off.
    pub fn set_f64(
        &mut self,
        id: u64,
        visual: impl Into<Name>,
        position: impl Into<DVec3>,
        rotation: Quat,
    ) {
        let transform = Transform::from_translation(self.to_scene(position));
        self.set(id, visual, transform.with_rotation(rotation));
    }

    /// [`set_on_ground`](Self::set_on_ground) from x and z in the simulation's space, which have the
    /// [origin](Self::with_origin) taken off.
    pub fn set_on_ground_f64(
        &mut self,
        id: u64,
        visual: impl Into<Name>,
        position: impl Into<DVec2>,
        heading: f32,
    ) {
        let DVec2 { x, y: z } = position.into();
        self.set_f64(id, visual, [x, self.origin.y, z], Quat::from_rotation_y(heading));
    }

    /// Says which prefab shows an id, and where it is: in the world, or relative to any
    /// [parent](Self::set_parent). A new id is born.
    pub fn set(&mut self, id: u64, visual: impl Into<Name>, transform: Transform) {
        let mut entry =
            Entry { id, transform, visual: visual.into(), captured: None, mentioned: true };
        if let Some(slot) = self.slot(id) {
            entry.captured = self.entries[slot.index()].captured;
            self.entries[slot.index()] = entry;
            return;
        }
        let slot = self.builder.allocate_slot();
        self.slots.insert(id, slot, |slot| self.entries[slot.index()].id);
        self.entries.resize(self.builder.occupied.len(), entry);
        self.entries[slot.index()] = entry;
        for (_, column) in &mut self.values {
            column.resize(self.entries.len(), f32::NAN);
            column[slot.index()] = f32::NAN;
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

    /// Gives an id a parent, or none. Its transform is from now on relative to that parent, so give
    /// it with [`set`](Self::set), which takes no origin off. A child jumps with its parent, can
    /// [ride](crate::Prefab::rides) on it, and ends with it, unless it leaves it in that same tick.
    ///
    /// It fails, and changes nothing, if the feed does not hold both ids or they would form a cycle.
    ///
    /// ```
    /// use throng::{Absent, Feed, Transform};
    ///
    /// let mut feed = Feed::new(30, Absent::Unchanged);
    /// feed.set(1, "horse", Transform::at(4.0, 0.0, 0.0));
    /// feed.set(2, "knight", Transform::IDENTITY);
    /// feed.set_parent(2, Some(1))?;
    /// assert!(feed.set_parent(1, Some(2)).is_err());
    /// # Ok::<(), throng::SceneError>(())
    /// ```
    #[doc(alias("mount", "attach", "hierarchy"))]
    pub fn set_parent(&mut self, id: u64, parent: Option<u64>) -> Result<(), SceneError> {
        let slot = |id| {
            let unknown = || {
                format!("the feed holds no id {id}; set it before giving it a parent or a child")
            };
            self.slot(id).ok_or_else(|| SceneError::Invalid(unknown()))
        };
        let (child, parent) = (slot(id)?, parent.map(slot).transpose()?);
        match self.parents.set(child, parent) {
            true => Ok(()),
            false => Err(SceneError::Cycle(format!("the feed's id {id}"))),
        }
    }

    /// Throws an id's body at this velocity, should it die in this tick. Call it before
    /// [`remove`](Self::remove). Of several, the last counts.
    pub fn throw(&mut self, id: u64, velocity: Vec3) {
        self.throws.extend(self.slot(id).map(|slot| (slot, self.throws.len(), velocity)));
    }

    /// Moves an id without showing it anywhere in between.
    pub fn teleport(&mut self, id: u64, transform: Transform) {
        if let Some(slot) = self.slot(id) {
            let entry = &mut self.entries[slot.index()];
            (entry.transform, entry.mentioned) = (transform, true);
            self.teleports.push(slot);
        }
    }

    /// Sets a bound value, which stays until it is set again.
    pub fn set_value(&mut self, id: u64, name: impl Into<Name>, value: f32) {
        let (Some(slot), name) = (self.slot(id), name.into()) else { return };
        let column = *self.columns.entry(name).or_insert_with(|| {
            self.values.push((name, vec![f32::NAN; self.entries.len()]));
            self.values.len() - 1
        });
        self.values[column].1[slot.index()] = value;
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
            self.builder.free_slot(slot);
            self.parents.note_removal(slot, why);
            if self.entries[slot.index()].captured.is_some() {
                self.removed.push((slot, why));
            }
        }
    }

    /// Forgets every id. All companions and bodies go at once, with no exits.
    pub fn clear(&mut self) {
        self.builder.reset();
        self.slots = SlotsById::default();
        self.entries.clear();
        self.values.iter_mut().for_each(|(_, column)| column.clear());
        self.removed.clear();
        self.cues.clear();
        self.effects.clear();
        self.teleports.clear();
        self.throws.clear();
        self.parents = FeedParents::default();
    }

    /// Makes the next capture a full one, from which a new encoder, recorder or bridge can start.
    pub fn request_full(&mut self) {
        self.builder.stamp.full = true;
    }

    /// Ends the tick. Its stamp is one tick after the last, and the first is one tick after 0.
    pub fn finish(&mut self) -> Capture {
        self.clock.1 += 1;
        self.capture(self.clock.0 + self.clock.1 as f64 / self.rate)
    }

    /// Ends a tick at a time of your own, for steps that are uneven or that do not start at 0. The
    /// first stamp may be negative. A stamp before the last one counts as equal to it.
    pub fn finish_at(&mut self, seconds: f64) -> Capture {
        let last = self.builder.stamp.time;
        let earliest = if self.builder.stamp.sequence == 0 { f64::MIN } else { last };
        self.clock = (if seconds.is_finite() { seconds.max(earliest) } else { last }, 0);
        self.capture(self.clock.0)
    }

    fn slot(&self, id: u64) -> Option<Slot> {
        self.slots.get(id, |slot| self.entries[slot.index()].id)
    }

    fn capture(&mut self, time: f64) -> Capture {
        let mut capture = self.builder.begin();
        let contents = &mut capture.contents;
        self.resolve_parents();
        for slot in (0..self.entries.len() as u32).map(Slot::new) {
            if !self.builder.occupied[slot.index()] {
                continue;
            }
            let entry = &mut self.entries[slot.index()];
            let Entry { id, visual, .. } = *entry;
            if let (false, Absent::Gone(why)) = (std::mem::take(&mut entry.mentioned), self.absent)
            {
                self.remove(id, why);
                continue;
            }
            let before = entry.captured.replace(visual);
            if before != Some(visual) || self.builder.stamp.full {
                contents.record_birth(BirthRecord { id, visual, slot }, before);
            }
            contents.place(slot, self.parents.in_world(slot).unwrap_or(&entry.transform));
        }
        for (slot, why) in self.removed.drain(..) {
            let last = self.parents.in_world(slot).or(Some(&self.entries[slot.index()].transform));
            match why {
                Removal::Left => contents.record_removal(slot),
                Removal::Died => contents.record_death(slot, last, None),
                Removal::DiedOf(cause) => contents.record_death(slot, last, Some(cause)),
            }
        }
        contents.reset_values(self.values.iter().map(|(name, _)| *name));
        contents
            .values
            .iter_mut()
            .zip(&self.values)
            .for_each(|(to, from)| to.1.copy_from_slice(&from.1));
        contents.cues.append(&mut self.cues);
        contents.effects.append(&mut self.effects);
        contents.teleports.append(&mut self.teleports);
        self.throws.retain(|entry| !self.builder.occupied[entry.0.index()]);
        contents.record_throws(&mut self.throws);
        self.parents.finish(contents, |slot| self.entries[slot.index()].captured.is_some());
        self.builder.compact(contents);
        self.follow_compaction(&contents.moves);
        self.parents.renumber(contents, self.entries.len());
        self.builder.finish(contents, time, self.rate.recip());
        capture
    }

    /// Works out where each child is in the world, and ends those whose parents end in this tick.
    fn resolve_parents(&mut self) {
        if let Absent::Gone(why) = self.absent {
            for slot in self.parents.slots() {
                let Entry { id, mentioned, .. } = self.entries[slot.index()];
                if !mentioned && self.builder.occupied[slot.index()] {
                    self.remove(id, why);
                }
            }
        }
        self.parents.compose(|slot| self.entries[slot.index()].transform);
        let mut next = 0;
        while let Some((slot, why)) = self.parents.next_orphan(&mut next) {
            self.remove(self.entries[slot.index()].id, why);
        }
    }

    /// Renumbers the entries that have moved, and drops the slots that the builder has.
    fn follow_compaction(&mut self, moves: &[(Slot, Slot)]) {
        for &(from, to) in moves {
            let entry = self.entries[from.index()];
            self.entries[to.index()] = entry;
            self.slots.remove(entry.id, from);
            self.slots.insert(entry.id, to, |slot| self.entries[slot.index()].id);
            for (_, column) in &mut self.values {
                column[to.index()] = column[from.index()];
            }
        }
        let slots = self.builder.occupied.len();
        self.slots.trim(slots, |slot| self.entries[slot.index()].id);
        self.entries.truncate(slots);
        trim(&mut self.entries, slots);
        for (_, column) in &mut self.values {
            column.truncate(slots);
            trim(column, slots);
        }
        trim(&mut self.removed, slots);
        trim(&mut self.throws, slots);
    }
}
