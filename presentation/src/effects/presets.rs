//! Emitters that most scenes want.

use glam::Vec3;

use super::emitter::Emitter;
use crate::Color;

impl Emitter {
    /// Hot streaks, as of steel on steel. They are gone in 0.6 s.
    pub fn sparks() -> Self {
        Self::new()
            .count(14)
            .rate(40.0)
            .life(0.25, 0.6)
            .speed(1.5, 5.5)
            .cone(Vec3::Y, 1.9)
            .gravity(Vec3::new(0.0, -9.8, 0.0))
            .drag(1.5)
            .stretch(0.035)
            .sizes([0.05, 0.04, 0.02])
            .colors([
                Color::linear(4.0, 3.0, 1.4),
                Color::linear(3.0, 1.3, 0.2),
                Color::linear(2.0, 0.45, 0.04),
                Color::linear(1.0, 0.1, 0.0).with_alpha(0.0),
            ])
            .additive()
    }

    /// A torch's flame, about 40 cm tall.
    pub fn flame() -> Self {
        Self::new()
            .rate(60.0)
            .life(0.3, 0.5)
            .speed(0.15, 0.4)
            .cone(Vec3::Y, 0.5)
            .radius(0.04)
            .gravity(Vec3::new(0.0, 3.2, 0.0))
            .drag(1.0)
            .stretch(0.1)
            .sizes([0.14, 0.22, 0.15, 0.04])
            .colors([
                Color::linear(1.0, 0.55, 0.2).with_alpha(0.3),
                Color::linear(1.0, 0.36, 0.05).with_alpha(0.7),
                Color::linear(1.0, 0.18, 0.01).with_alpha(0.6),
                Color::linear(0.8, 0.06, 0.0).with_alpha(0.0),
            ])
            .additive()
            .warm()
    }

    /// A thin plume that rises about 1.5 m.
    pub fn smoke() -> Self {
        let grey = Color::linear(0.1, 0.095, 0.09);
        Self::new()
            .rate(9.0)
            .count(8)
            .life(1.4, 2.2)
            .speed(0.5, 0.8)
            .cone(Vec3::Y, 0.3)
            .radius(0.04)
            .gravity(Vec3::new(0.15, 0.6, 0.05))
            .drag(0.8)
            .sizes([0.16, 0.45, 0.8])
            .colors([0.0, 0.4, 0.32, 0.2, 0.1, 0.0].map(|alpha| grey.with_alpha(alpha)))
    }

    /// A flame with smoke above it.
    pub fn torch() -> Self {
        Self::flame().and(Self::smoke().warm().offset(Vec3::new(0.0, 0.15, 0.0)))
    }
}
