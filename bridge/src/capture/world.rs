//! Capturing a [`World`]. This is the only code in the bridge that changes one.

use std::num::NonZeroU32;
use std::sync::atomic::{AtomicU32, Ordering};

use throng_presentation::writer::Slot;
use throng_sim::{
    Cause, Cleanup, Cleanups, Component, Cue, CueCursor, Entity, Name, Parent, Reason, Remains,
    Transform, Visual, Without, World,
};

use super::Capture;
use super::builder::CaptureBuilder;
use super::contents::{BirthRecord, Contents};
use super::unplaced::UnplacedCheck;
use super::world_clock::WorldClock;

/// The cleanup component that ties an entity to its companion.
///
/// It is public so that `world.cleanup_count::<Link>()` and `world.remains_count::<Link>()` can be checked.
#[derive(Debug)]
#[doc(alias = "cleanup component", alias = "system state component")]
pub struct Link {
    visual: Name,
    slot: Slot,
    /// The serial of the last capture that saw the entity. No two captures of a process share a
    /// serial, so a link that another capturer left behind is never taken for one's own.
    seen: NonZeroU32,
}

impl Cleanup for Link {}

fn next_serial() -> NonZeroU32 {
    static NEXT: AtomicU32 = AtomicU32::new(1);
    loop {
        if let Some(serial) = NonZeroU32::new(NEXT.fetch_add(1, Ordering::Relaxed)) {
            return serial;
        }
    }
}

/// One pass over the world's visible entities. It marks each link that it sees, so that the others can be swept.
struct CapturePass<'a> {
    links: &'a mut Cleanups<Link>,
    builder: &'a mut CaptureBuilder,
    contents: &'a mut Contents,
    /// The serial of the previous capture.
    previous: NonZeroU32,
    /// The serial of this capture.
    current: NonZeroU32,
    /// How many entities have been visited.
    seen: usize,
}

impl CapturePass<'_> {
    /// An entity is placed by the first call that names it.
    #[inline]
    fn visit(&mut self, entity: Entity, visual: Name, transform: &Transform) {
        match self.links.get_mut(entity) {
            Some(link) if link.seen == self.previous && link.visual == visual => {
                link.seen = self.current;
                self.seen += 1;
                self.contents.place(link.slot, transform);
            }
            _ => self.visit_slow(entity, visual, transform),
        }
    }

    /// Handles an entity that is new, has changed its visual, or was visited already.
    #[inline(never)]
    fn visit_slow(&mut self, entity: Entity, visual: Name, transform: &Transform) {
        let (slot, previous_visual) = match self.links.get(entity) {
            Some(link) if link.seen == self.current => return,
            Some(link) if link.seen == self.previous => (link.slot, Some(link.visual)),
            _ => (self.builder.allocate_slot(), None),
        };
        self.links.insert(entity, Link { visual, slot, seen: self.current });
        self.seen += 1;
        self.contents
            .record_birth(BirthRecord { id: entity.to_bits(), visual, slot }, previous_visual);
        self.contents.place(slot, transform);
    }

    fn slot(&self, entity: Entity) -> Option<Slot> {
        self.links.get(entity).filter(|link| link.seen == self.current).map(|link| link.slot)
    }
}

