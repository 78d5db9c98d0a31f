//! A model whose bones show its clips' times, and ways to look at it.

use throng_presentation::glam::Vec3;
use throng_presentation::{
    Animator, Camera, ClipBuilder, Color, Keys, Look, Mesh, Model, ModelBuilder, Node, NodeId,
    NodeMut, Placement, Scene,
};

/// A 2 m post, "body", with a "shield" on the leg, around x = -1. Its armature is scaled 100 times.
/// At rest the hand is at (0, 1, 0) and the leg at the origin.
///
/// | Clip | Seconds | Moves |
/// |---|---|---|
/// | Idle | 4 | the hand from x = 0 to 1 |
/// | Walk | 1 | the leg from z = 0 to 1 |
/// | Run | 0.5 | the leg from z = 0 to 2 |
/// | Chop | 1 | the hand from z = 0 to 1, and holds the leg at y = 1 |
/// | Left, Right | 1 | the hand, held at x = -1 or 1 |
/// | Grin | 1 | the morph "smile" from 0 to 1 |
pub fn puppet() -> Model {
    let mut model = ModelBuilder::new("puppet");
    let root = model.bone("armature", None, Placement::IDENTITY.with_scale(100.0));
    let spine = model.bone("spine", Some(root), 0.01 * Vec3::Y);
    let hand = model.bone("hand", Some(spine), Vec3::ZERO);
    let leg = model.bone("leg", Some(root), Vec3::ZERO);
    let post = Mesh::cuboid(Vec3::new(0.002, 0.02, 0.002));
    let offsets = vec![0.001 * Vec3::Z; post.positions().len()];
    model.part("body", spine, post.with_morph("smile", offsets), Color::WHITE);
    model.part("shield", leg, Mesh::cube(0.002).placed(Vec3::new(-0.01, 0.01, 0.0)), Color::WHITE);
    let line = |seconds: f32, from: Vec3, to: Vec3| {
        Keys::linear([(0.0, from / 100.0), (seconds, to / 100.0)])
    };
    for (name, bone, keys) in [
        ("Idle", hand, line(4.0, Vec3::ZERO, Vec3::X)),
        ("Walk", leg, line(1.0, Vec3::ZERO, Vec3::Z)),
        ("Run", leg, line(0.5, Vec3::ZERO, 2.0 * Vec3::Z)),
        ("Left", hand, line(1.0, Vec3::NEG_X, Vec3::NEG_X)),
        ("Right", hand, line(1.0, Vec3::X, Vec3::X)),
    ] {
        model.clip(ClipBuilder::new(name).translation(bone, keys));
    }
    let chop = ClipBuilder::new("Chop").translation(hand, line(1.0, Vec3::ZERO, Vec3::Z));
    model.clip(chop.translation(leg, line(1.0, Vec3::Y, Vec3::Y)));
    model.clip(ClipBuilder::new("Grin").morph("smile", Keys::linear([(0.0, 0.0), (1.0, 1.0)])));
    model.build().unwrap()
}

/// One figure at the origin of a scene of its own.
pub struct Stage {
    pub scene: Scene,
    pub node: NodeId,
}

impl Stage {
    pub fn showing(look: impl Into<Look>) -> Self {
        let mut scene = Scene::new();
        let node = scene.spawn_look(look, Vec3::ZERO).unwrap();
        Self { scene, node }
    }

    /// Its loops start from their beginnings.
    pub fn playing(animator: Animator) -> Self {
        Self::showing(Look::new(puppet()).animator(animator.in_step()))
    }

    pub fn at(&mut self, seconds: f64) -> &mut Self {
        self.scene.advance_to(seconds);
        self
    }

    pub fn set(&mut self, parameter: &str, value: f32) -> &mut Self {
        self.change().set_parameter(parameter, value).unwrap();
        self
    }

    pub fn cue(&mut self, cue: &str) -> &mut Self {
        self.change().cue(cue).unwrap();
        self
    }

    pub fn read(&self) -> Node<'_> {
        self.scene.node(self.node).unwrap()
    }

    pub fn change(&mut self) -> NodeMut<'_> {
        self.scene.node_mut(self.node).unwrap()
    }

    pub fn bone(&self, name: &str) -> Vec3 {
        self.read().bone(name).unwrap().translation
    }

    /// Checks each playing clip's name, time and weight.
    #[track_caller]
    pub fn assert_plays(&self, wanted: &[(&str, f32, f32)]) {
        let found: Vec<_> =
            self.read().playing().map(|clip| (clip.clip, clip.time, clip.weight)).collect();
        let alike = |(a, b): (&(&str, f32, f32), &(&str, f32, f32))| {
            a.0 == b.0 && (a.1 - b.1).abs() < 1e-3 && (a.2 - b.2).abs() < 1e-3
        };
        assert!(
            found.len() == wanted.len() && found.iter().zip(wanted).all(alike),
            "{found:?} is not {wanted:?}"
        );
    }

    /// Whether a triangle of the figure lies at this x and y, seen from +Z.
    pub fn covers(&mut self, x: f32, y: f32) -> bool {
        *self.scene.camera_mut() = Camera::looking_at(Vec3::new(x, y, 10.0), Vec3::new(x, y, 0.0));
        self.scene.pick([2000.0, 2000.0].into(), [4000, 4000]).is_some()
    }
}

#[track_caller]
pub fn assert_at(found: Vec3, wanted: impl Into<Vec3>) {
    let wanted = wanted.into();
    assert!(found.distance(wanted) < 1e-3, "{found} is not {wanted}");
}
