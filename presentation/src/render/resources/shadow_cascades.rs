//! Fits the cascades of the sun's cascaded shadow map to the view and to the crowd's bounds.
//!
//! The cascades are stabilised: a cascade's width takes only set values, and its centre moves in
//! whole texels, so that shadows hold still under a moving camera. They are fitted only to the
//! figures whose shadows could be made out, and only the last one stretches to a far horizon, so
//! what is far away does not blur the shadows nearby.

use glam::{DVec3, Vec3};

use crate::lod::bounds::Sphere;
use crate::render::layout::{CASCADES, FrameUniforms, VIEWS};
use crate::render::resources::block_summary::CrowdBounds;

/// The first cascade ends at least this share of the way through the crowd.
const FIRST_SPLIT_SHARE: f32 = 0.01;
/// With a set shadow distance, it ends at least this share of the way there.
const SET_FIRST_SPLIT_SHARE: f32 = 0.06;
/// However wide the crowd, that share counts for no more than this many metres.
const MAX_FIRST_SPLIT: f32 = 16.0;
/// Each cascade but the last ends at most this many times as far as the one before.
const MAX_SPLIT_RATIO: f32 = 5.0;
/// Shadows end this many times as far as the first cascade, which keeps that one's depths precise.
const MAX_REACH: f32 = 1024.0;
/// A figure whose bounds have a radius of fewer pixels than this does not move the cascades.
const MIN_RADIUS_PIXELS: f32 = 0.5;
/// The cascades of an orthographic view are this many times as wide as the view.
const ORTHOGRAPHIC_WIDTHS: [f32; CASCADES] = [1.0, 2.0, 5.0, f32::INFINITY];
/// A flattened cascade reaches this share of its radius above the highest figure's origin.
const HEADROOM_SHARE: f32 = 0.2;
/// A flattened cascade is at most this many times narrower than it is wide.
const MAX_STRETCH: f32 = 8.0;
/// With soft shadows, a cascade gives way to the next over this outer share of its width.
const BLEND_SHARE: f32 = 0.2;
/// Casters are looked for at most this many metres towards the sun.
const MAX_DEPTH_RANGE: f32 = 1e9;

/// The region whose figures the cascades are fitted to. Under perspective it does not depend on
/// where the camera looks, so shadows do not change as it turns.
pub(crate) enum ShadowRange {
    /// A figure is in range up to `radii` times its radius from the eye.
    Perspective { eye: Vec3, radii: f32 },
    /// A figure is in range if it touches this cylinder around the view.
    Orthographic { eye: Vec3, forward: Vec3, depth: f32, width: f32 },
}

impl ShadowRange {
    /// `size` is the picture's size in pixels.
    pub fn new(frame: &FrameUniforms, size: [u32; 2]) -> Self {
        let (eye, forward) = (frame.eye.into(), frame.forward.into());
        if frame.pixel_spread > 0.0 {
            return Self::Perspective {
                eye,
                radii: (MIN_RADIUS_PIXELS * frame.pixel_spread).recip(),
            };
        }
        let width = ORTHOGRAPHIC_WIDTHS[CASCADES - 2] * frame.pixel_width * half_diagonal(size);
        Self::Orthographic { eye, forward, depth: orthographic_depth(frame), width }
    }

    /// Returns how far a figure could move and stay in range. It is negative if the figure is not.
    pub fn margin(&self, origin: Vec3, radius: f32) -> f32 {
        match *self {
            Self::Perspective { eye, radii } => radius * radii - origin.distance(eye),
            Self::Orthographic { eye, forward, depth, width } => {
                let ahead = forward.dot(origin - eye);
                let aside = origin.distance(eye + ahead * forward);
                radius + (width - aside).min(ahead).min(depth - ahead)
            }
        }
    }
}

