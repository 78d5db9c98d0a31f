//! Capturing a [`World`]. This is the only code in the bridge that changes one.

use std::num::NonZeroU32;
use std::sync::atomic::{AtomicU32, Ordering};

use throng_sim::{
    Cause, Cleanup, Cleanups, Component, Cue, CueCursor, Entity, Name, Parent, Reason, Remains,
    Transform, Visual, Without, World,
};

use super::builder::Drafts;
use super::packed_transform::Spot;
use super::stamps::Stamps;
use super::{Capture, Contents, Newcomer};

/// The cleanup component that ties an entity to its companion.
///
/// It is public so that `world.cleanup_count::<Link>()` and `world.remains_count::<Link>()` can be checked.
#[derive(Debug)]
pub struct Link {
    visual: Name,
    slot: u32,
    /// The last capture that saw the entity. No two captures of a process share a mark, so a link
    /// that another capturer left behind is never taken for one's own.
    seen: NonZeroU32,
}

impl Cleanup for Link {}

fn new_mark() -> NonZeroU32 {
    static MARKS: AtomicU32 = AtomicU32::new(1);
    loop {
        if let Some(mark) = NonZeroU32::new(MARKS.fetch_add(1, Ordering::Relaxed)) {
            return mark;
        }
    }
}

/// One walk over the world's visible entities.
struct Walk<'a> {
    links: &'a mut Cleanups<Link>,
    drafts: &'a mut Drafts,
    contents: &'a mut Contents,
    /// The previous capture's mark, and this one's.
    marks: [NonZeroU32; 2],
    seen: usize,
}

impl Walk<'_> {
    /// An entity is placed by the first call that names it.
    #[inline]
    fn see(&mut self, entity: Entity, visual: Name, transform: &Transform) {
        match self.links.get_mut(entity) {
            Some(link) if link.seen == self.marks[0] && link.visual == visual => {
                link.seen = self.marks[1];
                self.seen += 1;
                self.contents.place(link.slot, transform);
            }
            _ => self.meet(entity, visual, transform),
        }
    }

    #[inline(never)]
    fn meet(&mut self, entity: Entity, visual: Name, transform: &Transform) {
        let slot = match self.links.get(entity) {
            Some(link) if link.seen == self.marks[1] => return,
            Some(link) if link.seen == self.marks[0] => {
                self.contents.vanished.push(link.slot);
                link.slot
            }
            _ => self.drafts.take_slot(),
        };
        self.links.insert(entity, Link { visual, slot, seen: self.marks[1] });
        self.seen += 1;
        self.contents.births.push(Newcomer { id: entity.to_bits(), visual, slot });
        self.contents.place(slot, transform);
    }

    fn slot(&self, entity: Entity) -> Option<u32> {
        self.links.get(entity).filter(|link| link.seen == self.marks[1]).map(|link| link.slot)
    }
}

