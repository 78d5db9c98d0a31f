//! The bridge's way into a scene: access by row, bulk writes, and changes dated from a tick.
//!
//! This is not part of the public API. It serves the `throng` crate of the same version alone.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use super::Scene;
pub use super::drops::{ClipTime, Dropped, Drops, posed_bounds};
use super::graph::NodeId;
use super::node::NodeMut;
pub use super::socket::BoneSocket;
pub use super::terrain::{Stander, on_terrain, terrain_id};
use crate::color::unit_byte;
pub use crate::instances::blocks::{
    BLOCK, CHUNK, bits, for_each_capture_chunk, for_each_chunk, mask_of,
};
pub use crate::instances::indices::{Row, Slot};
use crate::instances::layout::Style;
pub use crate::instances::packed_transform::{MAX_MAGNITUDE, PackedTransform, interpolate};
pub use crate::instances::transforms::Tick;
use crate::look::registry::LookId;
pub use crate::model::ModelId;
use crate::placement::Placement;
use crate::terrain::footing::Footing;

/// Tells one scene from every other scene of the process.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SceneId(u64);

impl SceneId {
    /// The id of this scene.
    pub fn of(scene: &Scene) -> Self {
        Self(scene.instances.serial)
    }
}

impl Row {
    /// The row of a node, if the node still exists.
    #[inline]
    pub fn of(scene: &Scene, node: NodeId) -> Option<Self> {
        scene.row(node).map(Self)
    }

    /// The node in this row, which must be in use.
    #[inline]
    pub fn node(self, scene: &Scene) -> NodeId {
        scene.id(self.0)
    }

    /// Where the node in this row is drawn.
    #[inline]
    pub fn world_placement(self, scene: &Scene) -> Placement {
        scene.instances.placement(self.0)
    }

    /// The companion that this row is, or else the nearest that it hangs from.
    pub fn companion(self, scene: &Scene) -> Option<Self> {
        scene.companion_of(self.0).map(Self)
    }

    /// Whether this row holds the companion of `owner`, with neither of them gone.
    #[inline]
    pub fn is_live_companion(self, scene: &Scene, owner: u64) -> bool {
        scene.graph.owner(self.0) == Some(owner)
            && scene.instances.style(self.0).is_live_companion()
    }
}

/// The names that a look's animator responds to.
#[derive(Debug, Default)]
pub struct AnimatorNames {
    /// The names of its parameters.
    pub parameters: Vec<String>,
    /// The names of its vector parameters.
    pub vectors: Vec<String>,
    /// The names of its cues.
    pub cues: Vec<String>,
}

impl AnimatorNames {
    /// Lists the names of a registered look. A look with no animator has none.
    pub fn of(scene: &Scene, look: LookId) -> Self {
        let Some(animator) = scene.looks.get(look).and_then(|look| look.animator) else {
            return Self::default();
        };
        let animator = scene.animations.animator(animator);
        Self {
            parameters: animator.named_parameters().map(|(_, name)| name.to_owned()).collect(),
            vectors: animator.vectors.iter().map(|vector| vector.name.clone()).collect(),
            cues: animator.cues.iter().map(|(cue, _)| cue.clone()).collect(),
        }
    }
}

/// Where a new child node hangs.
#[derive(Clone, Copy, Debug)]
pub struct Socket {
    /// This is the row of the node's parent.
    pub parent: Row,
    /// The index of the parent's bone that the child rides on, if it rides on one.
    pub bone: Option<u32>,
}

/// Changes a scene as of one moment, which is usually a capture's stamp and not the scene's own
/// time. It also gives access to the scene's public methods.
#[derive(Debug)]
pub struct SceneWriter<'a> {
    pub(super) scene: &'a mut Scene,
    pub(super) time: f64,
}

impl<'a> SceneWriter<'a> {
    /// A writer whose changes take effect at `time` on the presentation clock.
    #[inline]
    pub fn new(scene: &'a mut Scene, time: f64) -> Self {
        Self { scene, time }
    }

    /// A writer whose changes take effect at the scene's own time.
    #[inline]
    pub fn now(scene: &'a mut Scene) -> Self {
        Self { time: scene.time(), scene }
    }

    /// The moment at which this writer's changes take effect.
    #[inline]
    pub fn effective_time(&self) -> f64 {
        self.time
    }

    /// Announces that the next `advance_to` will set this writer's time, so that sounds which will
    /// be over by then take no voice.
    pub fn announce_advance(&mut self) {
        self.scene.voices.expect_step(self.time);
    }

    /// Sets the scene's clock back to this writer's time without rewinding what its nodes are doing:
    /// clips, fades and flashes go on from where they are. Loops do so too if `continues_loops`, and
    /// otherwise take the phase that the earlier time gives them.
    pub fn rebase_clock(&mut self, continues_loops: bool) {
        let shift = self.time - self.scene.time();
        self.scene.animations.shift_times(shift, continues_loops);
        self.scene.flashes.shift_times(shift);
        self.scene.advance_to(self.time);
    }

