//! Fits the cascades of the sun's cascaded shadow map to the view and to the crowd's bounds.
//!
//! The cascades are stabilised: a cascade's width takes only set values, and its centre moves in
//! whole texels, so that shadows hold still under a moving camera.

use glam::{DVec3, Vec3};

use crate::lod::bounds::Sphere;
use crate::render::layout::{CASCADE_TEXELS, CASCADES, FrameUniforms, VIEWS};
use crate::render::resources::block_summary::CrowdBounds;

/// Writes the cascades to `frame`. `size` is the picture's size in pixels.
pub(crate) fn fit(frame: &mut FrameUniforms, bounds: CrowdBounds, size: [u32; 2]) {
    let (eye, to_sun) = (Vec3::from(frame.eye), Vec3::from(frame.to_sun));
    let (min, max) = (Vec3::from(bounds.min) - eye, Vec3::from(bounds.max) - eye);
    let crowd =
        Sphere { centre: min.midpoint(max), radius: 0.5 * min.distance(max) + bounds.radius };
    let (right, _) = to_sun.any_orthonormal_pair();
    let up = to_sun.cross(right);
    let depth = to_sun.extend(crowd.radius - to_sun.dot(crowd.centre)) / (2.0 * crowd.radius);
    frame.sun_from_offset = [right.extend(0.0), up.extend(0.0), depth].map(Into::into);

    let diagonal = 0.5 * (size[0] as f32).hypot(size[1] as f32);
    let spheres = if frame.pixel_spread > 0.0 {
        let near = Vec3::ZERO.clamp(min, max).length();
        let mut far = min.abs().max(max.abs()).length() + bounds.radius;
        if frame.fog_rate > 0.0 {
            far = far.min(frame.fog_start + frame.fog_rate.recip()).max(1e-3);
        }
        perspective_splits(frame.forward.into(), near, far, frame.pixel_spread * diagonal)
    } else {
        orthographic_splits(frame.forward.into(), crowd, frame.pixel_width * diagonal)
    };
    frame.cascades = spheres.map(|sphere| {
        let sphere = if sphere.radius < crowd.radius { sphere } else { crowd };
        let half = rounded_up(1.02 * sphere.radius, 3.0);
        let texel = 2.0 * half / CASCADE_TEXELS as f32;
        let [x, y] = [right, up].map(|axis| {
            let along = |point: DVec3| point.dot(axis.as_dvec3());
            let centre = along(eye.as_dvec3() + sphere.centre.as_dvec3());
            ((centre / f64::from(texel)).round() * f64::from(texel) - along(eye.as_dvec3())) as f32
        });
        [x, y, half.recip(), texel]
    });
    frame.views = VIEWS as u32;
}

/// Returns the bounding spheres of logarithmic splits of a view frustum whose corners lie `slope`
/// metres aside for each metre ahead.
fn perspective_splits(forward: Vec3, near: f32, far: f32, slope: f32) -> [Sphere; CASCADES] {
    let first = rounded_up((2.0 * near).max(0.01 * far), 2.0);
    let ratio = rounded_up((far / first).cbrt().max(1.5), 2.0);
    std::array::from_fn(|index| {
        let end = first * ratio.powi(index as i32);
        let start = if index == 0 { 0.0 } else { end / ratio };
        let centre = (0.5 * (start + end) * (1.0 + slope * slope)).min(end);
        Sphere { centre: forward * centre, radius: (end - centre).hypot(end * slope) }
    })
}

/// Returns ever wider spheres around the point that an orthographic view looks at. The last holds
/// the whole crowd.
fn orthographic_splits(forward: Vec3, crowd: Sphere, radius: f32) -> [Sphere; CASCADES] {
    let is_horizontal = forward.y.abs() < 0.05;
    let ahead = if is_horizontal { forward.dot(crowd.centre) } else { crowd.centre.y / forward.y };
    [1.0, 2.0, 5.0, f32::INFINITY]
        .map(|times| Sphere { centre: forward * ahead, radius: radius * times })
}

/// Rounds up to a geometric series that doubles every `steps` values.
fn rounded_up(value: f32, steps: f32) -> f32 {
    ((value.log2() * steps).ceil() / steps).exp2()
}
