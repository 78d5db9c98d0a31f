//! Working out where an entity is drawn at a capture's stamp, on the terrain or on its mount. Effects
//! and bodies start there. A mount counts as in its rest pose, so that a body comes to rest in the
//! same place after a seek, which does not know that mount's pose.

use glam::Vec3;
use smallvec::SmallVec;
use throng_presentation::writer::{Row, Slot, Stander, on_terrain};
use throng_presentation::{Footing, Placement, Scene};
use throng_sim::Name;

use super::Companions;
use super::ground::Ground;
use super::parent_map::ParentMap;
use crate::capture::contents::Contents;
use crate::present::prefabs::PrefabRegistry;

/// Ancestors further up than this are ignored, which also ends a cycle in a faulty stream.
const MAX_DEPTH: usize = 32;

/// An entity as one capture has it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Member {
    pub id: u64,
    pub visual: Name,
    /// This is its companion's row, if it has one.
    pub row: Option<Row>,
    pub placement: Placement,
    pub throw: Option<Vec3>,
}

/// An entity, and then those of its ancestors that have visuals.
#[derive(Debug)]
pub(crate) struct Lineage(SmallVec<[Member; 3]>);

/// Where an entity is drawn, and what it stands on.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stance {
    pub placement: Placement,
    /// These are the footing and the own y of the topmost of its lineage.
    pub footing: Footing,
    pub root_height: f32,
    pub is_seated: bool,
    /// A rider is drawn here, on its mount as that is posed.
    pub in_saddle: Placement,
    /// This is its own throw, or else that of the nearest ancestor that has one.
    pub throw: Option<Vec3>,
}

impl Lineage {
    /// Reads a slot's lineage. `identify` gives the id, the visual and any row of a slot's entity.
    /// If `contents` has no placement for the slot, it is taken from `previous`.
    pub fn of(
        slot: Slot,
        contents: &Contents,
        previous: Option<&Contents>,
        parents: &ParentMap,
        identify: impl Fn(Slot) -> Option<(u64, Name, Option<Row>)>,
    ) -> Option<Self> {
        let member = |slot| {
            let (id, visual, row) = identify(slot)?;
            let placement = contents.placement(slot).or_else(|| previous?.placement(slot))?;
            Some(Member { id, visual, row, placement, throw: contents.throw(slot) })
        };
        let ancestors = std::iter::successors(parents.get(slot), |&slot| parents.get(slot));
        let ancestors = ancestors.take(MAX_DEPTH).filter_map(member);
        Some(Self(std::iter::once(member(slot)?).chain(ancestors).collect()))
    }

    pub fn members(&self) -> &[Member] {
        &self.0
    }
}

impl Stance {
    /// Places the first of `members`, which are a [`Lineage`]'s at `time`.
    pub fn of(
        members: &[Member],
        time: f64,
        scene: &Scene,
        prefabs: &PrefabRegistry,
        ground: &Ground,
    ) -> Option<Self> {
        let (own, root) = (members.first()?, members.last()?);
        let prefab = |member: &Member| prefabs.compiled(prefabs.find(member.visual)?);
        let stander = root.row.map_or_else(
            || {
                let look = prefab(root).and_then(|prefab| prefab.look_of(root.id));
                Stander::New(look, prefab(root).and_then(|prefab| prefab.footing()))
            },
            Stander::Row,
        );
        let (mut placement, footing) = on_terrain(scene, stander, ground.raise(root.placement));
        let (mut is_seated, mut in_saddle) = (false, placement);
        for [child, parent] in members.array_windows().rev() {
            if let Some((rider, mount)) = prefab(child).zip(prefab(parent))
                && let Some(seat) = mount.seat_for(rider)
            {
                let at_rest = seat.at_rest(scene, mount.look_of(parent.id));
                let posed = parent.row.map_or(at_rest, |row| seat.posed_at(scene, row, time));
                (placement, in_saddle) = (placement.then(&at_rest), in_saddle.then(&posed));
                is_seated = true;
            }
            let relative = child.placement.relative_to(&parent.placement);
            (placement, in_saddle) = (placement.then(&relative), in_saddle.then(&relative));
        }
        if !placement.is_finite() || !is_seated && scene.terrain().is_none() {
            placement = ground.raise(own.placement);
        }
        let throw = members.iter().find_map(|member| member.throw);
        Some(Self {
            placement,
            footing,
            root_height: root.placement.translation.y,
            is_seated,
            in_saddle: if is_seated && in_saddle.is_finite() { in_saddle } else { placement },
            throw,
        })
    }
}

impl Companions {
    /// Lets [`stance`](Self::stance) find the parents in a capture, if any of its events needs them.
    pub fn index_parents(&mut self, contents: &Contents) {
        if !(contents.cues.is_empty() && contents.deaths.is_empty()) {
            self.children.parents[1].update(contents);
        }
    }

    /// Works out where a slot's entity is drawn in a capture. `previous` is the capture directly
    /// before, if that is known. Parents count only if `parents`, or else the last index, is of this capture.
    pub fn stance(
        &self,
        scene: &Scene,
        slot: Slot,
        contents: &Contents,
        previous: Option<&Contents>,
        parents: Option<&ParentMap>,
        prefabs: &PrefabRegistry,
    ) -> Option<Stance> {
        let none = ParentMap::default();
        let parents = parents.or(self.children.parents.iter().find(|it| it.is_of(contents)));
        let identify = |slot| {
            let entry = self.table.get(slot)?;
            Some((entry.id, prefabs.visual(entry.prefab), entry.row()))
        };
        let lineage = Lineage::of(slot, contents, previous, parents.unwrap_or(&none), identify)?;
        Stance::of(lineage.members(), contents.stamp.time, scene, prefabs, &self.ground)
    }
}