/// Makes transforms from a component of the user's.
trait TransformSource: Send {
    fn keep_last(&self, world: &mut World);
    fn place(&self, world: &World, pass: &mut CapturePass<'_>);
    fn last(&self, remains: &Remains<'_, Link>) -> Option<Transform>;
}

struct ComponentSource<T, F>(F, std::marker::PhantomData<fn(&T)>);

impl<T: Component + Clone, F: Fn(&T) -> Transform + Send> TransformSource
    for ComponentSource<T, F>
{
    fn keep_last(&self, world: &mut World) {
        world.keep_last::<Link, T>();
    }

    fn place(&self, world: &World, pass: &mut CapturePass<'_>) {
        world
            .query::<(Entity, &T, &Visual)>()
            .for_each(|(entity, own, visual)| pass.visit(entity, visual.name(), &self.0(own)));
    }

    fn last(&self, remains: &Remains<'_, Link>) -> Option<Transform> {
        remains.last().map(&self.0)
    }
}

type Binding = Box<dyn Fn(&World, &Cleanups<Link>, &mut [f32]) + Send>;

/// The capturing half of the bridge, for a [`World`]. It needs no scene and no GPU, so it can run
/// on a simulation thread or in a server.
///
/// It captures the entities that have a [`Visual`] and a [`Transform`]. A world takes one capturer
/// at a time; to show it twice, clone the captures.
#[doc(alias = "extractor")]
pub struct Capturer {
    builder: CaptureBuilder,
    transform_sources: Vec<Box<dyn TransformSource>>,
    names: Vec<Name>,
    /// Each binding has the index of its name in `names`.
    bindings: Vec<(usize, Binding)>,
    cues: CueCursor,
    unplaced: UnplacedCheck,
    /// The serial of the last capture.
    serial: NonZeroU32,
    clock: WorldClock,
    /// This scratch list holds the tick's dead and their slots, sorted by entity.
    dead: Vec<(Entity, Slot)>,
    /// This scratch list holds each child's depth, its slot and its parent's slot.
    children_by_depth: Vec<(u32, Slot, Slot)>,
    /// The last capture's pairs of child and parent, which are all that is known of the dead's parents.
    parents: Vec<(Slot, Slot)>,
    /// This scratch list holds the teleported entities whose children are still to be visited.
    teleport_stack: Vec<Entity>,
}

impl Capturer {
    /// A capturer with no bindings.
    pub fn new() -> Self {
        Self {
            builder: CaptureBuilder::new(),
            transform_sources: Vec::new(),
            names: Vec::new(),
            bindings: Vec::new(),
            cues: CueCursor::default(),
            unplaced: UnplacedCheck::default(),
            serial: next_serial(),
            clock: WorldClock::default(),
            dead: Vec::new(),
            children_by_depth: Vec::new(),
            parents: Vec::new(),
            teleport_stack: Vec::new(),
        }
    }

    /// Copies a number out of each entity's `T` at every tick. It sets the animator parameter of
    /// the same name, and whatever else a prefab ties to that name. One name may have several types.
    pub fn bind<T: Component>(
        &mut self,
        name: impl Into<Name>,
        value: impl Fn(&T) -> f32 + Send + 'static,
    ) {
        let name = name.into();
        if !self.names.contains(&name) {
            self.names.push(name);
        }
        let column = self.names.iter().take_while(|&&known| known != name).count();
        let binding = move |world: &World, links: &Cleanups<Link>, column: &mut [f32]| {
            world.query::<(Entity, &T)>().for_each(|(entity, own)| {
                if let Some(link) = links.get(entity) {
                    column[link.slot.index()] = value(own);
                }
            });
        };
        self.bindings.push((column, Box::new(binding)));
    }

    /// Places entities by a component of your own, such as a 2D or fixed-point position, in place
    /// of any [`Transform`] that they have. The result is in world space.
    pub fn bind_transform<T: Component + Clone>(
        &mut self,
        transform: impl Fn(&T) -> Transform + Send + 'static,
    ) {
        self.transform_sources.push(Box::new(ComponentSource(transform, std::marker::PhantomData)));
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
        self.transform_sources.iter().for_each(|source| source.keep_last(world));
        if !self.is_in_epoch_of(world) {
            self.builder.reset();
            self.serial = next_serial();
        }
        let time = self.clock.next(world);
        let mut capture = self.builder.begin();
        let contents = &mut capture.contents;
        if self.builder.stamp.reset {
            contents.births.reserve(world.len());
            contents.transforms.reserve(world.len());
        }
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
            self.transform_sources.iter().for_each(|source| source.place(world, &mut pass));
            let roots = world.query::<(Entity, &Transform, &Visual, Without<Parent>)>();
            roots.for_each(|(entity, transform, visual, _)| {
                pass.visit(entity, visual.name(), transform)
            });
            place_children(world, &mut pass, &mut self.children_by_depth);
            if pass.seen != pass.builder.occupied_count() || pass.seen != pass.links.len() {
                unlink_unseen(world, &mut pass);
            }
            if pass.builder.stamp.full && !pass.builder.stamp.reset {
                list_all_as_births(world, &mut pass);
            }
            for cue in world.cues_since(&mut self.cues) {
                copy_cue(world, &mut pass, cue, &self.dead, &mut self.teleport_stack);
            }
            self.unplaced.run(
                world,
                links.len(),
                |entity| links.get(entity).is_some(),
                &mut contents.warnings,
            );
            contents.reset_values(self.names.iter().copied());
            self.bindings.iter().for_each(|(column, binding)| {
                binding(world, links, &mut contents.values[*column].1)
            });
        });
        self.teleport_dead_children(contents);
        self.parents.clone_from(&contents.parents);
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

    /// Whether the world has not been cleared or restored since the last capture.
    fn is_in_epoch_of(&self, world: &World) -> bool {
        self.clock.epoch().is_none_or(|epoch| epoch == world.epoch())
    }

    /// Makes a parent that teleports and dies in one tick take its children along.
    fn teleport_dead_children(&self, contents: &mut Contents) {
        if self.dead.is_empty() || contents.teleports.is_empty() {
            return;
        }
        contents.teleports.sort_unstable();
        for &(child, parent) in &self.parents {
            if !self.builder.occupied[child.index()]
                && contents.teleports.binary_search(&parent).is_ok()
                && let Err(place) = contents.teleports.binary_search(&child)
            {
                contents.teleports.insert(place, child);
            }
        }
    }

    /// Drains the links of despawned entities, and records their deaths.
    fn capture_deaths(&mut self, world: &mut World, contents: &mut Contents) {
        self.dead.clear();
        world.drain_remains::<Link>(|remains| {
            let &Link { slot, seen, .. } = remains.value();
            if seen != self.serial || remains.reason() != Reason::Despawned {
                return;
            }
            let bound = self.transform_sources.iter().find_map(|source| source.last(&remains));
            let last = bound.or_else(|| remains.world_transform());
            contents.record_death(slot, last.as_ref(), remains.last().map(Cause::name));
            self.builder.free_slot(slot);
            self.dead.push((remains.entity(), slot));
        });
        self.dead.sort_unstable();
    }
}

/// Captures the entities that have parents, and pairs each with its nearest captured ancestor.
fn place_children(
    world: &World,
    pass: &mut CapturePass<'_>,
    children_by_depth: &mut Vec<(u32, Slot, Slot)>,
) {
    let children = world.query::<(Entity, &Parent, &Transform, &Visual)>();
    children.for_each(|(entity, _, _, visual)| {
        if let Some(transform) = world.world_transform(entity) {
            pass.visit(entity, visual.name(), &transform);
        }
    });
    children.for_each(|(entity, parent, ..)| {
        let ancestors = || {
            std::iter::successors(Some(parent.entity()), |&at| {
                world.get::<Parent>(at).map(Parent::entity)
            })
        };
        if let (Some(child), Some(ancestor_slot)) =
            (pass.slot(entity), ancestors().find_map(|ancestor| pass.slot(ancestor)))
        {
            children_by_depth.push((ancestors().count() as u32, child, ancestor_slot));
        }
    });
    children_by_depth.sort_unstable();
    pass.contents
        .parents
        .extend(children_by_depth.drain(..).map(|(_, child, parent)| (child, parent)));
}

/// Removes the links of living entities that have lost their visual or their transform.
fn unlink_unseen(world: &World, pass: &mut CapturePass<'_>) {
    world.query::<Entity>().for_each(|entity| {
        if pass.links.get(entity).is_some_and(|link| link.seen != pass.current)
            && let Some(link) = pass.links.remove(entity).filter(|link| link.seen == pass.previous)
        {
            pass.contents.record_removal(link.slot);
            pass.builder.free_slot(link.slot);
        }
    });
    if pass.seen == pass.builder.occupied_count() {
        return;
    }
    // These slots' links are not in this world: it is another one, or something else took them.
    let mut orphaned = pass.builder.occupied.clone();
    world
        .query::<Entity>()
        .into_iter()
        .filter_map(|entity| pass.slot(entity))
        .for_each(|slot| orphaned[slot.index()] = false);
    for slot in
        (0..).map(Slot::new).zip(orphaned).filter(|(_, orphaned)| *orphaned).map(|(slot, _)| slot)
    {
        pass.contents.record_removal(slot);
        pass.builder.free_slot(slot);
    }
}

/// Replaces the births with every living entity, as a full capture needs.
fn list_all_as_births(world: &World, pass: &mut CapturePass<'_>) {
    pass.contents.births.clear();
    world.query::<Entity>().for_each(|entity| {
        if let Some(&Link { visual, slot, .. }) = pass.links.get(entity) {
            pass.contents.births.push(BirthRecord { id: entity.to_bits(), visual, slot });
        }
    });
}

fn copy_cue(
    world: &World,
    pass: &mut CapturePass<'_>,
    cue: Cue,
    dead: &[(Entity, Slot)],
    teleport_stack: &mut Vec<Entity>,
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
            teleport_stack.push(entity);
            while let Some(entity) = teleport_stack.pop() {
                pass.contents.teleports.extend(slot_of(pass, entity));
                teleport_stack.extend(world.children(entity));
            }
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
        out.debug_struct("Capturer").field("bindings", &self.names).finish_non_exhaustive()
    }
}
