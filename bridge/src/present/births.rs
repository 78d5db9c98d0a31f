//! Making companions: at once, or when their prefab and the frame's budget allow.

use std::collections::VecDeque;

use throng_presentation::{
    Placement,
    writer::{Row, SceneWriter},
};
use throng_sim::Name;

use super::Bridge;
use super::cast::Stage;
use super::events::Birth;
use super::motion::{NOWHERE, grounded};
use crate::capture::{Contents, Newcomer};
use crate::prefab::compiled::Recipe;

/// Seconds that a visual may wait for its prefab, as it does while a model loads, before a warning.
const PATIENCE: f64 = 2.0;

#[derive(Debug, Default)]
pub(super) struct Waiting {
    pub budget: Option<usize>,
    /// What is left of this frame's budget.
    left: usize,
    /// Slots and ids that only wait for the budget. Some have died since.
    queue: VecDeque<(u32, u64)>,
    /// Slots whose live companion this capture has removed, sorted before use.
    pub emptied: Vec<u32>,
    /// Slots whose id this capture has given to a newcomer. They last until its deaths have had their turn.
    superseded: Vec<u32>,
    /// Slots whose live companion went with a prefab that was replaced since the last frame.
    undone: Vec<u32>,
}

impl Waiting {
    pub fn begin_frame(&mut self) {
        self.left = self.budget.unwrap_or(usize::MAX);
    }

    pub fn forget_everyone(&mut self) {
        self.queue.clear();
        self.emptied.clear();
    }
}

impl Bridge {
    pub(super) fn welcome(&mut self, contents: &Contents, time: f64) {
        if contents.stamp.reset {
            let (wave, nodes) = (contents.births.len(), self.scene.counts().nodes);
            SceneWriter::new(&mut self.scene, 0.0).reserve(nodes + wave);
            self.cast.reserve(wave);
            self.events.expect_wave(wave);
        }
        self.waiting.emptied.sort_unstable();
        for &Newcomer { id, visual, slot } in &contents.births {
            let kind = self.kinds.index(visual, time);
            if self.cast.seat(slot).is_some_and(|seat| (seat.id, seat.kind) == (id, kind)) {
                continue;
            }
            // A sound stream has emptied the slot already. A faulty one must not leave two companions.
            let replaces = self.waiting.emptied.binary_search(&slot).is_ok();
            let emptied = self.waiting.emptied.len();
            self.vanish(slot, time);
            self.waiting.emptied.truncate(emptied);
            self.waiting.superseded.extend(self.cast.sit(slot, id, kind));
            if self.kinds.recipe(kind).is_none() {
                continue;
            }
            // A new visual stands in for the old in the same frame, whatever the budget.
            if replaces || self.waiting.left > self.waiting.queue.len() {
                self.make_companion(slot, contents, time);
            } else {
                self.waiting.queue.push_back((slot, id));
            }
        }
        self.waiting.emptied.clear();
    }

    /// An id that dies and is born in one capture has lost its old seat by now, unless the stream is faulty.
    pub(super) fn remove_superseded(&mut self, time: f64) {
        while let Some(slot) = self.waiting.superseded.pop() {
            if self.cast.seat(slot).is_some_and(|seat| self.cast.slot(seat.id) != Some(slot)) {
                self.vanish(slot, time);
            }
        }
        self.waiting.emptied.clear();
    }

    /// Remakes the companions of replaced prefabs before the frame's captures, whatever the
    /// budget, so that they miss no frame, cue or exit.
    pub(super) fn remake_undone(&mut self) {
        let (undone, time) = (std::mem::take(&mut self.waiting.undone), self.scene.time());
        let Some(shown) = self.shown.take() else { return };
        undone.into_iter().for_each(|slot| self.make_companion(slot, &shown.contents, time));
        self.shown = Some(shown);
    }

