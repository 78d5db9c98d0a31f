//! A transform packed into 24 bytes, with a quantised quaternion and one scale, and its interpolation.

use bytemuck::{Pod, Zeroable};
use glam::{Quat, Vec3, Vec4};

use crate::placement::Placement;

/// Adding this to a small float leaves its nearest integer in the low bits.
const ROUNDING_BIAS: f32 = 12_582_912.0;
/// A quaternion component of 1 is stored as this number.
const ROTATION_UNIT: f32 = 32_767.0;
/// Past this, the difference of two coordinates could overflow.
pub const MAX_MAGNITUDE: f32 = 1e18;

/// An entity's transform at one tick, as captures and the GPU hold it.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C, align(8))]
pub struct PackedTransform {
    /// The position in the world.
    pub translation: Vec3,
    /// The scale of all three axes. It is infinite when the capture lists the three apart, and NaN when there is no transform.
    pub scale: f32,
    /// The components of a quaternion, which are never all zero.
    pub rotation: [i16; 4],
}

impl PackedTransform {
    /// Stands for no transform.
    pub const ABSENT: Self =
        Self { translation: Vec3::ZERO, scale: f32::NAN, rotation: [0, 0, 0, i16::MAX] };
    /// The `scale` of a transform whose axes are scaled differently.
    pub const NON_UNIFORM: f32 = f32::INFINITY;

    /// Whether a transform is of the usual kind: finite, evenly scaled and with a unit rotation.
    #[inline]
    pub fn is_ordinary(translation: Vec3, rotation: Quat, scale: Vec3) -> bool {
        let placed = translation.extend(scale.x);
        let is_even = Vec4::splat(scale.x).cmpeq(Vec4::new(scale.y, scale.z, scale.y, scale.z));
        (placed.abs().cmplt(Vec4::splat(MAX_MAGNITUDE)) & is_even).all()
            && (rotation.length_squared() - 1.0).abs() < 1e-5
    }

    /// Packs a transform that [is ordinary](Self::is_ordinary).
    #[inline]
    pub fn pack_ordinary(translation: Vec3, rotation: Quat, scale: f32) -> Self {
        Self { translation, scale, rotation: pack_rotation(rotation) }
    }

    /// Gives its bytes as words.
    #[inline]
    pub fn to_words(self) -> [u64; 3] {
        bytemuck::cast(self)
    }

    /// Packs any transform that can be drawn.
    pub fn pack(translation: Vec3, rotation: Quat, scale: Vec3) -> Option<Self> {
        let in_range = |vector: Vec3| vector.abs().cmplt(Vec3::splat(MAX_MAGNITUDE)).all();
        let rotation = Quat::from_vec4(Vec4::from(rotation).try_normalize()?);
        let even = scale == Vec3::splat(scale.x);
        (in_range(translation) && in_range(scale)).then(|| Self {
            translation,
            scale: if even { scale.x } else { Self::NON_UNIFORM },
            rotation: pack_rotation(rotation),
        })
    }

    /// Whether there is a transform, and it has the same scale on every axis.
    #[inline]
    pub fn is_uniform(&self) -> bool {
        self.scale.is_finite()
    }

    /// Whether there is a transform, and its scales are stored elsewhere.
    pub fn is_non_uniform(&self) -> bool {
        self.scale == Self::NON_UNIFORM
    }

    /// The placement that it stands for.
    #[inline]
    pub fn unpack(&self) -> Placement {
        self.interpolate(self, 0.0)
    }

    /// The placement `fraction` of the way to `next`. Between equal transforms it is the same for every fraction.
    #[inline]
    pub fn interpolate(&self, next: &Self, fraction: f32) -> Placement {
        let rotation = |packed: &Self| Vec4::from_array(packed.rotation.map(f32::from));
        let scale = unflipped(self.scale, next.scale);
        Placement {
            translation: self.translation + (next.translation - self.translation) * fraction,
            rotation: nlerp(rotation(self), rotation(next), fraction),
            scale: Vec3::splat(self.scale + (scale - self.scale) * fraction),
        }
    }
}

/// The placement `fraction` of the way from one to the other.
pub fn interpolate(from: &Placement, to: &Placement, fraction: f32) -> Placement {
    let scale = Vec3::from([0, 1, 2].map(|axis| unflipped(from.scale[axis], to.scale[axis])));
    Placement {
        translation: from.translation + (to.translation - from.translation) * fraction,
        rotation: nlerp(from.rotation.into(), to.rotation.into(), fraction),
        scale: from.scale + (scale - from.scale) * fraction,
    }
}

/// The scale to interpolate towards. A change of sign is a flip, which happens at once at the end
/// of the tick and does not pass through zero.
#[inline]
fn unflipped(from: f32, to: f32) -> f32 {
    std::hint::select_unpredictable(from * to < 0.0, -to, to)
}

/// Mixes two quaternions along the shorter arc, by normalised linear interpolation.
#[inline]
fn nlerp(from: Vec4, to: Vec4, fraction: f32) -> Quat {
    let to = Vec4::select(from.dot_into_vec(to).cmplt(Vec4::ZERO), -to, to);
    let mixed = from + (to - from) * fraction;
    Quat::from_vec4(mixed / mixed.length())
}

#[inline]
fn pack_rotation(rotation: Quat) -> [i16; 4] {
    (Vec4::from(rotation) * ROTATION_UNIT + ROUNDING_BIAS)
        .to_array()
        .map(|lane| lane.to_bits() as i16)
}
