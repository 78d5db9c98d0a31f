//! Every visual that has been seen or registered, and every named effect.

use std::collections::BTreeMap;

use throng_presentation::{LookId, Scene};
use throng_sim::Name;

use super::bodies::Bodies;
use crate::prefab::compiled::{Recipe, all_or_none};
use crate::prefab::effect::{Effect, ReadyEffect};

pub(super) struct Kind {
    pub name: Name,
    pub recipe: Option<Recipe>,
    pub bodies: Bodies,
    /// When it was first seen, until the warning that it has no prefab is given.
    pub missed_since: Option<f64>,
    /// Whether its names have been checked against a capture's bindings.
    pub bindings_checked: bool,
}

pub(super) struct PlacedEffect {
    pub effect: Effect,
    pub ready: ReadyEffect,
    pub looks: Vec<LookId>,
}

#[derive(Default)]
pub(super) struct Kinds {
    pub list: Vec<Kind>,
    by_name: BTreeMap<Name, u32>,
    pub effects: BTreeMap<Name, PlacedEffect>,
}

impl Kinds {
    /// Adds the kind if this is its first mention.
    #[inline]
    pub fn index(&mut self, name: Name, time: f64) -> u32 {
        *self.by_name.entry(name).or_insert_with(|| {
            self.list.push(Kind {
                name,
                recipe: None,
                bodies: Bodies::default(),
                missed_since: Some(time),
                bindings_checked: false,
            });
            self.list.len() as u32 - 1
        })
    }

    #[inline]
    pub fn recipe(&self, kind: u32) -> Option<&Recipe> {
        self.list[kind as usize].recipe.as_ref()
    }

    pub fn recipes(&self) -> impl Iterator<Item = &Recipe> {
        self.list.iter().filter_map(|kind| kind.recipe.as_ref())
    }

    /// Moves every prefab and effect to a new scene. What one scene accepted, any does.
    pub fn register_again(&mut self, scene: &mut Scene) {
        for kind in &mut self.list {
            kind.bodies = Bodies::default();
            kind.recipe =
                kind.recipe.take().and_then(|recipe| Recipe::new(recipe.prefab, scene).ok());
        }
        for placed in self.effects.values_mut() {
            if let Ok(again) =
                all_or_none(scene, |scene, looks| placed.effect.register(scene, looks))
            {
                (placed.ready, placed.looks) = again;
            }
        }
    }
}
