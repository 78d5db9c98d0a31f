//! Capturing a [`World`]. Capturers are the only part of the bridge that changes one.

use glam::Vec3;
use throng_presentation::writer::Slot;
use throng_sim::{Cause, Component, Cue, CueCursor, Entity, Name, Reason, Transform, World};

use super::Capture;
use super::bindings::Bindings;
use super::builder::CaptureBuilder;
use super::contents::Contents;
use super::hierarchy::HierarchyCapture;
use super::pass::{
    CapturePass, Link, list_all_as_births, next_serial, renumber_links, unlink_unseen,
};
use super::roots::RootCapture;
use super::unplaced::UnplacedCheck;
use super::world_clock::WorldClock;
use crate::recycle::trim;

/// The capturing half of the bridge, for a [`World`]. It needs no scene and no GPU, so it can run
/// on a simulation thread or in a server.
///
/// It captures the entities that have a [`Visual`](throng_sim::Visual) and a [`Transform`]. A world takes one capturer
/// at a time; to show it twice, clone the captures. Given another world, it starts afresh, as after a clear.
#[doc(alias = "extractor")]
pub struct Capturer {
    builder: CaptureBuilder,
    pub(crate) bindings: Bindings,
    cues: CueCursor,
    unplaced: UnplacedCheck,
    /// The serial of the last capture.
    serial: u32,
    clock: WorldClock,
    /// This scratch list holds the tick's dead and their slots, sorted by entity.
    dead: Vec<(Entity, Slot)>,
    /// This scratch list holds the throws that were sent to the dead.
    throws: Vec<(Slot, usize, Vec3)>,
    roots: RootCapture,
    hierarchy: HierarchyCapture,
}

impl Capturer {
    /// A capturer with no bindings.
    pub fn new() -> Self {
        Self {
            builder: CaptureBuilder::new(),
            bindings: Bindings::default(),
            cues: CueCursor::default(),
            unplaced: UnplacedCheck::default(),
            serial: next_serial(),
            clock: WorldClock::default(),
            dead: Vec::new(),
            throws: Vec::new(),
            roots: RootCapture::default(),
            hierarchy: HierarchyCapture::default(),
        }
    }

    /// Copies a number out of each entity's `T` at every tick. It sets the animator parameter of
    /// the same name, and whatever else a prefab ties to that name. One name may have several types.
    /// Binding a name and type again replaces the earlier binding.
    pub fn bind<T: Component>(
        &mut self,
        name: impl Into<Name>,
        value: impl Fn(&T) -> f32 + Send + 'static,
    ) {
        self.bindings.bind(name.into(), move |_, _, own| Some(value(own)), false);
    }

    /// Does what [`bind`](Self::bind) does, with a function that can also read the entity's other
    /// components and the rest of the world. `None` leaves the value as it was. It may be called for
    /// an entity that has a `T` but no `Visual` or `Transform`.
    pub fn bind_with<T: Component>(
        &mut self,
        name: impl Into<Name>,
        value: impl Fn(&World, Entity, &T) -> Option<f32> + Send + 'static,
    ) {
        self.bindings.bind(name.into(), value, true);
    }

    /// Places entities by a component of your own, such as a 2D or fixed-point position, in place
    /// of any [`Transform`] that they have. The result is in world space, and a child's
    /// `Transform` is relative to it. Binding a type again replaces the earlier binding.
    pub fn bind_transform<T: Component + Clone>(
        &mut self,
        transform: impl Fn(&T) -> Transform + Send + 'static,
    ) {
        self.bindings.bind_transform(transform);
    }

    /// Makes the next capture a full one, from which a new encoder, recorder or bridge can start.
    pub fn request_full(&mut self) {
        self.builder.stamp.full = true;
    }

