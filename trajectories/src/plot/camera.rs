//! Frames the camera, so that a set of points fills the free part of the picture.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_8};

use throng::glam::{DVec2, DVec3, UVec2, Vec2, Vec3, Vec3Swizzles};
use throng::{Camera, Orbit, Projection};

use crate::axes::{on_plan, raise};
use crate::options::{Options, View};

/// These are the angled view's degrees. It takes the second azimuth only if that shows much more.
const ELEVATION: f64 = 42.0;
const AZIMUTHS: [f64; 2] = [18.0, 72.0];
const GAIN_FOR_TURNING: f32 = 1.35;

/// A camera in the terms of [`Options`], whose methods of the same names restore it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Viewpoint {
    /// This is the point in the middle of the picture, on the data's axes.
    pub center: [f64; 3],
    /// The picture covers this many metres from bottom to top, at that point.
    pub span: f64,
    /// The camera stands this many degrees anticlockwise from the south.
    pub azimuth: f64,
    /// It looks down by this many degrees.
    pub elevation: f64,
    /// Far things are smaller if this is true.
    pub perspective: bool,
}

impl Viewpoint {
    /// Describes a perspective camera at `eye` that looks at `target`, both on the data's axes.
    pub fn looking_at(eye: [f64; 3], target: [f64; 3]) -> Self {
        let offset = (DVec3::from(eye) - DVec3::from(target)).as_vec3();
        let orbit = Orbit::looking_at(raise(offset.xy(), offset.z), Vec3::ZERO);
        let yaw = if offset.xy() == Vec2::ZERO { 0.0 } else { orbit.yaw };
        Self { center: target, azimuth: yaw.to_degrees().into(), ..Self::of(&orbit, DVec2::ZERO) }
    }

    pub(crate) fn of(orbit: &Orbit, origin: DVec2) -> Self {
        Self {
            center: (origin + on_plan(orbit.target).as_dvec2())
                .extend(orbit.target.y.into())
                .into(),
            span: span_of(orbit).into(),
            azimuth: orbit.yaw.to_degrees().into(),
            elevation: f64::from(orbit.pitch.to_degrees()).min(90.0),
            perspective: !orbit.orthographic,
        }
    }
}

/// Returns the metres from the bottom of an orbit's picture to its top, at its target.
pub(super) fn span_of(orbit: &Orbit) -> f32 {
    2.0 * FRAC_PI_8.tan() * orbit.distance
}

pub(super) fn set_span(orbit: &mut Orbit, metres: f32) {
    orbit.distance = metres / (2.0 * FRAC_PI_8.tan());
}

/// Returns an orbit's camera. An orthographic one stands back until nothing within `radius` of the
/// origin is behind it.
pub(super) fn camera_of(orbit: &Orbit, radius: f32) -> Camera {
    let mut camera = orbit.camera();
    if let Projection::Orthographic { far, .. } = &mut camera.projection {
        let reach = radius + orbit.target.length();
        *far = 2.0 * reach;
        camera.eye = orbit.target - camera.forward() * reach;
    }
    camera
}

/// The picture's size, and the corners of the part of it that the scene should fill.
#[derive(Clone, Copy, Debug)]
pub(super) struct Framing {
    pub size: [u32; 2],
    pub area: [Vec2; 2],
}

impl Framing {
    /// Frames `points`, and then applies whatever the options say of the camera.
    pub fn orbit(self, points: &[Vec3], options: &Options, origin: DVec2) -> Orbit {
        let is_above = options.view == View::Above;
        let elevation = options.elevation.unwrap_or(if is_above { 90.0 } else { ELEVATION });
        let fit = |azimuth: f64| self.fit(points, azimuth, elevation);
        let mut orbit = match options.azimuth.or(is_above.then_some(0.0)) {
            Some(azimuth) => fit(azimuth),
            None => {
                let [usual, turned] = AZIMUTHS.map(fit);
                if usual.distance > GAIN_FOR_TURNING * turned.distance { turned } else { usual }
            }
        };
        if options.perspective.unwrap_or(options.follow.is_some() && !is_above) {
            orbit.orthographic = false;
            self.back_off(&mut orbit, points);
        }
        orbit.distance_limits = [0.5, 20.0 * orbit.distance];
        orbit.pitch_limits = [0.0, FRAC_PI_2];
        if let Some([x, y, z]) = options.center {
            orbit.target = raise((DVec2::new(x, y) - origin).as_vec2(), z as f32);
        }
        options.span.inspect(|&span| set_span(&mut orbit, span as f32));
        orbit
    }

    fn fit(self, points: &[Vec3], azimuth: f64, elevation: f64) -> Orbit {
        let mut orbit = Orbit::default();
        [orbit.yaw, orbit.pitch] = [azimuth, elevation].map(|degrees| degrees.to_radians() as f32);
        orbit.orthographic = true;
        let rotation = orbit.camera().rotation;
        let in_view = points.iter().map(|&point| rotation.conjugate() * point);
        let (min, max) = in_view.fold((Vec3::INFINITY, Vec3::NEG_INFINITY), |(min, max), point| {
            (min.min(point), max.max(point))
        });
        let (picture, [corner, opposite]) = (UVec2::from(self.size).as_vec2(), self.area);
        let metres_per_pixel = ((max - min).xy() / (opposite - corner)).max_element();
        let shift = (0.5 * picture - corner.midpoint(opposite)) * metres_per_pixel;
        orbit.target = rotation * (min.midpoint(max) + Vec3::new(shift.x, -shift.y, 0.0));
        set_span(&mut orbit, metres_per_pixel * picture.y);
        orbit
    }

    /// Moves a perspective camera back until the near points fit too.
    fn back_off(self, orbit: &mut Orbit, points: &[Vec3]) {
        let is_inside = |pixel: Vec2| pixel.clamp(self.area[0], self.area[1]).distance(pixel) < 1.0;
        for _ in 0..100 {
            let camera = orbit.camera();
            if points.iter().all(|&point| camera.project(point, self.size).is_some_and(is_inside)) {
                break;
            }
            orbit.distance *= 1.03;
        }
    }
}
