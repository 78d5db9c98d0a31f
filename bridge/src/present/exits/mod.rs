//! The nodes that no entity owns and that the bridge must end on time: the bodies of dead
//! entities, and the nodes that effects show. This file starts exits, and [`free_dead_nodes`] ends them.

pub(super) mod body;
mod falls;
mod flight;
pub(super) mod free_dead_nodes;
mod paths;
mod resting;
pub(super) mod saved;

use std::collections::BTreeSet;
use std::time::Duration;

use throng_presentation::writer::{Row, SceneWriter, terrain_id};
use throng_presentation::{NodeId, Placement, Play, Scene};

use super::companions::births::instantiate;
use super::companions::ground::Ground;
use super::prefabs::{PrefabId, PrefabRegistry};
use super::warnings::Warnings;
use crate::capture::stamp::TIME_TOLERANCE;
use crate::prefab::child::DestroyAtDeath;
use crate::prefab::compiled::CompiledPrefab;
use crate::prefab::effect::TimedNode;
use crate::recycle::trim;
use body::Body;
use free_dead_nodes::Bodies;
use saved::SavedBody;

#[derive(Debug, Default)]
pub(crate) struct Exits {
    /// The bodies of each prefab, by its id. It is only as long as the deaths so far have needed.
    bodies: Vec<Bodies>,
    /// The nodes that effects show, each of which is destroyed when its time is up.
    pub timed_nodes: Vec<TimedNode>,
    /// This tells the terrain that the bodies were last laid on from any other.
    terrain: Option<NodeId>,
    /// This scratch list has the bodies that the scene has just destroyed.
    destroyed: Vec<NodeId>,
}

impl Exits {
    /// Starts the exit of the body in `row`, which has just died.
    pub fn start(
        &mut self,
        writer: &mut SceneWriter<'_>,
        row: Row,
        body: Body,
        id: PrefabId,
        prefab: &CompiledPrefab,
        ground: &Ground,
    ) {
        let (exit, node) = (prefab.exit(body.exit), row.node(writer));
        if let Some(effect) = &exit.effect {
            let placement = Some(body.placement).filter(Placement::is_finite);
            effect.start(writer, Some(row), |_| placement, &mut self.timed_nodes);
        }
        if body.in_saddle.is_some() && !body.falls {
            writer.place(row, body.placement);
        }
        make_body(writer, row, prefab, exit.play);
        let bodies = self.bodies_of(id);
        bodies.falls.start(writer, node, &body, prefab, ground);
        bodies.add(writer, prefab, node, body);
    }

    /// Describes every body that could be made again, as of the time `now`.
    pub fn save(&self, scene: &Scene, prefabs: &PrefabRegistry, now: f64) -> Vec<SavedBody> {
        let bodies = prefabs.iter().flat_map(|(id, prefab)| {
            let bodies = self.bodies.get(id.index()).into_iter().flat_map(Bodies::iter);
            bodies.filter(|(node, ..)| scene.contains(*node)).filter_map(move |(_, body, fades)| {
                SavedBody::new(body, prefabs.visual(id), prefab, fades, now)
            })
        });
        bodies.collect()
    }

    /// Makes the bodies that have not ended by the writer's time, and counts them. Their times count
    /// from `origin`. There must be no other bodies.
    pub fn restore(
        &mut self,
        writer: &mut SceneWriter<'_>,
        saved: &[SavedBody],
        origin: f64,
        prefabs: &PrefabRegistry,
        ground: &Ground,
        warnings: &mut Warnings,
    ) -> usize {
        let (now, mut unknown, mut shown) = (writer.effective_time(), BTreeSet::new(), 0);
        for saved in saved {
            let id = prefabs.find(saved.visual());
            let Some((id, prefab)) = id.and_then(|id| Some((id, prefabs.compiled(id)?))) else {
                unknown.insert(saved.visual());
                continue;
            };
            if let Some((body, fades)) = saved.to_body(prefab, origin, now)
                && !prefab.exit(body.exit).by_hand
            {
                self.bodies_of(id).add_unshown(writer, prefab, body, fades);
            }
        }
        for visual in unknown {
            warnings.push(format!(
                "the saved bodies of \"{visual}\" are left out, since it has no prefab"
            ));
        }
        for (id, prefab) in prefabs.iter() {
            let Some(bodies) = self.bodies.get_mut(id.index()) else { break };
            bodies.show_all(writer, prefab, ground, |writer, body| {
                shown += 1;
                show_again(writer, prefab, body)
            });
        }
        shown
    }

