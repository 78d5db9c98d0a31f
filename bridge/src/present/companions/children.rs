//! Placing the companions of child entities. Each is interpolated on its parent's axes, whether or
//! not that parent has a companion. A rider is placed on its seat, in the parent's pose of this frame.

use throng_presentation::writer::{Row, SceneWriter, Slot, for_each_chunk};
use throng_presentation::{NodeId, Placement, Scene};

use super::Companions;
use super::parent_map::ParentMap;
use super::table::CompanionTable;
use crate::capture::contents::Contents;
use crate::present::prefabs::PrefabRegistry;
use crate::present::timeline::interpolation::Interval;
use crate::present::warnings::Warnings;

/// Where a parent is in this frame.
#[derive(Clone, Copy, Debug)]
struct Space {
    placement: Placement,
    /// Whether it hangs from a companion, and so has been raised to the ground already.
    is_raised: bool,
}

/// A sparse set of the parents that have no node: pivots, and entities that are pending or detached.
#[derive(Debug, Default)]
struct UnshownParents {
    index_of_slot: Vec<u32>,
    /// A parent has a space once it has been placed as a child itself.
    entries: Vec<(Slot, Option<Space>)>,
}

impl UnshownParents {
    /// Lists those of the shown capture. The slot of any other holds no transform there.
    fn collect(&mut self, shown: &Contents, table: &CompanionTable) {
        self.entries.clear();
        // The parent of a living child is alive too, and backwards every child comes before its parent.
        for &(child, parent) in shown.parents.iter().rev() {
            if table.live(parent).is_none()
                && self.get_mut(parent).is_none()
                && (table.get(child).is_some() || self.get_mut(child).is_some())
            {
                self.index_of_slot.resize(self.index_of_slot.len().max(parent.index() + 1), 0);
                self.index_of_slot[parent.index()] = self.entries.len() as u32;
                self.entries.push((parent, None));
            }
        }
    }

    #[inline]
    fn get_mut(&mut self, slot: Slot) -> Option<&mut Option<Space>> {
        let (known, space) =
            self.entries.get_mut(*self.index_of_slot.get(slot.index())? as usize)?;
        (*known == slot).then_some(space)
    }
}

/// Working out a child's place costs about as much as this many rows do in the scene's other loops.
const CHILD_COST: usize = 16;
/// One thread works on this many children at a time.
const CHILDREN_PER_TASK: usize = 256;

/// What a frame does with one child.
#[derive(Clone, Copy, Debug)]
enum Target {
    /// It moves as if it had no parent.
    Unparented,
    /// It is about to mount, and keeps its place until that tick.
    Waiting,
    /// It is about to change its mount, and another job keeps it on the old one.
    Elsewhere,
    /// Its parent may be a child too, so it can be placed only after that.
    Relative(Placement),
    InWorld(Placement),
}

#[derive(Clone, Copy, Debug)]
struct Job {
    child: Slot,
    parent: Slot,
    target: Target,
}

/// The memory that placing children keeps from frame to frame.
#[derive(Debug, Default)]
pub(super) struct Children {
    unshown_parents: UnshownParents,
    /// These are for the captures before and after the clock.
    pub parents: [ParentMap; 2],
    jobs: Vec<Job>,
    /// Their parents set these on the terrain in the last frame, so their own footing is off.
    carried: Vec<NodeId>,
}

impl Children {
    /// Gives back all memory but the list of who is carried, which the next frame needs.
    pub fn shrink(&mut self) {
        *self = Self { carried: self.carried.to_vec(), ..Self::default() };
    }
}

