//! The registry of prefabs and named effects. It keeps their looks registered with the scene, and
//! warns of names that match nothing.

use std::collections::BTreeMap;

use throng_presentation::{LookId, Scene, SceneError};
use throng_sim::Name;

use super::warnings::Warnings;
use crate::capture::contents::Contents;
use crate::prefab::compiled::{CompiledPrefab, register_atomically};
use crate::prefab::effect::{CompiledEffect, Effect};

/// A visual may wait this many seconds for its prefab, as it does while a model loads, before a warning.
const MISSING_PREFAB_TIMEOUT: f64 = 2.0;

/// A visual's index in the registry. It stays the same while the visual has a prefab or an entity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct PrefabId(u32);

impl PrefabId {
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

struct PrefabEntry {
    visual: Name,
    /// It is `None` for a visual that captures have named but that has no prefab yet.
    compiled: Option<CompiledPrefab>,
    /// When the visual was first named. It is cleared by the warning that there is no prefab.
    first_seen: Option<f64>,
    /// Whether the names that the prefab reads have been checked against a capture's bindings.
    bindings_checked: bool,
    /// Whether its prefab was removed, so that the entry can go once no entity has the visual.
    is_removed: bool,
}

struct EffectEntry {
    source: Effect,
    compiled: CompiledEffect,
    looks: Vec<LookId>,
}

#[derive(Default)]
pub(crate) struct PrefabRegistry {
    entries: Vec<PrefabEntry>,
    by_visual: BTreeMap<Name, PrefabId>,
    /// The ids that no visual has.
    free: Vec<PrefabId>,
    /// This counts the prefabs' callbacks for each bound value that has any.
    callback_counts: BTreeMap<Name, usize>,
    /// This counts the prefabs that ride on seats.
    riders: usize,
    effects: BTreeMap<Name, EffectEntry>,
}

impl PrefabRegistry {
    /// The id of a visual, which is added as first seen at `time` if it is new.
    #[inline]
    pub fn intern(&mut self, visual: Name, time: f64) -> PrefabId {
        *self.by_visual.entry(visual).or_insert_with(|| {
            let entry = PrefabEntry {
                visual,
                compiled: None,
                first_seen: Some(time),
                bindings_checked: false,
                is_removed: false,
            };
            let id = self.free.pop().unwrap_or(PrefabId(self.entries.len() as u32));
            match self.entries.get_mut(id.index()) {
                Some(reused) => *reused = entry,
                None => self.entries.push(entry),
            }
            id
        })
    }

    /// The id of a visual that has a prefab, or that a capture has named.
    pub fn find(&self, visual: Name) -> Option<PrefabId> {
        self.by_visual.get(&visual).copied()
    }

    pub fn visual(&self, id: PrefabId) -> Name {
        self.entries[id.index()].visual
    }

    #[inline]
    pub fn compiled(&self, id: PrefabId) -> Option<&CompiledPrefab> {
        self.entries[id.index()].compiled.as_ref()
    }

    /// Every prefab that is registered, by rising id.
    pub fn iter(&self) -> impl Iterator<Item = (PrefabId, &CompiledPrefab)> {
        let entries = (0..).map(PrefabId).zip(&self.entries);
        entries.filter_map(|(id, entry)| Some((id, entry.compiled.as_ref()?)))
    }

    /// Whether any prefab has a callback for the bound value with this name.
    pub fn has_value_callback(&self, name: Name) -> bool {
        self.callback_counts.contains_key(&name)
    }

    /// Whether any prefab rides on a seat.
    #[inline]
    pub fn has_riders(&self) -> bool {
        self.riders > 0
    }

    pub fn effect(&self, name: Name) -> Option<&CompiledEffect> {
        self.effects.get(&name).map(|entry| &entry.compiled)
    }

    pub fn effect_names(&self) -> impl Iterator<Item = Name> + Clone {
        self.effects.keys().copied()
    }

    /// Gives a visual its prefab, and unregisters the looks of any prefab that it had.
    pub fn set_prefab(&mut self, scene: &mut Scene, id: PrefabId, prefab: CompiledPrefab) {
        for &(name, _) in prefab.value_callbacks() {
            *self.callback_counts.entry(name).or_default() += 1;
        }
        self.riders += usize::from(prefab.rides().is_some());
        let entry = &mut self.entries[id.index()];
        (entry.bindings_checked, entry.is_removed) = (false, false);
        if let Some(replaced) = entry.compiled.replace(prefab) {
            self.release(scene, replaced);
        }
    }

    /// Takes away a visual's prefab, and unregisters its looks.
    pub fn remove_prefab(&mut self, scene: &mut Scene, id: PrefabId) {
        let entry = &mut self.entries[id.index()];
        if let Some(removed) = entry.compiled.take() {
            (entry.first_seen, entry.is_removed) = (Some(scene.time()), true);
            self.release(scene, removed);
        }
    }

