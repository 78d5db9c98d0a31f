//! Generates simple shapes, centred on the origin, with normals and UVs. The round ones are
//! surfaces of revolution.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use glam::{Vec2, Vec3, vec2, vec3};

use super::mesh::Mesh;

/// The number of segments around a round shape.
const SIDES: u32 = 24;
/// The number of segments from a sphere's equator to its pole.
const BANDS: u32 = 6;

/// A point of a profile that is revolved around Y, and its normal, each as (radius, height).
type ProfilePoint = (Vec2, Vec2);

impl Mesh {
    /// A level rectangle that faces up: `width` along X and `depth` along Z.
    #[doc(alias = "quad")]
    pub fn plane(width: f32, depth: f32) -> Self {
        box_faces(&[(Vec3::Y, Vec3::NEG_Z)], vec3(width, 0.0, depth))
    }

    /// A cube with edges of this length.
    pub fn cube(size: f32) -> Self {
        Self::cuboid(Vec3::splat(size))
    }

    /// A box with edges of these lengths.
    #[doc(alias = "box")]
    pub fn cuboid(size: Vec3) -> Self {
        let walls = [Vec3::Z, Vec3::X, Vec3::NEG_Z, Vec3::NEG_X].map(|normal| (normal, Vec3::Y));
        box_faces(&[&walls[..], &[(Vec3::Y, Vec3::NEG_Z), (Vec3::NEG_Y, Vec3::Z)]].concat(), size)
    }

    /// Makes a sphere of this radius.
    pub fn sphere(radius: f32) -> Self {
        Self::capsule(radius, 2.0 * radius)
    }

    /// An upright cylinder with closed ends.
    pub fn cylinder(radius: f32, height: f32) -> Self {
        let top = height / 2.0;
        revolve(&[
            (vec2(0.0, top), Vec2::Y),
            (vec2(radius, top), Vec2::Y),
            (vec2(radius, top), Vec2::X),
            (vec2(radius, -top), Vec2::X),
            (vec2(radius, -top), Vec2::NEG_Y),
            (vec2(0.0, -top), Vec2::NEG_Y),
        ])
    }

    /// A cone that points up, with a closed base.
    pub fn cone(radius: f32, height: f32) -> Self {
        let (top, slope) = (height / 2.0, vec2(height, radius).normalize_or(Vec2::X));
        revolve(&[
            (vec2(0.0, top), slope),
            (vec2(radius, -top), slope),
            (vec2(radius, -top), Vec2::NEG_Y),
            (vec2(0.0, -top), Vec2::NEG_Y),
        ])
    }

    /// An upright cylinder with round ends, which `height` includes.
    pub fn capsule(radius: f32, height: f32) -> Self {
        let shoulder = vec2(0.0, (height / 2.0 - radius).max(0.0));
        let upper = (0..=BANDS).map(|band| {
            let (sin, cos) = (FRAC_PI_2 * band as f32 / BANDS as f32).sin_cos();
            let normal = if band == BANDS { Vec2::X } else { vec2(sin, cos) };
            (shoulder + radius * normal, normal)
        });
        let flip = vec2(1.0, -1.0);
        let lower = upper.clone().rev().map(|(point, normal)| (point * flip, normal * flip));
        let mut profile: Vec<ProfilePoint> = upper.chain(lower).collect();
        profile.dedup();
        revolve(&profile)
    }
}

/// Makes faces of a box, each given by its normal and the direction of its image's top.
fn box_faces(sides: &[(Vec3, Vec3)], size: Vec3) -> Mesh {
    let corners = [vec2(0.0, 0.0), vec2(0.0, 1.0), vec2(1.0, 1.0), vec2(1.0, 0.0)];
    let positions = sides.iter().flat_map(|&(normal, up)| {
        corners
            .map(|uv| (0.5 * normal + (uv.x - 0.5) * up.cross(normal) + (0.5 - uv.y) * up) * size)
    });
    let indices =
        (0..sides.len() as u32).flat_map(|side| [0, 1, 2, 0, 2, 3].map(|at| 4 * side + at));
    Mesh::new(positions, indices)
        .with_normals(sides.iter().flat_map(|&(normal, _)| [normal; 4]))
        .with_uvs(sides.iter().flat_map(|_| corners))
}

/// Revolves a profile, given from top to bottom, around Y. A repeated point makes a sharp edge.
fn revolve(profile: &[ProfilePoint]) -> Mesh {
    let (mut positions, mut normals, mut uvs, mut indices) = (vec![], vec![], vec![], vec![]);
    let length: f32 =
        profile.windows(2).map(|match_names| match_names[0].0.distance(match_names[1].0)).sum();
    let (mut above, mut travelled) = (profile[0].0, 0.0);
    for (ring, &(point, normal)) in (0..).zip(profile) {
        travelled += point.distance(above);
        for side in 0..=SIDES {
            let (sin, cos) = (TAU * (side % SIDES) as f32 / SIDES as f32 - PI).sin_cos();
            positions.push(vec3(point.x * sin, point.y, point.x * cos));
            normals.push(vec3(normal.x * sin, normal.y, normal.x * cos));
            uvs.push(vec2(side as f32 / SIDES as f32, travelled / length.max(f32::MIN_POSITIVE)));
            if point != above && ring > 0 && side < SIDES {
                let low = ring * (SIDES + 1) + side;
                let high = low - (SIDES + 1);
                if point.x != 0.0 {
                    indices.extend([high, low, low + 1]);
                }
                if above.x != 0.0 {
                    indices.extend([high, low + 1, high + 1]);
                }
            }
        }
        above = point;
    }
    Mesh::new(positions, indices).with_normals(normals).with_uvs(uvs)
}
