//! Models the wheels of a motor vehicle, and makes the clip in which they roll.

use std::f32::consts::{FRAC_PI_2, TAU};

use glam::{Affine3A, Quat, Vec3, vec3};

use crate::model::build::ModelBuilder;
use crate::model::builtin::keyframes::baked_clip;
use crate::model::builtin::loft::LoftBuilder;
use crate::model::builtin::palette::{Surface, matt};
use crate::placement::Placement;

/// The wheels turn once in this clip, at this many metres a second over the ground.
pub(super) const CLIP: &str = "Drive";
pub(super) const CLIP_SPEED: f32 = 1.0;

pub(super) const TYRE: Surface = matt(0x2b2c2f);
pub(super) const ALLOY: Surface = matt(0xc3c7cc);
const SIDES: usize = 20;

/// Where a vehicle's four wheels are, and their size, in metres.
pub(super) struct Axles {
    /// The Z of the front axle and of the rear one.
    pub z: [f32; 2],
    /// The distance of a wheel's outer face from the middle.
    pub outer_x: f32,
    pub radius: f32,
}

impl Axles {
    /// Adds a bone and two wheels for each axle, and the clip that turns them.
    pub fn add_wheels(&self, builder: &mut ModelBuilder, loft: &mut LoftBuilder, body: usize) {
        let mut bones = Vec::new();
        for (name, z) in ["axle.front", "axle.rear"].into_iter().zip(self.z) {
            let bone = builder.bone(name, Some(body), vec3(0.0, self.radius, z));
            for sign in [1.0, -1.0] {
                let outwards = Affine3A::from_scale(vec3(sign, 1.0, 1.0))
                    * Affine3A::from_translation(vec3(self.outer_x, self.radius, z))
                    * Affine3A::from_rotation_z(-FRAC_PI_2)
                    * Affine3A::from_scale(Vec3::splat(self.radius));
                unit_wheel(loft.set_space(outwards, bone));
            }
            bones.push(bone);
        }
        let seconds = TAU * self.radius / CLIP_SPEED;
        builder.clip(baked_clip(CLIP, seconds, 12, (&[], bones.into_iter()), |share| {
            [Placement::IDENTITY.with_rotation(Quat::from_rotation_x(TAU * share)); 3]
        }));
    }
}

/// Adds a wheel of radius 1 with five spokes, whose outer face is at the origin and faces +Y.
fn unit_wheel(loft: &mut LoftBuilder) {
    // Each ring has its Y, its radius and the surface of the band that follows it.
    let rings = [
        (-0.65, 0.0, TYRE),
        (-0.65, 1.0, TYRE),
        (-0.1, 1.0, TYRE),
        (0.0, 0.9, TYRE),
        (0.0, 0.68, ALLOY),
        (-0.03, 0.58, ALLOY),
        (0.0, 0.24, ALLOY),
        (0.01, 0.0, ALLOY),
    ];
    let corner = |row: usize, column: usize| {
        let ((y, radius, _), angle) = (rings[row], TAU * (column % SIDES) as f32 / SIDES as f32);
        (vec3(radius * angle.sin(), y, radius * angle.cos()), None)
    };
    let surface = |row: usize, column: usize| {
        if row == 5 && column % 4 < 2 { matt(0x55595f) } else { rings[row].2 }
    };
    loft.patch([rings.len() - 1, SIDES], corner, surface);
}
