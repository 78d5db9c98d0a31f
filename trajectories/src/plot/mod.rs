//! The plot is everything in the picture: scenery, figures, trails, annotations and the camera. A
//! recorded run and a live one each fill in its figures and trails, and then have it show them.

pub(crate) mod camera;
mod character;
mod crowd;
mod output;
pub(crate) mod trails;

use throng::glam::{DVec2, Vec2, Vec3};
use throng::{Color, Environment, NodeId, Orbit, Picture, Ring, Scene};
use throng_trajectory_reader::Geometry;

use crate::annotations::Annotations;
use crate::annotations::text::magnification;
use crate::axes::{corners, raise};
use crate::color::scale::ColorScale;
use crate::error::ShowError;
use crate::figure::Figure;
use crate::options::{Options, View};
use crate::scenery;
use camera::Framing;
use crowd::Crowd;
use output::Output;
use trails::{Segment, TrailLines};

/// Trails and markers have this colour where there is no colour scale.
const ACCENT: Color = Color::linear(0.02, 0.13, 0.42);
const HIGHLIGHT: Color = Color::linear(0.85, 0.05, 0.03);
/// These are a person's measures in metres, with the room that the frame leaves around one.
const SHOULDERS: f32 = 0.45;
const HEADROOM: f32 = 1.9;
const WALL_ROOM: f32 = 0.2;
const HALO_GAP: f32 = 0.15;
const ELBOW_ROOM: f32 = 0.4;
/// With no geometry, the floor is at least this many metres each way.
const SMALLEST_FLOOR: f32 = 3.0;
/// No figure reaches further than this many metres from its position.
const LARGEST_FIGURE: f32 = 20.0;
/// A figure narrower than this many pixels stands on a disc of the second radius, so that it is seen.
const SMALLEST_FIGURE: f32 = 5.0;
const MARKER_RADIUS: f32 = 4.5;
/// A geometry this many times as wide as the trajectories is not framed whole.
const OVERSIZED_GEOMETRY: f32 = 4.0;
/// A camera that follows a person, and one that follows a vehicle, cover this many metres.
const FOLLOWING_SPANS: [f32; 2] = [7.0, 30.0];
/// It looks at a point this many metres above the agent's feet.
const FOLLOWING_HEIGHT: f32 = 0.9;

pub(crate) struct Plot {
    pub options: Options,
    pub crowd: Crowd,
    pub figures: Vec<Figure>,
    pub segments: Vec<Segment>,
    pub orbit: Orbit,
    /// The figure with this id has a ring over it.
    pub highlighted: Option<u64>,
    pub assumptions: Vec<String>,
    pub warnings: Vec<String>,
    /// This point of the file is the origin of the plan and the scene.
    pub origin: DVec2,
    scale: Option<ColorScale>,
    /// These are the points of the geometry, and the box around them.
    site: Option<(Vec<Vec2>, (Vec2, Vec2))>,
    needs_grid: bool,
    grid: Option<NodeId>,
    highlight_ring: Option<NodeId>,
    /// Everything lies within this many metres of the origin.
    radius: f32,
    annotations: Annotations,
    trail_lines: TrailLines,
    output: Output,
}

impl Plot {
    pub fn new(
        options: &Options,
        origin: DVec2,
        geometry: Option<&Geometry>,
    ) -> Result<Self, ShowError> {
        let mut assumptions = Vec::new();
        let mut crowd = Crowd::new(options, &mut assumptions)?;
        let scene = crowd.bridge.scene_mut();
        *scene.environment_mut() = studio_light(options.view);
        if let Some(geometry) = geometry {
            assumptions.extend(scenery::spawn_geometry(scene, geometry, options)?);
        }
        let mut plot = Self {
            options: options.clone(),
            crowd,
            figures: Vec::new(),
            segments: Vec::new(),
            orbit: Orbit::default(),
            highlighted: None,
            assumptions,
            warnings: geometry.map(|geometry| geometry.warnings.clone()).unwrap_or_default(),
            origin,
            scale: None,
            site: geometry.map(|geometry| (scenery::outer_points(geometry), geometry.bounds())),
            needs_grid: !geometry.is_some_and(scenery::has_floor),
            grid: None,
            highlight_ring: None,
            radius: 0.0,
            annotations: Annotations::new(options),
            trail_lines: TrailLines::default(),
            output: Output::new(options),
        };
        plot.resize(options.size);
        Ok(plot)
    }

