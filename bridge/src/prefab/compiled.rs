//! A prefab that a scene has checked, ready to make companions with no look-up by text.

use throng_presentation::writer::{AnimatorNames, BoneSocket};
use throng_presentation::{Color, Footing, Look, LookId, Scene, SceneError};
use throng_sim::Name;

use super::child::CompiledChild;
use super::component_set::ComponentSet;
use super::effect::CompiledEffect;
use super::exit::CompiledExit;
use super::surface::PrefabSurface;
use super::variety::pick;
use super::{Prefab, ValueCallback};
use crate::capture::vectors::component_names;

pub(crate) struct CompiledPrefab {
    pub source: Prefab,
    /// Each entity gets one of these. There are none if the prefab has no model.
    variants: Vec<LookId>,
    /// Every look that it registered, its children's and effects' too.
    pub looks: Vec<LookId>,
    /// Its animator's parameters, each as a hashed name and as text.
    pub parameters: Vec<(Name, String)>,
    /// Each of its animator's vectors comes with the names of the three bound values that set it.
    pub vectors: Vec<([Name; 3], String)>,
    /// Its animator's cues, each as a hashed name and as text.
    pub animator_cues: Vec<(Name, String)>,
    /// This holds the name and the index of each of its value callbacks, sorted.
    callbacks_by_name: Vec<(Name, usize)>,
    pub children: Vec<CompiledChild>,
    pub seats: Vec<(Name, BoneSocket)>,
    /// The effects that cues start.
    pub cue_effects: Vec<(Name, CompiledEffect)>,
    /// Each exit has the cause of death that it is for, or `None` if it is a default.
    pub exits: Vec<(Option<Name>, CompiledExit)>,
}

/// Runs `register`. If that fails, the looks that it had registered are forgotten again.
pub(crate) fn register_atomically<T>(
    scene: &mut Scene,
    register: impl FnOnce(&mut Scene, &mut Vec<LookId>) -> Result<T, SceneError>,
) -> Result<(T, Vec<LookId>), SceneError> {
    let mut looks = Vec::new();
    match register(scene, &mut looks) {
        Ok(value) => Ok((value, looks)),
        Err(error) => {
            looks.into_iter().for_each(|look| scene.unregister(look));
            Err(error)
        }
    }
}

impl CompiledPrefab {
    pub fn new(prefab: Prefab, scene: &mut Scene) -> Result<Self, SceneError> {
        if let Some(method) = prefab.needed_model {
            return Err(SceneError::Invalid(format!(
                "Prefab::{method} needs a model; start from Prefab::new"
            )));
        }
        let model = prefab.look.as_ref().map(Look::model);
        let ((variants, children, seats, cues, exits), looks) =
            register_atomically(scene, |scene, looks| {
                if let Some(base) = &prefab.look {
                    let exits = prefab.exits.iter();
                    let base = exits.fold(base.clone(), |look, (_, it)| it.shading.added_to(look));
                    let variants = prefab.variety.looks(&base)?;
                    prefab.surface.check(&variants)?;
                    for look in variants {
                        looks.push(scene.register(look)?);
                    }
                }
                let variants = looks.clone();
                let children =
                    prefab.children.iter().map(|child| child.compile(scene, model, looks));
                let children = children.collect::<Result<_, _>>()?;
                let cues = prefab
                    .cues
                    .iter()
                    .map(|(cue, effect)| Ok((*cue, effect.compile(scene, looks)?)));
                let cues = cues.collect::<Result<_, SceneError>>()?;
                let capped = prefab.body_cap.is_some();
                let exits = prefab
                    .exits
                    .iter()
                    .map(|(cause, exit)| Ok((*cause, exit.compile(scene, model, capped, looks)?)));
                let mut exits: Vec<_> = exits.collect::<Result<_, SceneError>>()?;
                for drops in exits.iter_mut().filter_map(|(_, exit)| exit.fall.drops.as_mut()) {
                    variants.iter().for_each(|&look| drops.prepare(scene, look, looks));
                }
                let seats = prefab
                    .seats
                    .iter()
                    .filter_map(|it| Some(it.compile(scene, *variants.first()?)));
                let seats = seats.collect::<Result<_, _>>()?;
                Ok((variants, children, seats, cues, exits))
            })?;
        let AnimatorNames { parameters, vectors, cues: animator_cues } =
            variants.first().map(|&look| AnimatorNames::of(scene, look)).unwrap_or_default();
        let named =
            |texts: Vec<String>| texts.into_iter().map(|text| (Name::new(&text), text)).collect();
        let mut callbacks_by_name: Vec<(Name, usize)> =
            prefab.value_callbacks.iter().map(|&(name, _)| name).zip(0..).collect();
        callbacks_by_name.sort_unstable();
        Ok(Self {
            callbacks_by_name,
            source: prefab,
            variants,
            looks,
            parameters: named(parameters),
            vectors: vectors.into_iter().map(|vector| (component_names(&vector), vector)).collect(),
            animator_cues: named(animator_cues),
            children,
            seats,
            cue_effects: cues,
            exits,
        })
    }

