//! Works out vertex normals for smooth shading: each is the angle-weighted mean of the normals of
//! the triangles that meet there, leaving out those beyond a crease.

use std::collections::HashMap;

use glam::Vec3;

/// Returns a key that is equal for equal positions. Adding zero turns -0 into 0.
pub(super) fn position_key(position: Vec3) -> [u32; 3] {
    (position + Vec3::ZERO).to_array().map(f32::to_bits)
}

pub(super) struct CreasedNormals {
    /// The normal of each triangle that meets at a position, and its angle there.
    meeting: HashMap<[u32; 3], Vec<(Vec3, f32)>>,
    crease_cosine: f32,
}

impl CreasedNormals {
    /// Triangles whose normals differ by more than `crease` degrees keep a sharp edge.
    pub fn new(triangles: impl Iterator<Item = [Vec3; 3]>, crease: f32) -> Self {
        let mut meeting: HashMap<_, Vec<_>> = HashMap::new();
        for triangle @ [a, b, c] in triangles {
            for [corner, next, last] in [[a, b, c], [b, c, a], [c, a, b]] {
                let angle = (next - corner).angle_between(last - corner).max(1e-3);
                meeting.entry(position_key(corner)).or_default().push((normal(triangle), angle));
            }
        }
        Self { meeting, crease_cosine: crease.to_radians().cos() }
    }

    /// Returns the normal at each corner of one of the triangles.
    pub fn of(&self, triangle: [Vec3; 3]) -> [Vec3; 3] {
        let own = normal(triangle);
        triangle.map(|corner| {
            let meeting = self.meeting[&position_key(corner)].iter();
            let smooth = meeting.filter(|(other, _)| other.dot(own) > self.crease_cosine);
            smooth.map(|&(other, angle)| other * angle).sum::<Vec3>().normalize_or(own)
        })
    }
}

fn normal([a, b, c]: [Vec3; 3]) -> Vec3 {
    (b - a).cross(c - a).normalize()
}