    pub fn scene(&self) -> &Scene {
        self.crowd.bridge.scene()
    }

    pub fn scale(&self) -> Option<&ColorScale> {
        self.scale.as_ref()
    }

    pub fn set_scale(&mut self, scale: ColorScale) {
        self.scale = Some(scale);
        self.resize(self.options.size);
    }

    pub fn resize(&mut self, size: [u32; 2]) {
        self.options.size = size;
        let hud = self.crowd.bridge.scene_mut().hud_mut();
        self.annotations.lay_out(hud, size, self.scale.as_ref());
    }

    /// Lays any grid under a box of positions whose highest floor is `top`, and returns the camera
    /// that frames them with their surroundings.
    pub fn frame(&mut self, positions: (Vec2, Vec2), top: f32) -> Result<Orbit, ShowError> {
        let asked = self.options.bounds_from(self.origin);
        let room =
            (0.5 * (SMALLEST_FLOOR - (positions.1 - positions.0))).max(Vec2::splat(ELBOW_ROOM));
        let room = if self.has_geometry() { Vec2::splat(ELBOW_ROOM) } else { room };
        let mut bounds = asked.unwrap_or((positions.0 - room, positions.1 + room));
        let width = |(min, max): (Vec2, Vec2)| min.distance(max);
        let mut outline = Vec::new();
        if let Some((points, site)) = self.site.as_ref().filter(|_| asked.is_none()) {
            let whole = (bounds.0.min(site.0), bounds.1.max(site.1));
            if width(whole) > OVERSIZED_GEOMETRY * width(bounds).max(25.0) {
                let margin = 0.1 * width(bounds).max(25.0);
                bounds = (bounds.0 - margin, bounds.1 + margin);
            } else if self.needs_grid || width(whole) > width(*site) + 4.0 * ELBOW_ROOM {
                bounds = whole;
            } else {
                // Walls are thick, and stand outside the points.
                let around = |&at: &Vec2| corners((at - WALL_ROOM, at + WALL_ROOM));
                outline.extend(points.iter().flat_map(around));
            }
        }
        if self.needs_grid {
            let scene = self.crowd.bridge.scene_mut();
            self.grid.map(|old| scene.destroy(old));
            self.grid = scenery::spawn_grid(scene, bounds, self.origin)?;
        }
        if outline.is_empty() {
            outline.extend(corners(bounds));
        }
        let walls = if self.has_geometry() { self.options.wall_height as f32 } else { 0.0 };
        let boxes = [bounds, positions].into_iter().chain(self.site.as_ref().map(|site| site.1));
        let reach = boxes.flat_map(corners).map(Vec2::length).fold(0.0, f32::max);
        self.radius = reach + top.max(walls) + LARGEST_FIGURE;
        let heads = corners(asked.unwrap_or(positions)).map(|at| raise(at, top + HEADROOM));
        let site = outline.iter().flat_map(|&at| [raise(at, 0.0), raise(at, walls)]);
        let points: Vec<Vec3> = site.chain(heads).collect();
        let framing = Framing { size: self.options.size, area: self.annotations.free_area() };
        Ok(framing.orbit(&points, &self.options, self.origin))
    }

    pub fn has_geometry(&self) -> bool {
        self.site.is_some()
    }

    /// Highlights a figure, and gives the camera the span from which to follow it.
    pub fn close_in_on(&mut self, id: u64, is_vehicle: bool) {
        let usual = FOLLOWING_SPANS[usize::from(is_vehicle)];
        camera::set_span(&mut self.orbit, self.options.span.map_or(usual, |span| span as f32));
        self.highlighted = Some(id);
    }

    /// Puts a figure that stands at `feet` in the middle of the picture.
    pub fn aim_at(&mut self, feet: Vec3) {
        self.orbit.target = feet + FOLLOWING_HEIGHT * Vec3::Y;
    }

    /// Shows the figures and the trails. `time` is for the clock, and `elapsed` counts from the run's start.
    pub fn show(&mut self, time: f64, elapsed: f64) -> Result<(), ShowError> {
        self.crowd.show(&self.figures, elapsed)?;
        self.annotations.show_clock(self.crowd.bridge.scene_mut().hud_mut(), time);
        self.apply_camera();
        Ok(())
    }

