//! This module builds a model whose bone positions show which clips play, and at what times.

use throng_presentation::glam::Vec3;
use throng_presentation::{ClipBuilder, Color, Keys, Mesh, Model, ModelBuilder, Placement};

/// Returns a 2 m post, "body", with a "shield" on the leg, around x = -1. Its armature is scaled
/// 100 times. At rest the hand is at (0, 1, 0) and the leg is at the origin.
///
/// | Clip | Seconds | Moves |
/// |---|---|---|
/// | Idle | 4 | the hand from x = 0 to 1 |
/// | Walk | 1 | the leg from z = 0 to 1 |
/// | Run | 0.5 | the leg from z = 0 to 2 |
/// | Chop | 1 | the hand from z = 0 to 1, and holds the leg at y = 1 |
/// | Left, Right | 1 | the hand, held at x = -1 or 1 |
/// | Grin | 1 | the morph "smile" from 0 to 1 |
pub fn test_model() -> Model {
    let mut model = ModelBuilder::new("test model");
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