/// Writes the cascades to `frame`. They are fitted to the figures `in_range`, and `all` figures can
/// cast into them. `size` is the picture's size in pixels. If it `is_soft`, the cascades blend, and
/// a low sun's are narrowed to the crowd's height.
pub(crate) fn fit(
    frame: &mut FrameUniforms,
    in_range: CrowdBounds,
    all: CrowdBounds,
    size: [u32; 2],
    is_soft: bool,
) {
    let (eye, to_sun) = (Vec3::from(frame.eye), Vec3::from(frame.to_sun));
    let [crowd, casters] = [in_range, all].map(|bounds| {
        let origins = bounds.origins();
        Sphere { centre: origins.centre - eye, radius: origins.radius + bounds.radius }
    });
    let (spheres, reach) = if frame.pixel_spread > 0.0 {
        let ends = perspective_splits(frame, in_range);
        let slope = frame.pixel_spread * half_diagonal(size);
        (slice_spheres(frame.forward.into(), ends, slope), ends[CASCADES - 1])
    } else {
        let radius = frame.pixel_width * half_diagonal(size);
        (
            orthographic_splits(frame.forward.into(), crowd, radius),
            orthographic_depth(frame) + radius,
        )
    };

    // Depth is a float that starts at the far side of what receives shadows. Its range is a power of
    // two, so a caster far towards the sun costs no precision.
    let lowest = (to_sun.dot(crowd.centre) - crowd.radius).max(-reach);
    let range = (to_sun.dot(casters.centre) + casters.radius - lowest).max(crowd.radius);
    let depth = to_sun.extend(-lowest) / rounded_up(range.min(MAX_DEPTH_RANGE), 1.0);
    let (right, _) = to_sun.any_orthonormal_pair();
    // Only a cascade whose x is level can be flattened.
    let right = if is_soft { Vec3::Y.cross(to_sun).normalize_or(right) } else { right };
    let up = to_sun.cross(right);
    frame.sun_from_offset = [right.extend(0.0), up.extend(0.0), depth].map(Into::into);
    for (index, sphere) in spheres.into_iter().enumerate() {
        let sphere = if sphere.radius < crowd.radius { sphere } else { crowd };
        let half = rounded_up(1.02 * sphere.radius, 3.0);
        let texel = 2.0 * half / frame.cascade_texels;
        let (centre, stretch) = match is_soft {
            true => flattened(sphere, in_range, eye, to_sun, index + 1 == CASCADES),
            false => (sphere.centre, 1.0),
        };
        let (x, y) =
            (snapped(eye, centre, right, texel), snapped(eye, centre, up, texel / stretch));
        frame.cascades[index] = [x, y, half.recip(), texel];
        frame.cascade_stretch[index] = stretch;
    }
    frame.views = VIEWS as u32;
    frame.cascade_blend = if is_soft { BLEND_SHARE } else { 0.0 };
    (frame.lowest_origin, frame.largest_radius) = (all.min.y - eye.y, all.radius);
}

/// Returns an offset's place along an axis, moved to a whole number of texels from the world's origin.
fn snapped(eye: Vec3, offset: Vec3, axis: Vec3, texel: f32) -> f32 {
    let along = |point: DVec3| point.dot(axis.as_dvec3());
    let centre = along(eye.as_dvec3() + offset.as_dvec3());
    ((centre / f64::from(texel)).round() * f64::from(texel) - along(eye.as_dvec3())) as f32
}

/// Returns the centre and the stretch of a cascade that holds only the level slice of `sphere` in
/// which figures stand.
///
/// A low sun draws each texel out along the ground, which makes shadows saw-toothed. But it also sees
/// a crowd edge on, so the same texels can cover a narrow band. What stands above one cascade's band
/// is found in the next, and the last one's holds everything.
fn flattened(
    sphere: Sphere,
    crowd: CrowdBounds,
    eye: Vec3,
    to_sun: Vec3,
    is_last: bool,
) -> (Vec3, f32) {
    let Sphere { centre, radius } = sphere;
    let headroom = if is_last { crowd.radius } else { crowd.radius.min(HEADROOM_SHARE * radius) };
    let within = |height: f32| (height - eye.y).max(centre.y - radius).min(centre.y + radius);
    let below = if is_last { headroom } else { 0.25 * headroom };
    let (bottom, top) = (within(crowd.min.y - below), within(crowd.max.y + headroom));
    let (sine, cosine) = (to_sun.y.abs(), to_sun.x.hypot(to_sun.z));
    let share = sine + 0.5 * (top - bottom) * cosine / radius;
    if share < 1.0 {
        (
            centre.with_y(bottom.midpoint(top)),
            rounded_up(share.max(MAX_STRETCH.recip()), 2.0).recip(),
        )
    } else {
        (centre, 1.0)
    }
}

