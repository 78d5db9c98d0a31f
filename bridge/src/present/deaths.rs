//! Where a companion stops being live: it starts its exit, or goes at once.

use throng_presentation::{
    NodeId,
    writer::{Row, SceneWriter},
};

use super::Bridge;
use super::cast::Stage;
use super::events::Death;
use super::motion::{NOWHERE, grounded};
use crate::capture::Contents;
use crate::inbox::backlog::SLACK;
use crate::prefab::child::GoesAtDeath;

impl Bridge {
    /// Empties a slot with no exit.
    pub(super) fn vanish(&mut self, slot: u32, time: f64) {
        let Some(seat) = self.cast.leave(slot) else { return };
        self.misplaced.forget(slot);
        if let Stage::Live(row) = seat.stage() {
            self.waiting.emptied.push(slot);
            self.remove_at_once(row, seat.id, time);
        }
    }

    /// Ends a companion that the cast has already let go of.
    pub(super) fn remove_at_once(&mut self, row: u32, id: u64, time: f64) {
        let node = self.start_leaving(row);
        SceneWriter::new(&mut self.scene, time).destroy_row(Row::new(row));
        self.events.deaths.push(Death { id, node, time, cause: None, died: false });
    }

    fn start_leaving(&mut self, row: u32) -> NodeId {
        self.leaving += 1;
        SceneWriter::new(&mut self.scene, 0.0).set_leaving(Row::new(row));
        Row::new(row).node(&self.scene)
    }

    pub(super) fn apply_deaths(&mut self, contents: &Contents, time: f64) {
        for &(slot, cause) in &contents.deaths {
            let Some(seat) = self.cast.leave(slot) else { continue };
            self.misplaced.forget(slot);
            let Stage::Live(row) = seat.stage() else { continue };
            let node = self.start_leaving(row);
            self.events.deaths.push(Death { id: seat.id, node, time, cause, died: true });

            // In any capture but the one just before, the slot may be another entity's.
            let last = contents.placement(slot).or_else(|| {
                let shown = &self.shown.as_ref()?.contents;
                shown.placement(slot).filter(|_| contents.stamp.follows(&shown.stamp))
            });
            let last = last.map(|last| grounded(&self.ground, last));
            SceneWriter::new(&mut self.scene, time).place(Row::new(row), last.unwrap_or(NOWHERE));
            let kind = &mut self.kinds.list[seat.kind as usize];
            if let (Some(cause), Some(recipe)) = (cause, &kind.recipe)
                && recipe.exits.iter().all(|exit| exit.0 != Some(cause))
            {
                self.events.check_spelling(
                    "a prefab",
                    "exit for a cause",
                    cause,
                    recipe.exits.iter().filter_map(|exit| exit.0),
                );
            }
            let chosen = kind
                .recipe
                .as_ref()
                .and_then(|recipe| Some((recipe, recipe.choose_exit(cause, seat.id)?)));
            let Some((recipe, index)) = chosen else {
                SceneWriter::new(&mut self.scene, time).destroy_row(Row::new(row));
                continue;
            };
            let exit = &recipe.exits[index].1;
            // The user may have given it another look, which lacks the clip. The exit is timed anyway.
            exit.play.map(|play| {
                SceneWriter::new(&mut self.scene, time).into_row_mut(Row::new(row)).play(play)
            });
            if let Some(effect) = &exit.effect {
                effect.start(&mut self.scene, Some(row), || last, time, &mut self.passing);
            }
            recipe.kit().take_back(&mut self.scene, node);
            if !recipe.children.is_empty() {
                SceneWriter::new(&mut self.scene, time)
                    .destroy_children_with::<GoesAtDeath>(Row::new(row));
            }
            kind.bodies.add(recipe, index, node, time, &self.scene);
        }
    }

    pub(super) fn run_exits(&mut self, time: f64) {
        for kind in &mut self.kinds.list {
            let Some(recipe) = &kind.recipe else { continue };
            kind.bodies.advance(recipe, time, &mut self.scene);
            if kind.bodies.take_overdue_warning() {
                self.events.warn(format!(
                    "an exit of \"{}\" that is run by hand reached its time limit; destroy the body's node when you are done with it",
                    kind.name
                ));
            }
        }
        for (node, _) in self.passing.extract_if(.., |(_, end)| *end <= time + SLACK) {
            self.scene.destroy(node);
        }
    }
}
