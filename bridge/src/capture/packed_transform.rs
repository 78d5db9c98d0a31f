//! A transform in 24 bytes.

use glam::{Quat, Vec3, Vec4};
use throng_presentation::Placement;
use throng_sim::Transform;

/// Adding this to a small float leaves its nearest integer in the low bits.
const ROUNDER: f32 = 12_582_912.0;
const TURN_UNIT: f32 = 32_767.0;
/// Past this, the difference of two coordinates could overflow.
pub(crate) const FARTHEST: f32 = 1e18;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Spot {
    pub translation: Vec3,
    /// The same on every axis, or infinite when the capture lists three, or NaN when there is no transform.
    pub scale: f32,
    /// A quaternion, never all zero.
    pub rotation: [i16; 4],
}

impl Spot {
    pub const ABSENT: Self =
        Self { translation: Vec3::ZERO, scale: f32::NAN, rotation: [0, 0, 0, i16::MAX] };
    pub const STRETCHED: f32 = f32::INFINITY;

    /// Packs the usual transform: finite, evenly scaled and with a unit rotation.
    #[inline]
    pub fn pack_plain(transform: &Transform) -> Option<Self> {
        let Transform { translation, rotation, scale } = *transform;
        let sizes = translation.extend(scale.x).abs().cmplt(Vec4::splat(FARTHEST));
        let plain = sizes.all()
            & (scale.x == scale.y)
            & (scale.x == scale.z)
            & ((rotation.length_squared() - 1.0).abs() < 1e-5);
        plain.then(|| Self { translation, scale: scale.x, rotation: pack_rotation(rotation) })
    }

    /// Packs any transform that can be drawn.
    pub fn pack(transform: &Transform) -> Option<Self> {
        let Transform { translation, rotation, scale } = *transform;
        let near = |vector: Vec3| vector.abs().cmplt(Vec3::splat(FARTHEST)).all();
        let rotation = Quat::from_vec4(Vec4::from(rotation).try_normalize()?);
        let even = scale == Vec3::splat(scale.x);
        (near(translation) && near(scale)).then(|| Self {
            translation,
            scale: if even { scale.x } else { Self::STRETCHED },
            rotation: pack_rotation(rotation),
        })
    }

    #[inline]
    pub fn is_plain(&self) -> bool {
        self.scale.is_finite()
    }

    pub fn is_stretched(&self) -> bool {
        self.scale == Self::STRETCHED
    }

    #[inline]
    pub fn unpack(&self) -> Placement {
        self.toward(self, 0.0)
    }

    /// The placement `share` of the way to `next`. Between equal spots it is the same for every share.
    #[inline]
    pub fn toward(&self, next: &Self, share: f32) -> Placement {
        let turn = |spot: &Self| Vec4::from_array(spot.rotation.map(f32::from));
        Placement {
            translation: self.translation + (next.translation - self.translation) * share,
            rotation: mix_rotations(turn(self), turn(next), share),
            scale: Vec3::splat(self.scale + (next.scale - self.scale) * share),
        }
    }
}

/// The placement `share` of the way from one to the other.
pub(crate) fn between(from: &Placement, to: &Placement, share: f32) -> Placement {
    Placement {
        translation: from.translation + (to.translation - from.translation) * share,
        rotation: mix_rotations(from.rotation.into(), to.rotation.into(), share),
        scale: from.scale + (to.scale - from.scale) * share,
    }
}

#[inline]
fn mix_rotations(from: Vec4, to: Vec4, share: f32) -> Quat {
    let to = Vec4::select(from.dot_into_vec(to).cmplt(Vec4::ZERO), -to, to);
    let mixed = from + (to - from) * share;
    Quat::from_vec4(mixed / mixed.length())
}

#[inline]
fn pack_rotation(rotation: Quat) -> [i16; 4] {
    (Vec4::from(rotation) * TURN_UNIT + ROUNDER).to_array().map(|lane| lane.to_bits() as i16)
}