    /// Brings every exit to the writer's time, and destroys the bodies and timed nodes that have ended.
    pub fn advance(
        &mut self,
        writer: &mut SceneWriter<'_>,
        prefabs: &PrefabRegistry,
        ground: &Ground,
        warnings: &mut Warnings,
    ) {
        if std::mem::replace(&mut self.terrain, terrain_id(writer)) != self.terrain {
            self.bodies.iter_mut().for_each(|bodies| bodies.falls.refit(writer, ground));
        }
        for (id, prefab) in prefabs.iter() {
            let Some(bodies) = self.bodies.get_mut(id.index()) else { break };
            bodies.advance(writer, prefab, ground);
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

    /// Destroys what was dropped by the bodies that the scene has destroyed, whoever asked for that.
    pub fn collect_destroyed(&mut self, writer: &mut SceneWriter<'_>) {
        self.destroyed.extend(writer.destroyed_bodies());
        for body in self.destroyed.drain(..) {
            self.bodies.iter_mut().for_each(|bodies| bodies.falls.remove(writer, body));
        }
    }

    /// Gives back the memory that a population of `slots` has no use for.
    pub fn trim(&mut self, slots: usize) {
        self.bodies.iter_mut().for_each(|bodies| bodies.trim(slots));
        let needed = slots + self.timed_nodes.len();
        trim(&mut self.timed_nodes, needed);
        trim(&mut self.destroyed, needed);
    }

    /// Frees the bodies of one prefab at once.
    pub fn free_bodies_of(&mut self, scene: &mut Scene, id: PrefabId) {
        if let Some(bodies) = self.bodies.get_mut(id.index()) {
            std::mem::take(bodies).free_all(scene);
        }
    }

    /// Frees every body at once.
    pub fn free_bodies(&mut self, scene: &mut Scene) {
        self.bodies.iter_mut().for_each(|bodies| bodies.free_all(scene));
    }

    fn bodies_of(&mut self, id: PrefabId) -> &mut Bodies {
        if self.bodies.len() <= id.index() {
            self.bodies.resize_with(id.index() + 1, Bodies::default);
        }
        &mut self.bodies[id.index()]
    }

    /// Frees every body and timed node at once.
    pub fn free_all(&mut self, scene: &mut Scene) {
        self.free_bodies(scene);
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

/// Makes the node of a body that died before the writer's time. Its clip starts where it would have
/// got to, so that no marker is raised again.
fn show_again(writer: &mut SceneWriter<'_>, prefab: &CompiledPrefab, body: &Body) -> NodeId {
    let value = |name| {
        let index = prefab.value_names().position(|own| own == name)?;
        body.values.get(index).copied().filter(|value| !value.is_nan())
    };
    let row = instantiate(writer, prefab, body.id, body.placement, None, value);
    writer.set_leaving(row);
    writer.place(row, body.placement);
    let (exit, age) = (prefab.exit(body.exit), writer.effective_time() - body.time);
    let play = exit.play.map(|play| play.from_time(exit.speed * age as f32).fade(Duration::ZERO));
    make_body(writer, row, prefab, play);
    if play.is_some() {
        writer.cut_layers(row);
    }
    row.node(writer)
}

/// Plays an exit's clip, and takes away what lasts only while the entity lives.
fn make_body(
    writer: &mut SceneWriter<'_>,
    row: Row,
    prefab: &CompiledPrefab,
    play: Option<Play<'_>>,
) {
    if let Some(play) = play {
        // The exit is timed for the clip's own pace, whatever the living figure's was. The user
        // may have given the node another look, which lacks the clip; it is timed anyway.
        let mut body = writer.row_mut(row);
        body.play(play).and_then(|()| body.set_speed(1.0)).ok();
    } else {
        writer.suspend_constraints(row);
    }
    writer.row_mut(row).set_outline(None);
    let node = row.node(writer);
    prefab.components().destroy_at_death(writer, node);
    if !prefab.children.is_empty() {
        writer.destroy_children_with::<DestroyAtDeath>(row);
    }
}
