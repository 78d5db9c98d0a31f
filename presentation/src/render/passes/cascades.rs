//! Fits the sun's shadow cascades to the view and the field.
//!
//! A cascade's width takes only set values, and its middle moves in whole texels, so that shadows
//! hold still under a moving camera.

use glam::{DVec3, Vec3};

use crate::lod::bounds::Sphere;
use crate::render::layout::{CASCADES, Frame, VIEWS};
use crate::render::resources::block_summary::Field;

/// Along one side of a cascade. The map holds two by two of them.
pub(crate) const TEXELS: u32 = 2048;

/// `size` is the picture's, in pixels.
pub(crate) fn fit(frame: &mut Frame, field: Field, size: [u32; 2]) {
    let (eye, to_sun) = (Vec3::from(frame.eye), Vec3::from(frame.to_sun));
    let (min, max) = (Vec3::from(field.min) - eye, Vec3::from(field.max) - eye);
    let whole = Sphere { centre: min.midpoint(max), radius: 0.5 * min.distance(max) + field.reach };
    let (across, _) = to_sun.any_orthonormal_pair();
    let up = to_sun.cross(across);
    let depth = to_sun.extend(whole.radius - to_sun.dot(whole.centre)) / (2.0 * whole.radius);
    frame.sun_from_offset = [across.extend(0.0), up.extend(0.0), depth].map(Into::into);

    let diagonal = 0.5 * (size[0] as f32).hypot(size[1] as f32);
    let spheres = if frame.pixel_spread > 0.0 {
        let near = Vec3::ZERO.clamp(min, max).length();
        let mut far = min.abs().max(max.abs()).length() + field.reach;
        if frame.fog_rate > 0.0 {
            far = far.min(frame.fog_start + frame.fog_rate.recip()).max(1e-3);
        }
        slices(frame.forward.into(), near, far, frame.pixel_spread * diagonal)
    } else {
        rings(frame.forward.into(), whole, frame.pixel_width * diagonal)
    };
    frame.cascades = spheres.map(|sphere| {
        let sphere = if sphere.radius < whole.radius { sphere } else { whole };
        let half = rounded_up(1.02 * sphere.radius, 3.0);
        let texel = 2.0 * half / TEXELS as f32;
        let [x, y] = [across, up].map(|axis| {
            let along = |point: DVec3| point.dot(axis.as_dvec3());
            let middle = along(eye.as_dvec3() + sphere.centre.as_dvec3());
            ((middle / f64::from(texel)).round() * f64::from(texel) - along(eye.as_dvec3())) as f32
        });
        [x, y, half.recip(), texel]
    });
    frame.views = VIEWS as u32;
}

/// Spheres around ever deeper slices of a view whose corners lie `slope` aside for each metre ahead.
fn slices(forward: Vec3, near: f32, far: f32, slope: f32) -> [Sphere; CASCADES] {
    let first = rounded_up((2.0 * near).max(0.01 * far), 2.0);
    let ratio = rounded_up((far / first).cbrt().max(1.5), 2.0);
    std::array::from_fn(|index| {
        let end = first * ratio.powi(index as i32);
        let start = if index == 0 { 0.0 } else { end / ratio };
        let middle = (0.5 * (start + end) * (1.0 + slope * slope)).min(end);
        Sphere { centre: forward * middle, radius: (end - middle).hypot(end * slope) }
    })
}

/// Ever wider spheres around the spot that a parallel view looks at. The last holds the field.
fn rings(forward: Vec3, whole: Sphere, radius: f32) -> [Sphere; CASCADES] {
    let is_level = forward.y.abs() < 0.05;
    let ahead = if is_level { forward.dot(whole.centre) } else { whole.centre.y / forward.y };
    [1.0, 2.0, 5.0, f32::INFINITY]
        .map(|times| Sphere { centre: forward * ahead, radius: radius * times })
}

/// The next value up, of those that double every `steps`.
fn rounded_up(value: f32, steps: f32) -> f32 {
    ((value.log2() * steps).ceil() / steps).exp2()
}
