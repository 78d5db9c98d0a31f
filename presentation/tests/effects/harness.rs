//! This module renders a dark scene at 20 pixels to the metre, and measures its pictures.

use std::sync::LazyLock;

use throng_presentation::glam::{Vec2, Vec3};
use throng_presentation::{
    Camera, Color, Environment, Gpu, NodeId, Offscreen, Picture, Projection, Renderer, Scene,
    Settings,
};

pub const SIDE: u32 = 200;

static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::new().unwrap());

/// This holds a dark scene and its renderer. The origin is in the middle of the picture, with +X to
/// the right and +Y up.
pub struct Harness {
    pub scene: Scene,
    pub renderer: Renderer,
}

impl Harness {
    pub fn new() -> Self {
        let mut scene = Scene::new();
        let mut dark = Environment::day().with_background(Color::BLACK);
        (dark.sun, dark.sky_light, dark.ground_light) = (Color::BLACK, Color::BLACK, Color::BLACK);
        *scene.environment_mut() = dark;
        let projection = Projection::Orthographic { height: 10.0, far: 100.0 };
        *scene.camera_mut() =
            Camera::looking_at(Vec3::Z * 10.0, Vec3::ZERO).with_projection(projection);
        Self { scene, renderer: Renderer::new(&GPU, Settings::default()).unwrap() }
    }

    pub fn put<T: Send + Sync + 'static>(&mut self, place: Vec3, component: T) -> NodeId {
        let node = self.scene.spawn(place);
        self.scene.add(node, component);
        node
    }

    pub fn screenshot(&mut self) -> Screenshot {
        let target = Offscreen::new(&GPU, SIDE, SIDE).unwrap();
        self.renderer.render(&self.scene, target.view()).unwrap();
        Screenshot(target.read().unwrap())
    }
}

pub struct Screenshot(pub Picture);

impl Screenshot {
    /// Returns the colour at a point, which is given in metres from the middle.
    pub fn at(&self, x: f32, y: f32) -> [u8; 3] {
        let index = (100.0 - 20.0 * y) as usize * SIDE as usize + (100.0 + 20.0 * x) as usize;
        std::array::from_fn(|channel| self.0.rgba()[4 * index + channel])
    }

    /// Returns the positions of the pixels whose colour passes `test`, in metres from the middle.
    pub fn find(&self, test: impl Fn([u8; 3]) -> bool) -> Vec<Vec2> {
        let pixels = (0..).zip(self.0.rgba().as_chunks::<4>().0);
        let found = pixels.filter(|&(_, &[red, green, blue, _])| test([red, green, blue]));
        let metres = |pixel: u32| (pixel as f32 - 99.5) / 20.0;
        found.map(|(index, _)| Vec2::new(metres(index % SIDE), -metres(index / SIDE))).collect()
    }

    /// Returns the positions of the pixels that are clearly not black.
    pub fn lit(&self) -> Vec<Vec2> {
        self.find(|color| color.iter().any(|&channel| channel > 100))
    }

    /// Returns the corners of the box around the lit pixels.
    pub fn bounds(&self) -> [Vec2; 2] {
        [Vec2::min, Vec2::max]
            .map(|pick| self.lit().into_iter().reduce(pick).expect("nothing is lit"))
    }
}
