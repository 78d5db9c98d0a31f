//! This module builds a model whose bone positions show which clips play, and at what times.

use throng::glam::Vec3;
use throng::{ClipBuilder, Color, Keys, Mesh, Model, ModelBuilder};

/// Returns the model. At rest its root and leg are at the origin, and its hand is at (0, 1, 0).
///
/// | Clip | Seconds | Moves |
/// |---|---|---|
/// | Idle | 1 | the hand from x = 1 to 2 |
/// | Walk | 1 | the leg from z = 0 to 1 |
/// | Run | 0.5 | the leg from z = 0 to 2 |
/// | Chop | 0.5 | the hand from z = 0 to 1 |
/// | Reach | 1 | the hand, held at x = 50 |
/// | Death | 1 | the root from y = 0 to -1 |
/// | Burn | 2 | the root from y = 0 to 2 |
/// | Slump | 0 | the root, held at y = -1 |
pub fn test_model() -> Model {
    let mut model = ModelBuilder::new("test model");
    let root = model.bone("root", None, Vec3::ZERO);
    let spine = model.bone("spine", Some(root), Vec3::Y);
    let hand = model.bone("hand", Some(spine), Vec3::ZERO);
    let leg = model.bone("leg", Some(root), Vec3::ZERO);
    model.part("body", spine, Mesh::cube(1.0), Color::WHITE);
    model.part("glove", hand, Mesh::cube(0.5), Color::WHITE);
    for (name, seconds, bone, from, to) in [
        ("Idle", 1.0, hand, Vec3::X, 2.0 * Vec3::X),
        ("Walk", 1.0, leg, Vec3::ZERO, Vec3::Z),
        ("Run", 0.5, leg, Vec3::ZERO, 2.0 * Vec3::Z),
        ("Chop", 0.5, hand, Vec3::ZERO, Vec3::Z),
        ("Reach", 1.0, hand, 50.0 * Vec3::X, 50.0 * Vec3::X),
        ("Death", 1.0, root, Vec3::ZERO, Vec3::NEG_Y),
        ("Burn", 2.0, root, Vec3::ZERO, 2.0 * Vec3::Y),
    ] {
        let keys = Keys::linear([(0.0, from), (seconds, to)]);
        model.clip(ClipBuilder::new(name).translation(bone, keys));
    }
    model.clip(ClipBuilder::new("Slump").translation(root, Keys::step([(0.0, Vec3::NEG_Y)])));
    model.build().unwrap()
}