    /// Places the camera, and brings up to date all that keeps its size on the screen.
    pub fn apply_camera(&mut self) {
        let metres_per_pixel = camera::span_of(&self.orbit) / self.options.size[1] as f32;
        let pixel = metres_per_pixel * magnification(self.options.size);
        self.style_figures(pixel, metres_per_pixel);
        self.place_highlight(pixel);
        let scene = self.crowd.bridge.scene_mut();
        *scene.camera_mut() = camera::camera_of(&self.orbit, self.radius);
        let perspective = !self.orbit.orthographic;
        self.annotations.show_scale_bar(scene.hud_mut(), metres_per_pixel, perspective);
        let color_of = |value| self.scale.as_ref().map_or(ACCENT, |scale| scale.color(value));
        self.trail_lines.draw(scene, &self.segments, 2.0 * pixel, color_of);
    }

    /// Colours each figure, and gives it a marker if it is too small to see. `pixel` is
    /// the metres that a pixel would cover in a picture of the default size.
    fn style_figures(&mut self, pixel: f32, metres_per_pixel: f32) {
        let [width, height] = self.options.size.map(|side| side as f32);
        // The markers of a large crowd shrink, so that they do not cover each other.
        let spacing = (width * height / self.figures.len() as f32).sqrt() * metres_per_pixel;
        let marker = (MARKER_RADIUS * pixel).min(0.25 * spacing);
        for figure in &self.figures {
            let Some(mut node) = self.crowd.bridge.companion_mut(figure.id) else { continue };
            let color = self.scale.as_ref().map(|scale| scale.color(figure.value));
            let color = color.or_else(|| crowd::paint(figure));
            color.inspect(|&color| node.set_tint(color));
            if node.read().is_visible() == figure.is_riding {
                node.set_visible(!figure.is_riding);
            }
            let size = figure.vehicle.map_or(SHOULDERS, |vehicle| 0.6 * vehicle.length());
            let Some(ring) = node.get_mut::<Ring>() else { continue };
            if size < SMALLEST_FIGURE * pixel {
                let color = color.unwrap_or(ACCENT);
                // A darker rim keeps a pale disc apart from the floor.
                let rim = color.mix(Color::BLACK, 0.6);
                *ring = Ring::new(marker, rim).width(0.2 * marker).inside(color);
            } else {
                ring.set_radius(0.0);
            }
        }
    }

    /// Draws a ring over the highlighted person, or on the road around the highlighted vehicle.
    fn place_highlight(&mut self, pixel: f32) {
        let figure =
            self.highlighted.and_then(|id| self.figures.iter().find(|figure| figure.id == id));
        let place = figure.map(|figure| match figure.vehicle {
            Some(vehicle) => {
                let back = self.crowd.setback(vehicle) * Vec2::from_angle(figure.heading);
                (figure.position - raise(back, 0.0), 0.5 * vehicle.length() + ELBOW_ROOM)
            }
            // A ring at a person's feet would be lost in a crowd.
            None => {
                let head = figure.height.unwrap_or(character::HEIGHT) + HALO_GAP;
                (figure.position + head * Vec3::Y, 0.6 * SHOULDERS)
            }
        });
        let scene = self.crowd.bridge.scene_mut();
        self.highlight_ring.take().map(|old| scene.destroy(old));
        if let Some((centre, radius)) = place {
            let (node, radius) = (scene.spawn(centre), radius.max(2.0 * MARKER_RADIUS * pixel));
            scene.add(node, Ring::new(radius, HIGHLIGHT).width(3.0 * pixel));
            self.highlight_ring = Some(node);
        }
    }

    pub fn picture(&mut self) -> Result<Picture, ShowError> {
        self.output.draw(self.crowd.bridge.scene(), self.options.size)
    }
}

/// Returns white light before a white page. A surface that faces up gets a light of about 1, so from
/// above a figure has the colour that the legend gives it.
fn studio_light(view: View) -> Environment {
    let grey = |level: f32| Color::linear(level, level, level);
    let mut light = Environment::day().with_background(Color::WHITE);
    // In a plan, long shadows would be taken for walls and people.
    let slant = if view == View::Above { 0.3 } else { 1.0 };
    light.sun_direction = Vec3::new(0.42 * slant, -1.0, -0.3 * slant);
    (light.sun, light.sky_light, light.ground_light) = (grey(0.48), grey(0.6), grey(0.24));
    light
}
