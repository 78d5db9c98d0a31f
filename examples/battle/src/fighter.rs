//! What a fighter is made of.

use serde::{Deserialize, Serialize};
use throng_sim::{
    Component, Entity, Transform,
    glam::{Vec2, Vec3, Vec3Swizzles},
};

/// Metres a second.
pub(crate) const WALK: f32 = 1.5;
/// Metres a second.
pub(crate) const RUN: f32 = 4.0;
/// Metres from a fighter to the farthest enemy that its sword can hit.
pub(crate) const REACH: f32 = 2.5;
/// Metres above the ground at which blows land and arrows leave.
pub(crate) const CHEST: f32 = 1.3;

/// A transform's place on the ground, as X and Z.
pub(crate) fn ground(transform: &Transform) -> Vec2 {
    transform.translation.xz()
}

/// A place on the ground, at a height.
pub(crate) fn lifted(place: Vec2, height: f32) -> Vec3 {
    Vec3::new(place.x, height, place.y)
}

/// The army that a fighter belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Team {
    /// The hero's army. On the middle front it faces +Z.
    Red,
    /// The other army.
    Blue,
}

impl Component for Team {}

/// How fast a fighter or an arrow really moves, in metres a second.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Velocity(pub Vec3);

impl Component for Velocity {}

/// How much more a fighter can take.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Health {
    /// Points left.
    pub current: u16,
    /// Points when unhurt.
    pub max: u16,
}

impl Component for Health {}

impl Health {
    pub(crate) fn full(max: u16) -> Self {
        Self { current: max, max }
    }

    /// The share that is left, from 0 to 1.
    #[inline]
    pub fn fraction(&self) -> f32 {
        f32::from(self.current) / f32::from(self.max.max(1))
    }
}

/// What a fighter is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Ai {
    /// It has no target, and goes to its post or waits there.
    Idle,
    /// It closes in on an enemy.
    Chase(Entity),
    /// It strikes or shoots at an enemy.
    Attack(Entity),
}

impl Component for Ai {}

impl Ai {
    /// The enemy, which may have died in this tick.
    pub fn target(&self) -> Option<Entity> {
        match *self {
            Self::Idle => None,
            Self::Chase(target) | Self::Attack(target) => Some(target),
        }
    }
}

/// The sorts of weapon.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum WeaponKind {
    /// Strikes an enemy within about two metres.
    Sword,
    /// Shoots arrows over the front.
    Bow,
}

/// A fighter's weapon, and how far along its use is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Weapon {
    /// What it is.
    pub kind: WeaponKind,
    /// Points of damage in an average blow.
    pub power: u8,
    /// Ticks until the blow lands or the arrow leaves, or 0 if none is under way.
    pub windup: u8,
    /// Ticks until it can be used again.
    pub cooldown: u8,
}

impl Component for Weapon {}

impl Weapon {
    pub(crate) fn new(kind: WeaponKind, power: u8) -> Self {
        Self { kind, power, windup: 0, cooldown: 0 }
    }
}

/// How a fighter wants to move. Its neighbours decide how much of that comes true.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Intent {
    /// Metres a second along X and Z.
    pub(crate) velocity: Vec2,
    /// The direction to turn to, of any length. Zero keeps the heading.
    pub(crate) facing: Vec2,
}

impl Component for Intent {}
