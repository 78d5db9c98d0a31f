//! Every way in which a companion stops being live: its entity dies or is removed, its prefab is
//! replaced or removed, or the scene side destroys it. The node is freed in `exits/free_dead_nodes.rs`.

use throng_presentation::Scene;
use throng_presentation::writer::{Row, SceneWriter, Slot};

use super::Companions;
use super::motion::HIDDEN;
use super::table::Entry;
use crate::capture::contents::Contents;
use crate::present::events::{Death, Events};
use crate::present::exits::Exits;
use crate::present::exits::body::Body;
use crate::present::exits::free_dead_nodes::free_at_once;
use crate::present::prefabs::{PrefabId, PrefabRegistry};
use crate::recycle::trim;

impl Companions {
    /// Works out where each of a capture's dead is. It comes before any removal or death, since a
    /// rider's place depends on its mount, which may go in the same tick.
    pub fn locate_deaths(
        &mut self,
        scene: &Scene,
        contents: &Contents,
        previous: Option<&Contents>,
        prefabs: &PrefabRegistry,
    ) {
        let mut stances = std::mem::take(&mut self.stances);
        let stance = |&(slot, _): &_| self.stance(scene, slot, contents, previous, None, prefabs);
        stances.extend(contents.deaths.iter().map(stance));
        self.stances = stances;
    }

    /// Moves each companion whose entity died to where it was located, and starts its exit.
    /// `previous` is the capture directly before `contents`, if it is known.
    pub fn apply_deaths(
        &mut self,
        writer: &mut SceneWriter<'_>,
        contents: &Contents,
        previous: Option<&Contents>,
        prefabs: &PrefabRegistry,
        exits: &mut Exits,
        events: &mut Events,
    ) {
        let mut stances = std::mem::take(&mut self.stances);
        for (&(slot, cause), stance) in contents.deaths.iter().zip(stances.drain(..)) {
            let Some(entry) = self.table.remove(slot) else { continue };
            let Some(row) = entry.row() else { continue };
            let throw = stance.and_then(|stance| stance.throw);
            let death = Death { cause, throw, died: true, ..start_leaving(writer, row, entry.id) };
            events.push_death(death);
            writer.place(row, stance.map_or(HIDDEN, |stance| stance.placement));
            prefabs.check_cause(entry.prefab, cause, &mut events.warnings);
            let leaving = prefabs.compiled(entry.prefab).and_then(|prefab| {
                let value = |name| contents.last_value(previous, slot, name);
                Some((
                    prefab,
                    Body::new(writer, prefab, (entry.id, cause, death.time), stance, value)?,
                ))
            });
            match leaving {
                Some((prefab, body)) => {
                    exits.start(writer, row, body, entry.prefab, prefab, &self.ground)
                }
                None => free_at_once(writer, row),
            }
        }
        trim(&mut stances, self.table.slots().len());
        self.stances = stances;
        // An id that dies and is born in one capture has left its old slot by now, unless the stream is faulty.
        while let Some(slot) = self.table.pop_superseded() {
            self.remove_without_exit(writer, slot, events);
        }
    }

    /// Removes the companions that a capture ends with no exit. The capture's births must be applied next.
    pub fn apply_removals(
        &mut self,
        writer: &mut SceneWriter<'_>,
        slots: impl IntoIterator<Item = Slot>,
        events: &mut Events,
    ) {
        for slot in slots {
            if self.remove_without_exit(writer, slot, events) {
                self.table.set_just_vacated(slot);
            }
        }
    }

    /// The slots that a full capture does not list, whose entities went during a gap in the stream.
    /// The capture's deaths count as listed only if it `follows` the last capture with no gap.
    pub fn unlisted_slots(
        &self,
        contents: &Contents,
        follows: bool,
    ) -> impl Iterator<Item = Slot> + use<> {
        let mut listed = vec![false; self.table.slots().len()];
        let known =
            contents.births.iter().filter(|birth| self.table.slot_of(birth.id) == Some(birth.slot));
        let dying = contents.deaths.iter().filter(|_| follows).map(|&(slot, _)| slot);
        for slot in known.map(|birth| birth.slot).chain(dying) {
            if let Some(listed) = listed.get_mut(slot.index()) {
                *listed = true;
            }
        }
        self.table.slots().filter(move |slot| !listed[slot.index()])
    }

    /// Removes every companion with no exit, and forgets those that wait.
    pub fn remove_all(&mut self, writer: &mut SceneWriter<'_>, events: &mut Events) {
        for slot in self.table.slots() {
            self.remove_without_exit(writer, slot, events);
        }
        self.table.clear_slots();
        self.queue.clear();
        self.waiting_cues.clear();
    }

    /// Removes the live companions of the prefabs that are being replaced or removed. The next frame
    /// makes again those that have a prefab then.
    pub fn unmake(
        &mut self,
        writer: &mut SceneWriter<'_>,
        is_affected: impl Fn(PrefabId) -> bool,
        events: &mut Events,
    ) {
        for slot in self.table.slots() {
            if let Some((row, entry)) = self.table.live(slot)
                && is_affected(entry.prefab)
            {
                self.table.set_pending(slot);
                end_without_exit(writer, row, entry.id, events);
                self.queue.push_urgent(slot);
            }
        }
    }

    /// Catches up with the nodes that the scene has destroyed. `on_detached` gets each companion
    /// that the scene side destroyed while its entity lived.
    pub fn collect_destroyed(
        &mut self,
        writer: &mut SceneWriter<'_>,
        mut on_detached: impl FnMut(Entry),
    ) {
        writer.drain_destroyed_companions(|row, was_leaving| {
            if was_leaving {
                self.table.finish_leaving();
            } else if let Some(entry) = self.table.detach(row) {
                on_detached(entry);
            }
        });
    }

    /// Records that the scene was replaced, and took every companion with it.
    pub fn forget_scene(&mut self) {
        self.table.detach_all();
    }

    /// Empties a slot, and returns whether it had a live companion.
    pub(super) fn remove_without_exit(
        &mut self,
        writer: &mut SceneWriter<'_>,
        slot: Slot,
        events: &mut Events,
    ) -> bool {
        let Some(entry) = self.table.remove(slot) else { return false };
        entry.row().map(|row| end_without_exit(writer, row, entry.id, events)).is_some()
    }
}

/// Reports and frees a companion that the table has already released.
fn end_without_exit(writer: &mut SceneWriter<'_>, row: Row, id: u64, events: &mut Events) {
    events.push_death(start_leaving(writer, row, id));
    free_at_once(writer, row);
}

/// Marks a node as having no entity, and describes that as a removal with no exit.
fn start_leaving(writer: &mut SceneWriter<'_>, row: Row, id: u64) -> Death {
    writer.set_leaving(row);
    let (node, time) = (row.node(writer), writer.effective_time());
    Death { id, node, time, cause: None, throw: None, died: false }
}
