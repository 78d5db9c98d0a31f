//! The nodes that no entity owns and that the bridge must end on time: the bodies of dead
//! entities, and the nodes that effects show. This file starts exits, and [`free_dead_nodes`] ends them.

pub(super) mod free_dead_nodes;

use throng_presentation::writer::{Row, SceneWriter};
use throng_presentation::{NodeId, Placement, Scene};

use super::events::Death;
use super::prefabs::{PrefabId, PrefabRegistry};
use super::warnings::Warnings;
use crate::capture::stamp::TIME_TOLERANCE;
use crate::prefab::child::DestroyAtDeath;
use crate::prefab::effect::TimedNode;
use crate::recycle::trim;
use free_dead_nodes::{Bodies, free_at_once};

#[derive(Debug, Default)]
pub(crate) struct Exits {
    /// The bodies of each prefab, by its id. It is only as long as the deaths so far have needed.
    bodies: Vec<Bodies>,
    /// The nodes that effects show, each of which is destroyed when its time is up.
    pub timed_nodes: Vec<TimedNode>,
}

impl Exits {
    /// Starts the exit of the body in `row`, or frees it at once if its prefab has none for this
    /// death. `placement` is where it died, if that place can be drawn.
    pub fn start(
        &mut self,
        writer: &mut SceneWriter<'_>,
        row: Row,
        death: &Death,
        placement: Option<Placement>,
        id: PrefabId,
        prefabs: &PrefabRegistry,
    ) {
        let chosen = prefabs
            .compiled(id)
            .and_then(|prefab| Some((prefab, prefab.choose_exit(death.cause, death.id)?)));
        let Some((prefab, index)) = chosen else { return free_at_once(writer, row) };
        let exit = prefab.exit(index);
        if let Some(play) = exit.play {
            // The exit is timed for the clip's own pace, whatever the living figure's was. The user
            // may have given the node another look, which lacks the clip; it is timed anyway.
            let mut body = writer.row_mut(row);
            body.play(play).and_then(|()| body.set_speed(1.0)).ok();
        }
        if let Some(effect) = &exit.effect {
            effect.start(writer, Some(row), || placement, &mut self.timed_nodes);
        }
        prefab.components().destroy_at_death(writer, death.node);
        if !prefab.children.is_empty() {
            writer.destroy_children_with::<DestroyAtDeath>(row);
        }
        if self.bodies.len() <= id.index() {
            self.bodies.resize_with(id.index() + 1, Bodies::default);
        }
        self.bodies[id.index()].add(writer, prefab, index, death.node, death.time);
    }

    /// Brings every exit to the writer's time, and destroys the bodies and timed nodes that have ended.
    pub fn advance(
        &mut self,
        writer: &mut SceneWriter<'_>,
        prefabs: &PrefabRegistry,
        warnings: &mut Warnings,
    ) {
        for (id, prefab) in prefabs.iter() {
            let Some(bodies) = self.bodies.get_mut(id.index()) else { break };
            bodies.advance(writer, prefab);
            if bodies.take_overdue_warning() {
                warnings.push(format!(
                    "an exit of \"{}\" that is run by hand reached its time limit; destroy the body's node when you are done with it",
                    prefabs.visual(id)
                ));
            }
        }
        let time = writer.effective_time();
        for ended in self.timed_nodes.extract_if(.., |timed| timed.end <= time + TIME_TOLERANCE) {
            writer.destroy(ended.node);
        }
    }

    /// Gives back the memory that a population of `slots` has no use for.
    pub fn trim(&mut self, slots: usize) {
        self.bodies.iter_mut().for_each(|bodies| bodies.trim(slots));
        let needed = slots + self.timed_nodes.len();
        trim(&mut self.timed_nodes, needed);
    }

    /// Frees the bodies of one prefab at once.
    pub fn free_bodies_of(&mut self, scene: &mut Scene, id: PrefabId) {
        if let Some(bodies) = self.bodies.get_mut(id.index()) {
            std::mem::take(bodies).free_all(scene);
        }
    }

    /// Frees every body and timed node at once.
    pub fn free_all(&mut self, scene: &mut Scene) {
        self.bodies.iter_mut().for_each(|bodies| bodies.free_all(scene));
        for timed in self.timed_nodes.drain(..) {
            scene.destroy(timed.node);
        }
    }

    /// The bodies whose exits are run by hand and have used over half of their time limit.
    pub fn late_by_hand<'a>(
        &'a self,
        prefabs: &'a PrefabRegistry,
        time: f64,
    ) -> impl Iterator<Item = (PrefabId, NodeId)> {
        prefabs.iter().flat_map(move |(id, prefab)| {
            let bodies = self.bodies.get(id.index()).into_iter();
            bodies
                .flat_map(move |bodies| bodies.late_by_hand(prefab, time))
                .map(move |node| (id, node))
        })
    }
}
