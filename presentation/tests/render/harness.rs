//! This module holds a scene with a renderer and a target, and measures the pictures that they
//! make.

use std::sync::LazyLock;

use throng_presentation::glam::{Vec2, Vec3};
use throng_presentation::{
    Camera, Color, Environment, Gpu, Look, NodeId, NodeMut, Offscreen, Picture, Placement,
    Projection, Renderer, Scene, Settings,
};

pub const SIDE: u32 = 256;
pub static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::new().unwrap());

pub fn noop_renderer(settings: Settings) -> (Renderer, Offscreen) {
    let gpu = Gpu::noop().unwrap();
    (Renderer::new(&gpu, settings).unwrap(), Offscreen::new(&gpu, 64, 64).unwrap())
}

pub struct Harness {
    pub scene: Scene,
    pub renderer: Renderer,
    pub target: Offscreen,
}

impl Harness {
    /// Makes an empty scene with no background, and an orthographic camera that looks down -Z at
    /// the square that reaches `half` metres from the origin.
    pub fn orthographic(half: f32) -> Self {
        let mut scene = Scene::new();
        *scene.environment_mut() = Environment::day().with_background(Color::CLEAR);
        *scene.camera_mut() = Camera::looking_at(Vec3::Z * 50.0, Vec3::ZERO)
            .with_projection(Projection::Orthographic { height: 2.0 * half, far: 100.0 });
        let renderer = Renderer::new(&GPU, Settings::default()).unwrap();
        Self { scene, renderer, target: Offscreen::new(&GPU, SIDE, SIDE).unwrap() }
    }

    pub fn show(&mut self, look: impl Into<Look>, placement: impl Into<Placement>) -> NodeId {
        let look = self.scene.register(look).unwrap();
        self.scene.spawn_figure(look, placement)
    }

    pub fn node(&mut self, node: NodeId) -> NodeMut<'_> {
        self.scene.node_mut(node).unwrap()
    }

    pub fn screenshot_at(&mut self, seconds: f64) -> Screenshot {
        self.scene.advance_to(seconds);
        self.renderer.render(&self.scene, self.target.view()).unwrap();
        Screenshot { picture: self.target.read().unwrap(), camera: *self.scene.camera() }
    }

    pub fn screenshot(&mut self) -> Screenshot {
        self.screenshot_at(self.scene.time())
    }
}

pub struct Screenshot {
    pub picture: Picture,
    camera: Camera,
}

impl Screenshot {
    pub fn pixels(&self) -> &[[u8; 4]] {
        self.picture.rgba().as_chunks().0
    }

    /// Returns the pixel in which a point of the world is seen.
    pub fn at(&self, point: impl Into<Vec3>) -> [u8; 4] {
        let pixel = self.camera.project(point.into(), self.picture.size()).unwrap().as_uvec2();
        self.pixels()[(pixel.y * self.picture.size()[0] + pixel.x) as usize]
    }

    pub fn covers(&self, x: f32, y: f32) -> bool {
        self.at([x, y, 0.0])[3] > 127
    }

    /// Returns the world's x and y for every pixel drawn, in a view from [`Harness::orthographic`].
    pub fn points(&self) -> impl Iterator<Item = Vec2> + '_ {
        let size @ [width, _] = self.picture.size();
        let drawn = (0..).zip(self.pixels()).filter(|(_, pixel)| pixel[3] > 127);
        drawn.map(move |(index, _): (u32, _)| {
            let pixel = Vec2::new((index % width) as f32, (index / width) as f32) + 0.5;
            self.camera.ray(pixel, size).origin.truncate()
        })
    }

    pub fn area(&self) -> usize {
        self.points().count()
    }

    pub fn centroid(&self) -> Vec2 {
        self.points().sum::<Vec2>() / self.area() as f32
    }

    /// Counts the pixels that differ from another screenshot's by more than `steps` in some
    /// channel.
    pub fn differences(&self, other: &Self, steps: u8) -> usize {
        self.pixels()
            .iter()
            .zip(other.pixels())
            .filter(|(a, b)| max_channel_difference(**a, **b) > steps)
            .count()
    }
}

pub fn max_channel_difference(one: [u8; 4], other: [u8; 4]) -> u8 {
    one.into_iter().zip(other).map(|(a, b)| a.abs_diff(b)).max().unwrap()
}

#[track_caller]
pub fn assert_color(drawn: [u8; 4], expected: Color) {
    let expected = expected.to_bytes();
    assert!(max_channel_difference(drawn, expected) <= 2, "drew {drawn:?}, not {expected:?}");
}
