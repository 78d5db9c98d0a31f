//! The bodies that fall, settle, are thrown or drop things. Only those that are still on the move
//! cost anything in a frame.

use std::collections::HashMap;
use std::f32::consts::TAU;

use glam::{Quat, Vec2, Vec3, Vec3Swizzles};
use smallvec::SmallVec;
use throng_presentation::writer::{Dropped, Row, SceneWriter};
use throng_presentation::{NodeId, Placement, Scene};

use super::body::Body;
use super::flight::Flight;
use super::paths::{MovingPaths, Path};
use super::resting::{Floor, RestingPose};
use crate::prefab::compiled::CompiledPrefab;
use crate::prefab::variety::hash_to_unit;
use crate::present::companions::ground::Ground;
use crate::recycle::{is_oversized, trim};

/// A body takes this share of its clip to lean onto the slope, within these limits in seconds.
const TURNING_SHARE: f32 = 0.6;
const TURNING_LIMITS: [f32; 2] = [0.3, 0.8];
/// A throw turns a body to fall its way if it is at least this many metres a second over the ground.
const MIN_TURNING_SPEED: f32 = 0.5;
/// A dropped thing is tossed aside at between these speeds, and up at the second, in metres a second.
const TOSS_SPEEDS: [f32; 2] = [0.5, 1.4];

#[derive(Debug)]
struct Fall {
    id: u64,
    exit: usize,
    death_time: f64,
    /// This is where it died, and its [`Floor::base`].
    start: Placement,
    base: f32,
    /// A body that only drops things has none.
    own: Option<Path>,
    dropped: SmallVec<[Path; 2]>,
}

impl Fall {
    /// Takes the things off the body, and starts their flights.
    fn release(&mut self, scene: &mut Scene, body: Row, prefab: &CompiledPrefab, ground: &Ground) {
        let exit = prefab.exit(self.exit);
        let mut things = SmallVec::<[Dropped; 8]>::new();
        exit.fall
            .drops
            .iter()
            .for_each(|drops| drops.release(scene, body, |thing| things.push(thing)));
        let floor = Floor { scene, ground, base: self.base };
        let flight = self.own.map(|path| path.flight);
        let holder = flight.map_or(self.start, |flight| flight.at(exit.fall.release, floor));
        let carried = flight.map_or(Vec3::ZERO, |flight| flight.velocity_at(exit.fall.release));
        for (salt, thing) in (0..).step_by(3).zip(things) {
            let [turn, speed, spin] = [0, 1, 2].map(|it| hash_to_unit(self.id, 100 + salt + it));
            let start = holder.then(&thing.placement);
            let outward = (start.translation - holder.translation).xz().normalize_or(Vec2::X);
            let [least, most] = TOSS_SPEEDS;
            let toss = Vec2::from_angle(2.0 * turn - 1.0).rotate(outward)
                * (least + (most - least) * speed);
            let velocity = 0.7 * carried + Vec3::new(toss.x, most, toss.y);
            let pose = lying_flat(&start, thing.bounds, 0.3 * TAU * (spin - 0.5));
            self.dropped.push(Path {
                node: thing.node,
                start_time: self.death_time + f64::from(exit.fall.release),
                flight: Flight::new(start, velocity, pose, 0.2, floor),
                base: self.base,
                offset: None,
            });
        }
    }
}

/// The falls of one prefab's bodies.
#[derive(Debug, Default)]
pub(super) struct Falls {
    by_body: HashMap<NodeId, Fall>,
    moving: MovingPaths,
    /// These bodies are yet to drop their things, at these times.
    holding: Vec<(NodeId, f64)>,
}

impl Falls {
    /// Starts whatever movement a new body's exit has.
    pub fn start(
        &mut self,
        scene: &Scene,
        node: NodeId,
        body: &Body,
        prefab: &CompiledPrefab,
        ground: &Ground,
    ) {
        let exit = prefab.exit(body.exit);
        if !(body.falls || exit.fall.drops.is_some()) || !body.placement.is_finite() {
            return;
        }
        let flight = body.falls.then(|| {
            let pose = upright(body, exit.fall.final_bounds(scene, prefab.look_of(0)));
            let turning =
                (TURNING_SHARE * exit.clip_end as f32).clamp(TURNING_LIMITS[0], TURNING_LIMITS[1]);
            Flight::new(
                body.placement,
                body.throw,
                pose,
                turning,
                Floor { scene, ground, base: body.floor },
            )
        });
        let start = body.placement;
        let offset = body.in_saddle.map(|saddle| {
            (saddle.translation - start.translation, saddle.rotation * start.rotation.inverse())
        });
        let (id, death_time, base) = (body.id, body.time, body.floor);
        let own = flight.map(|flight| Path { node, start_time: death_time, flight, base, offset });
        own.into_iter().for_each(|path| self.moving.push(path));
        if exit.fall.drops.is_some() {
            self.holding.push((node, death_time + f64::from(exit.fall.release)));
        }
        let fall =
            Fall { id, exit: body.exit, death_time, start, base, own, dropped: SmallVec::new() };
        self.by_body.insert(node, fall);
    }