    /// The look of the entity with this id.
    #[inline]
    pub fn look_of(&self, id: u64) -> Option<LookId> {
        pick(&self.variants, id, 0).copied()
    }

    /// The tint that the entity with this id has in place of its look's.
    #[inline]
    pub fn tint_of(&self, id: u64) -> Option<Color> {
        self.source.variety.tint(id)
    }

    pub fn surface(&self) -> &PrefabSurface {
        &self.source.surface
    }

    /// The footing that it has in place of its look's.
    #[inline]
    pub fn footing(&self) -> Option<Footing> {
        self.source.footing
    }

    /// The name of the seat that it rides on.
    #[inline]
    pub fn rides(&self) -> Option<Name> {
        self.source.rides
    }

    /// Its seat that a rider of this prefab takes.
    #[inline]
    pub fn seat_for(&self, rider: &Self) -> Option<&BoneSocket> {
        let name = rider.rides()?;
        self.seats.iter().find(|(own, _)| *own == name).map(|(_, seat)| seat)
    }

    pub fn components(&self) -> &ComponentSet {
        &self.source.components
    }

    pub fn value_callbacks(&self) -> &[(Name, ValueCallback)] {
        &self.source.value_callbacks
    }

    /// The callbacks of one bound value, in the order in which they were added.
    #[inline]
    pub fn callbacks_of(&self, name: Name) -> impl Iterator<Item = &ValueCallback> {
        let first = self.callbacks_by_name.partition_point(|&(own, _)| own < name);
        let named = self.callbacks_by_name[first..].iter().take_while(move |(own, _)| *own == name);
        named.map(|&(_, index)| &self.value_callbacks()[index].1)
    }

    /// The names of the bound values that it reads.
    pub fn value_names(&self) -> impl Iterator<Item = Name> {
        let callbacks = self.value_callbacks().iter().map(|&(name, _)| name);
        self.parameters
            .iter()
            .map(|&(name, _)| name)
            .chain(callbacks)
            .chain(self.vectors.iter().flat_map(|it| it.0))
    }

    /// The names of the cues that it responds to.
    pub fn cue_names(&self) -> impl Iterator<Item = Name> + Clone {
        let effects = self.cue_effects.iter().map(|&(name, _)| name);
        self.animator_cues.iter().map(|&(name, _)| name).chain(effects)
    }

    pub fn exit(&self, index: usize) -> &CompiledExit {
        &self.exits[index].1
    }

    pub fn body_cap(&self) -> usize {
        self.source.body_cap.unwrap_or(usize::MAX)
    }

    pub fn syncs_life(&self) -> bool {
        self.source.life_sync
    }

    /// The index of the exit that an entity takes. Fibonacci hashing of its id chooses among those that fit.
    pub fn choose_exit(&self, cause: Option<Name>, id: u64) -> Option<usize> {
        let cause = cause.filter(|_| self.exits.iter().any(|exit| exit.0 == cause));
        let mut candidates = (0..self.exits.len()).filter(|&index| self.exits[index].0 == cause);
        let hash = (id.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40) as usize;
        let choice = hash.checked_rem(candidates.clone().count())?;
        candidates.nth(choice)
    }
}
