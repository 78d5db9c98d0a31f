//! Capturing children, and which parent each moves with, so that it can be interpolated on that
//! parent's axes.
//!
//! An ancestor that has a transform but no visual is a *pivot*. It gets a slot for its transform,
//! and no birth, so nothing shows it.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, DefaultHasher};

use throng_presentation::writer::Slot;
use throng_sim::{Entity, Parent, Transform, Visual, World};

use super::anchors::Anchors;
use super::bindings::Bindings;
use super::contents::Contents;
use super::pass::{CapturePass, PivotMark};
use crate::recycle::{is_oversized, trim};

struct Pivot {
    slot: Slot,
    /// The serial of the last capture in which it carried a child.
    seen: u32,
    /// Its last known transform in the world.
    transform: Transform,
    /// Whether it is a root that neither turned nor changed its size in this tick. Its children then
    /// move in straight lines, and need not be paired with it.
    is_straight: bool,
}

#[derive(Default)]
pub(super) struct HierarchyCapture {
    /// The hasher has no random seed, so slots are freed in the same order in every run.
    pivots: HashMap<Entity, Pivot, BuildHasherDefault<DefaultHasher>>,
    pub anchors: Anchors,
    /// The pivots that have no [`PivotMark`] yet.
    unmarked: Vec<Entity>,
    /// Whether any pivot has been marked. Until then the world keeps no marks, and despawns no slower.
    has_marks: bool,
    /// This scratch list holds each child's depth, its slot and its parent's slot.
    pairs_by_depth: Vec<(u32, Slot, Slot)>,
    /// The last capture's pairs of child and parent, which are all that is known of the dead's parents.
    previous: Vec<(Slot, Slot)>,
    /// This scratch list says for each slot whether it jumps.
    jumps: Vec<bool>,
    /// This scratch list holds the entities that were teleported in this tick.
    pub teleported: Vec<Entity>,
    /// This scratch list holds those whose children are still to be visited.
    teleport_stack: Vec<Entity>,
}

impl HierarchyCapture {
    /// Forgets every slot, as a reset must.
    pub fn clear(&mut self) {
        self.anchors.clear();
        self.pivots.clear();
        self.previous.clear();
    }

    pub fn pivot_slots(&self) -> impl ExactSizeIterator<Item = Slot> {
        self.pivots.values().map(|pivot| pivot.slot)
    }

    /// Notes where the pivots that were despawned in this tick ended.
    pub fn drain_dead_pivots(&mut self, world: &mut World, bindings: &Bindings) {
        if self.has_marks {
            world.drain_remains::<PivotMark>(|remains| {
                if let Some(pivot) = self.pivots.get_mut(&remains.entity()) {
                    pivot.transform = remains.world_transform().unwrap_or(pivot.transform);
                }
                if let Some(bound) = bindings.last_transform_of_pivot(&remains) {
                    self.anchors.note_dead_anchor(remains.entity(), bound);
                }
            });
        }
    }

    /// Captures the entities that have parents, and pairs each with its parent.
    pub fn place_children(
        &mut self,
        world: &World,
        bindings: &Bindings,
        pass: &mut CapturePass<'_>,
    ) {
        let children = world.query::<(Entity, &Parent, &Transform, &Visual)>();
        children.for_each(|(entity, _, _, visual)| {
            if let Some(transform) = self.anchors.world_transform(world, bindings, entity) {
                pass.visit(entity, visual.name(), &transform);
            }
        });
        // Siblings tend to come in a row, and a large group under a straight pivot needs no pairs.
        let mut straight = None;
        children.for_each(|(entity, parent, ..)| {
            if straight != Some(parent.entity()) {
                self.pair_with_ancestors(world, bindings, pass, entity);
                let pivot = self.pivots.get(&parent.entity());
                let is_straight = pivot.is_some_and(|it| it.seen == pass.current && it.is_straight);
                straight = is_straight.then_some(parent.entity());
            }
        });
        self.pairs_by_depth.sort_unstable();
        let pairs = self.pairs_by_depth.drain(..).map(|(_, child, parent)| (child, parent));
        pass.contents.parents.extend(pairs);
    }

    /// Lists the slots of the teleported entities and their descendants, each of which is visited once.
    pub fn spread_teleports(&mut self, world: &World, pass: &mut CapturePass<'_>) {
        self.teleported.sort_unstable();
        self.teleported.dedup();
        self.teleport_stack.extend(&self.teleported);
        while let Some(entity) = self.teleport_stack.pop() {
            // A dead entity's index may already hold another's link.
            pass.contents.teleports.extend(pass.slot(entity).filter(|_| world.contains(entity)));
            pass.contents.teleports.extend(self.pivots.get(&entity).map(|pivot| pivot.slot));
            let is_unlisted = |child: &Entity| self.teleported.binary_search(child).is_err();
            self.teleport_stack.extend(world.children(entity).filter(is_unlisted));
        }
        self.teleported.clear();
    }

