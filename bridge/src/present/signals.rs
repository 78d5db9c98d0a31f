//! Passing bound values and cues on to companions.

use throng_presentation::{
    Placement,
    writer::{Row, SceneWriter},
};

use super::Bridge;
use super::events::Cued;
use super::motion::grounded;
use crate::capture::Contents;

impl Bridge {
    pub(super) fn apply_values(&mut self, contents: &Contents, time: f64) {
        let stale = std::mem::replace(&mut self.values_stale, contents.thinned.is_some());
        let Self { scene, cast, kinds, shown, .. } = self;
        for (name, values) in &contents.values {
            let mut parameters = kinds.recipes().flat_map(|recipe| &recipe.parameters);
            if let Some((_, parameter)) = parameters.find(|parameter| parameter.0 == *name) {
                SceneWriter::new(scene, time).set_parameter_of_all(
                    parameter,
                    &cast.slot_of_row,
                    values,
                );
            }
            if !kinds
                .recipes()
                .flat_map(|recipe| recipe.watchers())
                .any(|watcher| watcher.0 == *name)
            {
                continue;
            }
            let before = shown
                .as_ref()
                .filter(|_| !stale)
                .and_then(|shown| shown.contents.column(*name))
                .unwrap_or_default();
            for (slot, &value) in values.iter().enumerate() {
                if before.get(slot) == Some(&value) || value.is_nan() {
                    continue;
                }
                let Some((row, kind)) = cast.live(slot as u32) else { continue };
                for (_, watcher) in kinds
                    .recipe(kind)
                    .into_iter()
                    .flat_map(|recipe| recipe.watchers())
                    .filter(|watcher| watcher.0 == *name)
                {
                    watcher(&mut SceneWriter::new(scene, time).into_row_mut(Row::new(row)), value);
                }
            }
        }
    }

    pub(super) fn apply_cues(&mut self, contents: &Contents, time: f64) {
        let Self { scene, cast, kinds, ground, passing, events, .. } = self;
        for &(slot, name) in &contents.cues {
            let Some((row, kind)) = cast.live(slot) else { continue };
            let Some(recipe) = kinds.recipe(kind) else { continue };
            let known =
                recipe.shots.iter().map(|shot| shot.0).chain(recipe.cues.iter().map(|cue| cue.0));
            if known.clone().all(|known| known != name) {
                events.check_spelling("a prefab", "cue", name, known);
            }
            if let Some((_, cue)) = recipe.shots.iter().find(|shot| shot.0 == name) {
                // The user may have given it another look, which has nothing for this cue.
                SceneWriter::new(scene, time).into_row_mut(Row::new(row)).cue(cue).ok();
            }
            for (_, effect) in recipe.cues.iter().filter(|cue| cue.0 == name) {
                effect.start(
                    scene,
                    Some(row),
                    || Some(grounded(ground, contents.placement(slot)?)),
                    time,
                    passing,
                );
            }
            events.cues.push(Cued {
                id: Some(cast.seats[slot as usize].id),
                node: Some(Row::new(row).node(scene)),
                position: None,
                name,
                time,
            });
        }
        for &(position, name) in &contents.effects {
            let place = grounded(ground, Placement::from(position));
            if let Some(effect) = kinds.effects.get(&name) {
                effect.ready.start(scene, None, || Some(place), time, passing);
            } else {
                events.check_spelling("the bridge", "effect", name, kinds.effects.keys().copied());
            }
            events.cues.push(Cued {
                id: None,
                node: None,
                position: Some(place.translation),
                name,
                time,
            });
        }
    }
}