/// Makes transforms from a component of the user's.
trait Placer: Send {
    fn keep_last(&self, world: &mut World);
    fn place(&self, world: &World, walk: &mut Walk<'_>);
    fn last(&self, remains: &Remains<'_, Link>) -> Option<Transform>;
}

struct PlacedBy<T, F>(F, std::marker::PhantomData<fn(&T)>);

impl<T: Component + Clone, F: Fn(&T) -> Transform + Send> Placer for PlacedBy<T, F> {
    fn keep_last(&self, world: &mut World) {
        world.keep_last::<Link, T>();
    }

    fn place(&self, world: &World, walk: &mut Walk<'_>) {
        world
            .query::<(Entity, &T, &Visual)>()
            .for_each(|(entity, own, visual)| walk.see(entity, visual.name(), &self.0(own)));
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
pub struct Capturer {
    drafts: Drafts,
    placers: Vec<Box<dyn Placer>>,
    names: Vec<Name>,
    /// Each with its name's index.
    bindings: Vec<(usize, Binding)>,
    cues: CueCursor,
    mark: NonZeroU32,
    stamps: Stamps,
    /// Scratch: this tick's dead and their slots.
    dead: Vec<(Entity, u32)>,
    /// Scratch: depth, child's slot and parent's slot.
    riders: Vec<(u32, u32, u32)>,
    /// The last capture's mounts, which are all that is known of the dead's parents.
    mounts: Vec<(u32, u32)>,
    /// Scratch: teleported entities whose children are still to be visited.
    carried: Vec<Entity>,
}

impl Capturer {
    /// A capturer with no bindings.
    pub fn new() -> Self {
        Self {
            drafts: Drafts::new(),
            placers: Vec::new(),
            names: Vec::new(),
            bindings: Vec::new(),
            cues: CueCursor::default(),
            mark: new_mark(),
            stamps: Stamps::default(),
            dead: Vec::new(),
            riders: Vec::new(),
            mounts: Vec::new(),
            carried: Vec::new(),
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
                    column[link.slot as usize] = value(own);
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
        self.placers.push(Box::new(PlacedBy(transform, std::marker::PhantomData)));
    }

    /// Makes the next capture a full one, from which a new encoder, recorder or bridge can start.
    pub fn request_full(&mut self) {
        self.drafts.stamp.full = true;
    }

    /// Captures the world as it is after a tick. Call it after every tick, since cues expire.
    /// The stamp is the world's time, or one tick after the last stamp if that has not moved on.
    pub fn capture(&mut self, world: &mut World) -> Capture {
        world.keep_last::<Link, Transform>();
        world.keep_last::<Link, Cause>();
        self.placers.iter().for_each(|placer| placer.keep_last(world));
        if !self.is_in_epoch_of(world) {
            self.drafts.reset();
            self.mark = new_mark();
        }
        let time = self.stamps.next(world);
        let mut capture = self.drafts.begin();
        let contents = &mut capture.contents;
        if self.drafts.stamp.reset {
            contents.births.reserve(world.len());
            contents.spots.reserve(world.len());
        }
        self.bury(world, contents);

        let marks = [self.mark, new_mark()];
        self.mark = marks[1];
        world.with_cleanups::<Link, _>(|world, links| {
            let mut walk = Walk { links, drafts: &mut self.drafts, contents, marks, seen: 0 };
            self.placers.iter().for_each(|placer| placer.place(world, &mut walk));
            let roots = world.query::<(Entity, &Transform, &Visual, Without<Parent>)>();
            roots.for_each(|(entity, transform, visual, _)| {
                walk.see(entity, visual.name(), transform)
            });
            place_children(world, &mut walk, &mut self.riders);
            if walk.seen != walk.drafts.slots_taken() || walk.seen != walk.links.len() {
                unlink_unseen(world, &mut walk);
            }
            if walk.drafts.stamp.full && !walk.drafts.stamp.reset {
                list_everyone(world, &mut walk);
            }
            for cue in world.cues_since(&mut self.cues) {
                copy_cue(world, &mut walk, cue, &self.dead, &mut self.carried);
            }
            contents.blank_values(self.names.iter().copied());
            self.bindings.iter().for_each(|(column, binding)| {
                binding(world, links, &mut contents.values[*column].1)
            });
        });
        self.teleport_dead_riders(contents);
        self.mounts.clone_from(&contents.mounts);
        self.drafts.finish(contents, time, f64::from(world.rate()).recip());
        capture
    }

    /// Whether the world has not been cleared or restored since the last capture.
    pub(crate) fn is_in_epoch_of(&self, world: &World) -> bool {
        self.stamps.epoch().is_none_or(|epoch| epoch == world.epoch())
    }

    /// A mount that jumps and dies in one tick takes its riders along.
    fn teleport_dead_riders(&self, contents: &mut Contents) {
        if self.dead.is_empty() || contents.teleports.is_empty() {
            return;
        }
        contents.teleports.sort_unstable();
        for &(child, mount) in &self.mounts {
            if !self.drafts.taken[child as usize]
                && contents.teleports.binary_search(&mount).is_ok()
                && let Err(place) = contents.teleports.binary_search(&child)
            {
                contents.teleports.insert(place, child);
            }
        }
    }

    fn bury(&mut self, world: &mut World, contents: &mut Contents) {
        self.dead.clear();
        world.drain_remains::<Link>(|remains| {
            let &Link { slot, seen, .. } = remains.value();
            if seen != self.mark || remains.reason() != Reason::Despawned {
                return;
            }
            match self
                .placers
                .iter()
                .find_map(|placer| placer.last(&remains))
                .or_else(|| remains.world_transform())
            {
                Some(transform) => contents.place(slot, &transform),
                None => contents.spots[slot as usize] = Spot::ABSENT,
            }
            contents.deaths.push((slot, remains.last().map(Cause::name)));
            self.drafts.free_slot(slot);
            self.dead.push((remains.entity(), slot));
        });
        self.dead.sort_unstable();
    }
}

fn place_children(world: &World, walk: &mut Walk<'_>, riders: &mut Vec<(u32, u32, u32)>) {
    let children = world.query::<(Entity, &Parent, &Transform, &Visual)>();
    children.for_each(|(entity, _, _, visual)| {
        if let Some(transform) = world.world_transform(entity) {
            walk.see(entity, visual.name(), &transform);
        }
    });
    children.for_each(|(entity, parent, ..)| {
        let ancestors = || {
            std::iter::successors(Some(parent.entity()), |&at| {
                world.get::<Parent>(at).map(Parent::entity)
            })
        };
        if let (Some(child), Some(mount)) =
            (walk.slot(entity), ancestors().find_map(|ancestor| walk.slot(ancestor)))
        {
            riders.push((ancestors().count() as u32, child, mount));
        }
    });
    riders.sort_unstable();
    walk.contents.mounts.extend(riders.drain(..).map(|(_, child, mount)| (child, mount)));
}

/// Lets go of living entities that have lost their visual or their transform.
fn unlink_unseen(world: &World, walk: &mut Walk<'_>) {
    world.query::<Entity>().for_each(|entity| {
        if walk.links.get(entity).is_some_and(|link| link.seen != walk.marks[1])
            && let Some(link) = walk.links.remove(entity).filter(|link| link.seen == walk.marks[0])
        {
            walk.contents.vanish(link.slot);
            walk.drafts.free_slot(link.slot);
        }
    });
    if walk.seen == walk.drafts.slots_taken() {
        return;
    }
    // These slots' links are not in this world: it is another one, or something else took them.
    let mut orphaned = walk.drafts.taken.clone();
    world
        .query::<Entity>()
        .into_iter()
        .filter_map(|entity| walk.slot(entity))
        .for_each(|slot| orphaned[slot as usize] = false);
    for slot in (0..).zip(orphaned).filter(|(_, orphaned)| *orphaned).map(|(slot, _)| slot) {
        walk.contents.vanish(slot);
        walk.drafts.free_slot(slot);
    }
}

fn list_everyone(world: &World, walk: &mut Walk<'_>) {
    walk.contents.births.clear();
    world.query::<Entity>().for_each(|entity| {
        if let Some(&Link { visual, slot, .. }) = walk.links.get(entity) {
            walk.contents.births.push(Newcomer { id: entity.to_bits(), visual, slot });
        }
    });
}

fn copy_cue(
    world: &World,
    walk: &mut Walk<'_>,
    cue: Cue,
    dead: &[(Entity, u32)],
    carried: &mut Vec<Entity>,
) {
    // A dead entity's index may already hold another's link.
    let slot_of = |walk: &Walk<'_>, entity: Entity| match world.contains(entity) {
        true => walk.slot(entity),
        false => dead.binary_search_by_key(&entity, |dead| dead.0).ok().map(|index| dead[index].1),
    };
    match cue {
        Cue::Entity { entity, name } => {
            walk.contents.cues.extend(slot_of(walk, entity).map(|slot| (slot, name)))
        }
        Cue::At { position, name } => walk.contents.effects.push((position, name)),
        Cue::Teleport { entity } => {
            carried.push(entity);
            while let Some(entity) = carried.pop() {
                walk.contents.teleports.extend(slot_of(walk, entity));
                carried.extend(world.children(entity));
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