    /// Frees the slots of the pivots that carry nothing any more. They are placed once more, for
    /// the last move of their children.
    pub fn free_unseen_pivots(
        &mut self,
        world: &World,
        bindings: &Bindings,
        pass: &mut CapturePass<'_>,
    ) {
        self.pivots.retain(|&entity, pivot| {
            if pivot.seen != pass.current {
                let living = self.anchors.world_transform(world, bindings, entity);
                let last = living.or_else(|| self.anchors.last_transform(entity));
                pass.contents.place(pivot.slot, &last.unwrap_or(pivot.transform));
                pass.builder.free_slot(pivot.slot);
            }
            pivot.seen == pass.current
        });
    }

    /// Lets the children that ended in this tick make their last move or jump with their parents.
    pub fn finish(
        &mut self,
        world: &mut World,
        bindings: &Bindings,
        contents: &mut Contents,
        occupied: &[bool],
    ) {
        let living = contents.parents.len();
        let ended = self.previous.iter().filter(|pair| !occupied[pair.0.index()]);
        contents.parents.extend(ended);
        if contents.parents.len() > living && !contents.teleports.is_empty() {
            self.jumps.resize(occupied.len(), false);
            contents.teleports.iter().for_each(|slot| self.jumps[slot.index()] = true);
            for &(child, parent) in &contents.parents[living..] {
                if self.jumps[parent.index()] {
                    self.jumps[child.index()] = true;
                    contents.teleports.push(child);
                }
            }
            self.jumps.clear();
        }
        self.previous.clear();
        self.previous.extend_from_slice(&contents.parents[..living]);
        for entity in self.unmarked.drain(..) {
            world.keep_last::<PivotMark, Transform>();
            world.attach(entity, PivotMark);
            self.has_marks = true;
        }
        if self.has_marks {
            bindings.keep_last_of_pivots(world);
        }
    }

    /// Follows a capture's moves.
    pub fn renumber(&mut self, contents: &Contents) {
        let pivots = self.pivots.values_mut().map(|pivot| &mut pivot.slot);
        let paired = self.previous.iter_mut().flat_map(|(child, parent)| [child, parent]);
        pivots.chain(paired).for_each(|slot| *slot = contents.slot_after_moves(*slot));
    }

    /// Gives back the memory of a population that was far larger than this many slots.
    pub fn trim(&mut self, slots: usize) {
        if is_oversized(self.pivots.capacity(), slots) {
            self.pivots.shrink_to_fit();
        }
        if is_oversized(self.previous.capacity(), slots) {
            self.anchors.shrink();
        }
        trim(&mut self.jumps, slots);
        trim(&mut self.previous, slots);
        trim(&mut self.pairs_by_depth, slots);
        trim(&mut self.unmarked, slots);
        trim(&mut self.teleported, slots);
        trim(&mut self.teleport_stack, slots);
    }

    /// Pairs a child with its parent, and so on up through the pivots that are not yet placed.
    fn pair_with_ancestors(
        &mut self,
        world: &World,
        bindings: &Bindings,
        pass: &mut CapturePass<'_>,
        child: Entity,
    ) {
        let Some(mut below) = pass.slot(child) else { return };
        let (mut depth, mut at) = (self.anchors.inherited(world, bindings, child).depth, child);
        while let Some(ancestor) = self.anchors.inherited(world, bindings, at).nearest_placed {
            if let Some(slot) = pass.slot(ancestor) {
                return self.pairs_by_depth.push((depth, below, slot));
            }
            if let Some(pivot) = self.pivots.get(&ancestor).filter(|it| it.seen == pass.current) {
                let pair = (depth, below, pivot.slot);
                return self.pairs_by_depth.extend((!pivot.is_straight).then_some(pair));
            }
            // A pivot's first child is always paired, since a pair is what says that the slot is in use.
            if let Some(slot) = self.place_pivot(world, bindings, pass, ancestor) {
                self.pairs_by_depth.push((depth, below, slot));
                (below, depth) = (slot, self.anchors.inherited(world, bindings, ancestor).depth);
            }
            at = ancestor;
        }
    }

    /// Captures an ancestor that has no visual, if it has a transform.
    fn place_pivot(
        &mut self,
        world: &World,
        bindings: &Bindings,
        pass: &mut CapturePass<'_>,
        entity: Entity,
    ) -> Option<Slot> {
        let transform = self.anchors.world_transform(world, bindings, entity)?;
        let pivot = self.pivots.entry(entity).or_insert_with(|| {
            self.unmarked.push(entity);
            let slot = pass.builder.allocate_slot();
            Pivot { slot, seen: pass.current, transform, is_straight: true }
        });
        let before = std::mem::replace(&mut pivot.transform, transform);
        pivot.seen = pass.current;
        pivot.is_straight = (before.rotation, before.scale)
            == (transform.rotation, transform.scale)
            && world.get::<Parent>(entity).is_none();
        pass.contents.place(pivot.slot, &transform);
        Some(pivot.slot)
    }
}
