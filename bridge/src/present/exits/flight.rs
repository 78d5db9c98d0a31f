//! The path of a body, or of a thing that it drops, as a function of time. It flies ballistically,
//! slides to a stop, and on the way turns to lie on the slope where it will rest.

use glam::{Quat, Vec2, Vec3, Vec3Swizzles};
use throng_presentation::Placement;

use super::resting::{Floor, MAX_SLOPE, Plane, RestingPose};

/// Gravity is in metres a second squared.
const GRAVITY: f32 = 9.81;
/// After landing, it slows evenly to a stop in this many seconds.
const SLIDE_SECONDS: f32 = 0.3;
/// It keeps this share of its level speed when it lands.
const SLIDE_SHARE: f32 = 0.6;
/// A faster throw is slowed to this many metres a second.
const MAX_SPEED: f32 = 1000.0;
/// What has not landed after this many seconds is put on the ground.
const MAX_FLIGHT_SECONDS: f32 = 1000.0;
/// A slip to better ground takes this many seconds.
const SLIP_SECONDS: f32 = 0.6;
/// A drop of at least this many metres is looked for at this many moments of the slide and the slip.
const MIN_EDGE_HEIGHT: f32 = 0.1;
const EDGE_STEPS: u8 = 48;

/// A fall over an edge after the landing.
#[derive(Clone, Copy, Debug)]
struct Edge {
    /// These are seconds after the landing.
    start: f32,
    end: f32,
    /// It leaves the floor at this height, and at this speed downwards.
    height: f32,
    speed: f32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Flight {
    /// Its translation is that of the pivot.
    start: Placement,
    velocity: Vec3,
    level: RestingPose,
    /// It lands, and has finished turning, this many seconds after the start.
    landing: f32,
    turning: f32,
    /// After landing it slides this far, and slips this far to ground that it can lie on.
    slide: Vec2,
    slip: Vec2,
    /// It lands this far from the floor, which is below it if it started there.
    gap: f32,
    edge: Option<Edge>,
    /// On the slope it has this rotation, and its pivot is this far above the floor under that.
    rest_rotation: Quat,
    rest_height: f32,
}

impl Flight {
    /// Plans a flight from `start`. It takes at least `turning` seconds to turn.
    pub fn new(
        start: Placement,
        velocity: Vec3,
        level: RestingPose,
        turning: f32,
        floor: Floor<'_>,
    ) -> Self {
        let translation = start.translation + start.rotation * level.pivot;
        let mut flight = Self {
            start: Placement { translation, ..start },
            velocity: (velocity.as_dvec3().clamp_length_max(MAX_SPEED.into())).as_vec3(),
            level,
            landing: 0.0,
            turning,
            slide: Vec2::ZERO,
            slip: Vec2::ZERO,
            gap: (translation.y - floor.height(translation.xz()) - level.clearance).min(0.0),
            edge: None,
            rest_rotation: level.rotation,
            rest_height: level.clearance,
        };
        flight.landing = flight.find_landing(floor);
        flight.turning = turning.max(flight.landing);
        let landed = flight.in_air(flight.landing).xz();
        let slide = 0.5 * SLIDE_SECONDS * SLIDE_SHARE * flight.velocity.xz();
        // It slides less uphill, and no further than a wall or the foot of an edge.
        let (wall, edge) = floor.wall_and_edge(landed, slide);
        let slide = slide * wall.min(edge);
        let rise = (floor.height(landed + slide) - floor.height(landed)) / slide.length().max(1e-6);
        flight.slide = slide * (1.0 - rise).clamp(0.0, 1.0);
        flight.fit_to_slope(floor);
        flight
    }

    /// Finds how it lies at the end of its slide, by fitting a plane to the ground under it.
    pub fn fit_to_slope(&mut self, floor: Floor<'_>) {
        let RestingPose { rotation, clearance, .. } = self.level;
        let stop = self.in_air(self.landing).xz() + self.slide;
        let (slip, Plane { height, slope, .. }) = self.level.bed_near(stop, floor);
        self.slip = slip;
        self.edge = self.find_edge(floor);
        let normal = Vec3::new(-slope.x, 1.0, -slope.y).normalize_or(Vec3::Y);
        self.rest_rotation = Quat::from_rotation_arc(Vec3::Y, normal) * rotation;
        let height = height + clearance / normal.y.max(0.1);
        self.rest_height = if height.is_finite() { height } else { clearance };
    }

