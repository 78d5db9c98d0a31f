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

/// A visual's index in the registry. It stays the same when its prefab is registered or replaced.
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
    effects: BTreeMap<Name, EffectEntry>,
}

impl PrefabRegistry {
    /// The id of a visual, which is added as first seen at `time` if it is new.
    #[inline]
    pub fn intern(&mut self, visual: Name, time: f64) -> PrefabId {
        *self.by_visual.entry(visual).or_insert_with(|| {
            let first_seen = Some(time);
            self.entries.push(PrefabEntry {
                visual,
                compiled: None,
                first_seen,
                bindings_checked: false,
            });
            PrefabId(self.entries.len() as u32 - 1)
        })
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

    /// The text of the animator parameter with this name, if any prefab has one.
    pub fn parameter(&self, name: Name) -> Option<&str> {
        let mut parameters = self.iter().flat_map(|(_, prefab)| &prefab.parameters);
        parameters.find(|(own, _)| *own == name).map(|(_, text)| text.as_str())
    }

    /// Whether any prefab has a callback for the bound value with this name.
    pub fn has_value_callback(&self, name: Name) -> bool {
        self.iter().flat_map(|(_, prefab)| prefab.value_callbacks()).any(|(own, _)| *own == name)
    }

    pub fn effect(&self, name: Name) -> Option<&CompiledEffect> {
        self.effects.get(&name).map(|entry| &entry.compiled)
    }

    pub fn effect_names(&self) -> impl Iterator<Item = Name> + Clone {
        self.effects.keys().copied()
    }

    /// Gives a visual its prefab, and unregisters the looks of any prefab that it had.
    pub fn set_prefab(&mut self, scene: &mut Scene, id: PrefabId, prefab: CompiledPrefab) {
        let entry = &mut self.entries[id.index()];
        entry.bindings_checked = false;
        let replaced = entry.compiled.replace(prefab);
        replaced.into_iter().flat_map(|old| old.looks).for_each(|look| scene.unregister(look));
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

    /// Warns once of each visual that has waited too long for its prefab.
    pub fn check_missing(&mut self, time: f64, warnings: &mut Warnings) {
        let overdue = |since: &mut f64| (time - *since).abs() >= MISSING_PREFAB_TIMEOUT;
        for entry in self.entries.iter_mut().filter(|entry| entry.compiled.is_none()) {
            if entry.first_seen.take_if(overdue).is_some() {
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
        for name in prefab.value_names().filter(|&name| contents.column(name).is_none()) {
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