    /// Makes room for this many nodes in all. Growing step by step would leave the smaller arrays
    /// behind as holes in the heap.
    pub fn reserve(&mut self, nodes: usize) {
        self.scene.graph.reserve(nodes);
        self.scene.instances.reserve(nodes);
    }

    /// Adds the companion of the entity whose id is `owner`. It follows `slot` from the next
    /// call of [`follow_ticks`](Self::follow_ticks) until it is leaving. With no slot, it stays put.
    pub fn spawn_companion(
        &mut self,
        look: Option<LookId>,
        placement: Placement,
        owner: u64,
        slot: Slot,
    ) -> Row {
        let row = self.scene.spawn_row(placement);
        if slot != Slot::NONE {
            self.scene.instances.transforms.set_slot(row, slot);
        }
        self.scene.instances.set_flag(row, Style::COMPANION, true);
        self.scene.instances.change_footing(row, |footing| footing.with_kind(Footing::Stand));
        self.scene.graph.set_owner(row, owner);
        self.assign_look(row, look, owner);
        Row(row)
    }

    /// Makes a live companion follow another slot from the next call of [`follow_ticks`](Self::follow_ticks).
    pub fn set_slot(&mut self, row: Row, slot: Slot) {
        self.scene.instances.stop_following(row.0);
        self.scene.instances.transforms.set_slot(row.0, slot);
    }

    /// Adds a node that is not a companion. With a socket, `placement` is relative to it. The
    /// terrain does not move it.
    pub fn spawn_node(
        &mut self,
        look: Option<LookId>,
        placement: Placement,
        socket: Option<Socket>,
    ) -> NodeId {
        let row = self.scene.spawn_row(placement);
        self.set_carried(Row(row), true);
        let mut seed = self.time.to_bits();
        if let Some(Socket { parent, bone }) = socket {
            self.scene.graph.hierarchy.attach(parent.0, row, bone, placement);
            self.scene.graph.hierarchy.set_inherited(row, None, self.scene.companion_of(parent.0));
            seed = self.scene.graph.owner(parent.0).unwrap_or(seed);
        }
        self.assign_look(row, look, seed);
        self.scene.id(row)
    }

    fn assign_look(&mut self, row: u32, look: Option<LookId>, seed: u64) {
        if let Some(look) = look {
            self.scene.assign_look(row, look, seed, self.time);
        }
    }

    /// Names a node by sharing the text, so that nothing is allocated.
    pub fn set_shared_name(&mut self, node: NodeId, name: &Arc<str>) {
        if let Some(row) = self.scene.row(node) {
            self.scene.graph.set_name(row, name.clone());
        }
    }