    /// Spends what is left of the budget on those who wait, where they are now.
    pub(super) fn admit_waiting(&mut self, time: f64) {
        let Some(shown) = self.shown.take() else { return };
        let waits = |cast: &super::cast::Cast, (slot, id): (u32, u64)| {
            cast.seat(slot).is_some_and(|seat| seat.id == id && seat.stage() == Stage::Pending)
        };
        while self.waiting.left > 0
            && let Some(next) = self.waiting.queue.pop_front()
        {
            if waits(&self.cast, next) {
                self.make_companion(next.0, &shown.contents, time);
            }
        }
        if self.waiting.queue.len() > 2 * self.cast.pending {
            self.waiting.queue.retain(|&next| waits(&self.cast, next));
        }
        self.shown = Some(shown);
        for kind in self.kinds.list.iter_mut().filter(|kind| kind.recipe.is_none()) {
            if kind.missed_since.take_if(|since| (time - *since).abs() >= PATIENCE).is_some() {
                self.events.warn(format!("no prefab is registered for the visual \"{}\"; give it one with Bridge::prefab", kind.name));
            }
        }
    }

    /// The slot must be pending.
    fn make_companion(&mut self, slot: u32, contents: &Contents, time: f64) {
        let seat = self.cast.seats[slot as usize];
        let kind = &mut self.kinds.list[seat.kind as usize];
        let Some(recipe) = &kind.recipe else { return };
        self.waiting.left = self.waiting.left.saturating_sub(1);
        // A thinned capture has lost the transform, which a later one of this frame brings.
        let unknown = if contents.thinned.is_some() { Placement::IDENTITY } else { NOWHERE };
        let placement =
            contents.placement(slot).map_or(unknown, |place| grounded(&self.ground, place));
        let row = SceneWriter::new(&mut self.scene, time)
            .spawn_companion(recipe.look, placement, seat.id)
            .get();
        let node = Row::new(row).node(&self.scene);
        self.cast.set_stage(slot, Stage::Live(row));
        recipe.kit().give(&mut self.scene, node);
        recipe.children.iter().for_each(|child| child.spawn_under(&mut self.scene, row, time));

        let value = |name: Name| {
            contents.column(name)?.get(slot as usize).copied().filter(|value| !value.is_nan())
        };
        let mut companion = SceneWriter::new(&mut self.scene, time).into_row_mut(Row::new(row));
        for (name, parameter) in &recipe.parameters {
            value(*name).map(|value| companion.set_parameter(parameter, value));
        }
        for (name, watcher) in recipe.watchers() {
            value(*name).inspect(|&value| watcher(&mut companion, value));
        }
        self.events.births.push(Birth { id: seat.id, node });

        if contents.thinned.is_none() && !std::mem::replace(&mut kind.bindings_checked, true) {
            let wanted = recipe
                .parameters
                .iter()
                .map(|known| known.0)
                .chain(recipe.watchers().iter().map(|known| known.0));
            for name in wanted.filter(|&name| contents.column(name).is_none()) {
                self.events.check_spelling(
                    "the simulation",
                    "bound value",
                    name,
                    contents.values.iter().map(|column| column.0),
                );
            }
        }
    }

    /// Gives a kind its recipe, and queues everyone of that kind to be made from it.
    pub(super) fn replace_recipe(&mut self, index: u32, recipe: Recipe) {
        let time = self.scene.time();
        for slot in 0..self.cast.seats.len() as u32 {
            let Some(seat) = self
                .cast
                .seat(slot)
                .filter(|seat| seat.kind == index && seat.stage() != Stage::Detached)
            else {
                continue;
            };
            if let Stage::Live(row) = seat.stage() {
                self.cast.set_stage(slot, Stage::Pending);
                self.remove_at_once(row, seat.id, time);
                self.waiting.undone.push(slot);
            } else {
                self.waiting.queue.push_back((slot, seat.id));
            }
        }
        let kind = &mut self.kinds.list[index as usize];
        kind.bodies.destroy_all(&mut self.scene);
        kind.bindings_checked = false;
        kind.recipe
            .replace(recipe)
            .into_iter()
            .flat_map(|old| old.looks)
            .for_each(|look| self.scene.unregister(look));
    }
}