    /// It is at rest from this many seconds after the start.
    pub fn duration(&self) -> f32 {
        let settling = if self.slip == Vec2::ZERO { SLIDE_SECONDS } else { SLIP_SECONDS };
        self.turning.max(self.landing + settling.max(self.edge.map_or(0.0, |edge| edge.end)))
    }

    /// Gives where it is, this many seconds after the start.
    #[inline]
    pub fn at(&self, age: f32, floor: Floor<'_>) -> Placement {
        let turned = eased(age / self.turning);
        let mut pivot = self.in_air(age.clamp(0.0, self.landing));
        if age >= self.landing {
            let since = age - self.landing;
            let (shift, left) = self.on_ground(since);
            let at = pivot.xz() + shift;
            let mut y = floor.height(at);
            if let Some(Edge { start, end, height, speed }) = self.edge
                && since > start
                && since < end
            {
                y = y.max(height - (speed + 0.5 * GRAVITY * (since - start)) * (since - start));
            }
            pivot = Vec3::new(at.x, y + self.level.clearance + self.gap * left, at.y);
        }
        pivot.y += (self.rest_height - self.level.clearance) * turned;
        let rotation = self.start.rotation.lerp(self.rest_rotation, turned);
        Placement { translation: pivot - rotation * self.level.pivot, rotation, ..self.start }
    }

    /// Gives its velocity while it is in the air, and none once it has landed.
    pub fn velocity_at(&self, age: f32) -> Vec3 {
        if age < self.landing { self.velocity - Vec3::Y * GRAVITY * age } else { Vec3::ZERO }
    }

    fn in_air(&self, age: f32) -> Vec3 {
        self.start.translation + (self.velocity - Vec3::Y * (0.5 * GRAVITY * age)) * age
    }

    /// Gives how far it has gone this many seconds after landing, and the share of its slide's time
    /// that is left.
    #[inline]
    fn on_ground(&self, since: f32) -> (Vec2, f32) {
        let left = 1.0 - (since / SLIDE_SECONDS).min(1.0);
        (self.slide * (1.0 - left * left) + self.slip * eased(since / SLIP_SECONDS), left)
    }

    /// Finds where the ground first drops away too steeply to be followed after the landing.
    fn find_edge(&self, floor: Floor<'_>) -> Option<Edge> {
        let landed = self.in_air(self.landing).xz();
        let point = |since: f32| {
            let at = landed + self.on_ground(since).0;
            (at, floor.height(at))
        };
        // What lands against a cliff is as high as its arc had it, which the floor there need not be.
        let mut before = (landed, self.in_air(self.landing).y - self.level.clearance - self.gap);
        let lowest = point(SLIP_SECONDS).1;
        if before.1 - lowest <= MIN_EDGE_HEIGHT {
            return None;
        }
        (0..EDGE_STEPS).find_map(|step| {
            let [start, next] =
                [step, step + 1].map(|it| SLIP_SECONDS * f32::from(it) / f32::from(EDGE_STEPS));
            let (at, height) = std::mem::replace(&mut before, point(next));
            let speed =
                if step == 0 { (GRAVITY * self.landing - self.velocity.y).max(0.0) } else { 0.0 };
            let lands_at = (speed * speed + 2.0 * GRAVITY * (height - lowest).max(0.0)).sqrt();
            let end = start + (lands_at - speed) / GRAVITY;
            let is_steep = height - before.1 > MAX_SLOPE * at.distance(before.0) + 1e-3;
            is_steep.then_some(Edge { start, end, height, speed })
        })
    }

    /// Steps along the arc until it is under the floor, and then bisects that step.
    fn find_landing(&self, floor: Floor<'_>) -> f32 {
        let height = |age: f32| {
            let at = self.in_air(age);
            at.y - floor.height(at.xz()) - self.level.clearance - self.gap
        };
        if self.velocity == Vec3::ZERO && height(0.0) < 1e-4 {
            return 0.0;
        }
        let (mut before, mut after) = (0.0, 0.03);
        while height(after) > 0.0 && after < MAX_FLIGHT_SECONDS {
            (before, after) = (after, 1.03 * after + 0.03);
        }
        for _ in 0..14 {
            let middle = f32::midpoint(before, after);
            *(if height(middle) > 0.0 { &mut before } else { &mut after }) = middle;
        }
        before
    }
}

fn eased(share: f32) -> f32 {
    let share = share.clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}
