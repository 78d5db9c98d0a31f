//! Making companions: at once, or when their prefab and the frame's budget allow.

use throng_presentation::Placement;
use throng_presentation::writer::{Row, SceneWriter, Slot};
use throng_sim::Name;

use super::Companions;
use super::motion::HIDDEN;
use crate::capture::contents::{BirthRecord, Contents};
use crate::capture::vectors::VectorColumns;
use crate::prefab::compiled::CompiledPrefab;
use crate::prefab::effect::TimedNode;
use crate::present::events::{Birth, Events};
use crate::present::prefabs::PrefabRegistry;

impl Companions {
    /// Renews the spawn budget. It then remakes the companions of prefabs that were replaced since
    /// the last frame, whatever the budget, so that they miss no frame, cue or exit.
    pub fn begin_frame(
        &mut self,
        writer: &mut SceneWriter<'_>,
        shown: Option<&Contents>,
        prefabs: &mut PrefabRegistry,
        events: &mut Events,
    ) {
        let urgent = self.queue.begin_frame();
        let Some(shown) = shown else { return };
        self.apply_values_to_new_looks(writer, shown);
        urgent.into_iter().for_each(|slot| self.spawn(writer, slot, shown, prefabs, events));
        self.queue.push_entities_of_new_prefabs(&self.table);
    }

    /// Gives each birth of a capture its slot, and either makes or queues its companion.
    pub fn apply_births(
        &mut self,
        writer: &mut SceneWriter<'_>,
        contents: &Contents,
        prefabs: &mut PrefabRegistry,
        events: &mut Events,
    ) {
        if contents.stamp.reset {
            let (population, nodes) = (contents.births.len(), writer.counts().nodes);
            writer.reserve(nodes + population);
            self.table.reserve(population);
            events.reserve_population(population);
        }
        for &BirthRecord { id, visual, slot } in &contents.births {
            let prefab = prefabs.intern(visual, writer.effective_time());
            // A full capture also lists the entities that are already here.
            if self.table.get(slot).is_some_and(|entry| (entry.id, entry.prefab) == (id, prefab)) {
                continue;
            }
            let changes_visual = self.table.is_just_vacated(slot);
            // A valid stream has emptied the slot already. A faulty one must not leave two companions.
            self.remove_without_exit(writer, slot, events);
            self.table.insert(slot, id, prefab);
            self.waiting_cues.remove(&slot);
            if prefabs.compiled(prefab).is_none() {
                continue;
            }
            // A new visual replaces the old one in the same frame, whatever the budget.
            if changes_visual || self.queue.has_spare_budget() {
                self.spawn(writer, slot, contents, prefabs, events);
            } else {
                self.queue.push(slot, id);
            }
        }
        // A full capture can empty any slot, and another capture only those that it names.
        if contents.stamp.full {
            self.table.clear_just_vacated(self.table.slots());
        } else {
            self.table.clear_just_vacated(contents.removals.iter().copied());
        }
    }

    /// Spends what is left of the budget on queued companions, which appear where `shown` has them.
    /// The cues that were sent while they waited take effect now, each dated from its own tick.
    pub fn spawn_queued(
        &mut self,
        writer: &mut SceneWriter<'_>,
        shown: &Contents,
        prefabs: &mut PrefabRegistry,
        timed_nodes: &mut Vec<TimedNode>,
        events: &mut Events,
    ) {
        while let Some(slot) = self.queue.pop(&self.table) {
            self.spawn(writer, slot, shown, prefabs, events);
            // Its prefab may have been removed while it waited, and then its cues wait on.
            if self.table.live(slot).is_none() {
                continue;
            }
            for (name, time) in self.waiting_cues.remove(&slot).unwrap_or_default() {
                let writer = &mut SceneWriter::new(writer, time);
                self.apply_cue(writer, (slot, name), shown, prefabs, timed_nodes, events);
            }
        }
        self.queue.prune(&self.table);
    }

    /// Makes the companion of a pending slot, if its prefab is registered.
    fn spawn(
        &mut self,
        writer: &mut SceneWriter<'_>,
        slot: Slot,
        contents: &Contents,
        prefabs: &mut PrefabRegistry,
        events: &mut Events,
    ) {
        let Some(entry) = self.table.get(slot) else { return };
        let Some(prefab) = prefabs.compiled(entry.prefab) else { return };
        self.queue.spend();
        // A thinned capture has lost the transform, which a later capture of this frame brings.
        let unknown = if contents.is_thinned() { Placement::IDENTITY } else { HIDDEN };
        let placement = contents.placement(slot).map_or(unknown, |found| self.ground.raise(found));
        let value = |name: Name| {
            contents.column(name)?.get(slot.index()).copied().filter(|value| !value.is_nan())
        };
        let row = instantiate(writer, prefab, entry.id, placement, Some((slot, contents)), value);
        self.table.set_live(slot, row);
        let node = row.node(writer);
        self.apply_values_to_new_looks(writer, contents);
        events.push_birth(Birth { id: entry.id, node });
        prefabs.check_bindings(entry.prefab, contents, &mut events.warnings);
    }
}

/// Makes the node of the entity `id` from its prefab. `value` gives its bound values. One that is
/// `living` has a slot in a capture.
#[inline]
pub(crate) fn instantiate(
    writer: &mut SceneWriter<'_>,
    prefab: &CompiledPrefab,
    id: u64,
    placement: Placement,
    living: Option<(Slot, &Contents)>,
    value: impl Fn(Name) -> Option<f32>,
) -> Row {
    let (slot, contents) = (living.map_or(Slot::NONE, |it| it.0), living.map(|it| it.1));
    let row = writer.spawn_companion(prefab.look_of(id), placement, id, slot);
    if let Some(footing) = prefab.footing() {
        writer.row_mut(row).set_footing(footing);
    }
    if let Some(tint) = prefab.tint_of(id) {
        writer.row_mut(row).set_tint(tint);
    }
    prefab.surface().apply(writer, row, id);
    let node = row.node(writer);
    prefab.components().add_to(writer, node);
    prefab.children.iter().for_each(|child| child.spawn_under(writer, row));

    let mut companion = writer.bound_row_mut(row);
    for (name, parameter) in &prefab.parameters {
        value(*name).map(|value| companion.set_parameter(parameter, value));
    }
    for (names, vector) in &prefab.vectors {
        let value = contents
            .and_then(|it| VectorColumns::find(it, *names))
            .and_then(|columns| columns.get(slot));
        value.map(|value| companion.set_vector(vector, value));
    }
    for (name, callback) in prefab.value_callbacks() {
        value(*name).inspect(|&value| callback(&mut companion, value));
    }
    row
}