    fn release(&mut self, scene: &mut Scene, prefab: CompiledPrefab) {
        self.riders -= usize::from(prefab.rides().is_some());
        for &(name, _) in prefab.value_callbacks() {
            self.callback_counts.entry(name).and_modify(|count| *count -= 1);
            if self.callback_counts.get(&name) == Some(&0) {
                self.callback_counts.remove(&name);
            }
        }
        prefab.looks.into_iter().for_each(|look| scene.unregister(look));
    }

    /// Takes away a name's effect and unregisters its looks. Returns whether it had one.
    pub fn remove_effect(&mut self, scene: &mut Scene, name: Name) -> bool {
        let Some(removed) = self.effects.remove(&name) else { return false };
        removed.looks.into_iter().for_each(|look| scene.unregister(look));
        true
    }

    /// Gives a name its effect, and unregisters the looks of any effect that it had.
    pub fn set_effect(
        &mut self,
        scene: &mut Scene,
        name: Name,
        source: Effect,
    ) -> Result<(), SceneError> {
        let (compiled, looks) =
            register_atomically(scene, |scene, looks| source.compile(scene, looks))?;
        let replaced = self.effects.insert(name, EffectEntry { source, compiled, looks });
        replaced.into_iter().flat_map(|old| old.looks).for_each(|look| scene.unregister(look));
        Ok(())
    }

    /// Compiles every prefab and effect again for a new scene. Any scene accepts what one scene did.
    pub fn move_to(&mut self, scene: &mut Scene) {
        for entry in &mut self.entries {
            let old = entry.compiled.take();
            entry.compiled = old.and_then(|old| CompiledPrefab::new(old.source, scene).ok());
        }
        for entry in self.effects.values_mut() {
            if let Ok(again) =
                register_atomically(scene, |scene, looks| entry.source.compile(scene, looks))
            {
                (entry.compiled, entry.looks) = again;
            }
        }
    }

    /// Warns once of each visual that has waited too long for its prefab, and forgets those whose
    /// prefabs were removed that long ago and that no entity has. `used` lists each entity's id.
    pub fn check_missing(
        &mut self,
        time: f64,
        used: impl Iterator<Item = PrefabId>,
        warnings: &mut Warnings,
    ) {
        let is_overdue = |entry: &PrefabEntry| {
            let is_old = |since: f64| (time - since).abs() >= MISSING_PREFAB_TIMEOUT;
            entry.compiled.is_none() && entry.first_seen.is_some_and(is_old)
        };
        if !self.entries.iter().any(is_overdue) {
            return;
        }
        let mut is_used = vec![false; self.entries.len()];
        used.for_each(|id| is_used[id.index()] = true);
        for (id, entry) in (0..).map(PrefabId).zip(&mut self.entries) {
            if !is_overdue(entry) {
                continue;
            }
            entry.first_seen = None;
            if entry.is_removed && !is_used[id.index()] {
                self.by_visual.remove(&entry.visual);
                self.free.push(id);
            } else {
                warnings.push(format!(
                    "no prefab is registered for the visual \"{}\"; give it one with Bridge::prefab",
                    entry.visual
                ));
            }
        }
    }

    /// Looks for misspellings among the bound values that a prefab reads. It does so once for each prefab.
    pub fn check_bindings(&mut self, id: PrefabId, contents: &Contents, warnings: &mut Warnings) {
        let entry = &mut self.entries[id.index()];
        let Some(prefab) = &entry.compiled else { return };
        if contents.is_thinned() || std::mem::replace(&mut entry.bindings_checked, true) {
            return;
        }
        // One warning does for the three components of a vector.
        let is_repeat = |name| prefab.vectors.iter().any(|(names, _)| names[1..].contains(&name));
        let unbound = prefab.value_names().filter(|&name| contents.column(name).is_none());
        for name in unbound.filter(|&name| !is_repeat(name)) {
            let bound = contents.values.iter().map(|&(name, _)| name);
            warnings.check_spelling("the simulation", "bound value", name, bound);
        }
    }

    /// Warns if a cause of death looks like a misspelling of one that the prefab has an exit for.
    pub fn check_cause(&self, id: PrefabId, cause: Option<Name>, warnings: &mut Warnings) {
        let (Some(cause), Some(prefab)) = (cause, self.compiled(id)) else { return };
        let known = prefab.exits.iter().filter_map(|&(cause, _)| cause);
        if known.clone().all(|known| known != cause) {
            warnings.check_spelling("a prefab", "exit for a cause", cause, known);
        }
    }
}