impl Companions {
    /// Places the companion of each child entity relative to its parent, or to its seat on that.
    /// The scene's animations must be at the frame's time.
    pub fn place_children(
        &mut self,
        writer: &mut SceneWriter<'_>,
        interval: &Interval<'_>,
        prefabs: &PrefabRegistry,
    ) {
        let Interval { from, to, .. } = *interval;
        if from.parents.is_empty() && to.parents.is_empty() && self.children.carried.is_empty() {
            return;
        }
        let Self { children, table, ground, .. } = self;
        let Children { unshown_parents, parents, jobs, carried } = children;
        if parents[1].is_of(from) && !parents[0].is_of(from) {
            parents.swap(0, 1);
        }
        parents[0].update_applied(from);
        match std::ptr::eq(from, to) {
            true => parents[1].update_applied(to),
            false => parents[1].update(to),
        }
        let has_parent = |slot| parents.iter().any(|parents| parents.get(slot).is_some());
        for node in carried.drain(..) {
            if let Some(row) = Row::of(writer, node)
                && table.slot_of_row().get(row.index()).is_some_and(|&slot| !has_parent(slot))
            {
                writer.set_carried(row, false);
            }
        }

        let holds = |at: usize, &(child, parent): &_| parents[at].get(child) == Some(parent);
        let ending = from.parents.iter().filter(|pair| holds(0, pair) && !holds(1, pair));
        let job = |&(child, parent)| Job { child, parent, target: Target::Unparented };
        jobs.clear();
        jobs.extend(ending.chain(to.parents.iter().filter(|pair| holds(1, pair))).map(job));
        let planner = Planner { scene: writer, interval, table, prefabs, parents };
        for_each_chunk(CHILD_COST * jobs.len(), jobs.chunks_mut(CHILDREN_PER_TASK), |jobs| {
            jobs.iter_mut().for_each(|job| job.target = planner.target(job.child, job.parent));
        });

        unshown_parents.collect(from, table);
        let has_terrain = writer.terrain().is_some();
        for &Job { child, parent, target } in &*jobs {
            let space = match target {
                Target::Elsewhere => continue,
                Target::Unparented => None,
                Target::Waiting => {
                    from.placement(child).map(|placement| Space { placement, is_raised: false })
                }
                Target::InWorld(placement) => Some(Space { placement, is_raised: true }),
                Target::Relative(relative) => {
                    space_of(writer, interval, table, unshown_parents, parent)
                        .map(|above| Space { placement: above.placement.then(&relative), ..above })
                }
            };
            let space = space.filter(|space| space.placement.is_finite());
            let Some((row, _)) = table.live(child) else {
                unshown_parents.get_mut(child).into_iter().for_each(|it| *it = space);
                continue;
            };
            if let Some(Space { placement, is_raised }) = space {
                writer.place(row, if is_raised { placement } else { ground.raise(placement) });
            }
            let is_carried = has_terrain && space.is_some_and(|space| space.is_raised);
            writer.set_carried(row, is_carried);
            carried.extend(is_carried.then(|| row.node(writer)));
        }
    }

    /// Warns of the riders in a capture whose seats look like misspellings of their parents' seats.
    pub fn check_seats(
        &self,
        contents: &Contents,
        prefabs: &PrefabRegistry,
        warnings: &mut Warnings,
    ) {
        let prefab = |slot| prefabs.compiled(self.table.get(slot)?.prefab);
        for &(child, parent) in contents.parents.iter().filter(|_| prefabs.has_riders()) {
            if let Some((rider, mount)) = prefab(child).zip(prefab(parent))
                && let Some(seat) = rider.rides().filter(|_| mount.seat_for(rider).is_none())
                && !mount.seats.is_empty()
            {
                warnings.check_spelling("a mount", "seat", seat, mount.seats.iter().map(|it| it.0));
            }
        }
    }
}

/// Does the part of placing a child that needs no other child, and so can run on any thread.
struct Planner<'a> {
    scene: &'a Scene,
    interval: &'a Interval<'a>,
    table: &'a CompanionTable,
    prefabs: &'a PrefabRegistry,
    parents: &'a [ParentMap; 2],
}

impl Planner<'_> {
    fn target(&self, child: Slot, parent: Slot) -> Target {
        let Interval { from, .. } = *self.interval;
        let [before, after] = self.parents.each_ref().map(|parents| parents.get(child));
        let seat = self.seat(child, parent);
        // A rider mounts and dismounts at the tick, as its animator and its cues change.
        let relative = match (seat.is_some(), before == Some(parent), after == Some(parent)) {
            (true, false, _) if before.is_some() => return Target::Elsewhere,
            (true, false, _) => return Target::Waiting,
            (false, _, false) => None,
            (true, _, false) => (from.placement(child).zip(from.placement(parent)))
                .map(|(child, parent)| child.relative_to(&parent)),
            _ => self.interval.relative_placement(child, parent),
        };
        let Some(relative) = relative else { return Target::Unparented };
        let relative = seat.map_or(relative, |seat| seat.then(&relative));
        let is_root = self.parents.iter().all(|parents| parents.get(parent).is_none());
        match self.table.live(parent).filter(|_| is_root) {
            Some((row, _)) => Target::InWorld(row.world_placement(self.scene).then(&relative)),
            None => Target::Relative(relative),
        }
    }

    /// Gives where a child's seat is relative to its parent, if it rides on that.
    #[inline]
    fn seat(&self, child: Slot, parent: Slot) -> Option<Placement> {
        let rider = self.prefabs.compiled(self.table.get(child)?.prefab)?;
        let entry = self.table.get(parent)?;
        let mount = self.prefabs.compiled(entry.prefab)?;
        let seat = mount.seat_for(rider)?;
        Some(match entry.row() {
            Some(row) => seat.posed(self.scene, row),
            None => seat.at_rest(self.scene, mount.look_of(entry.id)),
        })
    }
}

fn space_of(
    scene: &Scene,
    interval: &Interval<'_>,
    table: &CompanionTable,
    unshown_parents: &mut UnshownParents,
    parent: Slot,
) -> Option<Space> {
    if let Some((row, _)) = table.live(parent) {
        return Some(Space { placement: row.world_placement(scene), is_raised: true });
    }
    unshown_parents.get_mut(parent)?.or_else(|| {
        let jumps = interval.teleports.binary_search(&parent).is_ok();
        let placement =
            if jumps { interval.from.placement(parent) } else { interval.placement(parent) };
        Some(Space { placement: placement?, is_raised: false })
    })
}
