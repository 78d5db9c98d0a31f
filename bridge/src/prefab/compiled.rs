//! A prefab that a scene has checked, ready to make companions with no look-up by text.

use throng_presentation::{Look, LookId, Scene, SceneError, writer::AnimatorNames};
use throng_sim::Name;

use super::child::ReadyChild;
use super::component_set::Kit;
use super::effect::ReadyEffect;
use super::exit::ReadyExit;
use super::{Prefab, Watcher};

pub(crate) struct Recipe {
    pub prefab: Prefab,
    pub look: Option<LookId>,
    /// Every look that it registered, its children's and effects' too.
    pub looks: Vec<LookId>,
    /// Its animator's parameters and cues.
    pub parameters: Vec<(Name, String)>,
    pub shots: Vec<(Name, String)>,
    pub children: Vec<ReadyChild>,
    pub cues: Vec<(Name, ReadyEffect)>,
    pub exits: Vec<(Option<Name>, ReadyExit)>,
}

/// Runs `register`. If that fails, the looks that it had registered are forgotten again.
pub(crate) fn all_or_none<T>(
    scene: &mut Scene,
    register: impl FnOnce(&mut Scene, &mut Vec<LookId>) -> Result<T, SceneError>,
) -> Result<(T, Vec<LookId>), SceneError> {
    let mut looks = Vec::new();
    match register(scene, &mut looks) {
        Ok(ready) => Ok((ready, looks)),
        Err(error) => {
            looks.into_iter().for_each(|look| scene.unregister(look));
            Err(error)
        }
    }
}

impl Recipe {
    pub fn new(prefab: Prefab, scene: &mut Scene) -> Result<Self, SceneError> {
        if let Some(method) = prefab.misuse {
            return Err(SceneError::Invalid(format!(
                "Prefab::{method} needs a model; start from Prefab::new"
            )));
        }
        let model = prefab.look.as_ref().map(Look::model);
        let ((look, children, cues, exits), looks) = all_or_none(scene, |scene, looks| {
            let look = prefab.look.clone().map(|look| scene.register(look)).transpose()?;
            looks.extend(look);
            let children = prefab.children.iter().map(|child| child.register(scene, model, looks));
            let children = children.collect::<Result<_, _>>()?;
            let cues =
                prefab.cues.iter().map(|(cue, effect)| Ok((*cue, effect.register(scene, looks)?)));
            let cues = cues.collect::<Result<_, SceneError>>()?;
            let capped = prefab.body_cap.is_some();
            let exits = prefab
                .exits
                .iter()
                .map(|(cause, exit)| Ok((*cause, exit.register(scene, model, capped, looks)?)));
            Ok((look, children, cues, exits.collect::<Result<_, SceneError>>()?))
        })?;
        let AnimatorNames { parameters, cues: shots } =
            look.map(|look| AnimatorNames::of(scene, look)).unwrap_or_default();
        let named =
            |texts: Vec<String>| texts.into_iter().map(|text| (Name::new(&text), text)).collect();
        Ok(Self {
            prefab,
            look,
            looks,
            parameters: named(parameters),
            shots: named(shots),
            children,
            cues,
            exits,
        })
    }

    pub fn kit(&self) -> &Kit {
        &self.prefab.kit
    }

    pub fn watchers(&self) -> &[(Name, Watcher)] {
        &self.prefab.watchers
    }

    pub fn body_cap(&self) -> usize {
        self.prefab.body_cap.unwrap_or(usize::MAX)
    }

    pub fn syncs_life(&self) -> bool {
        self.prefab.life_sync
    }

    /// The index of the exit that an entity takes.
    pub fn choose_exit(&self, cause: Option<Name>, id: u64) -> Option<usize> {
        let cause = cause.filter(|_| self.exits.iter().any(|exit| exit.0 == cause));
        let mut fitting = (0..self.exits.len()).filter(|&index| self.exits[index].0 == cause);
        let spread = (id.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40) as usize;
        let choice = spread.checked_rem(fitting.clone().count())?;
        fitting.nth(choice)
    }
}