    /// Gives the node in a row that is in use, with its changes dated from this writer's time.
    #[inline]
    pub fn row_mut(&mut self, row: Row) -> NodeMut<'_> {
        NodeMut::new(self.scene, row.0, self.time)
    }

    /// Like [`row_mut`](Self::row_mut), for changes that follow from a bound value.
    #[inline]
    pub fn bound_row_mut(&mut self, row: Row) -> NodeMut<'_> {
        NodeMut { is_bound: true, ..self.row_mut(row) }
    }

    /// Like [`row_mut`](Self::row_mut), for a handle that outlives the writer.
    #[inline]
    pub fn into_row_mut(self, row: Row) -> NodeMut<'a> {
        NodeMut::new(self.scene, row.0, self.time)
    }

    /// Places one row that has no parent. A placement that is not finite hides it. A live
    /// companion stays there until the next call of [`follow_ticks`](Self::follow_ticks).
    #[inline]
    pub fn place(&mut self, row: Row, placement: Placement) {
        self.scene.instances.place(row.0, placement);
    }

    /// Shows a row again that a placement which was not finite has hidden, where it is now.
    pub fn unhide(&mut self, row: Row) {
        let instances = &mut self.scene.instances;
        instances.place(row.0, instances.transforms.placement(row.0));
    }

    /// Says whether a row's placements take in the terrain already, so that its footing must not.
    #[inline]
    pub fn set_carried(&mut self, row: Row, is_carried: bool) {
        self.scene.instances.change_footing(row.0, |footing| footing.with_carried(is_carried));
    }

    /// Does what [`Scene::advance_to`] does for this writer's time. It calls `place` once figures
    /// have that time's poses, and before children and effects follow their nodes.
    pub fn advance_with(&mut self, place: impl FnOnce(&mut SceneWriter<'_>)) {
        self.scene.advance_with(self.time, |scene| place(&mut SceneWriter::now(scene)));
    }

    /// Puts every live companion `fraction` of the way from its transform in one tick to that in
    /// another. It computes no placement. Those whose transforms are absent from `from`, or unevenly
    /// scaled in either tick, must be given theirs by [`place`](Self::place).
    pub fn follow_ticks(&mut self, from: &Tick, to: &Tick, fraction: f32) {
        let revision = self.scene.instances.revision();
        self.scene.instances.transforms.follow(from, to, fraction, revision);
    }

    /// Places every live companion where `placement` says for its slot, which must be finite.
    pub fn place_all(&mut self, placement: impl Fn(Slot) -> Option<Placement> + Sync + Send) {
        let revision = self.scene.instances.revision();
        self.scene.instances.transforms.place_all(placement, revision);
    }

    /// Plays what a row's animator has for a cue, if it has anything. The next advance shows it.
    pub fn cue(&mut self, row: Row, cue: &str) {
        if let Some(mut figure) = self.scene.animations.commands(row.0, self.time)
            && let Some((_, shots)) = figure.animator.cues.iter().find(|(name, _)| name == cue)
        {
            figure.play_one_shot(shots);
        }
    }

    /// Says that a row's next move is a jump, so that it and its descendants leave no trail.
    pub fn break_trails(&mut self, row: Row) {
        self.scene.break_trails(row.0);
    }

    /// Marks a companion as having no entity any more. It stays where it is drawn, free of the terrain.
    pub fn set_leaving(&mut self, row: Row) {
        let instances = &mut self.scene.instances;
        instances.set_flag(row.0, Style::LEAVING, true);
        instances.stop_following(row.0);
        if instances.terrain.is_some() && !instances.has_flag(row.0, Style::MISPLACED) {
            instances.place(row.0, instances.placement(row.0));
        }
        instances
            .change_footing(row.0, |footing| footing.with_kind(Footing::Free).with_carried(false));
    }

    /// Sets the opacity that exits own, from 0 to 1.
    #[inline]
    pub fn set_fade(&mut self, row: Row, opacity: f32) {
        if self.scene.instances.style(row.0).fade != unit_byte(opacity) {
            self.scene.instances.style_mut(row.0).fade = unit_byte(opacity);
        }
    }

    /// Fades out a figure's aims and its planting of feet.
    pub fn suspend_constraints(&mut self, row: Row) {
        if let Some(mut figure) = self.scene.animations.commands(row.0, self.time) {
            figure.suspend_constraints(true);
        }
    }

    /// Ends a figure's one-shots, its second layer and its constraints, with no fade.
    pub fn cut_layers(&mut self, row: Row) {
        if let Some(mut figure) = self.scene.animations.commands(row.0, self.time) {
            figure.cut_layers();
        }
    }

    /// Marks a row for destruction. It raises no markers after this writer's time.
    pub fn destroy_row(&mut self, row: Row) {
        if let Some(mut figure) = self.scene.animations.commands(row.0, self.time) {
            figure.set_speed(0.0);
        }
        self.scene.destroy(self.scene.id(row.0));
    }

    /// Takes a component off a node and runs its destroy hook.
    pub fn destroy_component<T: Send + Sync + 'static>(&mut self, node: NodeId) {
        if let Some(row) = self.scene.row(node) {
            self.scene.destroy_component::<T>(row);
        }
    }

    /// Marks for destruction each child of a row that has a component of type `T`.
    pub fn destroy_children_with<T: 'static>(&mut self, row: Row) {
        let mut next = self.scene.graph.hierarchy.first_child(row.0);
        while let Some(child) = next {
            next = self.scene.graph.hierarchy.next_sibling(child);
            if self.scene.components.get::<T>(child).is_some() {
                self.scene.destroy(self.scene.id(child));
            }
        }
    }

    /// Moves nodes to lower rows if most rows have long been vacant, and reports each one's old and
    /// new row. Call it once in each frame, when the destroyed companions have been drained.
    pub fn compact_rows(&mut self, mut report: impl FnMut(Row, Row)) {
        if self.scene.graph.has_owners() {
            self.scene.compact_rows(|from, to| report(Row(from), Row(to)));
        }
    }

    /// Destroys what is marked. Then it reports the row of each companion that has been destroyed
    /// since the last call, and whether that companion was leaving.
    pub fn drain_destroyed_companions(&mut self, mut report: impl FnMut(Row, bool)) {
        self.scene.destroy_pending();
        let destroyed = self.scene.destroy_queue.destroyed_companions.drain(..);
        destroyed.for_each(|(row, leaving)| report(Row(row), leaving.is_some()));
    }

    /// Lists the leaving companions that the next such drain will report.
    pub fn destroyed_bodies(&mut self) -> impl Iterator<Item = NodeId> {
        self.scene.destroy_pending();
        self.scene.destroy_queue.destroyed_companions.iter().filter_map(|&(_, body)| body)
    }
}

impl Deref for SceneWriter<'_> {
    type Target = Scene;

    fn deref(&self) -> &Scene {
        self.scene
    }
}

impl DerefMut for SceneWriter<'_> {
    fn deref_mut(&mut self) -> &mut Scene {
        self.scene
    }
}