fn half_diagonal(size: [u32; 2]) -> f32 {
    0.5 * (size[0] as f32).hypot(size[1] as f32)
}

/// Returns how far an orthographic view sees, which is the distance to its far plane.
fn orthographic_depth(frame: &FrameUniforms) -> f32 {
    frame.frustum_planes[5][3]
}

/// Returns the distance at which each cascade ends, by logarithmic splits.
fn perspective_splits(frame: &FrameUniforms, bounds: CrowdBounds) -> [f32; CASCADES] {
    let eye = Vec3::from(frame.eye);
    let (min, max) = (Vec3::from(bounds.min) - eye, Vec3::from(bounds.max) - eye);
    let near = Vec3::ZERO.clamp(min, max).length();
    let farthest_origin = min.abs().max(max.abs()).length();
    let mut far = farthest_origin + bounds.radius;
    if frame.fog_rate > 0.0 {
        far = far.min(frame.fog_start + frame.fog_rate.recip()).max(1e-3);
    }
    if frame.shadow_distance < far {
        // The cascades then end exactly there, so that no texel is spent on what lies beyond.
        let far = frame.shadow_distance;
        let first = rounded_up((2.0 * near).max(SET_FIRST_SPLIT_SHARE * far), 2.0).min(0.5 * far);
        let ratio = (far / first).cbrt();
        return std::array::from_fn(|index| first * ratio.powi(index as i32));
    }
    // A wide ground makes `far` large, but cannot push the first split past a few small figures.
    let limit = (FIRST_SPLIT_SHARE * farthest_origin).max(4.0 * bounds.smallest.max(1e-3));
    let limit = limit.min(MAX_FIRST_SPLIT.max(bounds.smallest));
    let first = rounded_up((2.0 * near).max((FIRST_SPLIT_SHARE * far).min(limit)), 2.0);
    let ratio = rounded_up((far / first).cbrt().clamp(1.5, MAX_SPLIT_RATIO), 2.0);
    let mut ends = std::array::from_fn(|index| first * ratio.powi(index as i32));
    ends[CASCADES - 1] = rounded_up(far, 2.0).min(MAX_REACH * first).max(ends[CASCADES - 1]);
    ends
}

/// Returns the bounding spheres of the slices of a view frustum whose corners lie `slope` metres
/// aside for each metre ahead.
fn slice_spheres(forward: Vec3, ends: [f32; CASCADES], slope: f32) -> [Sphere; CASCADES] {
    std::array::from_fn(|index| {
        let (start, end) = (index.checked_sub(1).map_or(0.0, |before| ends[before]), ends[index]);
        let centre = (0.5 * (start + end) * (1.0 + slope * slope)).min(end);
        Sphere { centre: forward * centre, radius: (end - centre).hypot(end * slope) }
    })
}

/// Returns ever wider spheres around the point that an orthographic view looks at. The last holds
/// the whole crowd.
fn orthographic_splits(forward: Vec3, crowd: Sphere, radius: f32) -> [Sphere; CASCADES] {
    let is_horizontal = forward.y.abs() < 0.05;
    let ahead = if is_horizontal { forward.dot(crowd.centre) } else { crowd.centre.y / forward.y };
    ORTHOGRAPHIC_WIDTHS.map(|times| Sphere { centre: forward * ahead, radius: radius * times })
}

/// Rounds up to a geometric series that doubles every `steps` values.
fn rounded_up(value: f32, steps: f32) -> f32 {
    ((value.log2() * steps).ceil() / steps).exp2()
}