    /// Captures the world as it is after a tick. Call it after every tick, since cues expire.
    /// The stamp is the world's time, or one tick after the last stamp if that has not moved on.
    pub fn capture(&mut self, world: &mut World) -> Capture {
        world.keep_last::<Link, Transform>();
        world.keep_last::<Link, Cause>();
        self.bindings.keep_last(world);
        if !self.is_in_epoch_of(world) {
            self.builder.reset();
            self.hierarchy.clear();
            self.serial = next_serial();
        }
        if self.clock.world() != Some(world.serial()) {
            self.cues = CueCursor::default();
        }
        let time = self.clock.next(world);
        let mut capture = self.builder.begin();
        let contents = &mut capture.contents;
        if self.builder.stamp.reset {
            contents.births.reserve(world.len());
            contents.transforms.reserve(world.len());
        }
        self.hierarchy.anchors.begin(world, &self.bindings);
        self.hierarchy.drain_dead_pivots(world, &self.bindings);
        self.capture_deaths(world, contents);

        let (previous, current) = (self.serial, next_serial());
        self.serial = current;
        world.with_cleanups::<Link, _>(|world, links| {
            let mut pass = CapturePass {
                links,
                builder: &mut self.builder,
                contents,
                previous,
                current,
                seen: 0,
            };
            self.bindings.place(world, &mut pass);
            self.roots.place(world, &mut pass);
            self.hierarchy.place_children(world, &self.bindings, &mut pass);
            let slots = pass.seen + self.hierarchy.pivot_slots().len();
            if slots != pass.builder.occupied_count() || pass.seen != pass.links.len() {
                unlink_unseen(world, &mut pass, self.hierarchy.pivot_slots());
            }
            if pass.builder.stamp.full && !pass.builder.stamp.reset {
                list_all_as_births(world, &mut pass);
            }
            for cue in world.cues_since(&mut self.cues) {
                if let Cue::Throw { entity, velocity } = cue
                    && let Ok(index) = self.dead.binary_search_by_key(&entity, |dead| dead.0)
                {
                    self.throws.push((self.dead[index].1, self.throws.len(), velocity));
                }
                copy_cue(world, &mut pass, cue, &self.dead, &mut self.hierarchy.teleported);
            }
            pass.contents.record_throws(&mut self.throws);
            self.hierarchy.spread_teleports(world, &mut pass);
            self.hierarchy.free_unseen_pivots(world, &self.bindings, &mut pass);
            self.bindings.read_values(world, links, contents);
            self.unplaced.run(
                world,
                links.len(),
                |entity| links.get(entity).is_some(),
                &mut contents.warnings,
            );
        });
        self.hierarchy.finish(world, &self.bindings, contents, &self.builder.occupied);
        self.builder.compact(contents);
        if !contents.moves.is_empty() {
            renumber_links(world, contents);
            self.hierarchy.renumber(contents);
        }
        trim(&mut self.dead, self.builder.occupied.len());
        trim(&mut self.throws, self.builder.occupied.len());
        self.hierarchy.trim(self.builder.occupied.len());
        self.builder.finish(contents, time, f64::from(world.rate()).recip());
        capture
    }

    /// Despawns the entities that life sync has asked for. After a clear or a restore the requests
    /// are void, since their ids may be other entities' now.
    pub(crate) fn despawn_requested(&self, world: &mut World, ids: Vec<u64>) {
        if self.is_in_epoch_of(world) {
            for entity in ids.into_iter().filter_map(Entity::from_bits) {
                world.despawn(entity);
            }
        }
    }

    /// The number of its stream.
    pub(crate) fn stream(&self) -> u64 {
        self.builder.stamp.stream
    }

    /// Whether its last capture was of this world.
    pub(crate) fn last_captured(&self, world: &World) -> bool {
        self.clock.world() == Some(world.serial())
    }

    /// A capturer with the same bindings and a stream of its own.
    pub(crate) fn fork(&self) -> Self {
        Self { bindings: self.bindings.clone(), ..Self::new() }
    }

    /// Whether the world has not been cleared, restored or replaced since the last capture.
    fn is_in_epoch_of(&self, world: &World) -> bool {
        self.clock.epoch().is_none_or(|epoch| epoch == world.epoch() && self.last_captured(world))
    }

    /// Drains the links of despawned entities, and records their deaths.
    fn capture_deaths(&mut self, world: &mut World, contents: &mut Contents) {
        self.dead.clear();
        let anchors = &mut self.hierarchy.anchors;
        world.drain_remains::<Link>(|remains| {
            let (slot, seen) = (remains.value().slot(), remains.value().seen());
            if seen != self.serial || remains.reason() != Reason::Despawned {
                return;
            }
            // Parents are drained before their children, so an anchor is noted before it is needed.
            let entity = remains.entity();
            let bound = self.bindings.last_transform(&remains);
            let bound = bound.inspect(|&bound| anchors.note_dead_anchor(entity, bound));
            let last =
                bound.or_else(|| anchors.last_transform(entity).or(remains.world_transform()));
            contents.record_death(slot, last.as_ref(), remains.last().map(Cause::name));
            self.builder.free_slot(slot);
            self.dead.push((entity, slot));
        });
        self.dead.sort_unstable();
    }
}

fn copy_cue(
    world: &World,
    pass: &mut CapturePass<'_>,
    cue: Cue,
    dead: &[(Entity, Slot)],
    teleported: &mut Vec<Entity>,
) {
    // A dead entity's index may already hold another's link.
    let slot_of = |pass: &CapturePass<'_>, entity: Entity| match world.contains(entity) {
        true => pass.slot(entity),
        false => dead.binary_search_by_key(&entity, |dead| dead.0).ok().map(|index| dead[index].1),
    };
    match cue {
        Cue::Entity { entity, name } => {
            pass.contents.cues.extend(slot_of(pass, entity).map(|slot| (slot, name)))
        }
        Cue::At { position, name } => pass.contents.effects.push((position, name)),
        Cue::Teleport { entity } => {
            // The entity may have died since it jumped.
            pass.contents.teleports.extend(slot_of(pass, entity));
            teleported.push(entity);
        }
        _ => {}
    }
}

impl Default for Capturer {
    fn default() -> Self {
        Self::new()
    }
}

impl std::fmt::Debug for Capturer {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Capturer")
            .field("bindings", &self.bindings.names())
            .finish_non_exhaustive()
    }
}
