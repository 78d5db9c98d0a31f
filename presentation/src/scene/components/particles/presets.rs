//! Emitters that most scenes want.

use glam::Vec3;

use super::emitter::Emitter;
use crate::color::Color;

impl Emitter {
    /// Hot streaks, as of steel on steel. They are gone in 0.6 s.
    pub fn sparks() -> Self {
        Self::new()
            .count(18)
            .rate(40.0)
            .life(0.25, 0.6)
            .speed(1.5, 5.5)
            .cone(Vec3::Y, 1.9)
            .gravity(Vec3::new(0.0, -9.8, 0.0))
            .drag(1.5)
            .stretch(0.055)
            .sizes([0.034, 0.028, 0.016])
            .colors([
                Color::linear(3.0, 1.9, 0.6),
                Color::linear(2.6, 0.8, 0.08),
                Color::linear(2.0, 0.35, 0.02),
                Color::linear(1.0, 0.1, 0.0).with_alpha(0.0),
            ])
            .glowing(0.6)
    }

    /// A torch's flame, about 40 cm tall.
    pub fn flame() -> Self {
        Self::new()
            .rate(70.0)
            .life(0.28, 0.55)
            .speed(0.15, 0.4)
            .cone(Vec3::Y, 0.5)
            .radius(0.055)
            .gravity(Vec3::new(0.0, 3.2, 0.0))
            .drag(1.0)
            .inherit(0.8)
            .stretch(0.13)
            .sizes([0.11, 0.17, 0.12, 0.03])
            .colors([
                Color::linear(1.0, 0.62, 0.16).with_alpha(0.45),
                Color::linear(1.0, 0.33, 0.03).with_alpha(0.8),
                Color::linear(1.0, 0.14, 0.005).with_alpha(0.8),
                Color::linear(0.8, 0.06, 0.0).with_alpha(0.0),
            ])
            .glowing(0.6)
            .warm()
    }

    /// A burst of fire about 3 m across, with sparks and then smoke. It is brighter than white, so it
    /// is made for a picture with tone mapping.
    #[doc(alias = "explosion")]
    pub fn fireball() -> Self {
        let soot = Color::linear(0.05, 0.045, 0.04);
        let billow = Self::new().radius(0.3).gravity(Vec3::Y * 3.0).drag(4.0);
        let smoke = billow
            .clone()
            .count(40)
            .life(1.2, 2.0)
            .speed(2.0, 5.5)
            .sizes([0.5, 1.3, 1.7])
            .colors([0.0, 0.6, 0.45, 0.2, 0.0].map(|alpha| soot.with_alpha(alpha)));
        let fire = billow
            .count(140)
            .life(0.35, 1.0)
            .speed(1.5, 6.0)
            .sizes([0.6, 1.1, 1.1, 0.8])
            .colors([
                Color::linear(4.5, 2.6, 0.3),
                Color::linear(3.6, 1.5, 0.08),
                Color::linear(2.4, 0.6, 0.01),
                Color::linear(1.0, 0.14, 0.0).with_alpha(0.5),
                Color::linear(0.05, 0.01, 0.0).with_alpha(0.0),
            ])
            .glowing(0.9);
        smoke.and(fire).and(Self::sparks().count(50).speed(4.0, 11.0).life(0.4, 1.0))
    }

    /// A thin plume that rises about 1.5 m.
    pub fn smoke() -> Self {
        let grey = Color::linear(0.16, 0.15, 0.145);
        Self::new()
            .rate(14.0)
            .count(8)
            .life(1.4, 2.2)
            .speed(0.5, 0.8)
            .cone(Vec3::Y, 0.3)
            .radius(0.04)
            .gravity(Vec3::new(0.15, 0.6, 0.05))
            .drag(0.8)
            .sizes([0.16, 0.45, 0.8])
            .colors([0.0, 0.3, 0.24, 0.15, 0.07, 0.0].map(|alpha| grey.with_alpha(alpha)))
    }

    /// A flame with smoke above it.
    pub fn torch() -> Self {
        Self::flame().and(Self::smoke().warm().offset(Vec3::new(0.0, 0.15, 0.0)))
    }
}
