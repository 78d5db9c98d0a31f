//! Defines the components of a fighter.

use serde::{Deserialize, Serialize};
use throng_sim::{
    Component, Entity, Transform,
    glam::{Vec2, Vec3, Vec3Swizzles},
};

/// The walking speed is in metres a second.
pub(crate) const WALK_SPEED: f32 = 1.5;
/// The running speed is in metres a second.
pub(crate) const RUN_SPEED: f32 = 4.0;
/// A sword hits an enemy up to this many metres away.
pub(crate) const SWORD_REACH: f32 = 2.5;
/// Blows land and arrows leave this many metres above the ground.
pub(crate) const CHEST_HEIGHT: f32 = 1.3;

/// Returns a transform's place on the ground, as X and Z.
pub(crate) fn ground_position(transform: &Transform) -> Vec2 {
    transform.translation.xz()
}

/// Returns a place on the ground, at a height.
pub(crate) fn at_height(place: Vec2, height: f32) -> Vec3 {
    Vec3::new(place.x, height, place.y)
}

/// A `Team` is the army that a fighter belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Team {
    /// Red is the hero's army. On the middle front it faces +Z.
    Red,
    /// Blue is the other army.
    Blue,
}

impl Component for Team {}

/// A `Velocity` says how fast a fighter or an arrow really moves, in metres a second.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Velocity(pub Vec3);

impl Component for Velocity {}

/// `Health` says how much more damage a fighter can take.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
#[doc(alias = "hit_points")]
pub struct Health {
    /// The fighter has this many points left.
    pub current: u16,
    /// The fighter has this many points when it is unhurt.
    pub max: u16,
}

impl Component for Health {}

impl Health {
    pub(crate) fn full(max: u16) -> Self {
        Self { current: max, max }
    }

    /// Returns the share that is left, from 0 to 1.
    #[inline]
    pub fn fraction(&self) -> f32 {
        f32::from(self.current) / f32::from(self.max.max(1))
    }
}

/// `Ai` is the state of a fighter's finite-state machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Ai {
    /// The fighter has no target, and goes to its post or waits there.
    Idle,
    /// The fighter closes in on an enemy.
    Chase(Entity),
    /// The fighter strikes or shoots at an enemy.
    Attack(Entity),
}

impl Component for Ai {}

impl Ai {
    /// Returns the enemy, which may have died in this tick.
    pub fn target(&self) -> Option<Entity> {
        match *self {
            Self::Idle => None,
            Self::Chase(target) | Self::Attack(target) => Some(target),
        }
    }
}

/// A `WeaponKind` says how a weapon attacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum WeaponKind {
    /// A sword strikes an enemy within about two metres.
    Sword,
    /// A bow shoots arrows over the front.
    Bow,
}

/// A `Weapon` holds a fighter's weapon and the timers of its attack.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Weapon {
    /// The kind decides how it attacks.
    pub kind: WeaponKind,
    /// An average blow does this many points of damage.
    pub power: u8,
    /// The blow lands or the arrow leaves in this many ticks. It is 0 if no attack is under way.
    pub windup: u8,
    /// It can be used again in this many ticks.
    pub cooldown: u8,
}

impl Component for Weapon {}

impl Weapon {
    pub(crate) fn new(kind: WeaponKind, power: u8) -> Self {
        Self { kind, power, windup: 0, cooldown: 0 }
    }
}

/// Says how a fighter wants to move. Its neighbours decide how much of that comes true.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Intent {
    /// The velocity is in metres a second along X and Z.
    pub(crate) velocity: Vec2,
    /// The fighter turns to this direction, which may have any length. Zero keeps the heading.
    pub(crate) facing: Vec2,
}

impl Component for Intent {}
