//! How a node meets the terrain. It must agree with `on_terrain` in `placement.wgsl`.

use glam::{Quat, Vec2, Vec3, Vec3Swizzles};

use super::Terrain;
use crate::animation::state::smoothstep;
use crate::placement::Placement;

/// Ground that rises or falls by over this much in a metre starts to count as a wall or a drop,
/// which nothing leans with.
const WALL_SLOPE: f32 = 1.3;

/// How a node meets the scene's [`Terrain`]. With no terrain, or with a parent, it has no effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[doc(alias("ground alignment", "snap to ground"))]
pub enum Footing {
    /// It ignores the terrain. This is the default for scenery.
    Free,
    /// Its y is its height above the ground, and it stays upright. This is the default for companions.
    Stand,
    /// Its y is its height above the ground, and it leans with the slope under its length and
    /// width, as a horse or a cart does.
    Tilt,
    /// Its y is its height in the world, but it never goes under the ground.
    Fly,
}

/// A row's footing in one byte. From the lowest bit, it has two bits for the [`Footing`], one that
/// is set while a parent places the row, and five for the size of its footprint.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub(crate) struct PackedFooting(u8);

impl PackedFooting {
    pub const FREE: Self = Self(0);
    const KIND: u8 = 3;
    const CARRIED: u8 = 4;
    const FOOTPRINT_SHIFT: u8 = 3;
    /// The least footprint reaches this many metres ahead, and every four steps double that.
    const LEAST_REACH: f32 = 0.125;

    #[inline]
    pub fn kind(self) -> Footing {
        [Footing::Free, Footing::Stand, Footing::Tilt, Footing::Fly]
            [usize::from(self.0 & Self::KIND)]
    }

    /// Gives the footing that applies now, which is free while the row is carried.
    #[inline]
    pub fn in_effect(self) -> Footing {
        if self.0 & Self::CARRIED == 0 { self.kind() } else { Footing::Free }
    }

    pub fn with_kind(self, kind: Footing) -> Self {
        Self(self.0 & !Self::KIND | kind as u8)
    }

    #[inline]
    pub fn with_carried(self, is_carried: bool) -> Self {
        Self(self.0 & !Self::CARRIED | if is_carried { Self::CARRIED } else { 0 })
    }

    /// Gives it a footprint that reaches about this far ahead and behind, at a scale of 1.
    pub fn with_reach(self, metres: f32) -> Self {
        let steps = ((4.0 * (metres / Self::LEAST_REACH).log2()).round() as u8).min(31);
        self.with_footprint_of(Self(steps << Self::FOOTPRINT_SHIFT))
    }

    #[inline]
    pub fn with_footprint_of(self, other: Self) -> Self {
        let rest = Self::KIND | Self::CARRIED;
        Self(self.0 & rest | other.0 & !rest)
    }

    #[inline]
    fn reach(self) -> f32 {
        Self::LEAST_REACH * (0.25 * f32::from(self.0 >> Self::FOOTPRINT_SHIFT)).exp2()
    }
}

impl Terrain {
    /// Returns where a row with this footing is drawn, given where it has been put.
    #[inline]
    pub(crate) fn support(&self, placement: Placement, footing: PackedFooting) -> Placement {
        let position = placement.translation;
        let (ground, rotation) = match footing.in_effect() {
            Footing::Free => return placement,
            Footing::Tilt => self.tilt(&placement, footing.reach()),
            _ => (self.field.height(position.xz()), placement.rotation),
        };
        let translation = position.with_y(self.lift(position.y, ground, footing));
        Placement { translation, rotation, ..placement }
    }

    /// Returns the height at which a row is drawn, given its own y and the height of the ground.
    #[inline]
    pub(crate) fn lift(&self, y: f32, ground: f32, footing: PackedFooting) -> f32 {
        match footing.in_effect() {
            Footing::Free => y,
            Footing::Stand | Footing::Tilt if !self.has_absolute_heights => y + ground,
            _ => y.max(ground),
        }
    }

    /// Returns the mean height under the two ends of a footprint, and the rotation that leans with
    /// it. The footprint is half as wide as it is long.
    fn tilt(&self, placement: &Placement, reach: f32) -> (f32, Quat) {
        let reach = (reach * placement.scale.z.abs()).max(1e-3);
        let heading = (placement.rotation * Vec3::Z).xz();
        let ahead = if heading.length_squared() > 1e-6 { heading.normalize() } else { Vec2::Y };
        let aside = Vec2::new(ahead.y, -ahead.x);
        let under = self.field.height(placement.translation.xz());
        let [front, back, left, right] = [ahead, -ahead, 0.5 * aside, -0.5 * aside].map(|step| {
            let rise = self.field.height(placement.translation.xz() + reach * step) - under;
            rise * (1.0 - smoothstep(rise.abs() / (reach * step.length()) - WALL_SLOPE))
        });
        let (rise, bank) = ((front - back) / (2.0 * reach), (left - right) / reach);
        // Pitching first and then rolling keeps the heading, which the shortest arc would not.
        let half_turn = |axis: Vec3, slope: f32| {
            Quat::from_vec4((axis * slope).extend(1.0 + (1.0 + slope * slope).sqrt()).normalize())
        };
        let pitch = half_turn(Vec3::new(-aside.x, 0.0, -aside.y), rise);
        let roll = half_turn(Vec3::new(ahead.x, 0.0, ahead.y), bank / (1.0 + rise * rise).sqrt());
        (under + 0.5 * (front + back), pitch * roll * placement.rotation)
    }
}