    /// Brings all that is on the move to the writer's time.
    pub fn advance(
        &mut self,
        writer: &mut SceneWriter<'_>,
        prefab: &CompiledPrefab,
        ground: &Ground,
    ) {
        let time = writer.effective_time();
        for (node, _) in self.holding.extract_if(.., |&mut (_, release)| release <= time) {
            if let Some((fall, row)) = self.by_body.get_mut(&node).zip(Row::of(writer, node)) {
                fall.release(writer, row, prefab, ground);
                fall.dropped.iter().for_each(|&path| self.moving.push(path));
            }
        }
        self.moving.advance(writer, ground);
    }

    /// Lowers what a body has dropped by `depth`, and the body too if it was still falling when it
    /// began to sink at the time `since`. Returns whether it moved the body.
    pub fn sink(
        &self,
        writer: &mut SceneWriter<'_>,
        body: NodeId,
        ground: &Ground,
        since: f64,
        depth: f32,
    ) -> bool {
        self.by_body.get(&body).is_some_and(|fall| {
            // One that was at rest sinks where it is, since the user may have moved it.
            let own = fall.own.as_ref().filter(|path| !path.has_ended(since));
            for path in own.into_iter().chain(&fall.dropped) {
                let mut placement = path.at(writer.effective_time(), writer, ground);
                placement.translation.y -= depth;
                Row::of(writer, path.node).into_iter().for_each(|row| writer.place(row, placement));
            }
            own.is_some()
        })
    }

    /// Lists the nodes of what a body has dropped.
    pub fn dropped_by(&self, body: NodeId) -> impl Iterator<Item = NodeId> {
        self.by_body.get(&body).into_iter().flat_map(|fall| &fall.dropped).map(|path| path.node)
    }

    /// Forgets a body, and destroys what it has dropped.
    pub fn remove(&mut self, scene: &mut Scene, body: NodeId) {
        if !self.by_body.is_empty()
            && let Some(fall) = self.by_body.remove(&body)
        {
            fall.dropped.iter().for_each(|path| _ = scene.destroy(path.node));
        }
    }

    /// Lays everything on the ground again, after that has changed.
    pub fn refit(&mut self, scene: &Scene, ground: &Ground) {
        self.moving.clear();
        for fall in self.by_body.values_mut() {
            for path in fall.own.iter_mut().chain(&mut fall.dropped) {
                path.flight.fit_to_slope(Floor { scene, ground, base: path.base });
                self.moving.push(*path);
            }
        }
    }

    /// Gives back the memory that this many bodies do not need.
    pub fn trim(&mut self, needed: usize) {
        if is_oversized(self.by_body.capacity(), needed) {
            self.by_body.shrink_to(needed);
        }
        self.moving.trim(needed);
        trim(&mut self.holding, needed);
    }
}

/// Returns the pose of a body whose node is upright. `bounds` are those of the end of its clip.
fn upright(body: &Body, [min, max]: [Vec3; 2]) -> RestingPose {
    let Placement { rotation, scale, .. } = body.placement;
    // A node that points straight up or down still has a level X axis.
    let heading = (rotation * Vec3::Z).xz().try_normalize();
    let mut heading =
        heading.unwrap_or_else(|| (rotation * Vec3::X).xz().normalize_or(Vec2::X).perp());
    let (centre, half_extent) =
        ((min.midpoint(max) * scale).xz(), (0.5 * (max - min) * scale).xz().abs());
    let in_world = |heading: Vec2| -heading.perp() * centre.x + heading * centre.y;
    let clip_falls_over = centre.length() > 0.25 * half_extent.max_element();
    if clip_falls_over && body.throw.xz().length() >= MIN_TURNING_SPEED {
        heading =
            Vec2::from_angle(in_world(heading).angle_to(body.throw.xz().normalize_or(Vec2::Y)))
                .rotate(heading);
    }
    RestingPose {
        rotation: Quat::from_rotation_y(heading.x.atan2(heading.y)),
        pivot: Vec3::ZERO,
        clearance: 0.0,
        centre: in_world(heading),
        heading,
        half_extent,
    }
}

/// Returns the pose of a thing that has tipped over onto its broadest side, and turned by `spin`.
fn lying_flat(start: &Placement, [min, max]: [Vec3; 2], spin: f32) -> RestingPose {
    let half = (0.5 * (max - min) * start.scale).abs();
    let thin = half.min_position();
    let face = start.rotation * Vec3::AXES[thin];
    let tip = Quat::from_rotation_arc(face * face.y.signum(), Vec3::Y);
    let rotation = Quat::from_rotation_y(spin) * tip * start.rotation;
    let [ahead, aside] = [1, 2].map(|step| (thin + step) % 3);
    RestingPose {
        rotation,
        pivot: min.midpoint(max) * start.scale,
        // Only its thickest point reaches the side of its box, so it is let a little into the ground.
        clearance: 0.7 * half[thin],
        centre: Vec2::ZERO,
        heading: (rotation * Vec3::AXES[ahead]).xz().normalize_or(Vec2::Y),
        half_extent: Vec2::new(half[aside], half[ahead]),
    }
}
