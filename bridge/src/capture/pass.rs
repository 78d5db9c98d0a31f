//! Linking a world's visible entities to slots, by mark and sweep.

use std::num::NonZeroU32;
use std::sync::atomic::{AtomicU32, Ordering};

use throng_presentation::writer::Slot;
use throng_sim::{Cleanup, Cleanups, Entity, Name, Transform, World};

use super::builder::CaptureBuilder;
use super::contents::{BirthRecord, Contents};

/// The cleanup component that ties an entity to its companion.
///
/// It is public so that `world.cleanup_count::<Link>()` and `world.remains_count::<Link>()` can be checked.
#[derive(Debug)]
#[doc(alias = "cleanup component", alias = "system state component")]
pub struct Link {
    pub(super) visual: Name,
    /// This is the complement of the slot's number, which leaves zero to stand for no link.
    inverted_slot: NonZeroU32,
    /// The serial of the last capture that saw the entity. No two captures of a process share a
    /// serial, so a link that another capturer left behind is never taken for one's own.
    seen: AtomicU32,
}

const _: () = assert!(size_of::<Option<Link>>() == 16);

impl Link {
    fn new(visual: Name, slot: Slot, seen: u32) -> Self {
        let inverted_slot = NonZeroU32::new(!slot.get()).expect("a link has a slot");
        Self { visual, inverted_slot, seen: seen.into() }
    }

    #[inline]
    pub(super) fn slot(&self) -> Slot {
        Slot::new(!self.inverted_slot.get())
    }

    #[inline]
    pub(super) fn seen(&self) -> u32 {
        self.seen.load(Ordering::Relaxed)
    }

    /// Notes that the capture with this serial has seen the entity.
    #[inline]
    pub(super) fn mark(&self, serial: u32) {
        self.seen.store(serial, Ordering::Relaxed);
    }
}

impl Cleanup for Link {}

/// This cleanup component keeps a pivot's final transform.
pub(super) struct PivotMark;

impl Cleanup for PivotMark {}

pub(super) fn next_serial() -> u32 {
    static NEXT: AtomicU32 = AtomicU32::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

/// One pass over the world's visible entities. It marks each link that it sees, so that the others can be swept.
pub(super) struct CapturePass<'a> {
    pub links: &'a mut Cleanups<Link>,
    pub builder: &'a mut CaptureBuilder,
    pub contents: &'a mut Contents,
    /// The serial of the previous capture.
    pub previous: u32,
    /// The serial of this capture.
    pub current: u32,
    /// How many entities have been visited.
    pub seen: usize,
}

impl CapturePass<'_> {
    /// An entity is placed by the first call that names it.
    #[inline]
    pub fn visit(&mut self, entity: Entity, visual: Name, transform: &Transform) {
        match self.links.get(entity) {
            Some(link) if link.seen() == self.previous && link.visual == visual => {
                link.mark(self.current);
                self.seen += 1;
                self.contents.place(link.slot(), transform);
            }
            _ => self.visit_slow(entity, visual, transform),
        }
    }

    /// Handles an entity that is new, has changed its visual, or was visited already.
    #[inline(never)]
    fn visit_slow(&mut self, entity: Entity, visual: Name, transform: &Transform) {
        let (slot, previous_visual) = match self.links.get(entity) {
            Some(link) if link.seen() == self.current => return,
            Some(link) if link.seen() == self.previous => (link.slot(), Some(link.visual)),
            _ => (self.builder.allocate_slot(), None),
        };
        self.links.insert(entity, Link::new(visual, slot, self.current));
        self.seen += 1;
        self.contents
            .record_birth(BirthRecord { id: entity.to_bits(), visual, slot }, previous_visual);
        self.contents.place(slot, transform);
    }

    pub fn slot(&self, entity: Entity) -> Option<Slot> {
        self.links.get(entity).filter(|link| link.seen() == self.current).map(|link| link.slot())
    }
}

/// Removes the links of living entities that have lost their visual or their transform.
pub(super) fn unlink_unseen(
    world: &World,
    pass: &mut CapturePass<'_>,
    pivots: impl ExactSizeIterator<Item = Slot>,
) {
    world.query::<Entity>().for_each(|entity| {
        if pass.links.get(entity).is_some_and(|link| link.seen() != pass.current)
            && let Some(link) =
                pass.links.remove(entity).filter(|link| link.seen() == pass.previous)
        {
            pass.contents.record_removal(link.slot());
            pass.builder.free_slot(link.slot());
        }
    });
    if pass.seen + pivots.len() == pass.builder.occupied_count() {
        return;
    }
    // These slots' links are not in this world: something else took them.
    let mut orphaned = pass.builder.occupied.clone();
    world
        .query::<Entity>()
        .into_iter()
        .filter_map(|entity| pass.slot(entity))
        .chain(pivots)
        .for_each(|slot| orphaned[slot.index()] = false);
    for slot in
        (0..).map(Slot::new).zip(orphaned).filter(|(_, orphaned)| *orphaned).map(|(slot, _)| slot)
    {
        pass.contents.record_removal(slot);
        pass.builder.free_slot(slot);
    }
}

/// Replaces the births with every living entity, as a full capture needs.
pub(super) fn list_all_as_births(world: &World, pass: &mut CapturePass<'_>) {
    pass.contents.births.clear();
    world.query::<Entity>().for_each(|entity| {
        if let Some(link) = pass.links.get(entity) {
            let (visual, slot) = (link.visual, link.slot());
            pass.contents.births.push(BirthRecord { id: entity.to_bits(), visual, slot });
        }
    });
}

/// Gives each link the slot that a capture's moves leave it in.
pub(super) fn renumber_links(world: &mut World, contents: &Contents) {
    world.with_cleanups::<Link, _>(|world, links| {
        world.query::<Entity>().for_each(|entity| {
            if let Some(link) = links.get_mut(entity) {
                *link = Link::new(link.visual, contents.slot_after_moves(link.slot()), link.seen());
            }
        });
    });
}
