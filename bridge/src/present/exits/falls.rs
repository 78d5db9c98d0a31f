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
/// A rider's body goes from its mount's pose to its own path in this many seconds.
const UNSEATING_SECONDS: f32 = 0.3;

#[derive(Debug)]
struct Fall {
    id: u64,
    exit: usize,
    death_time: f64,
    /// This is where it died, and its [`Floor::base`].
    start: Placement,
    base: f32,
    in_saddle: Option<Placement>,
    /// A body that only drops things has none.
    flight: Option<Flight>,
    has_released: bool,
    /// Their flights start at the exit's release.
    dropped: SmallVec<[(NodeId, Flight); 2]>,
}

impl Fall {
    /// Places the body and its things as they are at the writer's time, and `depth` metres lower.
    /// Returns whether they will move again.
    fn place(
        &self,
        writer: &mut SceneWriter<'_>,
        body: NodeId,
        release: f32,
        ground: &Ground,
        depth: f32,
    ) -> bool {
        let age = (writer.effective_time() - self.death_time) as f32;
        let own = self.flight.iter().map(|flight| (body, flight, age));
        let dropped = self.dropped.iter().map(|(node, flight)| (*node, flight, age - release));
        own.chain(dropped).fold(false, |moves, (node, flight, age)| {
            let mut placement = flight.at(age, Floor { scene: writer, ground, base: self.base });
            placement.translation.y -= depth;
            if let Some(saddle) = self.in_saddle.filter(|_| node == body) {
                let left = 1.0 - (age / UNSEATING_SECONDS).clamp(0.0, 1.0);
                let turn = saddle.rotation * self.start.rotation.inverse();
                placement.translation += (saddle.translation - self.start.translation) * left;
                placement.rotation = Quat::IDENTITY.slerp(turn, left) * placement.rotation;
            }
            Row::of(writer, node).into_iter().for_each(|row| writer.place(row, placement));
            moves || age < flight.duration()
        })
    }

    /// Takes the things off the body, and starts their flights.
    fn release(&mut self, scene: &mut Scene, body: Row, prefab: &CompiledPrefab, ground: &Ground) {
        let exit = prefab.exit(self.exit);
        let mut things = SmallVec::<[Dropped; 8]>::new();
        exit.fall
            .drops
            .iter()
            .for_each(|drops| drops.release(scene, body, |thing| things.push(thing)));
        let floor = Floor { scene, ground, base: self.base };
        let holder = self.flight.map_or(self.start, |flight| flight.at(exit.fall.release, floor));
        let carried =
            self.flight.map_or(Vec3::ZERO, |flight| flight.velocity_at(exit.fall.release));
        for (salt, thing) in (0..).step_by(3).zip(things) {
            let [turn, speed, spin] = [0, 1, 2].map(|it| hash_to_unit(self.id, 100 + salt + it));
            let start = holder.then(&thing.placement);
            let outward = (start.translation - holder.translation).xz().normalize_or(Vec2::X);
            let [least, most] = TOSS_SPEEDS;
            let toss = Vec2::from_angle(2.0 * turn - 1.0).rotate(outward)
                * (least + (most - least) * speed);
            let velocity = 0.7 * carried + Vec3::new(toss.x, most, toss.y);
            let pose = lying_flat(&start, thing.bounds, 0.3 * TAU * (spin - 0.5));
            self.dropped.push((thing.node, Flight::new(start, velocity, pose, 0.2, floor)));
        }
    }
}

/// The falls of one prefab's bodies.
#[derive(Debug, Default)]
pub(super) struct Falls {
    by_body: HashMap<NodeId, Fall>,
    moving: Vec<NodeId>,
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
        let fall = Fall {
            id: body.id,
            exit: body.exit,
            death_time: body.time,
            start: body.placement,
            base: body.floor,
            in_saddle: body.in_saddle,
            flight,
            has_released: exit.fall.drops.is_none(),
            dropped: SmallVec::new(),
        };
        self.by_body.insert(node, fall);
        self.moving.push(node);
    }

    /// Brings all that is on the move to the writer's time.
    pub fn advance(
        &mut self,
        writer: &mut SceneWriter<'_>,
        prefab: &CompiledPrefab,
        ground: &Ground,
    ) {
        self.moving.retain(|&node| {
            let Some(fall) = self.by_body.get_mut(&node) else { return false };
            let release = prefab.exit(fall.exit).fall.release;
            if !fall.has_released && writer.effective_time() >= fall.death_time + f64::from(release)
            {
                fall.has_released = true;
                Row::of(writer, node)
                    .into_iter()
                    .for_each(|it| fall.release(writer, it, prefab, ground));
            }
            fall.place(writer, node, release, ground, 0.0) || !fall.has_released
        });
    }

    /// Lowers a body that falls, and what it has dropped, by `depth`. Returns whether it moved the body.
    pub fn sink(
        &self,
        writer: &mut SceneWriter<'_>,
        body: NodeId,
        prefab: &CompiledPrefab,
        ground: &Ground,
        depth: f32,
    ) -> bool {
        self.by_body.get(&body).is_some_and(|fall| {
            fall.place(writer, body, prefab.exit(fall.exit).fall.release, ground, depth);
            fall.flight.is_some()
        })
    }

    /// Lists the nodes of what a body has dropped.
    pub fn dropped_by(&self, body: NodeId) -> impl Iterator<Item = NodeId> {
        self.by_body.get(&body).into_iter().flat_map(|fall| &fall.dropped).map(|it| it.0)
    }

    /// Forgets a body, and destroys what it has dropped.
    pub fn remove(&mut self, scene: &mut Scene, body: NodeId) {
        if !self.by_body.is_empty() {
            self.dropped_by(body).for_each(|node| _ = scene.destroy(node));
            self.by_body.remove(&body);
        }
    }

    /// Lays everything on the ground again, after that has changed.
    pub fn refit(&mut self, scene: &Scene, ground: &Ground) {
        self.moving.clear();
        for (&node, fall) in &mut self.by_body {
            let flights = fall.flight.iter_mut().chain(fall.dropped.iter_mut().map(|it| &mut it.1));
            flights
                .for_each(|flight| flight.fit_to_slope(Floor { scene, ground, base: fall.base }));
            self.moving.push(node);
        }
        // The order decides which rows dropped things get, and must not depend on the hasher's seed.
        self.moving.sort_unstable();
    }

    /// Gives back the memory that this many bodies do not need.
    pub fn trim(&mut self, needed: usize) {
        if is_oversized(self.by_body.capacity(), needed) {
            self.by_body.shrink_to(needed);
        }
        trim(&mut self.moving, needed);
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
